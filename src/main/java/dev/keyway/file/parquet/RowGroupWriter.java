package dev.keyway.file.parquet;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Rejects;
import dev.keyway.data.convert.Conversions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.format.Type;
import org.apache.parquet.schema.MessageType;

/** Encodes some columns of one row group. */
final class RowGroupWriter {
  private static final int MOST_BYTES = 32 << 20;
  private static final int MOST_ROWS = 1 << 19;

  /** The values in all of a group's dictionaries. They take several times as much of the heap. */
  private static final int DICTIONARY_BYTES = 4 << 20;

  private final List<ParquetColumn> columns;
  private final List<ChunkWriter> chunks = new ArrayList<>();
  private long rows;
  private long bytes;

  RowGroupWriter(List<ParquetColumn> columns) {
    this.columns = columns;
    int dictionaryBytes = DICTIONARY_BYTES / Math.max(4, columns.size());
    for (ParquetColumn column : columns) {
      chunks.add(
          column.element().type == Type.BYTE_ARRAY
              ? new TextChunkWriter(column, dictionaryBytes)
              : new ValueChunkWriter(column, dictionaryBytes));
    }
  }

  void write(Batch batch) throws IOException {
    for (int i = 0; i < chunks.size(); i++) {
      ParquetColumn column = columns.get(i);
      Rejects fail = Rejects.FAIL.inColumn(column.name());
      chunks.get(i).write(Conversions.convert(batch.column(i), column.type(), fail));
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
  List<EncodedChunk> finish() throws IOException {
    List<EncodedChunk> finished = new ArrayList<>();
    for (ChunkWriter chunk : chunks) {
      finished.add(chunk.finish());
    }
    return finished;
  }

  /** Encodes values of a fixed size with Parquet's own writer, in a store of their own. */
  private static final class ValueChunkWriter implements ChunkWriter {
    private final ParquetEncoder encoder;
    private final ChunkPages pages;
    private final ColumnWriteStore store;
    private final ColumnWriter writer;

    ValueChunkWriter(ParquetColumn column, int dictionaryBytes) {
      encoder = ParquetEncoder.of(column);
      pages = new ChunkPages(column);
      MessageType schema = new MessageType("schema", column.ordered());
      store =
          ParquetProperties.builder()
              .withDictionaryPageSize(dictionaryBytes)
              .withSizeStatisticsEnabled(false)
              .build()
              .newColumnWriteStore(schema, descriptor -> pages);
      writer = store.getColumnWriter(schema.getColumns().get(0));
    }

    @Override
    public void write(Column values) {
      for (int row = 0; row < values.size(); row++) {
        if (values.isNull(row)) {
          writer.writeNull(0, 0);
        } else {
          encoder.encode(values, row, writer);
        }
        store.endRecord();
      }
    }

    @Override
    public EncodedChunk finish() {
      store.flush();
      store.close();
      return pages.finish();
    }
  }
}
