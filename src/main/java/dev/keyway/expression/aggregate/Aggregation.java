package dev.keyway.expression.aggregate;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Schema;
import dev.keyway.data.Value;
import dev.keyway.data.Variables;
import dev.keyway.expression.Computation;
import dev.keyway.expression.eval.FailedRows;
import dev.keyway.expression.syntax.Parser;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Groups rows and computes aggregate functions, in two stages: a {@link Partial} for each split,
 * and a {@link Merger} for each bucket of groups. The result does not depend on how the rows were
 * split or ordered. Immutable.
 */
public final class Aggregation implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Schema input;
  private final int[] by;
  private final List<Computation> computations = new ArrayList<>();
  private transient volatile @Nullable AggregatePlan planned;

  private Aggregation(Schema input, int[] by) {
    this.input = input;
    this.by = by.clone();
  }

  /**
   * Reads the expressions of the computed columns. Throws {@code invalid} if one is wrong.
   *
   * @param by the positions of the columns to group by
   */
  public static Aggregation parse(
      Schema input, int[] by, Map<String, String> compute, Variables variables) {
    Aggregation aggregation = new Aggregation(input, by);
    compute.forEach(
        (name, sql) ->
            aggregation.computations.add(new Computation(name, sql, Parser.parse(sql, variables))));
    aggregation.plan();
    return aggregation;
  }

  /** The {@code by} columns, then the computed ones. */
  public Schema output() {
    return plan().output();
  }

  /** The {@code by} columns, then the states. */
  public Schema partialSchema() {
    return plan().partialSchema();
  }

  /**
   * Each computed column for a group without rows: 0 for a count, and NULL where there is no
   * result.
   */
  public List<Value> resultsOfNoRows() {
    AggregatePlan plan = plan();
    Stream<Column> keys =
        plan.keys().fields().stream().map(key -> Column.constant(key.type(), null, 1));
    Stream<Column> measures =
        plan.measures().stream().map(measure -> measure.start().resultOfNothing());
    Batch group = new Batch(Stream.concat(keys, measures).toArray(Column[]::new), new long[1], 1);
    return plan.results().stream()
        .map(
            result ->
                new Value(
                    result.type(), FailedRows.evaluate(result, group, (row, problem) -> {}).get(0)))
        .toList();
  }

  /** Starts on one split. For one thread. */
  public Partial partial() {
    return new Partial(plan());
  }

  /** Starts on one bucket. For one thread. */
  public Merger merger() {
    return new Merger(plan());
  }

  private AggregatePlan plan() {
    AggregatePlan plan = planned;
    if (plan == null) {
      plan = new AggregatePlan(input, by, computations);
      planned = plan;
    }
    return plan;
  }
}
