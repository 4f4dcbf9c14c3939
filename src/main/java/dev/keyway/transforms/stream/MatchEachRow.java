package dev.keyway.transforms.stream;

import dev.keyway.data.BatchBuilder;
import dev.keyway.engine.InlineTask;
import dev.keyway.match.Matcher;
import dev.keyway.step.Counters;
import java.util.function.Supplier;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/**
 * Looks each row up in memory as it comes. A DoFn without state has no timer, so a batch that it
 * gathered would wait for the end of the bundle, which may be seconds away.
 */
final class MatchEachRow extends DoFn<Row, Row> {
  private static final long serialVersionUID = 1L;

  private final StreamPlan plan;
  private transient StreamWorker worker;
  private transient StreamOutputs outputs;
  private transient BatchBuilder builder;
  private transient @Nullable InlineTask task;

  MatchEachRow(StreamPlan plan) {
    this.plan = plan;
  }

  @Setup
  public void setUp() {
    worker = new StreamWorker(plan);
    outputs = new StreamOutputs(plan);
    builder = new BatchBuilder(plan.input().columns(), 1);
  }

  @ProcessElement
  public void process(ProcessContext context, MultiOutputReceiver receiver) {
    if (task == null) {
      task = open(context);
    }
    plan.input().write(context.element(), context.timestamp().getMillis(), builder);
    task.accept(builder.build());
    outputs.emit(task, receiver);
  }

  private InlineTask open(ProcessContext context) {
    Supplier<Matcher> matcher = worker::latest;
    if (plan.reference() instanceof StreamReference.SideInput side) {
      Matcher fixed = worker.index(() -> context.sideInput(side.view()));
      matcher = () -> fixed;
    }
    return worker.open(
        plan.defersMisses() ? plan.join().look(matcher) : plan.join().lookOnce(matcher));
  }

  @FinishBundle
  public void finish() {
    InlineTask finished = task;
    task = null;
    if (finished != null) {
      finished.finish();
      plan.metrics().count(finished.counts(), Counters.MATCHED);
      if (!plan.defersMisses()) {
        plan.metrics().count(finished.counts(), Counters.MISSING);
      }
      worker.reportAge();
    }
  }

  @Teardown
  public void tearDown() {
    if (worker != null) {
      worker.close();
    }
  }
}
