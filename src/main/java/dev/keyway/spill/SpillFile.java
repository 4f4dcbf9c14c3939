package dev.keyway.spill;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchCodec;
import dev.keyway.data.ByteBuilder;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.io.Storage;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/**
 * Rows that wait outside the heap, so that the result which gave them can be closed. More than a
 * few go to a temporary file, which does not outlive the process.
 */
public final class SpillFile implements AutoCloseable {
  private static final int BUFFER_BYTES = 1 << 16;

  private final Schema schema;
  private final Path folder;
  private final ByteBuilder buffer = new ByteBuilder(1 << 10);
  private @Nullable FileChannel file;
  private long bytes;
  private long size;

  /** Starts with no rows. The folder is a local one. */
  public SpillFile(Schema schema, Path folder) {
    this.schema = schema;
    this.folder = folder;
  }

  /** A new file to write and read, which goes when it is closed or the process ends. */
  public static FileChannel create(Path folder) throws IOException {
    return FileChannel.open(
        Files.createTempFile(folder, "keyway-", ".rows"),
        StandardOpenOption.READ,
        StandardOpenOption.WRITE,
        StandardOpenOption.DELETE_ON_CLOSE);
  }

  public long size() {
    return size;
  }

  /** The heap that the rows would take, which is more than the file does. */
  public long bytes() {
    return bytes;
  }

  public void add(Batch batch) {
    if (batch.size() > 0) {
      size += batch.size();
      bytes += batch.byteSize();
      BatchCodec.encode(batch, buffer);
    }
    if (buffer.size() >= BUFFER_BYTES) {
      drain();
    }
  }

  private void drain() {
    try {
      if (file == null) {
        file = create(folder);
      }

      buffer.drainTo(Channels.newOutputStream(file));
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** The rows that were added. No more may follow. */
  public Batches rows() {
    return receiver -> {
      try {
        if (file != null) {
          InputStream in = Channels.newInputStream(file.position(0));
          Batches.decode(new BufferedInputStream(in, BUFFER_BYTES), schema, receiver);
        }
        Batches.decode(
            new ByteArrayInputStream(buffer.array(), 0, buffer.size()), schema, receiver);
      } catch (IOException e) {
        throw failure(e);
      }
    };
  }

  @Override
  public void close() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private KeywayException failure(IOException cause) {
    return KeywayException.failed(
        "cannot keep rows in " + folder + ": " + Storage.explain(cause), cause);
  }
}
