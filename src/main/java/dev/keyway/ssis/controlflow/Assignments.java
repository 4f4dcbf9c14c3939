package dev.keyway.ssis.controlflow;

import dev.keyway.ssis.expression.ExpressionParser;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.Meaning;
import dev.keyway.ssis.project.TaskScope;
import dev.keyway.ssis.project.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Follows what tasks other than Execute SQL assign to variables. */
final class Assignments {
  private static final Pattern ASSIGNMENT =
      Pattern.compile("(?s)\\s*@(?:\\[([^\\]]+)\\]|([\\w:]*\\w))\\s*:?=(?!=)(.*)");

  private Assignments() {}

  /** Converts an Expression task; {@code certain} is whether it always runs. */
  static void convert(TaskScope scope, boolean certain) {
    Matcher parts = ASSIGNMENT.matcher(scope.task().data().get("Expression"));
    if (!parts.matches()) {
      throw new Unsupported("it assigns no variable");
    }
    Variable variable = scope.variable(target(parts));
    if (scope.inLoop()
        && Pattern.compile("[@\\[:]" + Pattern.quote(variable.name()) + "\\b")
            .matcher(parts.group(3))
            .find()) {
      throw new Unsupported("it carries a value from one turn of a loop to the next");
    }
    if (certain) {
      scope.assign(
          variable.fullName(),
          new Meaning.Formula(ExpressionParser.parse(parts.group(3)), scope.frozen()));
    } else {
      scope.forget(variable.fullName());
    }
  }

  /** What a task that does not convert would have assigned is not known to those after it. */
  static void forget(TaskScope scope) {
    Xml task = scope.task();
    Xml data = task.data();
    List<String> names =
        new ArrayList<>(
            List.of(data.either("ReadWriteVariables", "StandardOutputVariable").split(",", -1)));
    task.all("ForEachVariableMapping").forEach(mapping -> names.add(mapping.get("VariableName")));
    data.all("ResultBinding").forEach(binding -> names.add(binding.get("DtsVariableName")));
    data.all("ParameterBinding").stream()
        .filter(binding -> !binding.get("ParameterDirection").matches("Input|"))
        .forEach(binding -> names.add(binding.get("DtsVariableName")));
    for (String expression :
        List.of(task.get("InitExpression"), task.get("AssignExpression"), data.get("Expression"))) {
      Matcher parts = ASSIGNMENT.matcher(expression);
      if (parts.matches()) {
        names.add(target(parts));
      }
    }
    names.forEach(scope::forget);
  }

  private static String target(Matcher assignment) {
    return assignment.group(assignment.group(1) == null ? 2 : 1);
  }
}
