package dev.keyway.testing;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** A throwaway database server on loopback, which stops and is removed when the JVM ends. */
final class Server {
  private static final boolean IS_ROOT = System.getProperty("user.name").equals("root");

  final Path home;
  final int port;
  private final String account;

  /**
   * Makes its folder and picks its port.
   *
   * @param account who runs it if the tests run as root, which servers refuse
   */
  Server(String account) throws IOException {
    this.account = account;
    home = Files.createTempDirectory("keyway-" + account + "-");
    if (IS_ROOT) {
      Files.setOwner(
          home,
          home.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(account));
    }
    port = Ports.free();
  }

  /** A program on the PATH or in these folders. */
  static Path program(String name, String debianPackage, List<Path> folders) {
    return program(
        Stream.concat(
                folders.stream(),
                Arrays.stream(System.getenv("PATH").split(File.pathSeparator)).map(Path::of))
            .map(folder -> folder.resolve(name)),
        name + " is not installed (Debian's package is " + debianPackage + ")");
  }

  /** The first of these that can be run. Without one a test is skipped, or in CI fails. */
  static Path program(Stream<Path> candidates, String absence) {
    Optional<Path> found = candidates.filter(Files::isExecutable).findFirst();
    if (found.isEmpty() && "true".equals(System.getenv("CI"))) {
      throw new AssertionError(absence + ", and CI must run the tests that need it");
    }
    if (found.isEmpty()) {
      System.err.println("Skipping a test: " + absence);
    }
    Assumptions.assumeTrue(found.isPresent(), absence);
    return found.orElseThrow();
  }

  private Process spawn(String... command) throws IOException {
    List<String> words =
        new ArrayList<>(
            IS_ROOT
                ? List.of("setpriv", "--reuid", account, "--regid", account, "--clear-groups")
                : List.of());
    words.addAll(List.of(command));
    return new ProcessBuilder(words)
        .directory(home.toFile())
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.appendTo(home.resolve("log").toFile()))
        .start();
  }

  /** Runs a command to its end. */
  void call(String... command) throws IOException {
    if (spawn(command).onExit().join().exitValue() != 0) {
      throw new AssertionError(command[0] + " failed:\n" + Files.readString(home.resolve("log")));
    }
  }

  /**
   * Starts the server, and waits until it takes connections.
   *
   * @param signal the one that stops it at once
   */
  void start(ScratchDatabase first, String signal, String... command) throws IOException {
    start(first::connect, signal, command);
  }

  /** The same for any server, with a way to connect to it. */
  void start(Callable<AutoCloseable> connection, String signal, String... command)
      throws IOException {
    Process process = spawn(command);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(process, signal)));
    long deadline = System.nanoTime() + Duration.ofMinutes(3).toNanos();
    while (true) {
      try {
        connection.call().close();
        return;
      } catch (Exception notYet) {
        if (!process.isAlive() || System.nanoTime() - deadline > 0) {
          throw new AssertionError(
              command[0] + " did not start:\n" + Files.readString(home.resolve("log")), notYet);
        }
        LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
      }
    }
  }

  private void stop(Process process, String signal) {
    try {
      if (process.isAlive()) {
        new ProcessBuilder("sh", "-c", "kill -" + signal + " " + process.pid()).start();
        process.onExit().join();
      }
      try (Stream<Path> files = Files.walk(home)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.deleteIfExists(file);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
