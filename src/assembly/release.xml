<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>release</id>
  <formats><format>tar.gz</format><format>zip</format></formats>

  <!-- Modes are spelled out, so that the builder's umask does not reach the archive. -->
  <fileSets>
    <fileSet>
      <directory>${keyway.home}</directory>
      <outputDirectory/>
      <excludes>
        <exclude>bin/keyway</exclude>
        <exclude>bin/keyway.cmd</exclude>
        <exclude>drivers/*.jar</exclude>
        <exclude>cache/**</exclude>
      </excludes>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}</directory>
      <outputDirectory/>
      <includes>
        <include>README.md</include>
        <include>CHANGELOG.md</include>
        <include>LICENSE</include>
        <include>docs/**</include>
        <include>pipelines/**</include>
      </includes>
      <excludes>
        <exclude>pipelines/**/work/**</exclude>
        <exclude>pipelines/*/target/**</exclude>
      </excludes>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
    <fileSet>
      <directory>${project.build.directory}/reports/apidocs</directory>
      <outputDirectory>docs/javadoc</outputDirectory>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
  </fileSets>

  <files>
    <file>
      <source>${keyway.home}/bin/keyway</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
      <lineEnding>unix</lineEnding>
    </file>
    <file>
      <source>${keyway.home}/bin/keyway.cmd</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0644</fileMode>
      <lineEnding>windows</lineEnding>
    </file>
    <file>
      <source>${project.build.directory}/notices/THIRD-PARTY.txt</source>
      <fileMode>0644</fileMode>
    </file>
  </files>
</assembly>
