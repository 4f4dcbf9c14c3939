package dev.keyway.expression.eval;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** A typed part of an expression, ready to run. Threads may share it. */
public interface Node {
  Type type();

  /** One value for each row; NULL for a row that it rejects. */
  Column evaluate(SelectedRows rows);

  /** What a message calls it; empty if it has no name. */
  default String label() {
    return "";
  }

  default Type.Kind kind() {
    return type().kind();
  }

  /** A column of the batch. */
  record Input(int position, Type type, String label) implements Node {
    @Override
    public Column evaluate(SelectedRows rows) {
      return rows.column(position);
    }
  }

  /** Anything that is computed. */
  record Computed(Type type, Function<SelectedRows, Column> kernel) implements Node {
    @Override
    public Column evaluate(SelectedRows rows) {
      return kernel.apply(rows);
    }
  }

  /** A kernel over some operands. If they are constant and it does not fail, it runs only once. */
  static Node of(Type type, List<Node> operands, Function<SelectedRows, Column> kernel) {
    if (operands.stream().allMatch(Constant.class::isInstance)) {
      FailedRows failures = new FailedRows(1, (row, problem) -> {});
      Column value =
          kernel.apply(new SelectedRows(new Batch(new Column[0], new long[1], 1), failures));
      if (failures.isEmpty()) {
        return new Constant(value, false);
      }
    }
    return new Computed(type, kernel);
  }

  /** Computes operands once, for a body that uses some of them more than once. */
  static Node sharing(List<Node> operands, Function<List<Node>, Node> body) {
    List<Node> computed = new ArrayList<>();
    List<Node> standIns = new ArrayList<>();
    for (Node operand : operands) {
      if (operand instanceof Constant) {
        standIns.add(operand);
      } else {
        standIns.add(new Input(computed.size(), operand.type(), operand.label()));
        computed.add(operand);
      }
    }
    Node inner = body.apply(standIns);
    return of(inner.type(), operands, rows -> inner.evaluate(rows.over(rows.evaluate(computed))));
  }
}
