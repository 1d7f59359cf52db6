<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.lungo</groupId>
    <artifactId>lungo-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>lungo-example-engine</artifactId>
  <description>Chat, a typed record, an agent with tools, and retrieval.</description>

  <properties>
    <lungo.unshipped>true</lungo.unshipped>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.lungo</groupId>
      <artifactId>lungo</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>tools.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.lungo</groupId>
      <artifactId>lungo-testing</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
