package dev.keyway.expression.function;

import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.data.Type.Kind;
import dev.keyway.expression.eval.Coercions;
import dev.keyway.expression.eval.Constant;
import dev.keyway.expression.eval.Exact;
import dev.keyway.expression.eval.Kernel;
import dev.keyway.expression.eval.Node;
import dev.keyway.expression.eval.RowFailure;
import dev.keyway.expression.eval.SelectedRows;
import java.util.Arrays;
import java.util.List;

/** The operators + - * / and %. Ints are checked, decimals exact and doubles kept finite. */
public final class Arithmetic {
  private Arithmetic() {}

  /** An exact division, which ROUND can do in one step. */
  record Quotient(Node dividend, Node divisor, Node whole) implements Node {
    @Override
    public Type type() {
      return Type.DECIMAL;
    }

    @Override
    public Column evaluate(SelectedRows rows) {
      return whole.evaluate(rows);
    }
  }

  static Node bind(String symbol, List<Node> operands) {
    if (operands.size() == 1) {
      return bind("*", Constant.of(symbol.equals("-") ? -1 : 1), operands.get(0), symbol);
    }
    return bind(symbol, operands.get(0), operands.get(1));
  }

  public static Node bind(String symbol, Node left, Node right) {
    return bind(symbol, left, right, symbol);
  }

  private static Node bind(String symbol, Node left, Node right, String written) {
    if (left instanceof Interval || right instanceof Interval) {
      return Interval.apply(symbol, left, right);
    }
    if ((left.kind().isDated() || right.kind().isDated()) && "+-".contains(symbol)) {
      return Interval.applyDays(symbol, left, right);
    }
    List<Node> operands = List.of(number(left, right, written), number(right, left, written));
    if (operands.stream().anyMatch(operand -> operand.kind() == Kind.DOUBLE)) {
      List<Node> doubles = operands.stream().map(node -> Coercions.to(Type.DOUBLE, node)).toList();
      return Kernel.strict(symbol, Type.DOUBLE, doubles, ofDoubles(symbol));
    }
    if (operands.stream().allMatch(operand -> operand.kind() == Kind.INT)) {
      return Kernel.strict(symbol, Type.INT, operands, ofInts(symbol));
    }
    Node result = Kernel.strict(symbol, Type.DECIMAL, operands, ofDecimals(symbol));
    return symbol.equals("/") && !(result instanceof Constant)
        ? new Quotient(operands.get(0), operands.get(1), result)
        : result;
  }

  private static Node number(Node node, Node other, String symbol) {
    if (node instanceof Operators.Joined) {
      throw KeywayException.invalid(
          "put brackets round the arithmetic beside ||, or CAST the joined text to a number");
    }
    if (symbol.equals("+")
        && node instanceof Constant text
        && text.isLiteral()
        && text.kind() == Kind.TEXT
        && (text.label().isBlank() || text.as(Type.DECIMAL) == null)) {
      throw KeywayException.invalid("+ adds numbers; join text with || or CONCAT");
    }
    return node.kind() == Kind.TEXT && other.kind() == Kind.DOUBLE
        ? Coercions.to(Type.DOUBLE, node)
        : Coercions.toNumber(node);
  }

  private static Kernel ofInts(String symbol) {
    return switch (symbol) {
      case "+" ->
          (in, row, out) -> out.appendLong(Math.addExact(in[0].getLong(row), in[1].getLong(row)));
      case "-" ->
          (in, row, out) ->
              out.appendLong(Math.subtractExact(in[0].getLong(row), in[1].getLong(row)));
      case "*" ->
          (in, row, out) ->
              out.appendLong(Math.multiplyExact(in[0].getLong(row), in[1].getLong(row)));
      case "/" ->
          (in, row, out) -> {
            long divisor = divisor(in[1], row).getLong(row);
            long dividend = in[0].getLong(row);
            out.appendLong(divisor == -1 ? Math.negateExact(dividend) : dividend / divisor);
          };
      default ->
          (in, row, out) -> out.appendLong(in[0].getLong(row) % divisor(in[1], row).getLong(row));
    };
  }

  private static Kernel ofDecimals(String symbol) {
    return switch (symbol) {
      case "+" -> (in, row, out) -> Exact.add(in[0], in[1], 1, row, out);
      case "-" -> (in, row, out) -> Exact.add(in[0], in[1], -1, row, out);
      case "*" -> (in, row, out) -> Exact.multiply(in[0], in[1], row, out);
      case "/" -> (in, row, out) -> Exact.divide(in[0], divisor(in[1], row), row, out);
      default -> (in, row, out) -> Exact.remainder(in[0], divisor(in[1], row), row, out);
    };
  }

  private static Kernel ofDoubles(String symbol) {
    char operator = symbol.charAt(0);
    return (in, row, out) -> {
      double left = in[0].getDouble(row);
      double right = in[1].getDouble(row);
      double result =
          switch (operator) {
            case '+' -> left + right;
            case '-' -> left - right;
            case '*' -> left * right;
            case '/' -> left / divisor(in[1], row).getDouble(row);
            default -> left % divisor(in[1], row).getDouble(row);
          };
      appendFinite(result, in, row, out);
    };
  }

  /** Appends a double, which may be infinite or NaN only if one of the operands is. */
  static void appendFinite(double result, Column[] in, int row, ColumnBuilder out) {
    if (!Double.isFinite(result)
        && Arrays.stream(in).allMatch(operand -> Double.isFinite(operand.getDouble(row)))) {
      throw new RowFailure("the result is not a finite number");
    }
    out.appendDouble(result + 0.0);
  }

  /** Fails a row whose divisor is zero. */
  static Column divisor(Column column, int row) {
    boolean isZero =
        column.type().kind() == Kind.DOUBLE
            ? column.getDouble(row) == 0
            : Exact.signum(column, row) == 0;
    if (isZero) {
      throw new RowFailure("division by zero; NULLIF(divisor, 0) gives NULL instead");
    }
    return column;
  }
}
