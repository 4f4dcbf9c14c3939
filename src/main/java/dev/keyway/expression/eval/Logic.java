package dev.keyway.expression.eval;

import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Type;
import java.util.List;

/** Three-valued logic. AND and OR go from left to right, and stop for a row once it is decided. */
public final class Logic {
  /** A row's state is 0 once it is decided, 1 while it is not, and this if it has also met NULL. */
  private static final byte UNKNOWN = 2;

  private Logic() {}

  public static Node and(List<Node> operands) {
    return chain(operands, 0);
  }

  public static Node or(List<Node> operands) {
    return chain(operands, 1);
  }

  public static Node not(Node operand) {
    return Kernel.strict(
        "NOT",
        Type.BOOLEAN,
        List.of(Coercions.toCondition(operand)),
        (in, row, out) -> out.appendBoolean(!in[0].getBoolean(row)));
  }

  public static Node isNull(Node operand) {
    return Kernel.lenient(
        "IS NULL",
        Type.BOOLEAN,
        List.of(operand),
        (in, row, out) -> out.appendBoolean(in[0].isNull(row)));
  }

  public static Node isTrue(Node operand) {
    return Kernel.lenient(
        "IS TRUE",
        Type.BOOLEAN,
        List.of(Coercions.toCondition(operand)),
        (in, row, out) -> out.appendBoolean(in[0].getBoolean(row)));
  }

  /** Takes the value that decides a row, with false as 0 and true as 1. */
  private static Node chain(List<Node> operands, int decisive) {
    List<Node> conditions = operands.stream().map(Coercions::toCondition).toList();
    return Node.of(Type.BOOLEAN, conditions, rows -> decide(conditions, decisive, rows));
  }

  private static Column decide(List<Node> conditions, int decisive, SelectedRows rows) {
    byte[] states = new byte[rows.size()];
    int[] open = rows.all();
    int count = open.length;
    for (int i = 0; i < conditions.size() && count > 0; i++) {
      Column values = conditions.get(i).evaluate(rows.subset(open, count));
      count = 0;
      for (int at = 0; at < values.size(); at++) {
        int row = open[at];
        open[count] = row;
        if (values.isNull(at)) {
          states[row] = UNKNOWN;
          count++;
        } else {
          int staysOpen = (int) values.getLong(at) ^ decisive;
          states[row] = (byte) Math.max(staysOpen, states[row] * staysOpen);
          count += staysOpen;
        }
      }
    }
    ColumnBuilder out = new ColumnBuilder(Type.BOOLEAN, rows.size());
    for (byte state : states) {
      if (state == UNKNOWN) {
        out.appendNull();
      } else {
        out.appendLong(state ^ decisive);
      }
    }
    return out.build();
  }
}
