package dev.keyway.ssis.controlflow;

import dev.keyway.ssis.controlflow.Assignments.Assignment;
import dev.keyway.ssis.expression.ExpressionParser;
import dev.keyway.ssis.expression.SsisSyntax;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.TaskScope;
import dev.keyway.ssis.project.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The counter of a For Loop, with the values that it takes. */
record ForLoop(Variable variable, List<Long> values) {
  private static final int MOST_PASSES = 1000;

  /** Throws unless the loop counts by a fixed step between fixed bounds. */
  static ForLoop of(TaskScope outside) {
    Xml task = outside.task();
    Assignment step = Assignment.parse(task.get("AssignExpression")).orElseThrow(ForLoop::notFixed);
    Variable counter = outside.variable(step.target());
    Optional<Assignment> start = Assignment.parse(task.get("InitExpression"));
    List<Variable> changing = Assignments.inside(outside);
    if (changing.contains(counter)
        || start.filter(first -> !outside.variable(first.target()).equals(counter)).isPresent()
        || task.propertyExpressions().keySet().stream()
            .anyMatch(name -> name.endsWith("Expression"))) {
      throw notFixed();
    }
    SsisSyntax first =
        start.isPresent()
            ? ExpressionParser.parse(start.get().value())
            : new SsisSyntax.VariableReference(step.target());
    long value = evaluate(first, outside, Map.of());
    TaskScope inside = outside.frozen();
    changing.forEach(variable -> inside.forget(variable.fullName()));
    SsisSyntax test = ExpressionParser.parse(task.get("EvalExpression"));
    SsisSyntax next = ExpressionParser.parse(step.value());
    List<Long> values = new ArrayList<>();
    while (evaluate(test, inside, Map.of(counter, value)) != 0) {
      if (values.size() == MOST_PASSES) {
        throw new Unsupported("it has more than " + MOST_PASSES + " passes");
      }
      values.add(value);
      value = evaluate(next, inside, Map.of(counter, value));
    }
    if (values.isEmpty()) {
      throw new Unsupported("with its stored bounds it has no pass");
    }
    return new ForLoop(counter, values);
  }

  /** The value of arithmetic on whole numbers, or of a comparison as 1 or 0. */
  private static long evaluate(SsisSyntax syntax, TaskScope scope, Map<Variable, Long> known) {
    if (syntax instanceof SsisSyntax.Unary unary && unary.operator().equals("-")) {
      return -evaluate(unary.operand(), scope, known);
    }
    if (syntax instanceof SsisSyntax.Binary binary) {
      long left = evaluate(binary.left(), scope, known);
      long right = evaluate(binary.right(), scope, known);
      return switch (binary.operator()) {
        case "+" -> left + right;
        case "-" -> left - right;
        case "*" -> left * right;
        case "<" -> left < right ? 1 : 0;
        case "<=" -> left <= right ? 1 : 0;
        case ">" -> left > right ? 1 : 0;
        case ">=" -> left >= right ? 1 : 0;
        case "!=" -> left != right ? 1 : 0;
        default -> throw notFixed();
      };
    }
    Long value =
        syntax instanceof SsisSyntax.VariableReference reference
            ? known.get(scope.variable(reference.name()))
            : null;
    if (value != null) {
      return value;
    }
    Optional<String> text =
        syntax instanceof SsisSyntax.Constant constant
            ? Optional.of(constant.sql().text())
            : scope.fixedValue(syntax);
    return text.filter(digits -> digits.matches("-?\\d{1,9}"))
        .map(Long::parseLong)
        .orElseThrow(ForLoop::notFixed);
  }

  private static Unsupported notFixed() {
    return new Unsupported("it does not count between whole numbers that are known before it runs");
  }
}
