package dev.keyway.ssis.controlflow;

import static dev.keyway.data.KeywayException.quote;

import dev.keyway.ssis.dataflow.DataFlow;
import dev.keyway.ssis.model.KnownSettings;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.SsisPackage;
import dev.keyway.ssis.project.TaskScope;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Converts a package's tasks and containers, each with the event handlers that it sets off. */
public final class ControlFlow {
  /** Event handlers and failure branches are converted again for each task that leads to them. */
  private static final int MOST_CONVERSIONS = 50_000;

  private final SsisPackage source;
  private final Function<String, Optional<SsisPackage>> otherPackages;
  private final List<PipelineDraft> idle = new ArrayList<>();
  private final Set<Xml> convertedFlows = new HashSet<>();
  private final AssignmentLog log = new AssignmentLog();
  private int conversions;

  /**
   * Where a task stands among the others.
   *
   * @param closing the file loop whose pass it ends, if it does
   * @param following the task that runs whenever it has succeeded, and waits for no other
   */
  record Place(@Nullable PipelineDraft closing, Optional<Xml> following) {}

  /**
   * @param otherPackages gives the package in a file of that name, if it is imported too
   */
  public ControlFlow(SsisPackage source, Function<String, Optional<SsisPackage>> otherPackages) {
    this.source = source;
    this.otherPackages = otherPackages;
  }

  /** The package as a stage that runs its parts in turn. */
  public PipelineDraft convert() {
    TaskScope scope = TaskScope.of(source);
    List<ConvertedTask> work =
        executable(scope, new EventHandlers(this), new Place(null, Optional.empty()));
    if (!source.root().all("Configuration").isEmpty()) {
      note("Package configurations are not read: pass their values with -p or --params.");
    }
    if (isTooLarge()) {
      refuse(
          source.root(),
          "with its event handlers and failure branches it has more than 50,000 tasks");
    } else if (work.isEmpty() && source.remarks().unsupported().isEmpty()) {
      note("The package has no task that does anything, so its file runs nothing.");
    }
    return new PipelineDraft(scope).runs(work);
  }

  /** The data flows that no file runs: disabled ones, and those in a part that does not convert. */
  public List<PipelineDraft> idle() {
    return idle;
  }

  boolean isTooLarge() {
    return conversions > MOST_CONVERSIONS;
  }

  AssignmentLog log() {
    return log;
  }

  /** Converts a task or a container. */
  List<ConvertedTask> executable(TaskScope scope, EventHandlers outer, Place place) {
    conversions++;
    EventHandlers handlers = outer.within(scope);
    List<ConvertedTask> work = new ArrayList<>(handlers.beforeStart(scope));
    TaskScope before = scope.frozen();
    int from = log.size();
    List<ConvertedTask> own = convertOrMark(scope, handlers, place);
    TaskScope failed = log.afterFailure(before, from, own);
    work.addAll(
        PipelineDraft.handled(scope, own, log.failing(() -> handlers.afterFailure(failed))));
    if (scope.task().all("Executable").isEmpty()) {
      log.add(before, scope);
      work.addAll(handlers.afterChanges(before, scope));
    }
    work.addAll(handlers.afterEnd(scope));
    scope.task().all("EventHandler").forEach(handler -> setAside(scope.enter(handler)));
    return work;
  }

  private List<ConvertedTask> convertOrMark(TaskScope scope, EventHandlers handlers, Place place) {
    Xml task = scope.task();
    if (task.get("TransactionOption").equals("2")) {
      note("Each pipeline file commits by itself; in SSIS a transaction could span several tasks.");
    }
    try {
      List<ConvertedTask> work =
          switch (task.equals(source.root()) ? "STOCK:SEQUENCE" : type(task)) {
            case "STOCK:SEQUENCE" -> new Branches(this, scope, handlers, null).convert();
            case "STOCK:FOREACHLOOP" -> new Loops(this, scope, handlers).forEach();
            case "STOCK:FORLOOP" -> new Loops(this, scope, handlers).counted();
            default -> SqlChoices.convert(scope, form -> withComputations(task(form, place)));
          };
      KnownSettings.refusal(task).ifPresent(reason -> refuse(task, reason));
      KnownSettings.noteTask(task, source.remarks());
      return work;
    } catch (Unsupported e) {
      refuse(task, e.reason());
      source.parameters().takeComputations();
      Assignments.forget(scope);
      task.all("Executable").forEach(inner -> setAside(scope.looping("").enter(inner)));
      return List.of();
    }
  }

  private List<? extends ConvertedTask> task(TaskScope scope, Place place) {
    Xml task = scope.task();
    return switch (task.data().tag()) {
      case "pipeline" -> {
        if (task.data().all("component").isEmpty()) {
          note("The data flow " + quote(task.get("ObjectName")) + " is empty, so no file runs it.");
          yield List.of();
        }
        yield List.of(dataFlow(scope));
      }
      case "SqlTaskData" ->
          task.data().has("AgentJobID")
              ? List.of(new ServerTasks(scope).agentJob())
              : SqlTask.convert(scope, place.following());
      case "BulkInsertTaskData" -> List.of(new ServerTasks(scope).bulkInsert());
      case "ExpressionTask" -> {
        Assignments.follow(task.data().get("Expression"), scope);
        yield List.of();
      }
      case "ExecutePackageTask" -> List.of(new PackageTask(scope).convert(otherPackages));
      case "FileSystemData" -> new FileSystemTask(scope).convert(place.closing());
      case "ExecuteProcessData" -> List.of(new CommandTasks(scope).process());
      case "SendMailTaskData" -> List.of(new CommandTasks(scope).mail());
      case "ASProcessingData", "ASDdlData" -> List.of(new CubeTask(scope).convert());
      default -> throw new Unsupported("Keyway has no such task");
    };
  }

  private List<ConvertedTask> withComputations(List<? extends ConvertedTask> own) {
    return Stream.concat(computations().stream(), own.stream()).toList();
  }

  /** The entries that work out the values which the last task needs. */
  List<ConvertedTask> computations() {
    return source.parameters().takeComputations().stream()
        .<ConvertedTask>map(
            value ->
                ConvertedTask.Action.of(value.remarks(), "set", value.name())
                    .with("value", value.expression()))
        .toList();
  }

  private PipelineDraft dataFlow(TaskScope scope) {
    PipelineDraft stage = new PipelineDraft(scope);
    stage.flow = DataFlow.convert(scope);
    convertedFlows.add(scope.task());
    return stage;
  }

  /** Converts the data flows in a task that does not run, so that their work is not lost. */
  void setAside(TaskScope scope) {
    if (!scope.task().data().tag().equals("pipeline")) {
      TaskScope inner = scope.frozen();
      Assignments.forget(inner);
      scope.task().all("Executable").forEach(task -> setAside(inner.enter(task)));
    } else if (!convertedFlows.contains(scope.task())
        && !scope.task().data().all("component").isEmpty()) {
      idle.add(dataFlow(scope.frozen()));
      source.parameters().takeComputations();
    }
  }

  void note(String difference) {
    source.remarks().note(difference);
  }

  void refuse(Xml task, String reason) {
    source.remarks().refuse(mark(task, reason));
  }

  static String mark(Xml task, String reason) {
    return "%s %s: %s.".formatted(title(task), quote(task.get("ObjectName")), reason);
  }

  private static String type(Xml task) {
    return task.either("ExecutableType", "CreationName");
  }

  private static String title(Xml task) {
    String type = type(task).replaceAll(",.*|\\.\\d+$", "").replaceFirst(".*[.:]", "");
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
