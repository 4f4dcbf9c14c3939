package dev.keyway.transforms;

import dev.keyway.data.KeywayException;
import dev.keyway.engine.manifest.ResultListener;
import dev.keyway.engine.manifest.StepCounts;
import dev.keyway.engine.manifest.TaskResult;
import dev.keyway.lookup.MissLimit;
import dev.keyway.step.Counters;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.beam.sdk.metrics.Metrics;
import org.jspecify.annotations.Nullable;

/**
 * Publishes lookups' counts as metrics, and checks them against their limits. A limit needs the
 * manifest; without one, it takes each task's result.
 *
 * @param limits by the lookups' names
 */
record Totals(Map<String, @Nullable MissLimit> limits) implements ResultListener {
  private static final List<String> COUNTERS =
      List.of(Counters.MATCHED, Counters.MISSING, Counters.INSERTED);

  static Totals of(LookupGroup group) {
    Map<String, @Nullable MissLimit> limits = new LinkedHashMap<>();
    group
        .lookups()
        .forEach(lookup -> limits.put(lookup.step().name(), lookup.settings().maxMissing()));
    return new Totals(limits);
  }

  boolean hasLimit() {
    return limits.values().stream().anyMatch(Objects::nonNull);
  }

  @Override
  public void accept(TaskResult taskResult) {
    limits.forEach((name, limit) -> publish(name, taskResult.stepCounts(name), limit));
  }

  private static void publish(String name, StepCounts stepCounts, @Nullable MissLimit limit) {
    if (COUNTERS.stream().anyMatch(counter -> stepCounts.count(counter) > 0)) {
      COUNTERS.forEach(
          counter ->
              Metrics.counter(Lookup.class, name + "." + counter).inc(stepCounts.count(counter)));
    }
    try {
      if (limit != null) {
        limit.check(stepCounts);
      }
    } catch (KeywayException e) {
      throw e.in(name);
    }
  }
}
