package dev.keyway.cli;

import static java.util.Objects.requireNonNull;

import dev.keyway.report.Terminal;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * Makes the class-data archive with which the launcher scripts halve the start-up. Of the runs that
 * start together, one takes a lock and makes it, and the others go ahead without it.
 */
final class ClassArchive {
  private static final String WORK = "unfinished-";
  private static final int KILLED = 128 + 9;

  private final Path archive;
  private final Path home;
  private final Path work;
  private @Nullable Process child;
  private boolean isStopped;

  private ClassArchive(Path archive, Path home, Path work) {
    this.archive = archive;
    this.home = home;
    this.work = work;
  }

  /** Takes the archive's path, the installation's folder, and the runner. */
  public static void main(String[] args) throws InterruptedException {
    Path archive = Path.of(args[0]).toAbsolutePath();
    Path home = Path.of(args[1]);
    Path cache = requireNonNull(archive.getParent());
    try (FileChannel lock =
        FileChannel.open(
            cache.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      if (lock.tryLock() != null && !isCurrent(archive, home)) {
        removeLeftovers(cache);
        new ClassArchive(archive, home, Files.createTempDirectory(cache, WORK)).make(args[2]);
      }
    } catch (IOException unwritable) {
      // The run does without an archive.
    }
  }

  /** Another run may have made it since the script looked. */
  private static boolean isCurrent(Path archive, Path home) throws IOException {
    return Files.exists(archive)
        && Files.getLastModifiedTime(archive)
                .compareTo(Files.getLastModifiedTime(home.resolve("lib")))
            > 0;
  }

  /** The system drops the lock however its holder dies, so these belong to no live run. */
  private static void removeLeftovers(Path cache) throws IOException {
    try (DirectoryStream<Path> folders = Files.newDirectoryStream(cache, WORK + "*")) {
      folders.forEach(folder -> FileUtils.deleteQuietly(folder.toFile()));
    }
  }

  private void make(String runner) throws IOException, InterruptedException {
    Runtime.getRuntime().addShutdownHook(new Thread(this::stop));
    if (Terminal.isAttached()) {
      System.err.println("Preparing Keyway to start quickly; this happens once...");
    }
    Files.deleteIfExists(log());
    Path made = work.resolve("archive");
    int status = canArchive() ? dump(made, runner) : 1;
    if (status != KILLED) {
      // An empty archive records that this JVM cannot make one, so that no run tries again.
      install(status == 0 ? made : Files.createFile(work.resolve("empty")));
    }
    stop();
  }

  /** Java 17 archives no class from a path that a URL must escape, as one with a space; 25 does. */
  private boolean canArchive() {
    return Runtime.version().feature() >= 25 || !home.toUri().toASCIIString().contains("%");
  }

  /** Lists the classes that a small run loads, and archives them. Returns an exit status. */
  private int dump(Path made, String runner) throws IOException, InterruptedException {
    Path classes = work.resolve("classes");
    int status =
        java(
            "-XX:TieredStopAtLevel=1",
            "-XX:DumpLoadedClassList=" + classes,
            WarmUp.class.getName(),
            work.toString(),
            "--runner",
            runner,
            "--temp-dir",
            work.toString());
    return status != 0
        ? status
        : java(
            "-Xshare:dump", "-XX:SharedClassListFile=" + classes, "-XX:SharedArchiveFile=" + made);
  }

  private Path log() {
    return archive.resolveSibling(archive.getFileName() + ".log");
  }

  /** Runs a JVM like this one, and returns its exit status. */
  private int java(String... arguments) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("@" + home.resolve("jvm.options"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(arguments));
    Process started;
    synchronized (this) {
      if (isStopped) {
        return KILLED;
      }
      started =
          new ProcessBuilder(command)
              .redirectErrorStream(true)
              .redirectOutput(ProcessBuilder.Redirect.appendTo(log().toFile()))
              .start();
      child = started;
    }
    return started.waitFor();
  }

  private synchronized void install(Path made) throws IOException {
    if (!isStopped) {
      Files.move(made, archive, StandardCopyOption.ATOMIC_MOVE);
    }
  }

  /** Ends the work and removes its folder; also on Ctrl-C or SIGTERM. */
  private synchronized void stop() {
    isStopped = true;
    if (child != null) {
      child.destroyForcibly().onExit().join();
    }
    FileUtils.deleteQuietly(work.toFile());
  }
}
