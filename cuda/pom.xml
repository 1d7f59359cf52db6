<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.lungo</groupId>
    <artifactId>lungo-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>lungo-cuda</artifactId>
  <description>The CUDA back end: bindings to NVIDIA's libraries, and kernel sources.</description>

  <dependencies>
    <dependency>
      <groupId>dev.lungo</groupId>
      <artifactId>lungo-graph</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
