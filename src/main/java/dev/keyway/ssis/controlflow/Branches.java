package dev.keyway.ssis.controlflow;

import static dev.keyway.data.KeywayException.quote;
import static java.util.Objects.requireNonNull;

import dev.keyway.ssis.controlflow.TaskOrder.Constraint;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.Condition;
import dev.keyway.ssis.project.Meaning;
import dev.keyway.ssis.project.TaskScope;
import dev.keyway.ssis.project.Variable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Follows the precedence constraints of one container: once for the case that every task succeeds,
 * and once more from each task that has a failure constraint.
 */
final class Branches {
  private final ControlFlow control;
  private final TaskScope container;
  private final EventHandlers handlers;
  private final @Nullable PipelineDraft fileLoop;
  private final TaskOrder order;
  private final List<Xml> tasks;
  private final Set<Xml> reached = new HashSet<>();

  /** When a task's turn comes, and the variables that its constraints then see. */
  private record Ending(Condition condition, TaskScope scope) {}

  /**
   * @param fileLoop the container's file, if the last task may become its {@code move_to}
   */
  Branches(
      ControlFlow control,
      TaskScope container,
      EventHandlers handlers,
      @Nullable PipelineDraft fileLoop) {
    this.control = control;
    this.container = container;
    this.handlers = handlers;
    this.fileLoop = fileLoop;
    order = new TaskOrder(container.task());
    tasks = order.inOrder();
  }

  List<ConvertedTask> convert() {
    List<ConvertedTask> work = follow(container, new HashMap<>(), Set.of());
    for (Xml task : tasks) {
      if (!reached.contains(task) && !control.isTooLarge()) {
        control.refuse(
            task, "it runs only after several failures, or after one while other tasks go on");
        control.setAside(container.enter(task));
      }
    }
    return work;
  }

  /**
   * Converts the tasks that can run from here on.
   *
   * @param failed the tasks that have failed; then only what their failure leads to runs
   */
  private List<ConvertedTask> follow(TaskScope state, Map<Xml, Ending> ended, Set<Xml> failed) {
    List<ConvertedTask> work = new ArrayList<>();
    Set<Xml> branch = new HashSet<>(failed);
    for (Xml task : tasks) {
      List<Constraint> all = order.into(task);
      List<Constraint> met =
          all.stream()
              .filter(
                  c -> ended.containsKey(c.from()) && c.onFailure() == failed.contains(c.from()))
              .toList();
      boolean anyOne = all.stream().anyMatch(Constraint::isEnough);
      List<Constraint> leading =
          met.stream().filter(c -> failed.isEmpty() || branch.contains(c.from())).toList();
      boolean isDue =
          all.isEmpty()
              ? failed.isEmpty()
              : !leading.isEmpty() && (anyOne || met.size() == all.size());
      if (!isDue || ended.containsKey(task) || control.isTooLarge()) {
        continue;
      }
      reached.add(task);
      branch.add(task);
      Condition turn = condition(task, () -> turn(anyOne ? leading : met, anyOne, ended));
      if (TaskOrder.isDisabled(task)) {
        control.note(
            "The task " + quote(task.get("ObjectName")) + " is disabled, so no file runs it.");
        control.setAside(state.enter(task));
      } else {
        work.addAll(run(state, task, turn, ended, failed, !work.isEmpty()));
      }
      ended.put(task, new Ending(turn, state.assuming(turn).enter(task)));
    }
    return work;
  }

  private Condition turn(List<Constraint> constraints, boolean anyOne, Map<Xml, Ending> ended) {
    if (anyOne && constraints.size() > 1 && constraints.stream().noneMatch(Constraint::onFailure)) {
      control.note(
          "A task that needed any one of its predecessors to succeed now waits for all that run.");
    }
    List<Condition> conditions = new ArrayList<>();
    for (Constraint constraint : constraints) {
      Ending from = requireNonNull(ended.get(constraint.from()));
      if (constraint.hasAlternative() && constraint.onFailure()) {
        throw new Unsupported("it runs after a failure, or else if an expression is true");
      }
      if (constraint.onCompletion() || constraint.hasAlternative()) {
        control.note("A failure ends the run, also where SSIS went on after a task's completion.");
      }
      conditions.add(
          constraint.hasExpression() && !constraint.hasAlternative()
              ? from.condition().and(Condition.of(constraint.xml().get("Expression"), from.scope()))
              : from.condition());
    }
    return conditions.stream()
        .reduce(anyOne ? Condition::or : Condition::and)
        .orElseGet(Condition::always);
  }

  private Condition condition(Xml task, Supplier<Condition> translation) {
    try {
      return translation.get();
    } catch (Unsupported e) {
      control.refuse(task, "what decides whether it runs does not convert, since " + e.reason());
      return Condition.always();
    }
  }

  /** Converts a task with its failure branch, and records in the state what it assigns. */
  private List<ConvertedTask> run(
      TaskScope state,
      Xml task,
      Condition turn,
      Map<Xml, Ending> ended,
      Set<Xml> failed,
      boolean followsWork) {
    TaskScope scope = state.assuming(turn).enter(task);
    String disable = task.propertyExpressions().get("Disable");
    Condition runs =
        disable == null
            ? turn
            : turn.and(condition(task, () -> Condition.of(disable, scope).not()));
    TaskScope before = scope.frozen();
    boolean closes =
        followsWork
            && runs.isAlways()
            && task.equals(tasks.get(tasks.size() - 1))
            && tasks.stream().noneMatch(order::hasFailureBranch);
    int from = control.log().size();
    List<ConvertedTask> work =
        control.executable(
            scope,
            handlers,
            new ControlFlow.Place(closes ? fileLoop : null, order.following(task)));
    if (order.hasFailureBranch(task)) {
      TaskScope broken = control.log().afterFailure(before, from, work);
      Map<Xml, Ending> endedSoFar = new HashMap<>(ended);
      endedSoFar.put(task, new Ending(Condition.always(), broken.frozen()));
      Set<Xml> failedSoFar = new HashSet<>(failed);
      failedSoFar.add(task);
      work =
          PipelineDraft.handled(
              scope,
              work,
              control.log().failing(() -> follow(state.at(broken), endedSoFar, failedSoFar)));
    }
    TaskScope otherwise = state.frozen();
    for (Variable variable : Assignments.changed(before, scope)) {
      Meaning meaning = requireNonNull(scope.assigned().get(variable));
      state
          .assigned()
          .put(variable, runs.isAlways() ? meaning : new Meaning.Choice(runs, scope, otherwise));
    }
    return ConvertedTask.Conditional.all(runs, work);
  }
}
