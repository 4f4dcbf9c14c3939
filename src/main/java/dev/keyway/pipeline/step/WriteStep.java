package dev.keyway.pipeline.step;

import dev.keyway.pipeline.step.spi.StepContext;
import dev.keyway.pipeline.step.spi.StepKind;
import dev.keyway.pipeline.step.spi.StepOutputs;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;

/** {@code write}: stages rows for a destination, and passes them on. */
public record WriteStep(Shape target) implements StepKind {
  @Override
  public Shape.Key key() {
    return new Shape.Key(
        "write", target, "Writes to a file, a table or a statement, all or nothing.");
  }

  @Override
  public boolean mayEndFlow() {
    return true;
  }

  @Override
  public StepOutputs plan(ConfigNode settings, StepContext context) {
    return context.write();
  }
}
