package dev.keyway.transforms.stream;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Column;
import dev.keyway.data.Origins;
import dev.keyway.data.Rejects;
import dev.keyway.engine.InlineTask;
import dev.keyway.engine.Stage;
import dev.keyway.lookup.StreamJoin;
import dev.keyway.step.Counters;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.transforms.DoFn.MultiOutputReceiver;

/** Runs a lookup's stages over rows from a shard's state. For one thread. */
final class BatchLookup {
  private final StreamPlan plan;
  private final StreamWorker worker;
  private final StreamOutputs outputs;

  BatchLookup(StreamPlan plan, StreamWorker worker) {
    this.plan = plan;
    this.worker = worker;
    outputs = new StreamOutputs(plan);
  }

  /**
   * Emits the rows that match, and returns those that do not. It asks the database if it can, since
   * a copy in memory has already been tried, and lacks the newest members.
   *
   * @param usesCache false for rows that the cached candidates have failed before
   */
  List<PendingRow> look(List<PendingRow> rows, boolean usesCache, MultiOutputReceiver receiver) {
    StreamJoin join = plan.join();
    InlineTask task =
        run(
            join.canQuery()
                ? join.query(usesCache, plan.settings().retry())
                : join.look(worker::latest),
            rows);
    List<PendingRow> missed = new ArrayList<>();
    for (Batch batch : task.take(StreamJoin.MISSING)) {
      Column keys = join.rule().inputKeys().encode(batch, Rejects.FAIL);
      for (int row = 0; row < batch.size(); row++) {
        PendingRow pending = rows.get((int) Origins.line(batch.origin(row)));
        // No member can come for a NULL key.
        missed.add(keys.isNull(row) ? pending.overdue() : pending);
      }
    }
    outputs.emit(task, receiver);
    plan.metrics().count(task.counts(), Counters.MATCHED);
    worker.reportAge();
    return missed;
  }

  /** Applies {@code missing} to rows that have had their last look. */
  void settle(List<PendingRow> rows, MultiOutputReceiver receiver) {
    if (!rows.isEmpty()) {
      InlineTask task = run(plan.join().settle(plan.settings().retry()), rows);
      outputs.emit(task, receiver);
      plan.metrics().count(task.counts(), Counters.MISSING, Counters.INSERTED);
    }
  }

  /** Each row's origin is its position in the list, and names no source. */
  private InlineTask run(Stage stage, List<PendingRow> rows) {
    InlineTask task = worker.open(stage);
    BatchBuilder builder = new BatchBuilder(plan.input().columns());
    for (int end = 1; end <= rows.size(); end++) {
      PendingRow pending = rows.get(end - 1);
      plan.input().write(pending.row(), pending.timestamp(), builder);
      if (builder.isFull() || end == rows.size()) {
        int first = end - builder.size();
        task.accept(builder.build().withOrigins(row -> Origins.of(-1, first + row)));
      }
    }
    task.finish();
    return task;
  }
}
