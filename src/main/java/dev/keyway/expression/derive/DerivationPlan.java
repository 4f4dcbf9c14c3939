package dev.keyway.expression.derive;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.expression.Computation;
import dev.keyway.expression.ExpressionPlanner;
import dev.keyway.expression.eval.FailedRows;
import dev.keyway.expression.eval.Node;
import dev.keyway.expression.window.Windows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A {@link Derivation} with its types and kernels. */
final class DerivationPlan {
  private final Windows windows;
  private final List<Result> results = new ArrayList<>();
  private final Schema output;

  /** A computed column, and its place in the output. */
  private record Result(String name, Node value, int position) {}

  DerivationPlan(Schema input, List<Computation> computations) {
    windows = new Windows(input);
    Schema schema = input;
    for (Computation computation : computations) {
      Node value = planExplaining(computation, schema);
      schema = schema.with(new Field(computation.name(), value.type()));
      results.add(new Result(computation.name(), value, schema.indexOf(computation.name())));
    }
    if (results.stream().map(Result::position).distinct().count() < results.size()) {
      throw KeywayException.invalid("two of its columns' names differ only in case; rename one");
    }
    output = schema;
  }

  /** Explains an expression that is wrong only because it uses a column of its own step. */
  private Node planExplaining(Computation computation, Schema soFar) {
    try {
      return plan(computation, windows);
    } catch (KeywayException e) {
      plan(computation, new Windows(soFar));
      throw KeywayException.invalid(
          "\""
              + computation.name()
              + "\" uses a column that this step derives, but each expression sees the row as it came in; move it to a second derive",
          e);
    }
  }

  private static Node plan(Computation computation, Windows windows) {
    try {
      return new ExpressionPlanner(computation.sql(), windows.scopeOf(computation))
          .plan(computation.syntax());
    } catch (KeywayException e) {
      throw e.in("\"" + computation.name() + "\"");
    }
  }

  Schema output() {
    return output;
  }

  Windows windows() {
    return windows;
  }

  Batch apply(Batch windowed, Rejects rejects) {
    Batch rows = windows.arrange(windowed);
    Column[] columns = Arrays.copyOf(rows.columns(), output.size());
    for (Result result : results) {
      columns[result.position()] =
          FailedRows.evaluate(result.value(), rows, rejects.inColumn(result.name()));
    }
    return rows.withColumns(columns);
  }
}
