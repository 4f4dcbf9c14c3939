package dev.keyway.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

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

  /** A hidden name beside a file, which is the same for every process. */
  static Path lockBeside(Path file) {
    UUID name = UUID.nameUUIDFromBytes(String.valueOf(file.getFileName()).getBytes(UTF_8));
    return file.resolveSibling(PREFIX + name + SUFFIX);
  }

  public static boolean isDraft(Path file) {
    return isDraft(file.toString());
  }

  static boolean isDraft(String path) {
    String name = Storage.name(path);
    return name.startsWith(PREFIX) && name.endsWith(SUFFIX);
  }
}
