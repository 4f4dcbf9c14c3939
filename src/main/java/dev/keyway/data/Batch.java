package dev.keyway.data;

import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Some rows, as immutable columns. Each row has an origin: where it came from, in an order that
 * defines "first". A source gives its line or row numbers as origins. A sort gives rows new
 * origins, and they keep their old ones as the places that messages name.
 */
public final class Batch {
  /** How many rows a source puts in a batch. */
  public static final int ROWS = 4096;

  /** A source ends a batch early when it holds about this much. */
  public static final int BYTES = 4 << 20;

  private final Column[] columns;
  final long[] origins;

  /** Null while each row's place is its origin. */
  final long @Nullable [] places;

  private final int size;

  /** Keeps the arrays, which the caller must not change again. */
  public Batch(Column[] columns, long[] origins, int size) {
    this(columns, origins, null, size);
  }

  Batch(Column[] columns, long[] origins, long @Nullable [] places, int size) {
    this.columns = columns;
    this.places = places;
    this.origins = origins;
    this.size = size;
  }

  /** Rows numbered from 1. */
  public static Batch of(Column... columns) {
    int size = columns[0].size();
    long[] origins = new long[size];
    Arrays.setAll(origins, row -> row + 1);
    return new Batch(columns, origins, size);
  }

  public int size() {
    return size;
  }

  public int width() {
    return columns.length;
  }

  public Column column(int column) {
    return columns[column];
  }

  public Column[] columns() {
    return columns.clone();
  }

  public long origin(int row) {
    return origins[row];
  }

  /** The origin that a row had in its source, for messages. */
  public long place(int row) {
    return places == null ? origins[row] : places[row];
  }

  /** The same rows with other columns. */
  public Batch withColumns(Column... newColumns) {
    return new Batch(newColumns, origins, places, size);
  }

  /** Replaces a column, or adds one if the position is the width. */
  public Batch with(int position, Column column) {
    Column[] newColumns = Arrays.copyOf(columns, Math.max(columns.length, position + 1));
    newColumns[position] = column;
    return withColumns(newColumns);
  }

  /** The same rows, with other origins. */
  public Batch withOrigins(IntToLongFunction originOfRow) {
    long[] changed = new long[size];
    for (int row = 0; row < size; row++) {
      changed[row] = originOfRow.applyAsLong(row);
    }
    return new Batch(columns, changed, places, size);
  }

  /**
   * The same rows with origins that say nothing of their source, and so with places of their own.
   */
  public Batch reordered(IntToLongFunction originOfRow) {
    return new Batch(columns, origins, places == null ? origins : places, size)
        .withOrigins(originOfRow);
  }

  public Batch select(int... positions) {
    Column[] selected = new Column[positions.length];
    for (int i = 0; i < positions.length; i++) {
      selected[i] = columns[positions[i]];
    }
    return withColumns(selected);
  }

  /** The first {@code count} of these rows, in their order. */
  public Batch gather(int[] rows, int count) {
    Column[] gathered = new Column[columns.length];
    for (int i = 0; i < columns.length; i++) {
      gathered[i] = columns[i].gather(rows, count);
    }
    return new Batch(
        gathered,
        gather(origins, rows, count),
        places == null ? null : gather(places, rows, count),
        count);
  }

  private static long[] gather(long[] values, int[] rows, int count) {
    long[] gathered = new long[count];
    for (int i = 0; i < count; i++) {
      gathered[i] = values[rows[i]];
    }
    return gathered;
  }

  /** The rows whose positions pass a test. */
  public Batch filter(IntPredicate keep) {
    int[] rows = new int[size];
    int count = 0;
    for (int row = 0; row < size; row++) {
      if (keep.test(row)) {
        rows[count++] = row;
      }
    }
    return count == size ? this : gather(rows, count);
  }

  /** The rows from one position up to, but without, another. */
  public Batch slice(int from, int to) {
    return from == 0 && to == size ? this : gather(IntStream.range(from, to).toArray(), to - from);
  }

  /** Hands on these rows, at most {@link #ROWS} at a time. */
  public void forEachSlice(Consumer<Batch> consumer) {
    for (int from = 0; from < size; from += ROWS) {
      consumer.accept(slice(from, Math.min(size, from + ROWS)));
    }
  }

  /** These rows in the order of their origins; rows of one origin keep their order. */
  public Batch sortByOrigin() {
    int[] rows = IntStream.range(0, size).toArray();
    IntArrays.stableSort(rows, (left, right) -> Long.compare(origins[left], origins[right]));
    return gather(rows, size);
  }

  /** The bytes that a copy of these rows would take. */
  public long byteSize() {
    long total = size * 8L;
    for (Column column : columns) {
      total += column.byteSize();
    }
    return total;
  }

  /** One row as text, for messages and displays; NULL stays null. */
  public List<@Nullable String> texts(int row) {
    List<@Nullable String> texts = new ArrayList<>();
    for (Column column : columns) {
      texts.add(column.text(row));
    }
    return texts;
  }
}
