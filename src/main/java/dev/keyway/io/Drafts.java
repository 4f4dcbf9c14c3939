package dev.keyway.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.UUID;
import org.apache.commons.io.FileUtils;

/** The hidden names under which output files wait to be published. */
public final class Drafts {
  private static final String PREFIX = ".keyway-";
  private static final String SUFFIX = ".tmp";

  private Drafts() {}

  static String newName() {
    return PREFIX + UUID.randomUUID() + SUFFIX;
  }

  /** A new name in a file's folder. */
  public static Path beside(Path file) {
    return file.resolveSibling(newName());
  }

  /** A new, empty file in the system's temporary folder, which only this user can read. */
  static Path temporary() throws IOException {
    return Files.createTempFile(PREFIX, SUFFIX);
  }

  /** Work on a file. */
  @FunctionalInterface
  public interface Action {
    void run() throws IOException;
  }

  /**
   * Runs an action while no other process runs one for the same file. The lock is a hidden file
   * beside it. Its holder deletes it and then marks it, so that whoever waited on it starts over.
   */
  public static synchronized void inTurn(Path file, Action action) throws IOException {
    Path real = Files.exists(file) ? file.toRealPath() : file.toAbsolutePath();
    UUID name = UUID.nameUUIDFromBytes(String.valueOf(real.getFileName()).getBytes(UTF_8));
    Path lock = real.resolveSibling(PREFIX + name + SUFFIX);
    while (true) {
      try (FileChannel channel =
          FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
        channel.lock();
        if (channel.size() == 0) {
          try {
            action.run();
            return;
          } finally {
            if (FileUtils.deleteQuietly(lock.toFile())) {
              channel.write(ByteBuffer.allocate(1));
            }
          }
        }
      }
    }
  }

  public static boolean isDraft(Path file) {
    return isDraft(file.toString());
  }

  static boolean isDraft(String path) {
    String name = Storage.name(path);
    return name.startsWith(PREFIX) && name.endsWith(SUFFIX);
  }
}
