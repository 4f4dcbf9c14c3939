package dev.keyway.transforms.stream;

import dev.keyway.data.Batch;
import dev.keyway.engine.Flow;
import dev.keyway.engine.InlineTask;
import dev.keyway.lookup.StreamJoin;
import dev.keyway.transforms.row.RowEmitter;
import java.util.List;
import org.apache.beam.sdk.transforms.DoFn.MultiOutputReceiver;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TupleTag;

/** Hands what a task has given to a DoFn's outputs, each row at its own time. For one thread. */
public final class StreamOutputs {
  public static final TupleTag<Row> MATCHED = new TupleTag<>("matched");
  public static final TupleTag<Row> MISSING = new TupleTag<>("missing");
  public static final TupleTag<Row> ERRORS = new TupleTag<>("errors");

  /** The outputs of a lookup's stages. */
  static final List<String> NAMES = List.of(Flow.MAIN, StreamJoin.MISSING, Flow.ERRORS);

  private final List<Output> outputs;

  private record Output(String name, TupleTag<Row> tag, RowEmitter emitter) {}

  StreamOutputs(StreamPlan plan) {
    outputs =
        List.of(
            new Output(Flow.MAIN, MATCHED, new RowEmitter(plan.matched())),
            new Output(StreamJoin.MISSING, MISSING, new RowEmitter(plan.input())),
            new Output(Flow.ERRORS, ERRORS, new RowEmitter(plan.errors())));
  }

  /** Emits the batches that nobody has taken from the task yet. */
  void emit(InlineTask task, MultiOutputReceiver receiver) {
    for (Output output : outputs) {
      for (Batch batch : task.take(output.name())) {
        output.emitter().emit(batch, receiver.get(output.tag())::outputWithTimestamp);
      }
    }
  }
}
