package dev.keyway.expression.aggregate;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Type;
import dev.keyway.data.Type.Kind;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * MIN or MAX of values that are stored as a number and its scale. Among equal ones, such as 1.0 and
 * 1.00, the longest. What a long cannot hold is set aside.
 */
final class ExactExtreme implements Accumulator {
  static final Set<Kind> KINDS = Set.of(Kind.BOOLEAN, Kind.INT, Kind.DECIMAL, Kind.DATE, Kind.TIME);

  /** In place of a scale, for a group that has no value yet. */
  private static final byte NONE = Byte.MAX_VALUE;

  /** In place of a scale, for a group whose value is set aside. */
  private static final byte ASIDE = Byte.MAX_VALUE - 1;

  private final Type type;
  private final int direction;
  private final Map<Integer, BigDecimal> aside = new HashMap<>();
  private long[] leaders = {};
  private byte[] scales = {};

  /** Takes 1 for MAX, and -1 for MIN. */
  ExactExtreme(Type type, int direction) {
    this.type = type;
    this.direction = direction;
  }

  @Override
  public void reserve(int groupCount) {
    int known = leaders.length;
    if (groupCount > known) {
      leaders = Arrays.copyOf(leaders, Math.max(groupCount, 2 * known));
      scales = Arrays.copyOf(scales, leaders.length);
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
      if (scales[group] == values.scale(row)) {
        long value = values.getLong(row);
        leaders[group] =
            direction > 0 ? Math.max(leaders[group], value) : Math.min(leaders[group], value);
      } else if (scales[group] == NONE || beats(values.getDecimal(row), leader(group))) {
        lead(group, values, row);
      }
    }
  }

  private BigDecimal leader(int group) {
    return scales[group] == ASIDE
        ? requireNonNull(aside.get(group))
        : BigDecimal.valueOf(leaders[group], scales[group]);
  }

  private boolean beats(BigDecimal value, BigDecimal leader) {
    int order = value.compareTo(leader) * direction;
    return order > 0 || (order == 0 && value.scale() > leader.scale());
  }

  private void lead(int group, Column values, int row) {
    if (values.isWide(row)) {
      aside.put(group, values.getDecimal(row));
      scales[group] = ASIDE;
    } else {
      leaders[group] = values.getLong(row);
      scales[group] = (byte) values.scale(row);
    }
  }

  @Override
  public Type resultType() {
    return type;
  }

  @Override
  public Column results(int groupCount) {
    ColumnBuilder out = new ColumnBuilder(type, groupCount);
    for (int group = 0; group < groupCount; group++) {
      switch (scales[group]) {
        case NONE -> out.appendNull();
        case ASIDE -> out.appendDecimal(leader(group));
        case 0 -> out.appendLong(leaders[group]);
        default -> out.appendDecimal(leaders[group], scales[group]);
      }
    }
    return out.build();
  }

  @Override
  public Column statesOfEach(Column values) {
    return values;
  }

  @Override
  public long byteSize() {
    return 9L * leaders.length + 160L * aside.size();
  }
}
