package dev.keyway.ssis.controlflow;

import static java.util.Objects.requireNonNull;

import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.Condition;
import dev.keyway.ssis.project.TaskScope;
import dev.keyway.ssis.project.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Converts a Foreach Loop or a For Loop, whose body becomes a file with {@code for_each}. */
final class Loops {
  private static final String CLOCK = ":run_started_local";

  private final ControlFlow control;
  private final TaskScope scope;
  private final EventHandlers handlers;
  private final PipelineDraft loop;

  Loops(ControlFlow control, TaskScope scope, EventHandlers handlers) {
    this.control = control;
    this.scope = scope;
    this.handlers = handlers;
    loop = new PipelineDraft(scope);
  }

  List<ConvertedTask> forEach() {
    Xml enumerator =
        scope.task().all("ForEachEnumerator").stream()
            .findFirst()
            .orElseThrow(() -> new Unsupported("it has no enumerator"));
    TaskScope enumerated =
        switch (enumerator.data().tag()) {
          case "ForEachFileEnumeratorProperties" ->
              FileLoop.start(scope.frozen(), enumerator, loop.forEach);
          case "FEEADO" -> RowLoop.overResultSet(scope.frozen(), enumerator, loop.forEach);
          case "FEIEItems" -> RowLoop.overItems(scope.frozen(), enumerator, loop.forEach);
          case "FEENODELIST" -> RowLoop.overNodes(scope.frozen(), enumerator, loop.forEach);
          default ->
              throw new Unsupported(
                  "it loops over something other than files, a result set, a list of items or XML nodes");
        };
    List<ConvertedTask> work = new ArrayList<>(control.computations());
    CarriedVariables carried = new CarriedVariables(scope);
    List<Variable> changing = new ArrayList<>(Assignments.all(scope));
    changing.removeAll(Assignments.changed(scope, enumerated));
    carried.give(enumerated, changing);
    // A search of subfolders could find again what move_to has put into one.
    String files = String.valueOf(loop.forEach.getOrDefault("file", "**"));
    work.add(body(enumerated, carried, !files.contains("**")));
    return work;
  }

  /** A For Loop becomes a {@code while}, which carries its counter. */
  List<ConvertedTask> counted() {
    Xml task = scope.task();
    if (task.propertyExpressions().keySet().stream()
        .anyMatch(name -> name.endsWith("Expression"))) {
      throw new Unsupported("an expression builds one of its own expressions");
    }
    Assignments.follow(task.get("InitExpression"), scope);
    CarriedVariables carried = new CarriedVariables(scope);
    TaskScope inside = scope.frozen().looping(Objects.toString(scope.loopFolder(), ""));
    carried.give(inside, Assignments.all(scope));
    Condition test = Condition.of(task.get("EvalExpression"), inside);
    scope.remarks().addAll(test.remarks());
    loop.forEach.put("while", test.sql().text());
    PipelineDraft file = body(inside, carried, false);
    checkEnds(test.sql().text(), carried);
    return List.of(file);
  }

  /** The clock stands still during a run, so only a counter may be compared with it. */
  private static void checkEnds(String test, CarriedVariables carried) {
    for (Map.Entry<String, Map<String, String>> variable : carried.settings().entrySet()) {
      Predicate<String> reads = Pattern.compile(":" + variable.getKey() + "\\b").asPredicate();
      String next = requireNonNull(variable.getValue().get("next"));
      boolean changes = !next.equals(":" + variable.getKey()) && !next.contains(CLOCK);
      if (reads.test(test) && changes && (reads.test(next) || !test.contains(CLOCK))) {
        return;
      }
    }
    throw new Unsupported("it waits for the clock, or nothing changes its condition");
  }

  /** Converts the tasks, and gives the loop's file. One without tasks may still set variables. */
  private PipelineDraft body(TaskScope inside, CarriedVariables carried, boolean mayMove) {
    int from = control.log().size();
    control.log().add(scope, inside);
    handlers.refuseChanges(scope, Assignments.own(scope));
    List<ConvertedTask> body =
        new Branches(control, inside, handlers, mayMove ? loop : null).convert();
    Assignments.follow(scope.task().get("AssignExpression"), inside);
    carried.endPass(inside);
    carried.give(
        scope,
        Assignments.changed(scope, inside).stream().filter(scope.variables()::contains).toList());
    loop.runs(body);
    PipelineDraft file =
        loop.wrapped().filter(only -> only.flow != null && only.forEach.isEmpty()).orElse(loop);
    file.forEach.putAll(loop.forEach);
    file.scope.remarks().addAll(scope.remarks());
    file.carried = carried;
    control.log().enclose(from, file);
    return file;
  }
}
