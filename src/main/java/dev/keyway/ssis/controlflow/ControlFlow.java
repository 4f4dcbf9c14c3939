package dev.keyway.ssis.controlflow;

import static dev.keyway.data.KeywayException.quote;

import dev.keyway.ssis.controlflow.TaskOrder.Constraint;
import dev.keyway.ssis.dataflow.DataFlow;
import dev.keyway.ssis.model.KnownSettings;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.SsisPackage;
import dev.keyway.ssis.project.TaskScope;
import dev.keyway.ssis.project.Variable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Converts a package's tasks, in an order that its precedence constraints allow. */
public final class ControlFlow {
  private final SsisPackage source;
  private final Function<String, Optional<String>> otherPackages;
  private final List<PipelineDraft> idle = new ArrayList<>();
  private final Map<Xml, PipelineDraft> flows = new HashMap<>();

  /**
   * @param otherPackages gives the name under which a package's file is imported, if it is
   */
  public ControlFlow(SsisPackage source, Function<String, Optional<String>> otherPackages) {
    this.source = source;
    this.otherPackages = otherPackages;
  }

  /** The package as a stage that runs its parts in turn. */
  public PipelineDraft convert() {
    PipelineDraft root = new PipelineDraft(TaskScope.of(source));
    List<ConvertedTask> work = new ArrayList<>();
    task(root.scope, () -> contents(root.scope, work, Map.of()));
    if (!source.root().all("Configuration").isEmpty()) {
      source
          .remarks()
          .note("Package configurations are not read: pass their values with -p or --params.");
    }
    if (work.isEmpty() && source.remarks().unsupported().isEmpty()) {
      refuse(source.root(), "it has no task that does anything");
    }
    root.runs(stages(work));
    return root;
  }

  /** The data flows that no file runs: disabled ones, and those that handle a failure. */
  public List<PipelineDraft> idle() {
    return idle;
  }

  private static List<PipelineDraft> stages(List<ConvertedTask> work) {
    Replacements.apply(work);
    return PipelineDraft.group(work);
  }

  /** Converts a container's tasks; {@code forEach} is empty unless it is a file loop. */
  private void contents(
      TaskScope container, List<ConvertedTask> work, Map<String, Object> forEach) {
    TaskOrder order = new TaskOrder(container.task());
    List<Xml> tasks = order.inOrder();
    Set<Xml> afterFailure = new HashSet<>();
    for (Xml task : tasks) {
      TaskScope scope = container.enter(task);
      List<Constraint> constraints = order.into(task);
      boolean last = task.equals(tasks.get(tasks.size() - 1));
      if (task.flag("Disabled") && !task.propertyExpressions().containsKey("Disable")) {
        source
            .remarks()
            .note(
                "The task " + quote(task.get("ObjectName")) + " is disabled, so no file runs it.");
        setAside(scope);
      } else if (constraints.stream().anyMatch(Constraint::onFailure)
          || (!constraints.isEmpty()
              && constraints.stream().allMatch(c -> afterFailure.contains(c.from())))) {
        afterFailure.add(task);
        onFailure(scope.frozen(), constraints, order.isLast(task));
      } else {
        boolean certain = checkConstraints(scope, constraints);
        task(scope, () -> convert(scope, work, certain, last ? forEach : Map.of()));
      }
    }
  }

  private void task(TaskScope scope, Runnable conversion) {
    Xml task = scope.task();
    try {
      conversion.run();
      KnownSettings.refusal(task).ifPresent(reason -> refuse(task, reason));
      KnownSettings.noteTask(task, source.remarks());
    } catch (Unsupported e) {
      refuse(task, e.reason());
      Assignments.forget(scope);
      task.all("Executable").forEach(inner -> setAside(scope.looping("").enter(inner)));
    }
    if (task.get("TransactionOption").equals("2")) {
      source
          .remarks()
          .note(
              "Each pipeline file commits by itself; in SSIS a transaction could span several tasks.");
    }
    for (Xml handler : task.all("EventHandler")) {
      if (!handler.flag("Disabled") && !handler.all("Executable").isEmpty()) {
        refuse(task, "it has an " + handler.either("EventName", "CreationName") + " event handler");
      }
      setAside(scope.enter(handler));
    }
  }

  private void convert(
      TaskScope scope, List<ConvertedTask> work, boolean certain, Map<String, Object> forEach) {
    Xml task = scope.task();
    String type = task.either("ExecutableType", "CreationName");
    switch (task.data().tag()) {
      case "pipeline" -> {
        if (task.data().all("component").isEmpty()) {
          source
              .remarks()
              .note(
                  "The data flow "
                      + quote(task.get("ObjectName"))
                      + " is empty, so no file runs it.");
        } else {
          work.add(dataFlow(scope));
        }
      }
      case "SqlTaskData" -> work.addAll(SqlTask.convert(scope));
      case "ExpressionTask" -> Assignments.convert(scope, certain);
      case "ExecutePackageTask" -> work.add(otherPackage(scope));
      case "FileSystemData" -> move(scope, forEach);
      default -> {
        switch (type) {
          case "STOCK:SEQUENCE" -> contents(scope, work, Map.of());
          case "STOCK:FOREACHLOOP" -> work.add(fileLoop(scope));
          default -> throw new Unsupported("Keyway has no such task");
        }
      }
    }
  }

  private PipelineDraft dataFlow(TaskScope scope) {
    PipelineDraft stage = new PipelineDraft(scope);
    stage.flow = DataFlow.convert(scope);
    flows.put(scope.task(), stage);
    return stage;
  }

