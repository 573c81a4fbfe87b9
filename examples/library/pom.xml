<?xml version="1.0" encoding="UTF-8"?>
<!--
  A Flink program of its own that uses Tenon. In the checkout:  mvn install -pl operators -am -DskipTests
  Then here:  mvn -q compile exec:exec
-->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>example</groupId>
  <artifactId>priced-trades</artifactId>
  <version>1.0</version>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <flink.version>2.2.1</flink.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.tenon</groupId>
      <artifactId>tenon-operators</artifactId>
      <version>0.1.0</version>
    </dependency>
    <!-- A Flink cluster has these two already. They let the program run by itself. -->
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-clients</artifactId>
      <version>${flink.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-table-planner-loader</artifactId>
      <version>${flink.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.3.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.14.1</version>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.5.1</version>
        <configuration>
          <executable>${java.home}/bin/java</executable>
          <arguments>
            <argument>--add-opens=java.base/java.util=ALL-UNNAMED</argument>
            <argument>-classpath</argument>
            <classpath/>
            <argument>example.PricedTrades</argument>
          </arguments>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
