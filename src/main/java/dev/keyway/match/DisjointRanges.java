package dev.keyway.match;

import dev.keyway.data.Column;
import dev.keyway.data.Decimals;
import dev.keyway.data.Type;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A short cut beside {@link Ranges} for the usual case: one number or date against bands or
 * versions that do not overlap. At most one row can match, and a binary search finds it.
 *
 * <p>A value's ordinal is twice its whole units, plus one if a fraction of a unit is left. The
 * reference's values leave none, so ordinals compare as the values do.
 */
final class DisjointRanges {
  /** What {@link #find} gives where it cannot tell. */
  static final int UNDECIDED = -2;

  /** Beyond this, the heap that it takes would upset the choice of a strategy. */
  private static final int MOST_ROWS = 1 << 21;

  private static final int MICROSECONDS = 6;

  /** The ordinal of every value that is too large to have its own; its negative likewise. */
  private static final long HUGE = 1L << 62;

  private final Index index;
  private final int scale;
  private final int[] rows;
  private final long[] lows;
  private final long[] highs;
  private final boolean[] isDisjoint;

  /**
   * Null if the conditions are of another kind.
   *
   * @param bounds the reference's prepared column for each condition
   */
  static @Nullable DisjointRanges of(List<Condition> conditions, Column[] bounds, Index index) {
    Condition first = conditions.get(0);
    Type.Kind kind = first.comparison().type().kind();
    boolean suits =
        (kind == Type.Kind.DECIMAL || kind == Type.Kind.TIME || kind.isDated())
            && bounds[0].size() <= MOST_ROWS
            && conditions.stream()
                .allMatch(
                    condition ->
                        condition.relation().isBound()
                            && condition.input() == first.input()
                            && condition.comparison().equals(first.comparison()));
    if (!suits) {
      return null;
    }
    int scale = isMoment(bounds[0]) ? MICROSECONDS : 0;
    for (Column column : bounds) {
      for (int row = 0; row < column.size(); row++) {
        if (isMoment(column) ? column.nanos(row) % 1000 != 0 : column.isWide(row)) {
          return null;
        }
        scale = isMoment(column) ? scale : Math.max(scale, column.scale(row));
      }
    }
    return new DisjointRanges(conditions, bounds, index, scale);
  }

  private DisjointRanges(List<Condition> conditions, Column[] bounds, Index index, int scale) {
    this.index = index;
    this.scale = scale;
    long[] low = new long[bounds[0].size()];
    long[] high = new long[low.length];
    Arrays.fill(low, -HUGE);
    Arrays.fill(high, HUGE);
    for (int i = 0; i < bounds.length; i++) {
      narrow(conditions.get(i).relation(), bounds[i], low, high);
    }
    rows = index.rows().clone();
    isDisjoint = new boolean[index.groups()];
    for (int group = 0; group < isDisjoint.length; group++) {
      isDisjoint[group] = sort(index.start(group), index.start(group + 1), low, high);
    }
    lows = Arrays.stream(rows).mapToLong(row -> low[row]).toArray();
    highs = Arrays.stream(rows).mapToLong(row -> high[row]).toArray();
  }

  /** Leaves each row the ordinals, both ends included, that also meet one more condition. */
  private void narrow(Relation relation, Column bound, long[] low, long[] high) {
    int strict = relation.holds(0) ? 0 : 1;
    for (int row = 0; row < low.length; row++) {
      if (bound.isNull(row)) {
        continue;
      }
      if (relation.isLowerBound()) {
        low[row] = Math.max(low[row], ordinal(bound, row) + strict);
      } else {
        high[row] = Math.min(high[row], ordinal(bound, row) - strict);
      }
    }
  }

  /** Sorts a group, and returns whether each of its ranges ends before the next begins. */
  private boolean sort(int from, int to, long[] low, long[] high) {
    IntArrays.quickSort(
        rows,
        from,
        to,
        (left, right) ->
            low[left] != low[right]
                ? Long.compare(low[left], low[right])
                : Long.compare(high[left], high[right]));
    for (int at = from + 1; at < to; at++) {
      if (high[rows[at - 1]] >= low[rows[at]]) {
        return false;
      }
    }
    return true;
  }

  private static boolean isMoment(Column column) {
    Type.Kind kind = column.type().kind();
    return kind == Type.Kind.TIMESTAMP || kind == Type.Kind.TIMESTAMPTZ;
  }

  private long ordinal(Column column, int row) {
    long value = column.getLong(row);
    if (isMoment(column)) {
      int nanos = column.nanos(row);
      return ordinal(value, MICROSECONDS, 2L * (nanos / 1000) + Integer.signum(nanos % 1000));
    }
    int excess = column.scale(row) - scale;
    if (excess <= 0) {
      return ordinal(value, -excess, 0);
    }
    long unit = Decimals.powerOfTen(excess);
    return ordinal(Math.floorDiv(value, unit), 0, Long.signum(Math.floorMod(value, unit)));
  }

  private static long ordinal(long value, int zeros, long rest) {
    long limit = Decimals.powerOfTen(Decimals.LONG_DIGITS - zeros);
    return value > limit || value < -limit
        ? Long.signum(value) * HUGE
        : 2 * value * Decimals.powerOfTen(zeros) + rest;
  }

  /**
   * The row of a group that holds a prepared value, {@link MatchResult#MISSING} or {@link
   * #UNDECIDED}.
   */
  int find(int group, Column input, int row) {
    if (input.isNull(row)) {
      return MatchResult.MISSING;
    }
    long value = !isMoment(input) && input.isWide(row) ? HUGE : ordinal(input, row);
    if (!isDisjoint[group] || Math.abs(value) >= 2 * Decimals.powerOfTen(Decimals.LONG_DIGITS)) {
      return UNDECIDED;
    }
    int last = index.start(group);
    for (int count = index.start(group + 1) - last; count > 1; count -= count >>> 1) {
      // No branch: all ones if the middle range starts above the value.
      int half = count >>> 1;
      last += half & ~(int) ((value - lows[last + half]) >> 63);
    }
    return lows[last] <= value && value <= highs[last] ? rows[last] : MatchResult.MISSING;
  }
}
