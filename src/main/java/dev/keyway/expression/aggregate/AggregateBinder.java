package dev.keyway.expression.aggregate;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.expression.ExpressionPlanner;
import dev.keyway.expression.eval.Choices;
import dev.keyway.expression.eval.Coercions;
import dev.keyway.expression.eval.Comparisons;
import dev.keyway.expression.eval.Constant;
import dev.keyway.expression.eval.Exact;
import dev.keyway.expression.eval.Kernel;
import dev.keyway.expression.eval.Node;
import dev.keyway.expression.function.Arithmetic;
import dev.keyway.expression.function.CallArguments;
import dev.keyway.expression.syntax.AggregateCall;
import dev.keyway.expression.syntax.Syntax;
import java.math.BigDecimal;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Spells an aggregate function as an expression over {@link Fold}s, of a group or of a window. */
public final class AggregateBinder {
  private final ExpressionPlanner planner;
  private final Function<Fold, Node> folds;

  /**
   * Binds the functions of one expression.
   *
   * @param planner plans their arguments
   * @param folds arranges for a fold to be computed, and gives the node that reads its result
   */
  public AggregateBinder(ExpressionPlanner planner, Function<Fold, Node> folds) {
    this.planner = planner;
    this.folds = folds;
  }

  public Node bind(AggregateCall call) {
    String function = call.function();
    boolean countsRows = function.startsWith("COUNT") && call.arguments().isEmpty();
    boolean joins = function.equals("STRING_AGG");
    if (call.arguments().size() != (joins ? 2 : 1) && !countsRows) {
      throw KeywayException.invalid(
          function + (joins ? " takes (text, separator)" : " takes one argument"));
    }
    Node value =
        countsRows ? Constant.of(1) : argument(function, planner.plan(call.arguments().get(0)));
    Syntax filter = call.filter();
    if (filter != null) {
      value = Choices.firstTrue(List.of(planner.planCondition(filter), value, Constant.NULL));
    }
    boolean isDistinct = call.isDistinct();
    return switch (function) {
      case "COUNT", "COUNT_BIG" -> fold(Fold.Operation.COUNT, value, isDistinct);
      case "MIN", "BOOL_AND", "EVERY" -> fold(Fold.Operation.MIN, value, false);
      case "MAX", "BOOL_OR" -> fold(Fold.Operation.MAX, value, false);
      case "STRING_AGG" -> {
        String separator =
            new CallArguments(function, call.arguments().stream().map(planner::plan).toList())
                .fixedText(1);
        yield folds.apply(new Fold(Fold.Operation.JOIN, value, isDistinct, separator));
      }
      case "SUM" -> sum(value, isDistinct);
      case "AVG" ->
          Arithmetic.bind(
              "/",
              fold(Fold.Operation.SUM, value, isDistinct),
              fold(Fold.Operation.COUNT, value, isDistinct));
      default -> spread(call, value);
    };
  }

  private Node fold(Fold.Operation operation, Node value, boolean isDistinct) {
    return folds.apply(new Fold(operation, value, isDistinct, ""));
  }

  private static Node argument(String function, Node value) {
    return switch (function) {
      case "COUNT", "COUNT_BIG" -> value;
      case "STRING_AGG" -> Coercions.to(Type.TEXT, value);
      case "BOOL_AND", "BOOL_OR", "EVERY" -> Coercions.toCondition(value);
      case "MIN", "MAX" -> {
        Comparisons.requireOrder(List.of(value));
        yield value;
      }
      default -> Coercions.toNumber(value);
    };
  }

  private Node sum(Node value, boolean isDistinct) {
    Node total = fold(Fold.Operation.SUM, value, isDistinct);
    return value.kind() != Type.Kind.INT
        ? total
        : Kernel.strict(
            "SUM",
            Type.INT,
            List.of(total),
            (in, row, out) ->
                out.appendLong(
                    in[0].isWide(row)
                        ? in[0].getDecimal(row).longValueExact()
                        : in[0].getLong(row)));
  }

  /** A variance or a standard deviation, from exact sums, so that nothing cancels out. */
  private Node spread(AggregateCall call, Node value) {
    if (call.isDistinct()) {
      throw KeywayException.invalid(call.function() + " does not take DISTINCT");
    }
    Node exact = value.kind() == Type.Kind.DECIMAL ? value : Coercions.to(Type.DECIMAL, value);
    Node count = fold(Fold.Operation.COUNT, exact, false);
    Node total = fold(Fold.Operation.SUM, exact, false);
    Node squares = fold(Fold.Operation.SUM, Arithmetic.bind("*", exact, exact), false);
    int lost = Set.of("VAR_POP", "VARP", "STDDEV_POP", "STDEVP").contains(call.function()) ? 0 : 1;
    boolean isRoot = call.function().startsWith("ST");
    return Kernel.strict(
        call.function(),
        Type.DOUBLE,
        List.of(count, total, squares),
        (in, row, out) -> {
          BigDecimal size = in[0].getDecimal(row);
          BigDecimal divisor = size.multiply(size.subtract(BigDecimal.valueOf(lost)));
          if (divisor.signum() == 0) {
            out.appendNull();
            return;
          }
          BigDecimal dividend =
              size.multiply(in[2].getDecimal(row)).subtract(in[1].getDecimal(row).pow(2));
          double variance = Exact.divide(dividend, divisor).doubleValue();
          out.appendDouble(isRoot ? Math.sqrt(variance) : variance);
        });
  }
}
