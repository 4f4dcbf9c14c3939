package dev.keyway.expression.aggregate;

import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Rejects;
import dev.keyway.data.Type;
import dev.keyway.match.Comparison;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.stream.IntStream;

/** MIN or MAX by the rule of comparison. Among equal texts, the one whose bytes come last. */
final class Extreme implements Accumulator {
  private final Type type;
  private final Comparison rule;
  private final int direction;

  /** The values that have led a group. */
  private ColumnBuilder kept;

  /** For each group, one more than its leader's place in those; 0 for none. */
  private int[] leaders = {};

  /** The same for the rows of the batch in hand; all 0 between batches. */
  private int[] challengers = {};

  /** Takes 1 for MAX, and -1 for MIN. */
  Extreme(Type type, int direction) {
    this.type = type;
    this.direction = direction;
    rule = Comparison.of(type);
    kept = new ColumnBuilder(type, 16);
  }

  @Override
  public void reserve(int groupCount) {
    leaders = IntArrays.grow(leaders, groupCount);
    challengers = IntArrays.grow(challengers, groupCount);
  }

  @Override
  public void add(int[] groups, Column values) {
    Column keys = rule.prepare(values, Rejects.FAIL);
    for (int row = 0; row < groups.length; row++) {
      int best = challengers[groups[row]] - 1;
      if (!values.isNull(row)
          && (best < 0 || beats(keys.compare(row, keys, best), values, row, values, best))) {
        challengers[groups[row]] = row + 1;
      }
    }
    int[] places = new int[groups.length];
    for (int row = 0; row < groups.length; row++) {
      places[row] = challengers[groups[row]] == row + 1 ? leaders[groups[row]] - 1 : -1;
    }
    challenge(groups, values, keys, kept.build().gather(places, places.length));
    if (kept.size() > 2 * leaders.length + 16) {
      dropBeaten();
    }
  }

  /** Sets each group's best row against its leader, which lies in the same row of the rivals. */
  private void challenge(int[] groups, Column values, Column keys, Column rivals) {
    Column rivalKeys = rule.prepare(rivals, Rejects.FAIL);
    for (int row = 0; row < groups.length; row++) {
      if (challengers[groups[row]] == row + 1) {
        challengers[groups[row]] = 0;
        if (rivals.isNull(row)
            || beats(keys.compare(row, rivalKeys, row), values, row, rivals, row)) {
          lead(groups[row], values, row);
        }
      }
    }
  }

  private boolean beats(int order, Column values, int row, Column others, int otherRow) {
    if (order != 0) {
      return order * direction > 0;
    }
    return type.kind() == Type.Kind.TEXT
        ? values.compare(row, others, otherRow) > 0
        : values.getLong(row) > others.getLong(otherRow);
  }

  private void lead(int group, Column values, int row) {
    kept.appendFrom(values, row);
    leaders[group] = kept.size();
  }

  private void dropBeaten() {
    Column all = kept.build();
    kept = new ColumnBuilder(type, leaders.length);
    for (int group = 0; group < leaders.length; group++) {
      if (leaders[group] > 0) {
        lead(group, all, leaders[group] - 1);
      }
    }
  }

  @Override
  public Type resultType() {
    return type;
  }

  @Override
  public Column results(int groupCount) {
    return kept.build()
        .gather(
            IntStream.range(0, groupCount).map(group -> leaders[group] - 1).toArray(), groupCount);
  }

  @Override
  public Column statesOfEach(Column values) {
    return values;
  }

  @Override
  public long byteSize() {
    return kept.byteSize() + 8L * leaders.length;
  }
}
