package dev.keyway.expression.aggregate;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Rejects;
import dev.keyway.expression.eval.FailedRows;
import dev.keyway.expression.eval.Node;
import dev.keyway.expression.eval.SelectedRows;
import java.util.IdentityHashMap;

/** The first stage of an {@link Aggregation}: folds the rows of one split into states. */
public final class Partial {
  private final AggregatePlan plan;
  private GroupStates tally;

  Partial(AggregatePlan plan) {
    this.plan = plan;
    tally = new GroupStates(plan);
  }

  /** Adds rows. One that any function rejects is left out of them all. */
  public void add(Batch rows, Rejects rejects) {
    tally.addValues(evaluate(rows, rejects));
  }

  /** What {@link #add} and {@link #drain} would give, but a row for each row. Holds nothing. */
  public Batch statesOfEach(Batch rows, Rejects rejects) {
    Batch states = evaluate(rows, rejects);
    int position = plan.by().length;
    for (AggregatePlan.Measure measure : plan.measures()) {
      if (!measure.keepsValues()) {
        states = states.with(position, measure.start().statesOfEach(states.column(position)));
      }
      position++;
    }
    return states;
  }

  /** The keys, and then each measure's argument. */
  private Batch evaluate(Batch rows, Rejects rejects) {
    FailedRows failures = new FailedRows(rows.size(), rejects);
    Batch values = rows.select(plan.by());
    IdentityHashMap<Node, Column> computed = new IdentityHashMap<>();
    for (AggregatePlan.Measure measure : plan.measures()) {
      SelectedRows source = new SelectedRows(rows, failures.inColumn(measure.column()));
      values =
          values.with(
              values.width(),
              computed.computeIfAbsent(measure.argument(), argument -> argument.evaluate(source)));
    }
    return failures.survivors(values);
  }

  /** How many groups it holds. */
  public int groups() {
    return tally.size();
  }

  /** About how much memory the states take. */
  public long byteSize() {
    return tally.byteSize();
  }

  /** The states so far, in any number of rows for a group. Then it starts again, empty. */
  public Batch drain() {
    Batch states = tally.states();
    tally = new GroupStates(plan);
    return states;
  }
}
