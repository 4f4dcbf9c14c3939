package dev.keyway.run;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;

import dev.keyway.testing.Sandbox.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A command in a process of its own, which a test can signal. */
final class Launch {
  static final String KEYWAY = Path.of("target/home/bin/keyway").toAbsolutePath().toString();
  private static final String PROGRESS = "(?m)^\\d+:\\d\\d pipeline\\.yaml: .*\n";
  private static final Duration POLL = Duration.ofMillis(250);
  private static final Duration PATIENCE = Duration.ofMinutes(4);

  private final Path folder;
  private final Path out;
  private final Path err;
  private final Process process;

  Launch(Path folder, Map<String, String> environment, List<String> command) throws IOException {
    this.folder = folder;
    out = Files.createTempFile(folder, "out", ".log");
    err = Files.createTempFile(folder, "err", ".log");
    // A build that runs in the background ignores Ctrl-C, and would pass that on.
    ProcessBuilder builder =
        new ProcessBuilder(
                Stream.concat(Stream.of("env", "--default-signal=INT"), command.stream()).toList())
            .directory(folder.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    // A JVM announces these on standard error, which tests compare exactly.
    List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
        .forEach(builder.environment()::remove);
    builder.environment().putAll(environment);
    process = builder.start();
  }

  /** Waits until something holds, and fails if the process ends first. */
  void await(Callable<Boolean> condition) throws Exception {
    await(condition, POLL);
  }

  void await(Callable<Boolean> condition, Duration poll) throws Exception {
    until(
        () -> {
          boolean wasAlive = process.isAlive();
          boolean holds = condition.call();
          assertThat("it ended early: " + Files.readString(err), holds || wasAlive, is(true));
          return holds;
        },
        poll);
  }

  /** Waits until something holds. */
  static void until(Callable<Boolean> condition) throws Exception {
    until(condition, POLL);
  }

  private static void until(Callable<Boolean> condition, Duration poll) throws Exception {
    long start = System.nanoTime();
    while (!condition.call()) {
      assertThat("it never happened", System.nanoTime() - start, lessThan(PATIENCE.toNanos()));
      Thread.sleep(poll.toMillis());
    }
  }

  void pressControlC() throws IOException, InterruptedException {
    new ProcessBuilder("sh", "-c", "kill -INT " + process.pid()).start().waitFor();
  }

  /** Sends SIGKILL, and waits for the end. */
  void kill() {
    process.destroyForcibly().onExit().join();
  }

  /** Waits for the end. The folder's path and lines of progress are left out of what it printed. */
  Outcome outcome() throws Exception {
    until(() -> process.waitFor(1, TimeUnit.SECONDS));
    return new Outcome(process.exitValue(), read(out), read(err).replaceAll(PROGRESS, ""));
  }

  private String read(Path file) throws IOException {
    return Files.readString(file).replace(folder + "/", "");
  }
}
