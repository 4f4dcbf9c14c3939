package dev.keyway.io;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchCodec;
import dev.keyway.data.Schema;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Consumer;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * A staged file that a {@link Sink} wrote to its end.
 *
 * @param head the bytes that come before the file's, if a {@link PartBuffer} holds some
 */
public record Part(String path, long rows, long bytes, PartBuffer.@Nullable Head head)
    implements Serializable {
  public Part(String path, long rows, long bytes) {
    this(path, rows, bytes, null);
  }

  public InputStream open() throws IOException {
    return Storage.open(path);
  }

  /** Appends parts to a file, and frees their space. */
  public static void moveAll(List<Part> parts, FileChannel target) throws IOException {
    for (Part part : parts) {
      long inFile = part.bytes - (part.head == null ? 0 : part.head.moveTo(target));
      if (inFile > 0) {
        part.copyTo(target, inFile);
        part.discard();
      }
    }
  }

  /** Appends the part's file to another, inside the kernel where it can. */
  private void copyTo(FileChannel target, long length) throws IOException {
    try (ReadableByteChannel source = Storage.channel(path)) {
      long start = target.position();
      long copied = 0;
      for (long step = 1; copied < length && step > 0; copied += step) {
        step =
            source instanceof FileChannel local
                ? local.transferTo(copied, length - copied, target)
                : target.transferFrom(source, start + copied, length - copied);
      }
      if (copied < length) {
        throw new EOFException("the staged file " + path + " is cut short");
      }
      target.position(start + copied);
    }
  }

  /**
   * Frees a local part's space on another thread. What that leaves goes with the staging folder.
   */
  private void discard() {
    if (Storage.isLocal(path)) {
      ForkJoinPool.commonPool().execute(() -> FileUtils.deleteQuietly(new File(path)));
    }
  }

  /** Reads back what {@link BatchCodec} wrote. */
  public void forEachBatch(Schema schema, Consumer<Batch> consumer) throws IOException {
    try (InputStream in = open()) {
      for (Batch batch = BatchCodec.read(in, schema);
          batch != null;
          batch = BatchCodec.read(in, schema)) {
        consumer.accept(batch);
      }
    }
  }
}
