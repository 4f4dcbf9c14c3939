package dev.keyway.file.text;

import dev.keyway.data.BareText;
import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Schema;
import dev.keyway.file.spi.BadRows;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.file.spi.NullValues;
import dev.keyway.io.Split;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/**
 * A range of a text file. Its batches point into the bytes as they were read.
 *
 * @param footerLine rows that begin on this line or below it are not data
 */
record TextSplit(
    TextFile file,
    FileSettings settings,
    TextLayout layout,
    long footerLine,
    Schema schema,
    FieldCutter cutter,
    SplitScanner.Range range)
    implements Split {
  private static final int MOST_VALUES = 1 << 18;

  @Override
  public String place() {
    return file.path() + ", line";
  }

  @Override
  public void read(Receiver receiver) throws IOException {
    LineFilter filter = new LineFilter(file.path(), settings.find(TextOptions.LINES).orElse(null));
    FieldCleaner cleaner =
        new FieldCleaner(NullValues.of(settings), settings.get(FileOptions.TRIM));
    try (RecordReader reader =
        new RecordReader(file, layout.syntax(), range.from(), range.to(), range.firstLine())) {
      while (reader.fill()) {
        boolean isFull;
        do {
          isFull = readBatch(reader, filter, cleaner, receiver);
        } while (isFull);
      }
    }
  }

  /** Reads rows of the current buffer, and returns whether it may hold more. */
  private boolean readBatch(
      RecordReader reader, LineFilter filter, FieldCleaner cleaner, Receiver receiver) {
    int weight =
        Math.max(layout.names().size(), (int) Math.min(layout.rowBytes(), MOST_VALUES / 64));
    int capacity = Math.min(Batch.ROWS, MOST_VALUES / weight + 1);
    long[][] spans = new long[schema.size()][capacity];
    long[] lines = new long[capacity];
    long[] records = new long[capacity];
    Map<Integer, String> rewritten = new HashMap<>();
    int rows = 0;
    int skipped = 0;
    while (rows < capacity && reader.next()) {
      if (!layout.isInBody(reader)) {
        continue;
      }
      if (reader.line() >= footerLine || !filter.passes(reader)) {
        skipped++;
        continue;
      }
      String problem = cutter.cut(reader, spans, rows);
      if (problem != null) {
        receiver.reject(file.path(), reader.line(), reader.raw(), problem);
        continue;
      }
      if (reader.isRewritten()) {
        rewritten.put(rows, reader.raw());
      }
      records[rows] = reader.recordSpan();
      lines[rows++] = reader.line();
    }
    receiver.skip(skipped);
    if (rows > 0) {
      byte[] bytes = reader.buffer();
      BadRows bad = new BadRows();
      Column[] columns = new Column[schema.size()];
      for (int i = 0; i < columns.length; i++) {
        BareText known = cutter.knownText(reader, i);
        columns[i] =
            cleaner.clean(
                reader, schema.type(i), spans[i], rows, known, bad.inColumn(schema.name(i)));
      }
      bad.deliver(
          file.path(),
          new Batch(columns, lines, rows),
          row -> rewritten.getOrDefault(row, RecordReader.text(bytes, records[row])),
          receiver);
    }
    return rows == capacity;
  }
}
