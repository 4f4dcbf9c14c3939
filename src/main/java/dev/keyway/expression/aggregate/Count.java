package dev.keyway.expression.aggregate;

import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Type;
import it.unimi.dsi.fastutil.longs.LongArrays;

/** Counts the values of each group. */
final class Count implements Accumulator {
  private long[] counts = {};

  @Override
  public void reserve(int groupCount) {
    counts = LongArrays.grow(counts, groupCount);
  }

  @Override
  public void add(int[] groups, Column values) {
    for (int row = 0; row < groups.length; row++) {
      counts[groups[row]] += values.isNull(row) ? 0 : 1;
    }
  }

  @Override
  public void merge(int[] groups, Column states) {
    for (int row = 0; row < groups.length; row++) {
      counts[groups[row]] += states.getLong(row);
    }
  }

  @Override
  public Type resultType() {
    return Type.INT;
  }

  @Override
  public Column results(int groupCount) {
    ColumnBuilder out = new ColumnBuilder(Type.INT, groupCount);
    for (int group = 0; group < groupCount; group++) {
      out.appendLong(counts[group]);
    }
    return out.build();
  }

  @Override
  public long byteSize() {
    return 8L * counts.length;
  }
}
