package dev.keyway.expression;

import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.data.Variables;
import dev.keyway.expression.eval.FailedRows;
import dev.keyway.expression.eval.Node;
import dev.keyway.expression.syntax.Parser;
import dev.keyway.expression.syntax.Syntax;
import java.io.Serializable;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A SQL expression over the columns of a flow. Immutable. It travels as a small syntax tree that
 * holds only the variables it uses, so workers never load the parser.
 */
public final class Expression implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String sql;
  private final Syntax syntax;
  private final Schema input;
  private final boolean isCondition;
  private transient volatile @Nullable Node planned;

  private Expression(String sql, Schema input, Variables variables, boolean isCondition) {
    this.sql = sql;
    this.syntax = Parser.parse(sql, variables);
    this.input = input;
    this.isCondition = isCondition;
    plan();
  }

  /** Reads an expression. Throws {@code invalid}, with the position, if it is wrong. */
  public static Expression parse(String sql, Schema input, Variables variables) {
    return new Expression(sql, input, variables, false);
  }

  /** Reads an expression that must be boolean. */
  public static Expression condition(String sql, Schema input, Variables variables) {
    return new Expression(sql, input, variables, true);
  }

  public Type type() {
    return plan().type();
  }

  /** The positions of the columns that it reads, in the order in which it names them. */
  public int[] columns() {
    return names(syntax).mapToInt(input::indexOf).distinct().toArray();
  }

  /** Whether it names a column of the input. */
  public boolean reads(int column) {
    return Arrays.stream(columns()).anyMatch(read -> read == column);
  }

  private static Stream<String> names(Syntax syntax) {
    if (syntax instanceof Syntax.Call call) {
      return call.arguments().stream().flatMap(Expression::names);
    }
    if (syntax instanceof Syntax.Operation operation) {
      return operation.operands().stream().flatMap(Expression::names);
    }
    return syntax instanceof Syntax.Name name ? Stream.of(name.name()) : Stream.empty();
  }

  /** An evaluator for one thread. Cheap. */
  public Evaluator open() {
    Node node = plan();
    return (batch, rejects) -> FailedRows.evaluate(node, batch, rejects);
  }

  private Node plan() {
    Node node = planned;
    if (node == null) {
      ExpressionPlanner planner = new ExpressionPlanner(sql, NameScope.of(input));
      node = isCondition ? planner.planCondition(syntax) : planner.plan(syntax);
      planned = node;
    }
    return node;
  }

  @Override
  public String toString() {
    return sql;
  }
}
