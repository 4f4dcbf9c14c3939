package dev.keyway.pipeline.step;

import dev.keyway.pipeline.step.spi.StepContext;
import dev.keyway.pipeline.step.spi.StepKind;
import dev.keyway.pipeline.step.spi.StepOutputs;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import java.util.List;
import java.util.Optional;

/** {@code read}: starts a flow from a source. Its settings are shared with {@code references}. */
public record ReadStep(Shape source) implements StepKind {
  @Override
  public Shape.Key key() {
    return new Shape.Key("read", source, "Starts a flow from a file, a table or a query.");
  }

  @Override
  public boolean needsSettings() {
    return false;
  }

  @Override
  public Optional<List<ConfigNode>> ownInputs(ConfigNode settings) {
    return Optional.of(List.of());
  }

  @Override
  public StepOutputs plan(ConfigNode settings, StepContext context) {
    return context.read();
  }
}