  private PipelineDraft fileLoop(TaskScope scope) {
    PipelineDraft loop = new PipelineDraft(scope);
    List<ConvertedTask> body = new ArrayList<>();
    TaskScope outside = scope.frozen();
    List<Variable> unread =
        scope.variables().stream()
            .filter(variable -> !source.parameters().isStoredValueRead(variable))
            .toList();
    contents(FileLoop.start(scope, loop.forEach), body, loop.forEach);
    for (Variable variable : scope.variables()) {
      if (!Objects.equals(scope.assigned().get(variable), outside.assigned().get(variable))) {
        scope.forget(variable.fullName());
        if (unread.contains(variable) && source.parameters().isStoredValueRead(variable)) {
          refuse(scope.task(), "it carries " + variable.fullName() + " from one file to the next");
        }
      }
    }

    if (body.isEmpty() && !loop.forEach.containsKey("move_to")) {
      refuse(scope.task(), "nothing that it does for a file converts");
    }
    loop.runs(stages(body));
    if (!loop.onlyWraps()) {
      return loop;
    }
    PipelineDraft only = loop.children.get(0);
    only.forEach.putAll(loop.forEach);
    only.scope.remarks().addAll(scope.remarks());
    return only;
  }

  private static void move(TaskScope scope, Map<String, Object> forEach) {
    Optional<String> folder = forEach.isEmpty() ? Optional.empty() : FileLoop.moveTarget(scope);
    if (folder.isEmpty()) {
      throw new Unsupported(
          "the only file operation that converts is the move that ends a Foreach File loop");
    }
    forEach.put("move_to", folder.get());
    scope.owner().remarks().addAll(scope.remarks());
  }

  private PipelineDraft otherPackage(TaskScope scope) {
    Xml data = scope.task().data();
    if (data.find("ParameterAssignment").isPresent()
        || !scope.task().propertyExpressions().isEmpty()) {
      throw new Unsupported("it passes parameters to its package, or computes which one to run");
    }
    String file =
        data.find("PackageName")
            .map(Xml::text)
            .filter(name -> !name.isBlank())
            .or(
                () ->
                    data.find("Connection")
                        .map(found -> source.manager(found.text()).data().get("ConnectionString")))
            .orElse("")
            .replaceFirst(".*[\\\\/]", "");
    PipelineDraft stage = new PipelineDraft(scope);
    stage.otherPackage =
        otherPackages
            .apply(file)
            .orElseThrow(
                () ->
                    new Unsupported("its package " + quote(file) + " is not part of this import"));
    return stage;
  }

  /** Marks what a plain order cannot express, and returns whether the task always runs. */
  private boolean checkConstraints(TaskScope scope, List<Constraint> constraints) {
    if (constraints.stream().anyMatch(Constraint::onCompletion)) {
      source
          .remarks()
          .note("A failure ends the run, also where SSIS went on after a task's completion.");
    }
    if (constraints.stream().anyMatch(Constraint::hasExpression)
        || scope.task().propertyExpressions().containsKey("Disable")) {
      refuse(scope.task(), "an expression decides whether it runs");
      return false;
    }
    if (constraints.size() > 1 && constraints.stream().anyMatch(Constraint::isEnough)) {
      source
          .remarks()
          .note("A task that needed any one of its predecessors to succeed now needs all.");
    }
    return true;
  }

  /** SQL that only runs when a data flow fails is that flow's {@code on_failure}. */
  private void onFailure(TaskScope scope, List<Constraint> constraints, boolean isLast) {
    boolean plain =
        constraints.stream()
            .allMatch(
                constraint ->
                    constraint.onFailure()
                        && !constraint.hasExpression()
                        && flows.containsKey(constraint.from())
                        && (constraints.size() == 1 || constraint.isEnough()));
    if (!plain || !isLast || !TaskOrder.isSql(scope.task())) {
      refuse(
          scope.task(),
          "it runs after a failure, where only one Execute SQL task after a data flow converts");
      setAside(scope);
      return;
    }
    task(
        scope,
        () -> {
          List<ConvertedTask.Statement> statements = SqlTask.convert(scope);
          constraints.stream()
              .map(Constraint::from)
              .map(flows::get)
              .forEach(stage -> stage.onFailure.addAll(statements));
        });
  }

  /** Converts the data flows in a task that does not run, so that their work is not lost. */
  private void setAside(TaskScope scope) {
    if (!scope.task().data().tag().equals("pipeline")) {
      TaskScope inner = scope.frozen();
      Assignments.forget(inner);
      scope.task().all("Executable").forEach(task -> setAside(inner.enter(task)));
    } else if (!flows.containsKey(scope.task())
        && !scope.task().data().all("component").isEmpty()) {
      idle.add(dataFlow(scope.frozen()));
    }
  }

  private void refuse(Xml task, String reason) {
    source
        .remarks()
        .refuse("%s %s: %s.".formatted(title(task), quote(task.get("ObjectName")), reason));
  }

  private static String title(Xml task) {
    String type =
        task.either("ExecutableType", "CreationName")
            .replaceAll(",.*|\\.\\d+$", "")
            .replaceFirst(".*[.:]", "");
    return switch (type) {
      case "SEQUENCE" -> "Sequence";
      case "FORLOOP" -> "For Loop";
      case "FOREACHLOOP" -> "Foreach Loop";
      case "Pipeline" -> "Data flow";
      default ->
          type.startsWith("{") || type.isEmpty()
              ? "Task"
              : type.replaceAll("(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=Task)", " ");
    };
  }
}
