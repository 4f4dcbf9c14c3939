package dev.keyway.pipeline.plan;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.engine.Flow;
import dev.keyway.engine.Step;
import dev.keyway.engine.manifest.StepCounts;
import dev.keyway.lookup.LookupBuilder;
import dev.keyway.pipeline.Link;
import dev.keyway.step.Counters;
import dev.keyway.step.RowLimit;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A step or a reference, checked against the real files and tables.
 *
 * @param kind as the file spells it, or {@code reference}
 * @param detail what it reads, writes or sets, in a few words
 * @param inputs what it reads; a lookup's reference comes last
 * @param outputs each output's columns, the main one first
 * @param maxErrors the most rows that it may send to its errors output, or null for no limit
 * @param notes what a reader should know of it, such as the columns that a write ignores
 */
public record PlannedStep(
    Step step,
    String kind,
    String detail,
    List<Link> inputs,
    Map<String, Schema> outputs,
    LookupBuilder.@Nullable Planned lookup,
    @Nullable RowLimit maxErrors,
    List<String> notes) {
  static final String REFERENCE = "reference";

  /** A step with no limit on its errors. */
  PlannedStep(
      Step step,
      String kind,
      String detail,
      List<Link> inputs,
      Map<String, Schema> outputs,
      LookupBuilder.@Nullable Planned lookup) {
    this(step, kind, detail, inputs, outputs, lookup, null, List.of());
  }

  public boolean isReference() {
    return kind.equals(REFERENCE);
  }

  public String name() {
    return step.name();
  }

  /** The columns of the main output. */
  public Schema schema() {
    return requireNonNull(outputs.get(Flow.MAIN));
  }

  /** How many rows it sent to its errors output. */
  public long rejected(StepCounts counts) {
    return counts.count(Counters.ofOutput(Flow.ERRORS));
  }

  /** How many rows it was given or, if it is a source, read. */
  long given(StepCounts counts) {
    return inputs.isEmpty()
        ? rejected(counts) + counts.count(Counters.ROWS_OUT)
        : counts.count(Counters.ROWS_IN);
  }

  /** Throws if it rejected more rows than {@code max_errors} allows. */
  void checkErrors(StepCounts counts) {
    long rejected = rejected(counts);
    long rows = given(counts);
    if (maxErrors != null && maxErrors.isExceeded(rejected, rows)) {
      throw KeywayException.failed(
          "%s of %s rows are bad, more than max_errors: %s allows; mend them, or raise the limit. To see them, use keyway preview --step %s"
              .formatted(rejected, rows, maxErrors, new Link(name(), Flow.ERRORS)));
    }
  }
}
