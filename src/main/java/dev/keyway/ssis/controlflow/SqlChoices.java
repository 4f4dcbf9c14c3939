package dev.keyway.ssis.controlflow;

import dev.keyway.ssis.expression.ExpressionParser;
import dev.keyway.ssis.expression.SsisSyntax;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.Condition;
import dev.keyway.ssis.project.Meaning;
import dev.keyway.ssis.project.TaskScope;
import dev.keyway.ssis.project.Template;
import dev.keyway.ssis.project.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Converts a task whose SQL a condition chooses once for each choice, each with its {@code when}.
 */
final class SqlChoices {
  private static final int DEEPEST = 3;

  private SqlChoices() {}

  static List<ConvertedTask> convert(
      TaskScope scope, Function<TaskScope, List<ConvertedTask>> conversion) {
    return convert(scope, conversion, 0);
  }

  private static List<ConvertedTask> convert(
      TaskScope scope, Function<TaskScope, List<ConvertedTask>> conversion, int depth) {
    Condition choice = depth < DEEPEST ? open(scope).orElse(null) : null;
    if (choice == null) {
      return conversion.apply(scope);
    }
    TaskScope then = scope.deciding(choice);
    TaskScope otherwise = scope.deciding(choice.not());
    List<ConvertedTask> work =
        new ArrayList<>(
            ConvertedTask.Conditional.all(choice, convert(then, conversion, depth + 1)));
    work.addAll(
        ConvertedTask.Conditional.all(choice.not(), convert(otherwise, conversion, depth + 1)));
    List<Variable> changed = new ArrayList<>(Assignments.changed(scope, then));
    changed.addAll(Assignments.changed(scope, otherwise));
    changed.forEach(
        variable -> scope.assigned().put(variable, new Meaning.Choice(choice, then, otherwise)));
    return work;
  }

  private static Optional<Condition> open(TaskScope scope) {
    try {
      return builtSql(scope.task())
          .flatMap(sql -> Template.choiceOfSql(sql, scope).stream())
          .findFirst();
    } catch (Unsupported e) {
      // The conversion meets it again, and marks the component that it belongs to.
      return Optional.empty();
    }
  }

  /** The expressions and variables that give a task's SQL. */
  private static Stream<SsisSyntax> builtSql(Xml task) {
    Xml data = task.data();
    List<String> variables = new ArrayList<>();
    if (data.get("SqlStmtSourceType").equals("Variable")) {
      variables.add(data.get("SqlStatementSource"));
    }
    data.all("component").stream()
        .filter(source -> source.get("AccessMode").equals("3") && source.all("input").isEmpty())
        .forEach(source -> variables.add(source.get("SqlCommandVariable")));
    return Stream.concat(
        variables.stream().map(SsisSyntax.VariableReference::new),
        task.propertyExpressions().entrySet().stream()
            .filter(property -> property.getKey().matches("SqlStatementSource|.*\\[SqlCommand]"))
            .map(property -> ExpressionParser.parse(property.getValue())));
  }
}
