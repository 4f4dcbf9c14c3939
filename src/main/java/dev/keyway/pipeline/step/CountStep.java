package dev.keyway.pipeline.step;

import dev.keyway.pipeline.step.spi.StepContext;
import dev.keyway.pipeline.step.spi.StepKind;
import dev.keyway.pipeline.step.spi.StepOutputs;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import java.util.List;
import java.util.function.Function;

/** {@code count}: sets a variable to the number of rows, which pass through. */
public final class CountStep implements StepKind {
  @Override
  public Shape.Key key() {
    return new Shape.Key("count", Shape.TEXT, "A variable that gets the number of rows.");
  }

  @Override
  public boolean hasErrors() {
    return false;
  }

  @Override
  public boolean mayEndFlow() {
    return true;
  }

  @Override
  public List<String> variables(ConfigNode settings, Function<ConfigNode, String> text) {
    return List.of(text.apply(settings));
  }

  @Override
  public StepOutputs plan(ConfigNode settings, StepContext context) {
    String variable = context.scope().text(settings);
    context.countInto(variable);
    return new StepOutputs(context.input(), variable);
  }
}
