package dev.keyway.expression.eval;

import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjIntConsumer;

/** CASE and COALESCE. Each branch is computed only for the rows that reach it. */
public final class Choices {
  private final SelectedRows rows;
  private final Column[] results;
  private final int[] branches;
  private final int[] positions;
  private final int[] open;
  private int count;

  private Choices(SelectedRows rows, int branchCount) {
    this.rows = rows;
    results = new Column[branchCount];
    branches = new int[rows.size()];
    positions = new int[rows.size()];
    open = rows.all();
    count = open.length;
  }

  /** CASE, given conditions and results in turn, and then the result for the other rows. */
  public static Node firstTrue(List<Node> operands) {
    List<Node> conditions = new ArrayList<>();
    List<Node> written = new ArrayList<>();
    for (int i = 0; i + 1 < operands.size(); i += 2) {
      conditions.add(Coercions.toCondition(operands.get(i)));
      written.add(operands.get(i + 1));
    }
    conditions.add(new Constant(Column.of(Type.BOOLEAN, true), true));
    written.add(operands.get(operands.size() - 1));
    List<Node> values = Coercions.unify(written);
    return choose(
        operands, values, (choices, i) -> choices.takeWhere(i, conditions.get(i), values.get(i)));
  }

  /** COALESCE. */
  public static Node firstKnown(List<Node> operands) {
    List<Node> values = Coercions.unify(operands);
    return choose(operands, values, (choices, i) -> choices.takeKnown(i, values.get(i)));
  }

  /** Tries the branches in turn, while any row is open. */
  private static Node choose(List<Node> operands, List<Node> values, ObjIntConsumer<Choices> take) {
    Type type = values.get(0).type();
    return Node.of(
        type,
        operands,
        rows -> {
          Choices choices = new Choices(rows, values.size());
          for (int i = 0; i < values.size() && choices.count > 0; i++) {
            take.accept(choices, i);
            if (i == 0 && choices.count == 0) {
              return choices.results[0];
            }
          }
          return choices.merge(type);
        });
  }

  private void takeWhere(int branch, Node condition, Node value) {
    Column holds = condition.evaluate(rows.subset(open, count));
    int[] taken = new int[count];
    int takenCount = 0;
    count = 0;
    for (int at = 0; at < taken.length; at++) {
      int row = open[at];
      if (holds.getBoolean(at)) {
        branches[row] = branch;
        positions[row] = takenCount;
        taken[takenCount++] = row;
      } else {
        open[count++] = row;
      }
    }
    if (takenCount > 0) {
      results[branch] = value.evaluate(rows.subset(taken, takenCount));
    }
  }

  private void takeKnown(int branch, Node value) {
    Column values = value.evaluate(rows.subset(open, count));
    results[branch] = values;
    count = 0;
    for (int at = 0; at < values.size(); at++) {
      int row = open[at];
      branches[row] = branch;
      positions[row] = at;
      if (values.isNull(at)) {
        open[count++] = row;
      }
    }
  }

  private Column merge(Type type) {
    ColumnBuilder out = new ColumnBuilder(type, branches.length);
    for (int row = 0; row < branches.length; row++) {
      out.appendFrom(results[branches[row]], positions[row]);
    }
    return out.build();
  }
}
