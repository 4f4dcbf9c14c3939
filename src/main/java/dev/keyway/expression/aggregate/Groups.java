package dev.keyway.expression.aggregate;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.match.Keys;
import dev.keyway.match.hash.FirstRows;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;

/** Numbers the distinct rows of some key columns, and keeps each as its lowest origin spells it. */
final class Groups {
  private final Keys keys;
  private final FirstRows first;

  Groups(Schema schema) {
    keys = Keys.grouping(schema, schema.all());
    first = new FirstRows(schema);
  }

  /** Each row's group. With no key columns, all rows are in group 0. */
  int[] add(Batch rows) {
    return first.add(rows, keys.encode(rows, Rejects.FAIL));
  }

  int size() {
    return first.size();
  }

  long byteSize() {
    return first.byteSize();
  }

  /** One row for each group, in the order of their numbers. */
  Batch build() {
    return first.buildByNumber();
  }

  /** Rows by origin. Those of one origin, as after {@code multiple: all}, go by some columns. */
  static Batch sort(Batch rows, int... columns) {
    if (ascends(rows)) {
      return rows;
    }
    Column keys = Keys.encodeExactly(rows.select(columns));
    int[] order = new int[rows.size()];
    Arrays.setAll(order, row -> row);
    IntArrays.stableSort(
        order,
        (left, right) -> {
          int byOrigin = Long.compare(rows.origin(left), rows.origin(right));
          return byOrigin != 0 ? byOrigin : keys.compare(left, keys, right);
        });
    return rows.gather(order, order.length);
  }

  private static boolean ascends(Batch rows) {
    for (int row = 1; row < rows.size(); row++) {
      if (rows.origin(row - 1) >= rows.origin(row)) {
        return false;
      }
    }
    return true;
  }
}
