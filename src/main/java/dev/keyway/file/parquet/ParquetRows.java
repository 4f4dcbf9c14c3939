package dev.keyway.file.parquet;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.convert.Conversions;
import dev.keyway.io.Size;
import dev.keyway.io.Split;
import java.io.IOException;
import java.io.Serializable;
import java.nio.channels.SeekableByteChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Some columns of one row group.
 *
 * @param schema the types that the batches have, which may differ from the stored ones
 * @param firstRow the number of the group's first row in the file, from 1
 */
public record ParquetRows(
    Schema schema,
    List<ParquetColumn> columns,
    List<ParquetChunk.Stored> chunks,
    long firstRow,
    long rows)
    implements Serializable {
  /** The most bytes that all the columns read ahead. */
  private static final int READ_AHEAD = 8 << 20;

  public void read(SeekableByteChannel channel, Split.Receiver receiver) throws IOException {
    List<ParquetChunk> readers = new ArrayList<>();
    long batchRows =
        Math.max(
            1, Math.min(Batch.ROWS, Batch.BYTES / (estimate().bytes() / Math.max(1, rows) + 1)));
    for (long done = 0; done < rows; ) {
      Batch batch;
      try {
        for (int i = readers.size(); i < columns.size(); i++) {
          readers.add(
              new ParquetChunk(
                  channel,
                  columns.get(i),
                  chunks.get(i),
                  READ_AHEAD / Math.max(8, columns.size())));
        }
        batch = next(readers, firstRow + done, (int) Math.min(batchRows, rows - done));
      } catch (RuntimeException undecodable) {
        throw new IOException(
            "the file is damaged at or after row " + (firstRow + done), undecodable);
      } catch (OutOfMemoryError tooLarge) {
        // Parquet's decoders allocate whatever length a page claims.
        throw new IOException(
            "the pages at row "
                + (firstRow + done)
                + " do not fit the heap; unless the file is damaged, raise -Xmx in KEYWAY_JAVA_OPTS",
            tooLarge);
      }
      done += batch.size();
      receiver.accept(batch);
    }
  }

  private Batch next(List<ParquetChunk> readers, long first, int most) throws IOException {
    int size = most;
    for (ParquetChunk reader : readers) {
      size = Math.min(size, reader.available());
    }
    Column[] read = new Column[readers.size()];
    for (int i = 0; i < read.length; i++) {
      read[i] = Conversions.convert(readers.get(i).read(size), schema.type(i), Rejects.FAIL);
    }
    long[] origins = new long[size];
    Arrays.setAll(origins, row -> first + row);
    return new Batch(read, origins, size);
  }

  Size estimate() {
    long bytes = rows * 8;
    for (int i = 0; i < chunks.size(); i++) {
      // A dictionary may hide how long the values are, so text is taken to have 16 bytes more.
      bytes +=
          schema.type(i).kind().isBytes() ? rows * 24 + chunks.get(i).unpackedBytes() : rows * 12;
    }
    return new Size(rows, bytes);
  }
}
