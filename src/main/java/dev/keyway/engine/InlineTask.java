package dev.keyway.engine;

import dev.keyway.data.Batch;
import dev.keyway.engine.manifest.StepCounts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A task of one stage, outside any {@link Graph}: the caller gives it batches whenever it has some,
 * and takes what comes out. For one thread.
 */
public final class InlineTask {
  private static final Job JOB = new Job("inline", null, Workers.unknown(1), List.of(), Set.of());

  private final Step step;
  private final Task task;
  private final Map<String, List<Batch>> results = new HashMap<>();

  /**
   * Opens a stage that reads no broadcast.
   *
   * @param outputs those whose batches are kept
   * @param shared what it has in common with other tasks
   */
  public InlineTask(Step step, Stage stage, List<String> outputs, WorkerCache shared) {
    this.step = step;
    List<StageNode> nodes = new ArrayList<>();
    nodes.add(new StageNode(0, step, null, List.of(), List.of()));
    nodes.add(node(1, stage, new StageNode.Port(0, Flow.MAIN)));
    for (String output : outputs) {
      Stage keeping =
          context -> batch -> results.computeIfAbsent(output, name -> new ArrayList<>()).add(batch);
      nodes.add(node(nodes.size(), keeping, new StageNode.Port(1, output)));
    }
    task =
        new Task(
            JOB,
            shared,
            nodes,
            broadcast -> {
              throw new IllegalStateException("an inline task has no broadcast");
            },
            block -> {
              throw new IllegalStateException("an inline task has no exchange");
            });
    task.reportingFailure(0, task::open);
  }

  private StageNode node(int id, Stage stage, StageNode.Port input) {
    return new StageNode(id, step, stage, List.of(input), List.of());
  }

  public void accept(Batch batch) {
    task.reportingFailure(0, () -> task.feed(root -> root.output(Flow.MAIN).accept(batch)));
  }

  /** Has the stage hand on what it holds back. */
  public void finish() {
    task.reportingFailure(0, task::finish);
  }

  /** The batches that an output has given since they were last taken. */
  public List<Batch> take(String output) {
    List<Batch> batches = results.remove(output);
    return batches == null ? List.of() : batches;
  }

  public StepCounts counts() {
    return task.taskResult().stepCounts(step.name());
  }
}
