package dev.keyway.match;

import dev.keyway.data.Column;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * An interval index over each group of candidates, for the conditions that are not equalities.
 *
 * <p>A group is put in order, by its first bound or else by {@link RangeLayout}, and read as a
 * balanced tree whose root is the middle. Each node knows the loosest value of every bound beneath
 * it, the best rank beneath it, and whether all rows beneath it agree. So a search skips the
 * branches that can hold no match, or only ones that would change nothing.
 */
final class Ranges {
  /** So few candidates are not worth a {@link RangeLayout}. */
  private static final int FEW = 16;

  private final Relation[] relations;
  private final Column[] values;
  private final boolean nullsMatch;
  private final int bounds;
  private final int[] ranked;
  private final int[] ranks;
  private final int[] bestRanks;
  private final int[][] loosest;
  private final Agreement agreement;
  private final BitSet disputed = new BitSet();

  /** Whether two rows of the reference would give the same result. */
  interface Agreement {
    boolean test(int row, int other);
  }

  /** Takes the candidates that a search finds. */
  interface Visitor {
    /** Returns false to end the search. */
    boolean visit(int rank);

    /**
     * Whether candidates that agree with each other can be skipped, given the best of their ranks.
     */
    default boolean skipsAgreeing(int rank) {
      return false;
    }
  }

  /**
   * Indexes every group.
   *
   * @param conditions the bounds first
   * @param values the reference's prepared column for each condition
   * @param ranked the rows by rank: group after group, the first candidate first
   */
  Ranges(
      List<Condition> conditions,
      Column[] values,
      boolean nullsMatch,
      Index index,
      int[] ranked,
      Agreement agreement) {
    this.agreement = agreement;
    this.values = values;
    this.nullsMatch = nullsMatch;
    this.ranked = ranked;
    relations = conditions.stream().map(Condition::relation).toArray(Relation[]::new);
    bounds = (int) Arrays.stream(relations).filter(Relation::isBound).count();
    ranks = IntStream.range(0, ranked.length).toArray();
    bestRanks = new int[ranked.length];
    loosest = new int[bounds][ranked.length];
    int[] axes = RangeLayout.axes(conditions.subList(0, bounds));
    boolean hasSeveralAxes = Arrays.stream(axes).anyMatch(axis -> axis > 0);
    for (int group = 0; group < index.groups(); group++) {
      int from = index.start(group);
      int to = index.start(group + 1);
      if (hasSeveralAxes && to - from > FEW) {
        int[] order =
            RangeLayout.arrange(axes, relations, values, Arrays.copyOfRange(ranked, from, to));
        for (int at = from; at < to; at++) {
          ranks[at] = from + order[at - from];
        }
      } else if (bounds > 0 && to - from > 1) {
        IntArrays.stableSort(
            ranks, from, to, (left, right) -> looseness(0, ranked[left], ranked[right]));
      }
      summarize(from, to);
    }
  }

  /** Negative if the left row's bound admits more than the right one's. */
  private int looseness(int bound, int left, int right) {
    Column column = values[bound];
    if (column.isNull(left) || column.isNull(right)) {
      return Boolean.compare(column.isNull(right), column.isNull(left));
    }
    return relations[bound].isLowerBound()
        ? column.compare(left, column, right)
        : column.compare(right, column, left);
  }

  /** Fills in the nodes of a branch, and returns its root, or -1 if it is empty. */
  private int summarize(int from, int to) {
    if (from == to) {
      return -1;
    }
    int node = (from + to) >>> 1;
    bestRanks[node] = ranks[node];
    for (int[] rows : loosest) {
      rows[node] = ranked[ranks[node]];
    }
    absorb(node, summarize(from, node));
    absorb(node, summarize(node + 1, to));
    return node;
  }

  private void absorb(int node, int child) {
    if (child >= 0) {
      bestRanks[node] = Math.min(bestRanks[node], bestRanks[child]);
      if (disputed.get(child) || !agreement.test(ranked[ranks[node]], ranked[ranks[child]])) {
        disputed.set(node);
      }
      for (int bound = 0; bound < bounds; bound++) {
        int[] rows = loosest[bound];
        rows[node] = looseness(bound, rows[child], rows[node]) < 0 ? rows[child] : rows[node];
      }
    }
  }

  /**
   * Visits the candidates of one input row among some positions, in no set order.
   *
   * @param inputs the input's prepared column for each condition
   * @return false if the visitor ended the search
   */
  boolean search(int from, int to, Column[] inputs, int row, Visitor visitor) {
    int node = (from + to) >>> 1;
    if (from == to
        || !mayHold(node, inputs, row)
        || (!disputed.get(node) && visitor.skipsAgreeing(bestRanks[node]))) {
      return true;
    }
    if (holds(inputs, row, ranked[ranks[node]]) && !visitor.visit(ranks[node])) {
      return false;
    }
    if (from < node
        && node + 1 < to
        && bestRanks[(node + 1 + to) >>> 1] < bestRanks[(from + node) >>> 1]) {
      return search(node + 1, to, inputs, row, visitor) && search(from, node, inputs, row, visitor);
    }
    return search(from, node, inputs, row, visitor) && search(node + 1, to, inputs, row, visitor);
  }

  /**
   * Marks the candidates of one input row among some positions.
   *
   * @param exhausted the nodes beneath which all rows are marked
   * @return whether all these positions now are
   */
  boolean mark(int from, int to, Column[] inputs, int row, BitSet rows, BitSet exhausted) {
    int node = (from + to) >>> 1;
    if (from == to || exhausted.get(node)) {
      return true;
    }
    if (!mayHold(node, inputs, row)) {
      return false;
    }
    int candidate = ranked[ranks[node]];
    if (holds(inputs, row, candidate)) {
      rows.set(candidate);
    }
    boolean before = mark(from, node, inputs, row, rows, exhausted);
    boolean after = mark(node + 1, to, inputs, row, rows, exhausted);
    if (before && after && rows.get(candidate)) {
      exhausted.set(node);
    }
    return exhausted.get(node);
  }

  private boolean mayHold(int node, Column[] inputs, int row) {
    for (int bound = 0; bound < bounds; bound++) {
      if (!holds(bound, inputs, row, loosest[bound][node])) {
        return false;
      }
    }
    return true;
  }

  /** Whether a row of the reference meets every condition. */
  boolean holds(Column[] inputs, int row, int candidate) {
    for (int condition = 0; condition < relations.length; condition++) {
      if (!holds(condition, inputs, row, candidate)) {
        return false;
      }
    }
    return true;
  }

  private boolean holds(int condition, Column[] inputs, int row, int candidate) {
    Column input = inputs[condition];
    Column reference = values[condition];
    if (input.isNull(row) || reference.isNull(candidate)) {
      return condition < bounds
          ? !input.isNull(row)
          : nullsMatch && input.isNull(row) != reference.isNull(candidate);
    }
    return relations[condition].holds(input.compare(row, reference, candidate));
  }
}
