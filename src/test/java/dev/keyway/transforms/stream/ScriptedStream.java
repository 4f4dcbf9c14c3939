package dev.keyway.transforms.stream;

import static dev.keyway.transforms.TestRows.SALE;
import static dev.keyway.transforms.TestRows.row;
import static dev.keyway.transforms.TestRows.text;
import static dev.keyway.transforms.TestRows.unique;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.testing.TestStream;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TimestampedValue;
import org.joda.time.Duration;
import org.joda.time.Instant;

/**
 * A {@link TestStream} of sales with actions between them, for a runner in this JVM. Each element
 * is the number of a step, and steps take turns however the runner spreads them.
 */
final class ScriptedStream {
  private static final Map<String, ScriptedStream> SCRIPTS = new ConcurrentHashMap<>();
  private static final long PATIENCE = TimeUnit.MINUTES.toNanos(3);

  private final String id = unique();
  private final boolean hasTestClock;
  private final List<Callable<List<Row>>> steps = new ArrayList<>();
  private final AtomicInteger turn = new AtomicInteger();
  private final Set<String> seen = ConcurrentHashMap.newKeySet();
  private TestStream.Builder<Integer> events = TestStream.create(VarIntCoder.of());
  private long time;
  private int sales;

  /** Something done between two sales. */
  interface Action {
    void run() throws Exception;
  }

  /** Takes whether the runner lets a TestStream move processing time. Flink's is the real one. */
  ScriptedStream(boolean hasTestClock) {
    this.hasTestClock = hasTestClock;
    SCRIPTS.put(id, this);
  }

  private ScriptedStream step(Callable<List<Row>> step) {
    events = events.addElements(TimestampedValue.of(steps.size(), new Instant(time)));
    steps.add(step);
    return this;
  }

  /** Sets the timestamp of what follows. */
  ScriptedStream at(long millis) {
    time = millis;
    return this;
  }

  /** Sends sales with these codes, numbered on from 1. */
  ScriptedStream send(String... codes) {
    List<Row> rows = new ArrayList<>();
    for (String code : codes) {
      rows.add(row(SALE, ++sales, code));
    }
    return step(() -> rows);
  }

  ScriptedStream watermark(long millis) {
    events = events.advanceWatermarkTo(new Instant(millis));
    return at(millis);
  }

  ScriptedStream then(Action action) {
    return step(
        () -> {
          action.run();
          return List.of();
        });
  }

  /** Lets the timers of the next minute fire, and waits for these rows of a watched output. */
  ScriptedStream await(String... rows) {
    // The first step flushes a batch, and the second retries the rows that missed.
    for (int i = 0; hasTestClock && i < 2; i++) {
      events = events.advanceProcessingTime(Duration.standardSeconds(31));
    }
    return then(() -> until("the rows " + List.of(rows), () -> seen.containsAll(List.of(rows))));
  }

  static void until(String what, Callable<Boolean> condition) throws Exception {
    long start = System.nanoTime();
    while (!condition.call()) {
      if (System.nanoTime() - start > PATIENCE) {
        throw new AssertionError("waited in vain for " + what);
      }
      Thread.sleep(10);
    }
  }

  /** The sales, after which the stream ends. */
  PCollection<Row> apply(Pipeline pipeline) {
    return pipeline
        .apply(unique(), events.advanceWatermarkToInfinity())
        .apply(unique(), ParDo.of(new Play(id)))
        .setRowSchema(SALE);
  }

  /** Makes an output's rows known to {@link #await}. */
  PCollection<Row> watch(PCollection<Row> output) {
    output.apply(unique(), ParDo.of(new Watch(id)));
    return output;
  }

  private static final class Play extends DoFn<Integer, Row> {
    private static final long serialVersionUID = 1L;
    private final String id;

    Play(String id) {
      this.id = id;
    }

    @ProcessElement
    public void process(ProcessContext context) throws Exception {
      ScriptedStream script = SCRIPTS.get(id);
      int step = context.element();
      until("step " + step, () -> script.turn.get() == step);
      script.steps.get(step).call().forEach(context::output);
      script.turn.incrementAndGet();
    }
  }

  private static final class Watch extends DoFn<Row, Void> {
    private static final long serialVersionUID = 1L;
    private final String id;

    Watch(String id) {
      this.id = id;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      SCRIPTS.get(id).seen.add(text(context.element()));
    }
  }
}
