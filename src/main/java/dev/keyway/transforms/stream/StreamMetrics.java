package dev.keyway.transforms.stream;

import dev.keyway.engine.manifest.StepCounts;
import java.io.Serializable;
import java.time.Duration;
import org.apache.beam.sdk.metrics.Metrics;

/** One lookup's Beam metrics. */
public record StreamMetrics(String namespace, String lookup) implements Serializable {
  /** Rows that began to wait for a member. */
  static final String WAITED = "waited";

  /** Rows that did not wait, since too many were waiting. */
  static final String WAIT_REFUSED = "wait_refused";

  void count(String counter, long rows) {
    if (rows > 0) {
      Metrics.counter(namespace, lookup + "." + counter).inc(rows);
    }
  }

  /** Adds some of a task's counts. */
  void count(StepCounts counts, String... counters) {
    for (String counter : counters) {
      count(counter, counts.count(counter));
    }
  }

  void referenceAge(Duration age) {
    Metrics.gauge(namespace, lookup + ".reference_age_ms").set(age.toMillis());
  }

  /** Runners keep one value of a gauge and do not add them up, so each shard has its own. */
  void waiting(int shard, long rows) {
    Metrics.gauge(namespace, lookup + ".waiting." + shard).set(rows);
  }
}
