package dev.keyway.pipeline.step;

import dev.keyway.data.KeywayException;
import dev.keyway.pipeline.step.spi.StepContext;
import dev.keyway.pipeline.step.spi.StepKind;
import dev.keyway.pipeline.step.spi.StepOutputs;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;

/** {@code unsupported}: stands where an import could not convert a component. It never runs. */
public final class UnsupportedStep implements StepKind {
  /** The refusal of something that an import marked. */
  public static KeywayException refusal(ConfigNode mark) {
    return mark.invalid(
        "the import could not convert this: "
            + mark.text().replaceFirst("\\.$", "")
            + ". Rebuild it by hand, and remove the unsupported mark");
  }

  @Override
  public Shape.Key key() {
    return new Shape.Key(
        "unsupported",
        Shape.TEXT,
        "Marks what an import could not convert; the file does not run until it is replaced.");
  }

  @Override
  public StepOutputs plan(ConfigNode settings, StepContext context) {
    throw refusal(settings);
  }
}
