package dev.keyway.expression.aggregate;

import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.data.Type.Kind;
import dev.keyway.expression.Computation;
import dev.keyway.expression.ExpressionPlanner;
import dev.keyway.expression.NameScope;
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
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * An aggregation as measures, which fold the rows of a group, and results, which are expressions
 * over the group's key and its measures.
 */
final class AggregatePlan {

  /**
   * One fold over the values of an argument that are not NULL.
   *
   * @param column the computed column that it serves
   */
  record Measure(String column, Supplier<Accumulator> fold, Node argument, boolean isDistinct) {
    Accumulator start() {
      return fold.get();
    }

    /** Whether it can fold only once it has all of a group's values. */
    boolean keepsValues() {
      return isDistinct || start() instanceof StringAgg;
    }

    Type resultType() {
      return start().resultType();
    }

    /** The type of its values if it keeps them, and else of its accumulator's state. */
    Type stateType() {
      return keepsValues() ? argument.type() : start().stateType();
    }
  }

  private final Schema input;
  private final int[] by;
  private final List<Measure> measures = new ArrayList<>();
  private final List<Node> results = new ArrayList<>();
  private final Schema output;

  AggregatePlan(Schema input, int[] by, List<Computation> computations) {
    this.input = input;
    this.by = by;
    Schema schema = keys();
    for (Computation computation : computations) {
      if (schema.names().stream().anyMatch(computation.name()::equalsIgnoreCase)) {
        throw KeywayException.invalid(
            "the aggregate has two columns called "
                + KeywayException.quote(computation.name())
                + "; rename the computed one");
      }
      Node result =
          new ExpressionPlanner(computation.sql(), new GroupScope(computation))
              .plan(computation.syntax());
      results.add(result);
      schema = schema.append(new Field(computation.name(), result.type()));
    }
    output = schema;
  }

  int[] by() {
    return by;
  }

  Schema keys() {
    return input.select(by);
  }

  List<Measure> measures() {
    return measures;
  }

  /** The computed columns, over the keys and then the measures. */
  List<Node> results() {
    return results;
  }

  Schema output() {
    return output;
  }

  Schema partialSchema() {
    Schema schema = keys();
    for (Measure measure : measures) {
      schema = schema.append(new Field("state " + schema.size(), measure.stateType()));
    }
    return schema;
  }

  /** What names and functions mean in one computed column. */
  private final class GroupScope implements NameScope {
    private final Computation computation;

    GroupScope(Computation computation) {
      this.computation = computation;
    }

    @Override
    public Node column(String name) {
      String exact = NameScope.of(input).column(name).label();
      if (!keys().names().contains(exact)) {
        throw KeywayException.invalid(
            KeywayException.quote(exact)
                + " may differ within a group; add it to by, or put it in a function such as SUM or MIN");
      }
      return NameScope.of(keys()).column(exact);
    }

    @Override
    public Node aggregate(AggregateCall call) {
      String function = call.function();
      boolean countsRows = function.startsWith("COUNT") && call.arguments().isEmpty();
      boolean joins = function.equals("STRING_AGG");
      if (call.arguments().size() != (joins ? 2 : 1) && !countsRows) {
        throw KeywayException.invalid(
            function + (joins ? " takes (text, separator)" : " takes one argument"));
      }
      ExpressionPlanner planner = new ExpressionPlanner(computation.sql(), NameScope.of(input));
      Node value =
          countsRows ? Constant.of(1) : argument(function, planner.plan(call.arguments().get(0)));
      Syntax filter = call.filter();
      if (filter != null) {
        value = Choices.firstTrue(List.of(planner.planCondition(filter), value, Constant.NULL));
      }
      boolean isDistinct = call.isDistinct();
      return switch (function) {
        case "COUNT", "COUNT_BIG" -> measure(Count::new, value, isDistinct);
        case "MIN", "BOOL_AND", "EVERY" -> extreme(value, -1);
        case "MAX", "BOOL_OR" -> extreme(value, 1);
        case "STRING_AGG" -> {
          String separator =
              new CallArguments(function, call.arguments().stream().map(planner::plan).toList())
                  .fixedText(1);
          yield measure(() -> new StringAgg(separator), value, isDistinct);
        }
        case "SUM" -> sum(value, isDistinct);
        case "AVG" ->
            Arithmetic.bind("/", total(value, isDistinct), measure(Count::new, value, isDistinct));
        default -> spread(call, value);
      };
    }

    private Node argument(String function, Node value) {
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
      Node total = total(value, isDistinct);
      return value.kind() != Kind.INT
          ? total
          : Kernel.strict(
              "SUM",
              Type.INT,
              List.of(total),
              (in, row, out) -> out.appendLong(in[0].getDecimal(row).longValueExact()));
    }

    /** A variance or a standard deviation, from exact sums, so that nothing cancels out. */
    private Node spread(AggregateCall call, Node value) {
      if (call.isDistinct()) {
        throw KeywayException.invalid(call.function() + " does not take DISTINCT");
      }
      Node exact = value.kind() == Kind.DECIMAL ? value : Coercions.to(Type.DECIMAL, value);
      Node count = measure(Count::new, exact, false);
      Node total = total(exact, false);
      Node squares = total(Arithmetic.bind("*", exact, exact), false);
      int lost =
          Set.of("VAR_POP", "VARP", "STDDEV_POP", "STDEVP").contains(call.function()) ? 0 : 1;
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

    private Node total(Node value, boolean isDistinct) {
      return measure(
          value.kind() == Kind.DOUBLE ? DoubleSum::new : ExactSum::new, value, isDistinct);
    }

    private Node extreme(Node value, int direction) {
      Supplier<Accumulator> fold =
          ExactExtreme.KINDS.contains(value.kind())
              ? () -> new ExactExtreme(value.type(), direction)
              : () -> new Extreme(value.type(), direction);
      return measure(fold, value, false);
    }

    private Node measure(Supplier<Accumulator> fold, Node value, boolean isDistinct) {
      Measure measure = new Measure(computation.name(), fold, value, isDistinct);
      measures.add(measure);
      return new Node.Input(
          by.length + measures.size() - 1, measure.resultType(), computation.name());
    }
  }
}
