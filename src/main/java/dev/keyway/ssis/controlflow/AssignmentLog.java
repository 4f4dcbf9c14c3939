package dev.keyway.ssis.controlflow;

import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.Meaning;
import dev.keyway.ssis.project.Meaning.Slot;
import dev.keyway.ssis.project.TaskScope;
import dev.keyway.ssis.project.Variable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the tasks have assigned, in the order of a run. It tells what follows a container's failure
 * which values a variable may have got inside.
 */
final class AssignmentLog {
  private final List<Line> lines = new ArrayList<>();

  /**
   * @param slot null if no variable of the pipeline holds the value after a failure
   * @param loop the file of the loop in which alone the slot can be read, if there is one
   */
  private record Line(
      Xml task, Variable variable, @Nullable Supplier<Slot> slot, @Nullable PipelineDraft loop) {
    Line lost() {
      return new Line(task, variable, null, null);
    }
  }

  /** The place of the next line. */
  int size() {
    return lines.size();
  }

  /** Records how a task has changed the variables. */
  void add(TaskScope before, TaskScope after) {
    for (Variable variable : Assignments.changed(before, after)) {
      Meaning meaning = after.assigned().get(variable);
      Supplier<Slot> slot =
          meaning instanceof Slot known
              ? () -> known
              : meaning instanceof Meaning.Carried carried ? carried.slot() : null;
      lines.add(new Line(after.task(), variable, slot, null));
    }
  }

  /** Records that the lines from a place on stand in a loop's file. */
  void enclose(int from, PipelineDraft loop) {
    lines
        .subList(from, size())
        .replaceAll(
            line ->
                line.loop == null
                    ? new Line(line.task, line.variable, line.slot, loop)
                    : line.lost());
  }

  /** Converts what follows a failure, whose variables end with its {@code on_failure}. */
  List<ConvertedTask> failing(Supplier<List<ConvertedTask>> conversion) {
    int from = size();
    List<ConvertedTask> work = conversion.get();
    lines.subList(from, size()).replaceAll(Line::lost);
    return work;
  }

  /**
   * The variables as they stand if a task or a container fails.
   *
   * @param before the variables as they stood when it began, at the place {@code from}
   * @param work what it has become
   */
  TaskScope afterFailure(TaskScope before, int from, List<ConvertedTask> work) {
    boolean isTask = before.task().all("Executable").isEmpty();
    Map<Variable, List<Line>> byVariable = new HashMap<>();
    for (Line line : lines.subList(from, size())) {
      if (!isTask || !line.task.equals(before.task())) {
        byVariable.computeIfAbsent(line.variable, unused -> new ArrayList<>()).add(0, line);
      }
    }
    TaskScope failed = before.frozen();
    byVariable.forEach(
        (variable, latestFirst) -> {
          List<Supplier<Slot>> slots = new ArrayList<>();
          for (Line line : latestFirst) {
            if (line.slot != null && (line.loop == null || work.equals(List.of(line.loop)))) {
              slots.add(line.slot);
            }
          }
          if (slots.size() == latestFirst.size()) {
            failed.assigned().put(variable, new Meaning.Latest(slots, before));
          } else {
            Assignments.lose(
                failed,
                List.of(variable),
                "what follows its failure reads %s, which is set inside it");
          }
        });
    return failed;
  }
}
