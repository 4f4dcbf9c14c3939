package dev.keyway.report;

import dev.keyway.lookup.LookupBuilder;
import dev.keyway.step.Counters;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The text that ends a pipeline's run: shown rows, each step's counts, and the keys that missed.
 */
public final class Summary {
  private static final int KEYS_LISTED = 3;

  private Summary() {}

  public static String of(PipelineReport report) {
    StringBuilder text = new StringBuilder();
    List<List<String>> rows = new ArrayList<>();
    for (StepReport step : report.steps()) {
      if (step.step().kind().equals("show")) {
        text.append(step.step().name())
            .append(":\n")
            .append(TextTable.ofRows(step.step().schema(), step.shown()))
            .append('\n');
      }
      rows.add(
          List.of(
              step.step().name(),
              count(step, Counters.ROWS_IN),
              count(step, Counters.ROWS_OUT),
              notes(step)));
    }
    text.append(TextTable.of(List.of("step", "rows in", "rows out", ""), rows));
    for (StepReport step : report.steps()) {
      step.step().notes().forEach(note -> text.append(step.step().name() + ": " + note + "\n"));
    }
    report.steps().forEach(step -> text.append(missingKeys(step)));
    return text.toString();
  }

  /** A lookup's commonest missing keys with their near misses, or nothing. */
  public static String missingKeys(StepReport step) {
    return step.topMissing().isEmpty()
        ? ""
        : step.topMissing().stream()
            .limit(KEYS_LISTED)
            .map(finding -> "  " + finding + "\n")
            .collect(
                Collectors.joining(
                    "", "Commonest missing keys of " + step.step().name() + ":\n", ""));
  }

  private static String count(StepReport step, String counter) {
    Long count = step.counts().get(counter);
    return count == null ? "" : Figures.count(count);
  }

  /** What a step worked on, and its counts beside the rows in and out. */
  static String notes(StepReport step) {
    Map<String, Long> others = new LinkedHashMap<>(step.counts());
    others.keySet().removeAll(List.of(Counters.ROWS_IN, Counters.ROWS_OUT));
    List<String> notes = new ArrayList<>(StepReport.spell(others));
    if (step.step().maxErrors() != null) {
      notes.add("max_errors " + step.step().maxErrors());
    }
    LookupBuilder.Planned lookup = step.step().lookup();
    String subject = lookup != null ? lookup.strategy().toString() : step.step().detail();
    return subject + (subject.isEmpty() || notes.isEmpty() ? "" : ": ") + String.join(", ", notes);
  }
}
