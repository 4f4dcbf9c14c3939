package dev.keyway.ssis.project;

import dev.keyway.ssis.expression.Casts;
import dev.keyway.ssis.expression.ExpressionParser;
import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.expression.SsisSyntax;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.Remarks;
import java.util.List;
import java.util.stream.Stream;

/**
 * When a task runs. Each assignment gets a variable of its own, so a condition keeps its value for
 * the rest of the run, and may be repeated on any later entry.
 *
 * @param terms all must be true
 * @param remarks the parameters and notes that they bring
 */
public record Condition(List<SqlExpression> terms, Remarks remarks) {
  public static Condition always() {
    return new Condition(List.of(), new Remarks());
  }

  /** The condition that an SSIS expression states, with the variables as the scope has them. */
  public static Condition of(String expression, TaskScope scope) {
    return of(ExpressionParser.parse(expression), scope);
  }

  static Condition of(SsisSyntax syntax, TaskScope scope) {
    Remarks remarks = new Remarks();
    SqlExpression value = ExpressionTranslator.translate(syntax, scope.reportingTo(remarks));
    return new Condition(List.of(Casts.strict(remarks).convert(value, DataType.BOOLEAN)), remarks);
  }

  /** That a variable has another value than it had. */
  public static Condition differs(Variable variable, TaskScope before, TaskScope after) {
    Remarks remarks = new Remarks();
    SqlExpression test =
        after
            .value(variable, remarks)
            .infix(
                "IS DISTINCT FROM",
                SqlExpression.COMPARISON,
                before.value(variable, remarks),
                DataType.BOOLEAN);
    return new Condition(List.of(test), remarks);
  }

  public boolean isAlways() {
    return terms.isEmpty();
  }

  boolean implies(Condition other) {
    return terms.containsAll(other.terms);
  }

  public Condition and(Condition other) {
    return with(other, Stream.concat(terms.stream(), other.terms.stream()).distinct().toList());
  }

  public Condition or(Condition other) {
    Condition shared = with(other, terms.stream().filter(other.terms::contains).toList());
    if (implies(other) || other.implies(this)) {
      return shared;
    }
    return shared.and(with(other, List.of(without(shared).or(other.without(shared)))));
  }

  public Condition not() {
    return new Condition(List.of(sql().not()), remarks);
  }

  public SqlExpression sql() {
    return without(always());
  }

  private SqlExpression without(Condition known) {
    return terms.stream()
        .filter(term -> !known.terms.contains(term))
        .reduce(SqlExpression::and)
        .orElse(SqlExpression.constant("TRUE", DataType.BOOLEAN));
  }

  private Condition with(Condition other, List<SqlExpression> combined) {
    Remarks both = new Remarks();
    both.addAll(remarks);
    both.addAll(other.remarks);
    return new Condition(combined, both);
  }
}
