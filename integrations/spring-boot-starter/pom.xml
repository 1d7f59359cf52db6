<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.lungo</groupId>
    <artifactId>lungo-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>lungo-spring-boot-starter</artifactId>
  <description>Sets up Lungo's models for Spring AI from a Boot application's properties.</description>

  <dependencies>
    <dependency>
      <groupId>dev.lungo</groupId>
      <artifactId>lungo-spring-ai</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.lungo</groupId>
      <artifactId>lungo-testing</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
