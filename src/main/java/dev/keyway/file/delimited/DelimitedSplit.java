package dev.keyway.file.delimited;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.file.text.RecordReader;
import dev.keyway.file.text.SplitScanner;
import dev.keyway.file.text.TextFile;
import dev.keyway.io.Split;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** A range of a delimited file. Its batches point into the bytes as they were read. */
record DelimitedSplit(
    TextFile file, DelimitedLayout layout, Schema schema, int[] columns, SplitScanner.Range range)
    implements Split {
  private static final int MOST_VALUES = 1 << 18;

  @Override
  public String place() {
    return file.path() + ", line";
  }

  @Override
  public void read(Receiver receiver) throws IOException {

    try (RecordReader reader =
        new RecordReader(file, layout.syntax(), range.from(), range.to(), range.firstLine())) {
      while (reader.fill()) {
        boolean isFull;
        do {
          isFull = readBatch(reader, receiver);
        } while (isFull);
      }
    }
  }

  /** Reads rows of the current buffer, and returns whether it may hold more. */
  private boolean readBatch(RecordReader reader, Receiver receiver) {
    int width = layout.names().size();
    int capacity =
        Math.min(
            Batch.ROWS,
            MOST_VALUES / Math.max(width, (int) Math.min(layout.rowBytes(), MOST_VALUES / 64)) + 1);
    long[][] spans = new long[columns.length][capacity];
    boolean[][] nulls = new boolean[columns.length][];
    long[] lines = new long[capacity];
    long[] records = new long[capacity];
    Map<Integer, String> rewritten = new HashMap<>();
    int rows = 0;
    while (rows < capacity && reader.next()) {
      int filled = reader.filledFields();
      if (filled == 0 || reader.line() <= layout.headerLine()) {
        continue;
      }
      if (reader.fields() < width || filled > width || reader.hasStrayQuote()) {
        receiver.reject(file.path(), reader.line(), reader.raw(), problem(reader));
        continue;
      }
      copyFields(reader, rows, spans, nulls);
      if (reader.isRewritten()) {
        rewritten.put(rows, reader.raw());
      }
      records[rows] = reader.recordSpan();
      lines[rows++] = reader.line();
    }
    if (rows > 0) {
      byte[] bytes = reader.buffer();
      Column[] built = new Column[columns.length];
      for (int i = 0; i < built.length; i++) {
        built[i] =
            reader.annotate(
                columns[i], Column.wrapBytes(schema.type(i), rows, bytes, spans[i], nulls[i]));
      }
      receiver.accept(
          new Batch(built, lines, rows),
          row -> rewritten.getOrDefault(row, RecordReader.text(bytes, records[row])));
    }
    return rows == capacity;
  }

  private void copyFields(RecordReader reader, int row, long[][] spans, boolean[][] nulls) {
    for (int i = 0; i < columns.length; i++) {
      int field = columns[i];
      spans[i][row] = reader.span(field);
      if (reader.isNull(field)) {
        nulls[i] = nulls[i] == null ? new boolean[spans[i].length] : nulls[i];
        nulls[i][row] = true;
      }
    }
  }

  private String problem(RecordReader reader) {
    String row = "the row " + KeywayException.quote(reader.raw());
    if (reader.hasStrayQuote()) {
      return row
          + " has text after a closing quote; double the quotes that are text, or set quote: none";
    }
    int width = layout.names().size();
    return "%s has %s where the header has %s; %s"
        .formatted(
            row,
            reader.fields() == 1 ? "1 field" : reader.fields() + " fields",
            width,
            reader.fields() < width
                ? "add the missing ones, or remove the line"
                : "quote the values that contain the delimiter, or set header_row if a title stands above the header");
  }
}
