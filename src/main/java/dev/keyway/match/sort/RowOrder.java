package dev.keyway.match.sort;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.match.Comparison;
import dev.keyway.match.Order;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/**
 * An order of rows: by some columns under the rule of comparison, and then by origin. All but
 * {@link #keys} work on what that gives.
 */
public record RowOrder(List<Order> columns) implements Serializable {
  /** The order that defines "first". */
  public static final RowOrder BY_ORIGIN = new RowOrder(List.of());

  /** The columns that decide the order, as they are compared, with the rows' origins. */
  public Batch keys(Batch rows) {
    Column[] keys = new Column[columns.size()];
    for (int i = 0; i < keys.length; i++) {
      Column column = rows.column(columns.get(i).column());
      keys[i] = Comparison.of(column.type()).prepare(column, Rejects.FAIL);
    }
    return rows.withColumns(keys);
  }

  /** The columns of {@link #keys}. */
  public Schema keySchema(Schema rows) {
    return rows.select(columns.stream().mapToInt(Order::column).toArray());
  }

  /** Negative if a row comes before another, and positive if it comes after. */
  public int compare(Batch keys, int row, Batch others, int otherRow) {
    for (int i = 0; i < keys.width(); i++) {
      Column one = keys.column(i);
      Column other = others.column(i);
      boolean isNull = one.isNull(row);
      if (isNull != other.isNull(otherRow)) {
        return isNull == columns.get(i).nullsFirst() ? -1 : 1;
      }
      int order = isNull ? 0 : one.compare(row, other, otherRow);
      if (order != 0) {
        return columns.get(i).descending() ? -order : order;
      }
    }
    return Long.compare(keys.origin(row), others.origin(otherRow));
  }

  /** The rows' positions, in this order. */
  public int[] sort(Batch keys) {
    return new RadixSorter(this, keys).sort();
  }

  /**
   * How many of some sorted rows come before a given row, or tie with it. Only those in a range are
   * in doubt.
   */
  public int countUpTo(Batch sorted, int from, int to, Batch keys, int row) {
    int low = from;
    for (int high = to; low < high; ) {
      int middle = (low + high) >>> 1;
      if (compare(sorted, middle, keys, row) <= 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /**
   * For each row a number that never falls along this order, so that most comparisons need no more.
   */
  public long[] prefixes(Batch keys) {
    long[] prefixes = new long[keys.size()];
    if (columns.isEmpty()) {
      Arrays.setAll(prefixes, keys::origin);
      return prefixes;
    }
    Column column = keys.column(0);
    long ofNull = columns.get(0).nullsFirst() ? Long.MIN_VALUE : Long.MAX_VALUE;
    long flip = columns.get(0).descending() ? -1 : 0;
    for (int row = 0; row < prefixes.length; row++) {
      prefixes[row] = column.isNull(row) ? ofNull : SortWords.word(column, row, 0) ^ flip;
    }
    return prefixes;
  }
}
