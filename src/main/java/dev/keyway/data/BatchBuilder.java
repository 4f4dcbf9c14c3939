package dev.keyway.data;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Builds batches a row at a time, or from other batches. Copies what it is given. */
public final class BatchBuilder {
  private static final ColumnBuilder[] UNSTARTED = {};

  private final Schema schema;
  private final int expectedRows;
  private final int[] lastBytes;
  private int lastRows;
  private ColumnBuilder[] columns = UNSTARTED;
  private long[] origins = {};
  private long @Nullable [] places;
  private int size;

  public BatchBuilder(Schema schema) {
    this(schema, 64);
  }

  public BatchBuilder(Schema schema, int expectedRows) {
    this.schema = schema;
    this.expectedRows = Math.max(1, expectedRows);
    lastBytes = new int[schema.size()];
  }

  private ColumnBuilder[] columns() {
    if (columns == UNSTARTED) {
      start();
    }
    return columns;
  }

  /** A batch is likely to be like the last, so it gets that much room, if that is not much. */
  private void start() {
    boolean isLikeLast = lastRows > expectedRows && lastRows <= 2 * Batch.ROWS;
    int rows = isLikeLast ? lastRows + lastRows / 8 : expectedRows;
    columns = new ColumnBuilder[schema.size()];
    for (int i = 0; i < columns.length; i++) {
      columns[i] = new ColumnBuilder(schema.type(i), rows);
      columns[i].bytes().reserve(lastBytes[i] <= Batch.BYTES ? lastBytes[i] + lastBytes[i] / 8 : 0);
    }
    origins = new long[rows];
  }

  /** Where the next row's value goes. {@link #build} replaces it. */
  public ColumnBuilder column(int column) {
    return columns()[column];
  }

  /** Ends a row, after one value has gone to each column. */
  public void endRow(long origin) {
    if (columns == UNSTARTED) {
      start();
    }
    if (size == origins.length) {
      origins = Arrays.copyOf(origins, size * 2);
    }
    if (places != null) {
      places()[size] = origin;
    }
    origins[size++] = origin;
  }

  /** The same for a row whose {@link Batch#place} may not be its origin's. */
  public void endRow(long origin, long place) {
    endRow(origin);
    if (place != origin) {
      places()[size - 1] = place;
    }
  }

  public void appendRow(Batch batch, int row) {
    for (int i = 0; i < schema.size(); i++) {
      column(i).appendFrom(batch.column(i), row);
    }
    endRow(batch.origin(row), batch.place(row));
  }

  /** The rows' places, with as much room as their origins have. */
  private long[] places() {
    if (places == null || places.length < origins.length) {
      places = Arrays.copyOf(places == null ? origins : places, origins.length);
    }
    return places;
  }

  public void appendAll(Batch batch) {
    appendRange(batch, 0, batch.size());
  }

  /** Copies the rows from one position up to, but without, another. */
  public void appendRange(Batch batch, int from, int to) {
    ColumnBuilder[] builders = columns();
    for (int i = 0; i < builders.length; i++) {
      builders[i].appendRange(batch.column(i), from, to);
    }
    if (to - from > origins.length - size) {
      origins = Arrays.copyOf(origins, Math.max(size + to - from, size * 2));
    }
    System.arraycopy(batch.origins, from, origins, size, to - from);
    if (places != null || batch.places != null) {
      System.arraycopy(
          batch.places == null ? batch.origins : batch.places, from, places(), size, to - from);
    }
    size += to - from;
  }

  public int size() {
    return size;
  }

  public long byteSize() {
    long total = size * 8L;
    for (ColumnBuilder column : columns) {
      total += column.byteSize();
    }
    return total;
  }

  /** Whether a source should hand these rows on. Weighs them at every sixteenth row. */
  public boolean isFull() {
    return isFull(Batch.BYTES);
  }

  /** The same, with another limit on the bytes. */
  public boolean isFull(long mostBytes) {
    return size >= Batch.ROWS || ((size & 15) == 1 && byteSize() >= mostBytes);
  }

  /** The rows so far. The builder starts again, empty. */
  public Batch build() {
    Batch batch = snapshot();
    for (int i = 0; i < lastBytes.length; i++) {
      lastBytes[i] = columns[i].bytes().size();
    }
    lastRows = size;
    columns = UNSTARTED;
    origins = new long[0];
    places = null;
    size = 0;
    return batch;
  }

  /** The rows so far, without a copy. Appending more leaves the result as it is. */
  public Batch snapshot() {
    Column[] built = new Column[schema.size()];
    for (int i = 0; i < built.length; i++) {
      built[i] = column(i).build();
    }
    return new Batch(built, origins, places, size);
  }
}
