package dev.keyway.pipeline.step;

import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.data.convert.Conversions;
import dev.keyway.pipeline.step.spi.StepContext;
import dev.keyway.pipeline.step.spi.StepKind;
import dev.keyway.pipeline.step.spi.StepOutputs;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import dev.keyway.step.RowSteps;
import java.util.Map;

/** {@code convert}: changes columns' types. A value that would lose something is rejected. */
public final class ConvertStep implements StepKind {
  @Override
  public Shape.Key key() {
    return new Shape.Key(
        "convert",
        new Shape.MapOf(Shape.TEXT),
        "{column: type}. A conversion that would lose something fails.");
  }

  @Override
  public StepOutputs plan(ConfigNode settings, StepContext context) {
    Schema output = context.input().schema();
    for (Map.Entry<String, Type> entry : context.scope().types(settings).entrySet()) {
      Field field = output.field(output.require(entry.getKey(), "the input"));
      if (!Conversions.isPossible(field.type(), entry.getValue())) {
        throw KeywayException.invalid(
            "\"%s\" is %s, which cannot be converted to %s"
                .formatted(field.name(), field.type(), entry.getValue()));
      }
      output = output.with(new Field(field.name(), entry.getValue()));
    }
    return new StepOutputs(RowSteps.convert(context.step(), context.input(), output));
  }
}
