package dev.keyway.match;

import dev.keyway.data.Column;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.ints.IntComparator;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Orders one group's candidates for {@link Ranges} where their bounds lie on several <i>axes</i>,
 * that is, hold against several columns of the input. As in a k-d tree, each branch is halved along
 * one axis: the one on which its ranges overlap least. So the order of the conditions does not
 * matter.
 */
final class RangeLayout {
  /** For each axis, where each candidate's range starts and ends among all the axis's bounds. */
  private final int[][] lows;

  private final int[][] highs;
  private final int[] order;

  /** The axis of each bound, numbered from 0. */
  static int[] axes(List<Condition> bounds) {
    List<List<Object>> each =
        bounds.stream().map(bound -> List.<Object>of(bound.input(), bound.comparison())).toList();
    return each.stream().mapToInt(each.stream().distinct().toList()::indexOf).toArray();
  }

  /**
   * The places in {@code rows}, arranged so that the middle of each stretch divides it.
   *
   * @param axes from {@link #axes}
   */
  static int[] arrange(int[] axes, Relation[] relations, Column[] values, int[] rows) {
    RangeLayout layout = new RangeLayout(Arrays.stream(axes).max().orElseThrow() + 1, rows.length);
    for (int axis = 0; axis < layout.lows.length; axis++) {
      int wanted = axis;
      int[] bounds = IntStream.range(0, axes.length).filter(i -> axes[i] == wanted).toArray();
      layout.number(axis, bounds, relations, values, rows);
    }
    layout.divide(0, rows.length);
    return layout.order;
  }

  private RangeLayout(int axes, int size) {
    lows = new int[axes][size];
    highs = new int[axes][size];
    order = IntStream.range(0, size).toArray();
  }

  /** Replaces an axis's values by their places in order. Open ends lie beyond all others. */
  private void number(int axis, int[] bounds, Relation[] relations, Column[] values, int[] rows) {
    int size = rows.length;
    int[] ends =
        IntStream.range(0, bounds.length * size)
            .filter(end -> !values[bounds[end / size]].isNull(rows[end % size]))
            .toArray();
    IntComparator byValue =
        (one, other) ->
            values[bounds[one / size]].compare(
                rows[one % size], values[bounds[other / size]], rows[other % size]);
    IntArrays.quickSort(ends, byValue);
    Arrays.fill(highs[axis], ends.length);
    for (int at = 0, place = 0; at < ends.length; at++) {
      place = byValue.compare(ends[place], ends[at]) == 0 ? place : at;
      int candidate = ends[at] % size;
      if (relations[bounds[ends[at] / size]].isLowerBound()) {
        lows[axis][candidate] = place;
      } else {
        highs[axis][candidate] = Math.min(highs[axis][candidate], place);
      }
    }
  }

  private void divide(int from, int to) {
    if (to - from <= 2) {
      return;
    }
    int best = 0;
    double least = Double.MAX_VALUE;
    for (int axis = 0; axis < lows.length; axis++) {
      double overlap = overlap(axis, from, to);
      if (overlap < least) {
        least = overlap;
        best = axis;
      }
    }
    int[] low = lows[best];
    int[] high = highs[best];
    // A stable sort is linear for a stretch that its parent has sorted along the same axis.
    IntArrays.stableSort(
        order,
        from,
        to,
        (one, other) -> Integer.compare(low[one] + high[one], low[other] + high[other]));
    int middle = (from + to) >>> 1;
    divide(from, middle);
    divide(middle + 1, to);
  }

  /** The share of a stretch's span that its average range covers. */
  private double overlap(int axis, int from, int to) {
    int lowest = Integer.MAX_VALUE;
    int highest = 0;
    long covered = 0;
    for (int at = from; at < to; at++) {
      int low = lows[axis][order[at]];
      int high = Math.max(low, highs[axis][order[at]]);
      lowest = Math.min(lowest, low);
      highest = Math.max(highest, high);
      covered += high - low + 1;
    }
    return covered / (highest - lowest + 1.0) / (to - from);
  }
}
