package dev.keyway.expression;

import dev.keyway.data.KeywayException;
import dev.keyway.expression.eval.Coercions;
import dev.keyway.expression.eval.Constant;
import dev.keyway.expression.eval.Node;
import dev.keyway.expression.function.Builtin;
import dev.keyway.expression.function.Builtins;
import dev.keyway.expression.function.CallArguments;
import dev.keyway.expression.function.Interval;
import dev.keyway.expression.function.Operators;
import dev.keyway.expression.syntax.AggregateCall;
import dev.keyway.expression.syntax.Syntax;
import dev.keyway.expression.syntax.Syntax.Call;
import dev.keyway.expression.syntax.Syntax.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** Gives {@link Syntax} its types and kernels. Throws {@code invalid} with the position. */
public final class ExpressionPlanner {
  private final String sql;
  private final NameScope scope;

  public ExpressionPlanner(String sql, NameScope scope) {
    this.sql = sql;
    this.scope = scope;
  }

  public Node planCondition(Syntax syntax) {
    Node node = plan(syntax);
    return at(syntax, () -> Coercions.toCondition(node));
  }

  public Node plan(Syntax syntax) {
    Node node = planPart(syntax);
    if (node instanceof Interval) {
      throw Syntax.mistake(sql, syntax.position(), Interval.MISPLACED);
    }
    return node;
  }

  /** Like {@link #plan}, but the result may be an interval, which only arithmetic can use. */
  public Node planPart(Syntax syntax) {
    if (syntax instanceof Syntax.Over over) {
      return at(syntax, () -> scope.window(over));
    }
    if (syntax instanceof Syntax.Fixed fixed) {
      return new Constant(fixed.value().repeat(1), fixed.isLiteral());
    }
    if (syntax instanceof Syntax.Name name) {
      return at(syntax, () -> scope.column(name.name()));
    }
    AggregateCall aggregate = AggregateCall.recognise(syntax);
    if (aggregate != null) {
      return at(syntax, () -> scope.aggregate(aggregate));
    }
    if (syntax instanceof Call call) {
      Builtin function = at(syntax, () -> Builtins.require(call.name()));
      List<Node> arguments = call.arguments().stream().map(this::plan).toList();
      return at(syntax, () -> function.bind(CallArguments.of(call.name(), function, arguments)));
    }
    Operation operation = (Operation) syntax;
    boolean takesIntervals = Set.of("+", "-", "*").contains(operation.operator());
    List<Node> operands = new ArrayList<>();
    for (Syntax operand : operation.operands()) {
      operands.add(takesIntervals ? planPart(operand) : plan(operand));
    }
    return at(syntax, () -> Operators.bind(operation.operator(), operands));
  }

  /** Puts a position in front of any mistake that has none yet. */
  private <T> T at(Syntax syntax, Supplier<T> step) {
    try {
      return step.get();
    } catch (KeywayException e) {
      boolean isPlaced = e.getMessage().startsWith(KeywayException.quote(sql) + ", at character ");
      throw isPlaced ? e : Syntax.mistake(sql, syntax.position(), e.getMessage());
    }
  }
}
