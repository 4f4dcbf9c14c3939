package dev.keyway.expression.aggregate;

import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Type;
import dev.keyway.expression.eval.Exact;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Sums ints or decimals at the largest scale among them. What a long cannot hold is set aside. */
final class ExactSum implements Accumulator {
  /** In place of a scale, for a group that has no value yet. */
  private static final byte NONE = Byte.MAX_VALUE;

  private final Map<Integer, BigDecimal> aside = new HashMap<>();
  private long[] sums = {};
  private byte[] scales = {};

  @Override
  public void reserve(int groupCount) {
    if (groupCount > sums.length) {
      int known = sums.length;
      sums = Arrays.copyOf(sums, Math.max(groupCount, 2 * sums.length));
      scales = Arrays.copyOf(scales, sums.length);
      Arrays.fill(scales, known, scales.length, NONE);
    }
  }

  @Override
  public void add(int[] groups, Column values) {
    for (int row = 0; row < groups.length; row++) {
      if (values.isNull(row)) {
        continue;
      }
      int group = groups[row];
      long sum =
          scales[group] == values.scale(row)
              ? Exact.plus(sums[group], values.getLong(row))
              : Exact.TOO_LARGE;
      if (sum == Exact.TOO_LARGE) {
        addRescaling(group, values, row);
      } else {
        sums[group] = sum;
      }
    }
  }

  private void addRescaling(int group, Column values, int row) {
    if (scales[group] == NONE) {
      scales[group] = 0;
    }
    int scale = Math.max(scales[group], values.scale(row));
    long sum =
        Exact.plus(
            Exact.shift(sums[group], scale - scales[group]), Exact.unscaled(values, row, scale));
    if (sum == Exact.TOO_LARGE) {
      aside.merge(group, narrowSum(group).add(values.getDecimal(row)), BigDecimal::add);
      sum = 0;
    }
    sums[group] = sum;
    scales[group] = (byte) scale;
  }

  private BigDecimal narrowSum(int group) {
    return BigDecimal.valueOf(sums[group], scales[group]);
  }

  @Override
  public Type resultType() {
    return Type.DECIMAL;
  }

  @Override
  public Column results(int groupCount) {
    ColumnBuilder out = new ColumnBuilder(Type.DECIMAL, groupCount);
    for (int group = 0; group < groupCount; group++) {
      BigDecimal rest = aside.isEmpty() ? null : aside.get(group);
      if (rest != null) {
        out.appendDecimal(rest.add(narrowSum(group)));
      } else if (scales[group] != NONE) {
        out.appendDecimal(sums[group], scales[group]);
      } else {
        out.appendNull();
      }
    }
    return out.build();
  }

  @Override
  public long byteSize() {
    return 9L * sums.length + 160L * aside.size();
  }
}
