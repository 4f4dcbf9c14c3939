package dev.keyway.transforms.stream;

import static java.util.Objects.requireNonNullElse;

import dev.keyway.data.Batch;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.beam.sdk.state.BagState;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn.MultiOutputReceiver;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.joda.time.Instant;

/**
 * One shard's rows in Beam's state, during one call of a DoFn. Its timer says when rows are next
 * looked up, and holds the watermark at the earliest of them, so that none becomes late.
 */
final class Shard {
  /** Past this many, a row that misses does not wait. */
  static final int MOST_WAITING = 50_000;

  private static final long FLUSH_MILLIS = 100;
  private static final long RETRY_MILLIS = 1_000;
  private static final long LONGEST_RETRY_MILLIS = 30_000;

  /** A shard's state, as Beam hands it to a DoFn. */
  record State(
      int number,
      BagState<PendingRow> arrived,
      BagState<PendingRow> waiting,
      ValueState<ShardSummary> summary,
      Timer timer) {}

  private final StreamPlan plan;
  private final BatchLookup lookup;
  private final State state;
  private final MultiOutputReceiver receiver;
  private final long waitMillis;
  private final ShardSummary before;
  private Backlog arrived;
  private Backlog waiting;

  Shard(StreamPlan plan, BatchLookup lookup, State state, MultiOutputReceiver receiver) {
    this.plan = plan;
    this.lookup = lookup;
    this.state = state;
    this.receiver = receiver;
    waitMillis =
        requireNonNullElse(plan.settings().missingWait(), java.time.Duration.ZERO).toMillis();
    before = requireNonNullElse(state.summary().read(), ShardSummary.EMPTY);
    arrived = before.arrived();
    waiting = before.waiting();
  }

  /** Whether it held no rows when this call began. */
  boolean wasEmpty() {
    return before.isEmpty();
  }

  /** Takes a row, and looks a full batch up at once. */
  void add(Row row, long timestamp) {
    long now = now();
    state.arrived().add(new PendingRow(row, timestamp, now + waitMillis));
    arrived = arrived.plus(timestamp, now + FLUSH_MILLIS);
    if (arrived.rows() >= Batch.ROWS) {
      lookUpArrived(now);
    }
    ShardSummary after = save();
    if (after.due() != before.due() || after.earliest() != before.earliest()) {
      setTimer(after);
    }
  }

  /** Looks up the rows that are due. */
  void onTimer() {
    long now = now();
    if (waiting.due() <= now) {
      lookUpWaiting(now);
    }
    lookUpArrived(now);
    setTimer(save());
  }

  /** Gives every row its last look, since the input has ended. */
  void end() {
    lookUpWaiting(Long.MAX_VALUE);
    lookUpArrived(Long.MAX_VALUE);
    setTimer(save());
  }

  private void lookUpArrived(long now) {
    int waitingBefore = waiting.rows();
    arrived = Backlog.EMPTY;
    lookUp(drain(state.arrived()), true, now);
    plan.metrics().count(StreamMetrics.WAITED, waiting.rows() - waitingBefore);
  }

  private void lookUpWaiting(long now) {
    waiting = Backlog.EMPTY;
    lookUp(drain(state.waiting()), false, now);
  }

  private static List<PendingRow> drain(BagState<PendingRow> bag) {
    List<PendingRow> rows = new ArrayList<>();
    bag.read().forEach(rows::add);
    bag.clear();
    return rows;
  }

  /** Rows that miss wait on, unless their deadline is not after {@code now}. */
  private void lookUp(List<PendingRow> rows, boolean isFirstLook, long now) {
    if (rows.isEmpty()) {
      return;
    }
    long start = System.nanoTime();
    List<PendingRow> missed = lookup.look(rows, isFirstLook, receiver);
    long retryAt = now() + retryDelay(System.nanoTime() - start);
    List<PendingRow> unmatched = new ArrayList<>();
    int refused = 0;
    for (PendingRow row : missed) {
      if (row.deadline() <= now) {
        unmatched.add(row);
      } else if (waiting.rows() >= MOST_WAITING) {
        unmatched.add(row);
        refused++;
      } else {
        state.waiting().add(row);
        waiting = waiting.plus(row.timestamp(), retryAt);
      }
    }
    lookup.settle(unmatched, receiver);
    plan.metrics().count(StreamMetrics.WAIT_REFUSED, refused);
    if (waitMillis > 0) {
      plan.metrics().waiting(state.number(), waiting.rows());
    }
  }

  /**
   * One thread may serve every shard, so slow retries are spaced out to leave it time for input.
   */
  private long retryDelay(long lookNanos) {
    long spaced = 2 * StreamLookup.SHARDS * TimeUnit.NANOSECONDS.toMillis(lookNanos);
    return Math.min(waitMillis, Math.min(LONGEST_RETRY_MILLIS, Math.max(RETRY_MILLIS, spaced)));
  }

  private long now() {
    return state.timer().getCurrentRelativeTime().getMillis();
  }

  private ShardSummary save() {
    ShardSummary after = new ShardSummary(arrived, waiting);
    if (after.isEmpty()) {
      state.summary().clear();
    } else {
      state.summary().write(after);
    }
    return after;
  }

  private void setTimer(ShardSummary summary) {
    if (summary.isEmpty()) {
      state.timer().clear();
    } else {
      state
          .timer()
          .withOutputTimestamp(Instant.ofEpochMilli(summary.earliest()))
          .offset(Duration.millis(Math.max(0, summary.due() - now())))
          .setRelative();
    }
  }
}
