<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.lungo</groupId>
    <artifactId>lungo-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>lungo-runtime</artifactId>
  <description>A dataflow executor, a plan cache, checked collectives and a profiler, which know nothing of models.</description>

  <properties>
    <lungo.api>dev/lungo/runtime/collectives/*.java,dev/lungo/runtime/executor/*.java,dev/lungo/runtime/plans/*.java,dev/lungo/runtime/profiler/*.java</lungo.api>
  </properties>

  <dependencies>
    <dependency>
      <groupId>tools.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
    </dependency>
    <dependency>
      <groupId>tools.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
