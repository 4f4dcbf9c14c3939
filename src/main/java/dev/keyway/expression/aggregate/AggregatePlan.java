package dev.keyway.expression.aggregate;

import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.expression.Computation;
import dev.keyway.expression.ExpressionPlanner;
import dev.keyway.expression.NameScope;
import dev.keyway.expression.eval.Node;
import dev.keyway.expression.syntax.AggregateCall;
import java.util.ArrayList;
import java.util.List;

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
  record Measure(String column, Fold fold) {
    Accumulator start() {
      return fold.start();
    }

    Node argument() {
      return fold.value();
    }

    boolean isDistinct() {
      return fold.isDistinct();
    }

    /** Whether it can fold only once it has all of a group's values. */
    boolean keepsValues() {
      return isDistinct() || fold.operation() == Fold.Operation.JOIN;
    }

    /** The type of its values if it keeps them, and else of its accumulator's state. */
    Type stateType() {
      return keepsValues() ? argument().type() : start().stateType();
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
      return new AggregateBinder(
              new ExpressionPlanner(computation.sql(), NameScope.of(input)), this::measure)
          .bind(call);
    }

    private Node measure(Fold fold) {
      measures.add(new Measure(computation.name(), fold));
      return new Node.Input(by.length + measures.size() - 1, fold.type(), computation.name());
    }
  }
}
