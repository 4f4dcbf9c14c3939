package dev.keyway.file;

import dev.keyway.data.KeywayException;
import dev.keyway.io.FileVersion;
import dev.keyway.io.Split;
import dev.keyway.io.Storage;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A split that succeeds only if its file is, before and after it, the version that was planned for.
 * A run therefore never publishes part of a file, or a mix of two.
 *
 * @param launcher the JVM that read {@code planned}
 */
record UnchangedFileSplit(Split split, String path, FileVersion planned, String launcher)
    implements Split {
  private static final String THIS_JVM = UUID.randomUUID().toString();

  /** Guards a split that was planned from a version which was read before any of the file. */
  UnchangedFileSplit(Split split, String path, FileVersion planned) {
    this(split, path, planned, THIS_JVM);
  }

  @Override
  public String place() {
    return split.place();
  }

  @Override
  public void read(Receiver receiver) throws IOException {
    FileVersion expected =
        Storage.isLocal(path) && !launcher.equals(THIS_JVM) ? onWorker() : planned;
    // An object never returns to an earlier version, so it is spared one request.
    if (Storage.isLocal(path)) {
      check(expected, null);
    }
    try {
      split.read(receiver);
    } catch (IOException | RuntimeException failure) {
      // A bad row or a damaged page may be only a symptom.
      check(expected, failure);
      throw failure;
    }
    check(expected, null);
  }

  /** On another machine, only a file's size and date can be compared with the launcher's. */
  private FileVersion onWorker() {
    FileVersion seen = current();
    if (seen == null
        || seen.size() != planned.size()
        || seen.modifiedMillis() != planned.modifiedMillis()) {
      throw KeywayException.invalid(
          (seen == null ? "a worker cannot see " : "a worker sees another version of ")
              + path
              + "; keep it, unchanged, in object storage or in a folder that the launcher and every worker mount at one path");
    }
    return seen;
  }

  private void check(FileVersion expected, @Nullable Exception symptom) {
    if (!expected.equals(current())) {
      throw new KeywayException(
          KeywayException.Kind.FAILED,
          path + " changed while it was being read; run again once it is complete",
          symptom);
    }
  }

  private @Nullable FileVersion current() {
    try {
      return Storage.version(path);
    } catch (NoSuchFileException gone) {
      return null;
    } catch (IOException e) {
      throw KeywayException.failed(Storage.cannotRead(path, e), e);
    }
  }
}
