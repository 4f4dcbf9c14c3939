package dev.keyway.report;

import dev.keyway.engine.Flow;
import dev.keyway.engine.manifest.StepCounts;
import dev.keyway.io.Split;
import dev.keyway.lookup.Diagnosis;
import dev.keyway.pipeline.Link;
import dev.keyway.pipeline.plan.PlannedStep;
import dev.keyway.step.Counters;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What one step or reference did.
 *
 * @param counts by counter, in the order in which to show them
 * @param topMissing a lookup's commonest missing keys
 * @param shown the rows that a show step took
 */
public record StepReport(
    PlannedStep step,
    Map<String, Long> counts,
    List<Diagnosis.Finding> topMissing,
    List<List<@Nullable String>> shown) {

  /** Reads a step's tally. {@code published} is what a database says it did with the rows. */
  public static StepReport of(
      PlannedStep step,
      StepCounts stepCounts,
      Map<String, Long> published,
      List<Diagnosis.Finding> topMissing,
      int rowsShown) {
    List<String> counters = new ArrayList<>();
    if (!step.inputs().isEmpty()) {
      counters.add(Counters.ROWS_IN);
    }
    counters.add(Counters.ROWS_OUT);
    if (step.lookup() != null) {
      counters.addAll(List.of(Counters.MATCHED, Counters.MISSING, Counters.INSERTED));
    }
    step.outputs().keySet().forEach(output -> counters.add(Counters.ofOutput(output)));
    Map<String, Long> counts = new LinkedHashMap<>();
    counters.forEach(counter -> counts.put(counter, stepCounts.count(counter)));
    if (stepCounts.count(Split.SKIPPED) > 0) {
      counts.put(Split.SKIPPED, stepCounts.count(Split.SKIPPED));
    }
    counts.putAll(published);
    return new StepReport(step, counts, topMissing, stepCounts.samples(rowsShown));
  }

  /** Counts with their names, as {@code 1,000 matched}. That none was inserted goes unsaid. */
  static List<String> spell(Map<String, Long> counts) {
    return counts.entrySet().stream()
        .filter(count -> count.getValue() > 0 || !count.getKey().equals(Counters.INSERTED))
        .map(count -> Figures.count(count.getValue()) + " " + count.getKey())
        .toList();
  }

  long count(String counter) {
    return counts.getOrDefault(counter, 0L);
  }

  /** The rows that it was given or, if it is a source, that it read. */
  long rowsIn() {
    return step.inputs().isEmpty()
        ? count(Counters.ROWS_OUT) + sideOutputs().stream().mapToLong(this::rowsTo).sum()
        : count(Counters.ROWS_IN);
  }

  /** The rows that left on one of its outputs. */
  long rowsTo(Link output) {
    return count(Counters.ofOutput(output.output()));
  }

  /** Its outputs beside the main one. */
  List<Link> sideOutputs() {
    return step.outputs().keySet().stream()
        .filter(output -> !output.equals(Flow.MAIN))
        .map(output -> new Link(step.name(), output))
        .toList();
  }

  /** The counts that only its kind has, such as matched or deleted. */
  Map<String, Long> ownCounts() {
    Map<String, Long> own = new LinkedHashMap<>(counts);
    own.remove(Counters.ROWS_IN);
    step.outputs().keySet().forEach(output -> own.remove(Counters.ofOutput(output)));
    return own;
  }

  /** The percentage of a lookup's rows that matched, if it looked up any. */
  Optional<String> matchRate() {
    long matched = count(Counters.MATCHED);
    long rows = matched + count(Counters.MISSING);
    return rows == 0 ? Optional.empty() : Optional.of(Figures.percent(matched, rows));
  }
}
