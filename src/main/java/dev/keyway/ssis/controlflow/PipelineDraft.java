package dev.keyway.ssis.controlflow;

import dev.keyway.ssis.dataflow.DataFlow;
import dev.keyway.ssis.project.TaskScope;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one pipeline file does: a data flow, or other files in turn, with the SQL around it. */
public final class PipelineDraft implements ConvertedTask {
  public final TaskScope scope;
  public final List<Statement> before = new ArrayList<>();
  public final List<Statement> after = new ArrayList<>();
  public final List<Statement> onFailure = new ArrayList<>();
  public final List<PipelineDraft> children = new ArrayList<>();
  public final Map<String, Object> forEach = new LinkedHashMap<>();
  public @Nullable DataFlow flow;

  /** The name of another package whose file this stage stands for, or empty. */
  public String otherPackage = "";

  PipelineDraft(TaskScope scope) {
    this.scope = scope;
  }

  public String name() {
    return scope.task().get("ObjectName");
  }

  /** Whether it is a data flow that runs once, so that SQL can stand in its file. */
  boolean takesStatements() {
    return flow != null && forEach.isEmpty();
  }

  /** Makes it run these stages. SQL that stands first or last by itself moves into this file. */
  void runs(List<PipelineDraft> stages) {
    children.addAll(stages);
    if (!children.isEmpty() && children.get(0).isOnlySql()) {
      before.addAll(children.remove(0).before);
    }
    if (!children.isEmpty() && children.get(children.size() - 1).isOnlySql()) {
      after.addAll(children.remove(children.size() - 1).before);
    }
  }

  private boolean isOnlySql() {
    return TaskOrder.isSql(scope.task());
  }

  /** Whether all that it does is run one data flow, whose file can then stand for it. */
  public boolean onlyWraps() {
    return children.size() == 1 && children.get(0).flow != null && statements().findAny().isEmpty();
  }

  public Stream<Statement> statements() {
    return Stream.of(before, after, onFailure).flatMap(List::stream);
  }

  /**
   * Puts each statement into the file of a data flow beside it, or else into a file of its own. It
   * goes after a flow if it records that flow's counts, or if no flow follows.
   */
  static List<PipelineDraft> group(List<ConvertedTask> work) {
    List<PipelineDraft> stages = new ArrayList<>();
    List<Statement> waiting = new ArrayList<>();
    for (ConvertedTask next : work) {
      if (next instanceof Statement statement) {
        waiting.add(statement);
        if (!stages.isEmpty() && stages.get(stages.size() - 1).sets(statement.text())) {
          settle(waiting, stages);
        }
      } else if (next instanceof PipelineDraft stage) {
        if (stage.takesStatements()) {
          stage.before.addAll(waiting);
          waiting.clear();
        }
        settle(waiting, stages);
        stages.add(stage);
      }
    }
    settle(waiting, stages);
    return stages;
  }

  private boolean sets(String sql) {
    Stream<String> counts = flow == null ? Stream.empty() : flow.counts().stream();
    return Stream.concat(counts, before.stream().map(Statement::variable))
        .anyMatch(name -> !name.isEmpty() && sql.contains(":" + name));
  }

  private static void settle(List<Statement> waiting, List<PipelineDraft> stages) {
    if (waiting.isEmpty()) {
      return;
    }
    if (!stages.isEmpty() && stages.get(stages.size() - 1).takesStatements()) {
      stages.get(stages.size() - 1).after.addAll(waiting);
    } else {
      PipelineDraft own = new PipelineDraft(waiting.get(0).scope());
      own.before.addAll(waiting);
      stages.add(own);
    }
    waiting.clear();
  }
}
