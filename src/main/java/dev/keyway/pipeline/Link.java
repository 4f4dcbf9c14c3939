package dev.keyway.pipeline;

import dev.keyway.engine.Flow;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An output of a step, or a reference, as another step reads it. The main output has no name. */
public record Link(String step, String output) {
  // A record's own equals and hashCode are linked at their first call, which every run would wait
  // for.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Link link && step.equals(link.step) && output.equals(link.output);
  }

  @Override
  public int hashCode() {
    return Objects.hash(step, output);
  }

  @Override
  public String toString() {
    return output.equals(Flow.MAIN) ? step : step + "." + output;
  }
}
