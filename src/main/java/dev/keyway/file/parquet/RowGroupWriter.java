package dev.keyway.file.parquet;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Rejects;
import dev.keyway.data.convert.Conversions;
import java.util.List;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.format.SizeStatistics;
import org.apache.parquet.format.Type;
import org.apache.parquet.schema.MessageType;

/** Encodes some columns of one row group, with Parquet's own writers. */
final class RowGroupWriter {
  private static final int MOST_BYTES = 32 << 20;
  private static final int MOST_ROWS = 1 << 19;

  /** The values in all of a group's dictionaries. They take several times as much of the heap. */
  private static final int DICTIONARY_BYTES = 4 << 20;

  private final List<Chunk> chunks;
  private long rows;
  private long bytes;

  RowGroupWriter(List<ParquetColumn> columns) {
    ParquetProperties properties =
        ParquetProperties.builder()
            .withDictionaryPageSize(DICTIONARY_BYTES / Math.max(4, columns.size()))
            .withSizeStatisticsEnabled(false)
            .build();
    chunks = columns.stream().map(column -> new Chunk(column, properties)).toList();
  }

  void write(Batch batch) {
    for (int i = 0; i < chunks.size(); i++) {
      chunks.get(i).write(batch.column(i));
    }
    rows += batch.size();
    bytes += batch.byteSize();
  }

  long rows() {
    return rows;
  }

  boolean isFull() {
    return rows >= MOST_ROWS || bytes >= MOST_BYTES;
  }

  /** Ends the group, and gives a chunk for each column. */
  List<EncodedChunk> finish() {
    return chunks.stream().map(Chunk::finish).toList();
  }

  /** Each column has a store of its own, so that a batch is written one column at a time. */
  private static final class Chunk {
    private final ParquetColumn column;
    private final ParquetEncoder encoder;
    private final ChunkPages pages;
    private final ColumnWriteStore store;
    private final ColumnWriter writer;
    private final boolean isText;
    private long textBytes;

    Chunk(ParquetColumn column, ParquetProperties properties) {
      this.column = column;
      encoder = ParquetEncoder.of(column);
      pages = new ChunkPages(column);
      isText = column.element().type == Type.BYTE_ARRAY;
      MessageType schema = new MessageType("schema", column.ordered());
      store = properties.newColumnWriteStore(schema, descriptor -> pages);
      writer = store.getColumnWriter(schema.getColumns().get(0));
    }

    void write(Column given) {
      Column values =
          Conversions.convert(given, column.type(), Rejects.FAIL.inColumn(column.name()));
      for (int row = 0; row < values.size(); row++) {
        if (values.isNull(row)) {
          writer.writeNull(0, 0);
        } else {
          encoder.encode(values, row, writer);
          textBytes += isText ? values.length(row) : 0;
        }
        store.endRecord();
      }
    }

    EncodedChunk finish() {
      store.flush();
      store.close();
      EncodedChunk chunk = pages.finish();
      if (isText) {
        // A dictionary would hide from a reader how much memory the values take.
        chunk
            .metadata()
            .setSize_statistics(new SizeStatistics().setUnencoded_byte_array_data_bytes(textBytes));
      }
      return chunk;
    }
  }
}
