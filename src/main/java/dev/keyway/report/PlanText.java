package dev.keyway.report;

import dev.keyway.data.KeywayException;
import dev.keyway.engine.Flow;
import dev.keyway.lookup.LookupBuilder;
import dev.keyway.pipeline.Link;
import dev.keyway.pipeline.plan.Plan;
import dev.keyway.pipeline.plan.PlannedStep;
import java.util.stream.Collectors;

/** A plan as {@code check} prints it: each step's columns and types, and each lookup's strategy. */
public final class PlanText {
  private PlanText() {}

  public static String of(Plan plan) {
    StringBuilder text = new StringBuilder();
    for (PlannedStep step : plan.steps()) {
      text.append(step.name()).append(step.isReference() ? ":" : ": " + step.kind());
      text.append(step.detail().isEmpty() ? "" : " " + step.detail());
      text.append(
              step.inputs().isEmpty()
                  ? ""
                  : " <- "
                      + step.inputs().stream()
                          .map(Link::toString)
                          .collect(Collectors.joining(", ")))
          .append('\n');
      LookupBuilder.Planned lookup = step.lookup();
      if (lookup != null) {
        text.append("  strategy: ")
            .append(lookup.strategy())
            .append(lookup.note() == null ? "" : " (" + lookup.note() + ")")
            .append('\n');
      }
      if (step.maxErrors() != null) {
        text.append("  max_errors: ").append(step.maxErrors()).append('\n');
      }
      step.notes().forEach(note -> text.append("  ").append(note).append('\n'));
      step.outputs()
          .forEach(
              (output, schema) ->
                  text.append("  ")
                      .append(output.equals(Flow.MAIN) ? "columns" : output)
                      .append(": ")
                      .append(KeywayException.printable(schema.toString()))
                      .append('\n'));
    }
    plan.unchecked().forEach(reason -> text.append("Not checked: ").append(reason).append('\n'));
    return text.toString();
  }
}
