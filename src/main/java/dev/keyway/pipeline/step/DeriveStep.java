package dev.keyway.pipeline.step;

import dev.keyway.data.Schema;
import dev.keyway.engine.Flow;
import dev.keyway.engine.Stage;
import dev.keyway.engine.Step;
import dev.keyway.expression.derive.Derivation;
import dev.keyway.expression.window.Windows;
import dev.keyway.pipeline.step.spi.SettingReader;
import dev.keyway.pipeline.step.spi.StepContext;
import dev.keyway.pipeline.step.spi.StepKind;
import dev.keyway.pipeline.step.spi.StepOutputs;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import dev.keyway.step.RowSteps;
import dev.keyway.step.WindowStage;
import java.util.Map;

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
        derivation.windows().all().isEmpty()
            ? RowSteps.map(context.step(), input, derivation.output(), derivation::apply)
            : overWindows(derivation, context));
  }

  /** A row that fails before the windows is in none of them; one that fails after them was. */
  private static Map<String, Flow> overWindows(Derivation derivation, StepContext context) {
    Step step = context.step();
    Schema input = context.input().schema();
    Windows windows = derivation.windows();
    Stage preparing =
        RowSteps.stage(input, (batch, rejects) -> derivation.windows().prepare(batch, rejects));
    Flow prepared = context.input().apply(step, preparing, windows.preparedSchema());
    Flow rows =
        Ordering.guarded(
            prepared,
            windows.all().stream().flatMap(window -> window.within().stream()).toList(),
            context);
    for (int number = 0; number < windows.all().size(); number++) {
      rows = WindowStage.apply(step, rows, derivation, number);
    }
    return RowSteps.outputs(
        step,
        input,
        prepared,
        rows.apply(step, RowSteps.stage(input, derivation::apply), derivation.output()));
  }
}
