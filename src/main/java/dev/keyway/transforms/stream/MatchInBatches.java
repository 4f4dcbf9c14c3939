package dev.keyway.transforms.stream;

import dev.keyway.transforms.row.Blocks;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.state.BagState;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.state.TimerSpec;
import org.apache.beam.sdk.state.TimerSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;

/** Gives each {@link Shard} its state and its timer. */
@SuppressWarnings("UnusedVariable") // Beam finds the specs by their annotations.
final class MatchInBatches extends DoFn<KV<Integer, Row>, Row> {
  private static final long serialVersionUID = 1L;

  // A savepoint keeps these names.
  private static final String ARRIVED = "arrived";
  private static final String WAITING = "waiting";
  private static final String SUMMARY = "summary";
  private static final String DUE = "due";
  private static final String END = "end";

  @StateId(ARRIVED)
  private final StateSpec<BagState<PendingRow>> arrivedSpec;

  @StateId(WAITING)
  private final StateSpec<BagState<PendingRow>> waitingSpec;

  @StateId(SUMMARY)
  private final StateSpec<ValueState<ShardSummary>> summarySpec =
      StateSpecs.value(new ShardSummary.VersionedCoder());

  @TimerId(DUE)
  private final TimerSpec dueSpec = TimerSpecs.timer(TimeDomain.PROCESSING_TIME);

  /** Runners drop processing-time timers once the input has ended, or the job is drained. */
  @TimerId(END)
  private final TimerSpec endSpec = TimerSpecs.timer(TimeDomain.EVENT_TIME);

  private final StreamPlan plan;
  private transient StreamWorker worker;
  private transient BatchLookup lookup;

  MatchInBatches(StreamPlan plan, Coder<Row> rows) {
    this.plan = plan;
    arrivedSpec = StateSpecs.bag(new PendingRow.PendingRowCoder(rows));
    waitingSpec = StateSpecs.bag(new PendingRow.PendingRowCoder(rows));
  }

  @Setup
  public void setUp() {
    worker = new StreamWorker(plan);
    lookup = new BatchLookup(plan, worker);
  }

  @ProcessElement
  public void process(
      ProcessContext context,
      @StateId(ARRIVED) BagState<PendingRow> arrived,
      @StateId(WAITING) BagState<PendingRow> waiting,
      @AlwaysFetched @StateId(SUMMARY) ValueState<ShardSummary> summary,
      @TimerId(DUE) Timer due,
      @TimerId(END) Timer end,
      MultiOutputReceiver receiver) {
    Shard.State state = new Shard.State(context.element().getKey(), arrived, waiting, summary, due);
    Shard shard = new Shard(plan, lookup, state, receiver);
    if (shard.wasEmpty()) {
      end.set(GlobalWindow.INSTANCE.maxTimestamp());
    }
    shard.add(context.element().getValue(), context.timestamp().getMillis());
  }

  @OnTimer(DUE)
  public void onDue(
      @Key Integer number,
      @StateId(ARRIVED) BagState<PendingRow> arrived,
      @StateId(WAITING) BagState<PendingRow> waiting,
      @StateId(SUMMARY) ValueState<ShardSummary> summary,
      @TimerId(DUE) Timer due,
      MultiOutputReceiver receiver) {
    new Shard(plan, lookup, new Shard.State(number, arrived, waiting, summary, due), receiver)
        .onTimer();
  }

  @OnTimer(END)
  public void onEnd(
      @Key Integer number,
      @StateId(ARRIVED) BagState<PendingRow> arrived,
      @StateId(WAITING) BagState<PendingRow> waiting,
      @StateId(SUMMARY) ValueState<ShardSummary> summary,
      @TimerId(DUE) Timer due,
      MultiOutputReceiver receiver) {
    new Shard(plan, lookup, new Shard.State(number, arrived, waiting, summary, due), receiver)
        .end();
  }

  @Teardown
  public void tearDown() {
    if (worker != null) {
      worker.close();
    }
  }

  /** A shard's timer holds the watermark at its earliest row. */
  @Override
  @SuppressWarnings("deprecation")
  public Duration getAllowedTimestampSkew() {
    return Blocks.ANY_SKEW;
  }
}
