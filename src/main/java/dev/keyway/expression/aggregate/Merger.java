package dev.keyway.expression.aggregate;

import dev.keyway.data.Batch;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.expression.eval.Node;
import dev.keyway.expression.eval.SelectedRows;
import dev.keyway.match.Keys;

/** The second stage of an {@link Aggregation}: merges all the states of some groups. */
public final class Merger {
  private final AggregatePlan plan;
  private final GroupStates tally;

  Merger(AggregatePlan plan) {
    this.plan = plan;
    tally = new GroupStates(plan);
  }

  /** Adds rows from {@link Partial#drain}, in any order and any slices. */
  public void add(Batch states) {
    tally.addStates(states);
  }

  /**
   * One row for each group, in the order of its lowest origin, which is also the row's origin and
   * gives the key its spelling. With no {@code by}, exactly one row. Call it once. Throws {@code
   * failed} if a group's result cannot be computed.
   */
  public Batch finish() {
    Batch groups = Groups.sort(tally.results(), plan.keys().all());
    Batch keys = groups.select(plan.keys().all());
    Batch output = keys;
    for (Node result : plan.results()) {
      Rejects fail =
          (row, problem) -> {
            String group = Keys.describe(plan.keys().names(), keys.texts(row));
            throw KeywayException.failed(
                group.isEmpty() ? problem : "for " + group + ", " + problem);
          };
      SelectedRows rows =
          new SelectedRows(groups, fail.inColumn(plan.output().name(output.width())));
      output = output.with(output.width(), result.evaluate(rows));
    }
    return output;
  }
}
