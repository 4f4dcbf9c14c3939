package dev.keyway.ssis.controlflow;

import dev.keyway.ssis.dataflow.DataFlow;
import dev.keyway.ssis.project.TaskScope;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one pipeline file does: a data flow with the SQL around it, or entries in turn. */
public final class PipelineDraft implements ConvertedTask {
  public final TaskScope scope;
  public final List<Statement> before = new ArrayList<>();
  public final List<ConvertedTask> run = new ArrayList<>();
  public final List<Statement> after = new ArrayList<>();
  public final List<ConvertedTask> onFailure = new ArrayList<>();
  public final Map<String, Object> forEach = new LinkedHashMap<>();
  public @Nullable CarriedVariables carried;
  public @Nullable DataFlow flow;

  PipelineDraft(TaskScope scope) {
    this.scope = scope;
  }

  public String name() {
    return scope.task().get("ObjectName");
  }

  /** Whether it is a data flow that runs once, with no SQL around it. */
  boolean isBareFlow() {
    return flow != null && forEach.isEmpty() && before.isEmpty() && after.isEmpty();
  }

  /**
   * Whether SQL can stand in its file, and neither be repeated nor set off its failure handling.
   */
  private boolean takesStatements() {
    return flow != null && forEach.isEmpty() && onFailure.isEmpty();
  }

  /** Makes it do this work. The SQL that stands first becomes its {@code before}. */
  PipelineDraft runs(List<ConvertedTask> work) {
    run.addAll(arrange(work));
    while (!run.isEmpty() && run.get(0) instanceof Statement first) {
      before.add(first);
      run.remove(0);
    }
    return this;
  }

  /** The other file, if running that is all that it does. */
  public Optional<PipelineDraft> wrapped() {
    return entries().count() == 1 && !run.isEmpty() && run.get(0) instanceof PipelineDraft only
        ? Optional.of(only)
        : Optional.empty();
  }

  public Stream<ConvertedTask> entries() {
    return Stream.of(before, run, after, onFailure).flatMap(List::stream);
  }

  /** Whether its own file names a connection. */
  public boolean isConnected() {
    return (flow != null && flow.isConnected())
        || forEach.containsKey("connection")
        || entries()
            .map(entry -> entry instanceof Conditional conditional ? conditional.task() : entry)
            .anyMatch(Statement.class::isInstance);
  }

  /** A task's work, in a file of its own if something has to follow its failure. */
  static List<ConvertedTask> handled(
      TaskScope scope, List<ConvertedTask> work, List<ConvertedTask> onFailure) {
    if (work.isEmpty() || onFailure.isEmpty()) {
      return work;
    }
    PipelineDraft wrapper = new PipelineDraft(scope.enter(scope.task())).runs(work);
    PipelineDraft file = wrapper.wrapped().orElse(wrapper);
    file.onFailure.addAll(arrange(onFailure));
    return List.of(file);
  }

  /**
   * Puts each statement into the file of a data flow beside it, if there is one. It goes after a
   * flow if it records that flow's counts, or if no flow follows.
   */
  static List<ConvertedTask> arrange(List<ConvertedTask> given) {
    List<ConvertedTask> work = new ArrayList<>(given);
    Replacements.apply(work);
    List<ConvertedTask> entries = new ArrayList<>();
    List<Statement> waiting = new ArrayList<>();
    for (ConvertedTask next : work) {
      if (next instanceof Statement statement) {
        waiting.add(statement);
        if (lastFlow(entries).filter(last -> last.sets(statement.text())).isPresent()) {
          settle(waiting, entries);
        }
        continue;
      }
      if (next instanceof PipelineDraft stage && stage.takesStatements()) {
        stage.before.addAll(0, waiting);
        waiting.clear();
      }
      settle(waiting, entries);
      entries.add(next);
    }
    settle(waiting, entries);
    return entries;
  }

  private boolean sets(String sql) {
    Stream<String> counts = flow == null ? Stream.empty() : flow.counts().stream();
    return Stream.concat(
            counts, before.stream().flatMap(statement -> statement.variables().stream()))
        .anyMatch(name -> sql.contains(":" + name));
  }

  private static Optional<PipelineDraft> lastFlow(List<ConvertedTask> entries) {
    return !entries.isEmpty()
            && entries.get(entries.size() - 1) instanceof PipelineDraft last
            && last.takesStatements()
        ? Optional.of(last)
        : Optional.empty();
  }

  private static void settle(List<Statement> waiting, List<ConvertedTask> entries) {
    for (Statement statement : waiting) {
      lastFlow(entries)
          .filter(last -> last.showsItsWorkTo(statement.connection()))
          .ifPresentOrElse(last -> last.after.add(statement), () -> entries.add(statement));
    }
    waiting.clear();
  }

  /** An {@code after} runs before the commit, so it sees only what its own connection has done. */
  private boolean showsItsWorkTo(String connection) {
    return (flow == null || !flow.writesBeside(connection))
        && after.stream().allMatch(earlier -> earlier.connection().equals(connection));
  }
}
