package dev.keyway.ssis.controlflow;

import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.Meaning;
import dev.keyway.ssis.project.TaskScope;
import dev.keyway.ssis.project.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Converts a Foreach Loop or a For Loop, whose body becomes a file. */
final class Loops {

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

  /**
   * @param history what the tasks before the loop have become
   */
  List<ConvertedTask> forEach(List<ConvertedTask> history) {
    Xml enumerator =
        scope.task().all("ForEachEnumerator").stream()
            .findFirst()
            .orElseThrow(() -> new Unsupported("it has no enumerator"));
    TaskScope inside =
        switch (enumerator.data().tag()) {
          case "ForEachFileEnumeratorProperties" ->
              FileLoop.start(scope.frozen(), enumerator, loop.forEach);
          case "FEEADO" ->
              QueryLoop.start(scope.frozen(), enumerator.data(), history, loop.forEach);
          default ->
              throw new Unsupported("it loops over something other than files or a result set");
        };
    List<ConvertedTask> work = new ArrayList<>(control.computations());
    // A search of subfolders could find again what move_to has put into one.
    String files = String.valueOf(loop.forEach.getOrDefault("file", "**"));
    if (body(inside, !files.contains("**"))) {
      PipelineDraft file =
          loop.wrapped().filter(only -> only.flow != null && only.forEach.isEmpty()).orElse(loop);
      file.forEach.putAll(loop.forEach);
      file.scope.remarks().addAll(scope.remarks());
      work.add(file);
    }
    return work;
  }

  /** A For Loop runs its body's file once for each value of its counter. */
  List<ConvertedTask> counted() {
    ForLoop counter = ForLoop.of(scope);
    TaskScope inside = scope.frozen().looping(Objects.toString(scope.loopFolder(), ""));
    String name =
        inside.parameter(scope.task(), counter.variable().name(), DataType.INT, Optional.empty());
    inside.assigned().put(counter.variable(), new Meaning.Slot(name, Meaning.Origin.GIVEN));
    return body(inside, false)
        ? counter.values().stream()
            .<ConvertedTask>map(value -> new ConvertedTask.Pass(loop, name, value))
            .toList()
        : List.of();
  }

  /**
   * Converts the tasks, and returns whether they do anything. No pass sees what another assigns.
   */
  private boolean body(TaskScope inside, boolean mayMove) {
    List<Variable> carried =
        Assignments.inside(scope).stream()
            .filter(
                variable ->
                    Objects.equals(inside.assigned().get(variable), scope.assigned().get(variable)))
            .toList();
    Assignments.lose(
        inside,
        carried,
        "it carries %s from one "
            + (loop.forEach.containsKey("file") ? "file" : "pass")
            + " to the next");
    List<ConvertedTask> body =
        new Branches(control, inside, handlers, mayMove ? loop : null).convert();
    List<Variable> changed =
        inside.assigned().keySet().stream()
            .filter(
                variable ->
                    !Objects.equals(
                        inside.assigned().get(variable), scope.assigned().get(variable)))
            .toList();
    Assignments.lose(scope, changed, "a task after it reads %s, which is set inside it");
    if (body.isEmpty() && scope.owner().remarks().unsupported().isEmpty()) {
      control.refuse(scope.task(), "it has no task that does anything");
    }
    loop.runs(body);
    return !body.isEmpty();
  }
}
