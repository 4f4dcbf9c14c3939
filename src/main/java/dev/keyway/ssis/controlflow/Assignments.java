package dev.keyway.ssis.controlflow;

import dev.keyway.ssis.expression.ExpressionParser;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.Condition;
import dev.keyway.ssis.project.Meaning;
import dev.keyway.ssis.project.TaskScope;
import dev.keyway.ssis.project.Variable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Follows what tasks other than Execute SQL assign to variables. */
final class Assignments {
  private static final Pattern ASSIGNMENT =
      Pattern.compile("(?s)\\s*@(?:\\[([^\\]]+)\\]|([\\w:]*\\w))\\s*:?=(?!=)(.*)");

  private Assignments() {}

  /** An expression that gives a variable a value. */
  record Assignment(String target, String value) {
    static Optional<Assignment> parse(String expression) {
      Matcher parts = ASSIGNMENT.matcher(expression);
      return parts.matches()
          ? Optional.of(new Assignment(parts.group(parts.group(1) == null ? 2 : 1), parts.group(3)))
          : Optional.empty();
    }
  }

  /**
   * Follows an Expression task, or a step of a For Loop. One that assigns nothing has no effect.
   */
  static void follow(String expression, TaskScope scope) {
    Optional<Assignment> assignment = Assignment.parse(expression);
    if (assignment.isPresent()) {
      scope.assign(
          assignment.get().target(),
          new Meaning.Formula(ExpressionParser.parse(assignment.get().value()), scope.frozen()));
    } else if (!expression.isBlank()) {
      // An assignment in another form is no expression, and is refused here.
      ExpressionParser.parse(expression);
    }
  }

  /** The variables that have another meaning than they had. */
  static List<Variable> changed(TaskScope before, TaskScope after) {
    return after.assigned().keySet().stream()
        .filter(
            variable ->
                !Objects.equals(after.assigned().get(variable), before.assigned().get(variable)))
        .sorted(Comparator.comparing(Variable::fullName))
        .toList();
  }

  /** Makes what has been assigned since an earlier moment depend on a condition. */
  static void onlyIf(Condition condition, TaskScope before, TaskScope scope) {
    TaskScope after = scope.frozen();
    for (Variable variable : condition.isAlways() ? List.<Variable>of() : changed(before, after)) {
      scope.assigned().put(variable, new Meaning.Choice(condition, after, before));
    }
  }

  /** What a task that does not convert would have assigned is not known to those after it. */
  static void forget(TaskScope scope) {
    targets(scope.task()).forEach(scope::forget);
  }

  /** Makes it a mark to read any of these variables, until a task assigns it again. */
  static void lose(TaskScope scope, Collection<Variable> variables, String reason) {
    for (Variable variable : variables) {
      scope
          .assigned()
          .put(
              variable,
              new Meaning.Lost(
                  ControlFlow.mark(scope.task(), reason.formatted(variable.fullName()))));
    }
  }

  /** The variables that a task, or any task inside it, assigns. */
  static List<Variable> all(TaskScope scope) {
    return declared(scope, targets(scope.task()));
  }

  /** The variables that a task or a loop assigns itself. */
  static List<Variable> own(TaskScope scope) {
    return declared(scope, ownTargets(scope.task()));
  }

  private static List<Variable> declared(TaskScope scope, Stream<String> names) {
    return names.flatMap(name -> scope.declared(name).stream()).toList();
  }

  private static Stream<String> targets(Xml task) {
    return Stream.concat(
        ownTargets(task),
        task.all("Executable").stream()
            .filter(inner -> !TaskOrder.isDisabled(inner))
            .flatMap(Assignments::targets));
  }

  private static Stream<String> ownTargets(Xml task) {
    Xml data = task.data();
    List<String> names = new ArrayList<>();
    for (String list :
        List.of("ReadWriteVariables", "StandardOutputVariable", "StandardErrorVariable")) {
      names.addAll(List.of(data.get(list).split(",", -1)));
    }
    data.all("component")
        .forEach(
            component ->
                names.addAll(
                    List.of(
                        component.either("ReadWriteVariables", "VariableName").split(",", -1))));
    task.all("ForEachVariableMapping").forEach(mapping -> names.add(mapping.get("VariableName")));
    data.all("ResultBinding").forEach(binding -> names.add(binding.get("DtsVariableName")));
    data.all("ParameterBinding").stream()
        .filter(binding -> !binding.get("ParameterDirection").matches("Input|"))
        .forEach(binding -> names.add(binding.get("DtsVariableName")));
    for (String expression :
        List.of(task.get("InitExpression"), task.get("AssignExpression"), data.get("Expression"))) {
      Assignment.parse(expression).ifPresent(assignment -> names.add(assignment.target()));
    }
    return names.stream();
  }
}
