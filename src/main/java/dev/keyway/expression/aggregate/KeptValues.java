package dev.keyway.expression.aggregate;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Field;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import org.jspecify.annotations.Nullable;

/** Pairs of a group's number and a value that is not NULL: all of them, or each distinct one. */
final class KeptValues {
  private final BatchBuilder all;
  private final @Nullable Groups distinct;

  KeptValues(Type type, boolean isDistinct) {
    Schema pair = Schema.of(new Field("group", Type.INT), new Field("value", type));
    all = new BatchBuilder(pair);
    distinct = isDistinct ? new Groups(pair) : null;
  }

  void add(Batch pairs) {
    Batch known = pairs.filter(row -> !pairs.column(1).isNull(row));
    if (distinct == null) {
      all.appendAll(known);
    } else {
      distinct.add(known);
    }
  }

  long byteSize() {
    return distinct == null ? all.byteSize() : distinct.byteSize();
  }

  /** The pairs, each with its lowest origin. Call it once. */
  Batch build() {
    return distinct == null ? all.build() : distinct.build();
  }
}
