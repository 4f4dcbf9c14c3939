package dev.keyway.pipeline.step.spi;

import dev.keyway.engine.Flow;
import dev.keyway.lookup.LookupBuilder;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What planning a step gives.
 *
 * @param flows by the outputs' names, the main one first
 * @param detail what it reads, writes or sets, in a few words
 */
public record StepOutputs(
    Map<String, Flow> flows, String detail, LookupBuilder.@Nullable Planned lookup) {
  public StepOutputs(Map<String, Flow> flows) {
    this(flows, "", null);
  }

  public StepOutputs(Flow main) {
    this(main, "");
  }

  public StepOutputs(Flow main, String detail) {
    this(Map.of(Flow.MAIN, main), detail, null);
  }
}
