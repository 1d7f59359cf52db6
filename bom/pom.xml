<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, whose versions of Jackson and JUnit would reach those who import it. -->
  <groupId>dev.lungo</groupId>
  <artifactId>lungo-bom</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>
  <description>One version for all of Lungo's libraries.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.lungo</groupId>
        <artifactId>lungo</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.lungo</groupId>
        <artifactId>lungo-runtime</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.lungo</groupId>
        <artifactId>lungo-graph</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.lungo</groupId>
        <artifactId>lungo-cpu</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.lungo</groupId>
        <artifactId>lungo-cuda</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.lungo</groupId>
        <artifactId>lungo-text</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.lungo</groupId>
        <artifactId>lungo-models</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.lungo</groupId>
        <artifactId>lungo-langchain4j</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.lungo</groupId>
        <artifactId>lungo-spring-ai</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.lungo</groupId>
        <artifactId>lungo-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>
</project>
