<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.lungo</groupId>
    <artifactId>lungo-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>lungo-example-plugin</artifactId>
  <description>A plugin with two tactics and an output whose length depends on the data.</description>

  <properties>
    <lungo.unshipped>true</lungo.unshipped>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.lungo</groupId>
      <artifactId>lungo-graph</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
