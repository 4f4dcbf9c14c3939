package dev.keyway.run.state;

import dev.keyway.io.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * Enough of a file to know it again, even if it was delivered anew: its size and a checksum of both
 * its ends. Taking another file for it only refuses a rerun, which {@code --restart} then allows.
 */
record InputSample(String path, long size, long checksum) {
  private static final int END_BYTES = 1 << 18;

  static InputSample of(String path) throws IOException {
    long size = Storage.size(path);
    CRC32C checksum = new CRC32C();
    for (long start : size > END_BYTES ? List.of(0L, size - END_BYTES) : List.of(0L)) {
      try (InputStream in = Storage.open(path, start)) {
        checksum.update(in.readNBytes(END_BYTES));
      }
    }
    return new InputSample(path, size, checksum.getValue());
  }

  boolean isUnchanged() throws IOException {
    return Storage.exists(path) && equals(of(path));
  }
}
