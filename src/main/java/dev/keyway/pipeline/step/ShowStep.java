package dev.keyway.pipeline.step;

import dev.keyway.data.Schema;
import dev.keyway.pipeline.step.spi.StepContext;
import dev.keyway.pipeline.step.spi.StepKind;
import dev.keyway.pipeline.step.spi.StepOutputs;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import dev.keyway.step.Show;

/** {@code show}: prints the first rows at the end of the run. Rows pass through. */
public final class ShowStep implements StepKind {
  private static final int ROWS_SHOWN = 10;

  @Override
  public Shape.Key key() {
    return new Shape.Key("show", Shape.NUMBER, "How many rows to print.");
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
  public boolean needsSettings() {
    return false;
  }

  @Override
  public StepOutputs plan(ConfigNode settings, StepContext context) {
    int rows = settings.isNull() ? ROWS_SHOWN : context.scope().number(settings);
    Schema schema = context.input().schema();
    context.show(rows);
    return new StepOutputs(
        context.input().apply(context.step(), new Show(schema, rows, false), schema));
  }
}
