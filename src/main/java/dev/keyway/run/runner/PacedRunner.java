package dev.keyway.run.runner;

import java.lang.reflect.Method;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.apache.beam.runners.direct.Clock;
import org.apache.beam.runners.direct.DirectRunner;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.PipelineRunner;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.base.Supplier;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.joda.time.Instant;
import org.slf4j.LoggerFactory;

/**
 * Makes Direct Runners whose scheduler rests. Left alone, it polls without a pause on any thread
 * that has no task, and so takes a core from the database and the compiler. Each poll reads the
 * runner's clock, which is the one place where it can be held up.
 */
public abstract class PacedRunner extends PipelineRunner<PipelineResult> {
  private static final int EARLY_POLLS = 200;
  private static final long EARLY_POLL_NANOS = 500_000;

  private PacedRunner() {}

  /**
   * Waits for a job's end. Beam's own wait notices it only every 25 ms, which is most of a small
   * job, so for the first moments this asks the runner's executor.
   */
  static PipelineResult.State await(PipelineResult job) {
    try {
      Object executor = FieldUtils.readDeclaredField(job, "executor", true);
      Method state = executor.getClass().getMethod("getPipelineState");
      state.setAccessible(true);
      for (int poll = 0; poll < EARLY_POLLS; poll++) {
        if (state.invoke(executor) == PipelineResult.State.DONE) {
          return PipelineResult.State.DONE;
        }
        LockSupport.parkNanos(EARLY_POLL_NANOS);
      }
    } catch (ReflectiveOperationException | IllegalArgumentException beamHasChanged) {
      LoggerFactory.getLogger(PacedRunner.class)
          .info("This runner shows no executor, so its own wait serves");
    }
    return job.waitUntilFinish();
  }

  /** Beam calls this, as it does for any runner. */
  public static DirectRunner fromOptions(PipelineOptions options) {
    DirectRunner runner = DirectRunner.fromOptions(options);
    Supplier<Clock> clocks = RestingClock::new;
    try {
      Method setter = DirectRunner.class.getDeclaredMethod("setClockSupplier", Supplier.class);
      setter.setAccessible(true);
      setter.invoke(runner, clocks);
    } catch (ReflectiveOperationException beamHasChanged) {
      LoggerFactory.getLogger(PacedRunner.class)
          .info("This Direct Runner takes no clock, so its scheduler will not rest");
    }
    return runner;
  }

  private static final class RestingClock implements Clock {
    private static final int READINGS_A_REST = 48;
    private static final long REST_NANOS = 500_000;

    private final long startMillis = System.currentTimeMillis();
    private final long startNanos = System.nanoTime();
    private final AtomicLong readings = new AtomicLong();

    @Override
    public Instant now() {
      if (readings.incrementAndGet() % READINGS_A_REST == 0) {
        LockSupport.parkNanos(REST_NANOS);
      }
      return Instant.ofEpochMilli(
          startMillis + TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos));
    }
  }
}
