package dev.keyway.io;

import java.io.File;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;

/** Puts what went wrong with a file into words: Java often gives only the path. */
final class FileErrors {
  private static final String HELD_OPEN =
      "it is open in another program, such as Excel; close it there and run again";

  private FileErrors() {}

  static String explain(IOException failure) {
    if (failure instanceof NoSuchFileException) {
      return failure.getMessage() + " does not exist";
    }
    if (failure instanceof FileAlreadyExistsException) {
      return failure.getMessage() + " is in the way";
    }
    if (failure instanceof FileSystemException refusal
        && Stream.of(refusal.getFile(), refusal.getOtherFile())
            .anyMatch(file -> file != null && isHeldOpen(new File(file)))) {
      return HELD_OPEN;
    }
    if (failure instanceof AccessDeniedException) {
      return "no permission for " + failure.getMessage();
    }
    return Objects.requireNonNullElse(failure.getMessage(), failure.getClass().getSimpleName());
  }

  /** Fails if Windows would refuse to replace a file because a program has it open. */
  static void checkNotHeldOpen(Path file) throws IOException {
    if (isHeldOpen(file.toFile())) {
      throw new IOException(HELD_OPEN);
    }
  }

  /**
   * Windows reports that as "access denied", or in the user's language. What tells it apart is that
   * a file which may be written cannot be renamed, even to its own name.
   */
  private static boolean isHeldOpen(File file) {
    return File.separatorChar == '\\'
        && file.isFile()
        && Files.isWritable(file.toPath())
        && !file.renameTo(file);
  }
}
