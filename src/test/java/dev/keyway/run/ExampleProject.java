package dev.keyway.run;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import dev.keyway.testing.Sandbox.Outcome;
import java.io.File;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/**
 * A copy of a Maven project under {@code pipelines/}, built as its README says. The library is
 * installed in the local Maven repository first.
 */
final class ExampleProject {
  private static final Map<String, String> ENVIRONMENT = FaultFixture.ENVIRONMENT;
  private static boolean isLibraryInstalled;

  private final Path folder;

  ExampleProject(String name, Path folder) throws Exception {
    this.folder = folder;
    FileUtils.copyDirectory(
        new File("pipelines", name),
        folder.toFile(),
        file -> !List.of("target", "work").contains(file.getName()));
    String version = version();
    if (!isLibraryInstalled) {
      run(
          "mvn",
          "-B",
          "-q",
          "org.apache.maven.plugins:maven-install-plugin:3.1.4:install-file",
          "-Dfile=" + Path.of("target/keyway-" + version + ".jar").toAbsolutePath(),
          "-DpomFile=" + Path.of("pom.xml").toAbsolutePath());
      isLibraryInstalled = true;
    }
    assertThat(read("pom.xml"), containsString("<keyway.version>" + version + "<"));
    run("mvn", "-B", "-q");
  }

  private static String version() throws IOException {
    try (Reader built = Files.newBufferedReader(Path.of("target/maven-archiver/pom.properties"))) {
      Properties properties = new Properties();
      properties.load(built);
      return properties.getProperty("version");
    }
  }

  String read(String file) throws IOException {
    return Files.readString(folder.resolve(file));
  }

  /** Runs a command in the project's folder, which must succeed. */
  void run(String... command) throws Exception {
    Outcome outcome = new Launch(folder, ENVIRONMENT, List.of(command)).outcome();
    assertThat(outcome.out() + outcome.err(), outcome.status(), is(0));
  }

  /** Starts one of its programs. */
  Launch start(String mainClass, List<String> arguments) throws IOException {
    Stream<String> java =
        Stream.of(
            "java",
            "@" + Path.of("src/main/dist/jvm.options").toAbsolutePath(),
            "-XX:TieredStopAtLevel=1",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
            "-cp",
            "target/classes:target/dependency/*",
            mainClass);
    return new Launch(folder, ENVIRONMENT, Stream.concat(java, arguments.stream()).toList());
  }
}
