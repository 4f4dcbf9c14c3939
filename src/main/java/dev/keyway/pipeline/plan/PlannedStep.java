package dev.keyway.pipeline.plan;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Schema;
import dev.keyway.engine.Flow;
import dev.keyway.engine.Step;
import dev.keyway.lookup.LookupBuilder;
import dev.keyway.pipeline.Link;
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
 */
public record PlannedStep(
    Step step,
    String kind,
    String detail,
    List<Link> inputs,
    Map<String, Schema> outputs,
    LookupBuilder.@Nullable Planned lookup) {
  static final String REFERENCE = "reference";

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
}
