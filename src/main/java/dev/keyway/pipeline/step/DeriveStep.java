package dev.keyway.pipeline.step;

import dev.keyway.engine.Flow;
import dev.keyway.expression.derive.Derivation;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import dev.keyway.step.RowSteps;

/** {@code derive}: adds or replaces columns. Every expression sees the row as it came in. */
public final class DeriveStep implements StepKind {
  @Override
  public Shape.Key key() {
    return new Shape.Key(
        "derive", new Shape.MapOf(Shape.SQL), "{column: SQL expression}; adds or replaces.");
  }

  @Override
  public StepOutputs plan(ConfigNode settings, StepContext context) {
    Flow input = context.input();
    Derivation derivation =
        Derivation.parse(
            input.schema(), SettingReader.sqlByName(settings.map()), context.variables());
    return new StepOutputs(
        RowSteps.map(context.step(), input, derivation.output(), derivation::apply));
  }
}
