<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.lungo</groupId>
    <artifactId>lungo-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>lungo-fuzz</artifactId>
  <description>Fuzzes every parser. Never shipped.</description>

  <properties>
    <lungo.unshipped>true</lungo.unshipped>
    <!-- The heap is capped as in a campaign, the oracle reads stacks, and the runs are too short to repay the second compiler. -->
    <test.jvm.flags>--enable-native-access=ALL-UNNAMED -Xmx512m -XX:+UseSerialGC -XX:-OmitStackTraceInFastThrow -XX:TieredStopAtLevel=1</test.jvm.flags>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.lungo</groupId>
      <artifactId>lungo-app</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.lungo</groupId>
      <artifactId>lungo-testing</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer</artifactId>
      <version>0.30.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
