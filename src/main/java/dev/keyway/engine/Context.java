package dev.keyway.engine;

import dev.keyway.data.BareText;
import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.engine.exchange.Exchange;
import dev.keyway.engine.manifest.StepCounts;
import dev.keyway.spill.HeapBudget;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What a stage can reach while it works on one task. */
public final class Context {
  private static final int MOST_SURVEYED = 1 << 17;

  private final Task task;
  private final StageNode node;

  Context(Task task, StageNode node) {
    this.task = task;
    this.node = node;
  }

  public Step step() {
    return node.step();
  }

  /** Where the batches of one of the stage's outputs go. */
  public Consumer<Batch> output(String name) {
    return task.output(node, name);
  }

  /** This task's share of the step's results. */
  public StepCounts stepCounts() {
    return task.taskResult().stepCounts(node.step().name());
  }

  /** Takes the rows of a batch that the step cannot process. */
  public RowErrors errors(Batch batch) {
    return new RowErrors(batch, this);
  }

  /** Fails the run on the first rejected row of a batch, whatever the step does with its errors. */
  public Rejects failing(Batch batch) {
    return (row, problem) -> {
      throw KeywayException.failed(place(batch.place(row)) + ": " + problem);
    };
  }

  /** Where a row came from: {@code sales.csv, line 7}. */
  public String place(long origin) {
    return task.job().place(origin);
  }

  /** A local folder for the files that the stage spills and reads back itself. */
  public Path scratch() {
    return task.job().scratch();
  }

  /** A value that this JVM's tasks make once, and share until the job ends. */
  public <T> T shared(String key, Class<T> type, Supplier<T> maker) {
    return task.shared().get(key, type, maker);
  }

  /** All the rows of a broadcast that the stage was applied with. Shared by this JVM's tasks. */
  public Batch rows(Exchange broadcast) {
    return shared(
        "rows " + broadcast.id(),
        Batch.class,
        () -> surveyed(task.broadcast(broadcast).load(HeapBudget.WHOLE.bytes())));
  }

  /** Checks a small reference's text once for what CSV must quote, so that writers need not. */
  private static Batch surveyed(Batch rows) {
    Column[] columns = rows.columns();
    for (int i = 0; i < columns.length && rows.size() <= MOST_SURVEYED; i++) {
      columns[i] = BareText.survey(columns[i], (byte) ',');
    }
    return rows.withColumns(columns);
  }

  public Job job() {
    return task.job();
  }

  public Task task() {
    return task;
  }

  int id() {
    return node.id();
  }
}
