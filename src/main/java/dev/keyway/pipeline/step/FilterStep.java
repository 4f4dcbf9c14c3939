package dev.keyway.pipeline.step;

import dev.keyway.data.Schema;
import dev.keyway.engine.Flow;
import dev.keyway.expression.Expression;
import dev.keyway.pipeline.step.spi.StepContext;
import dev.keyway.pipeline.step.spi.StepKind;
import dev.keyway.pipeline.step.spi.StepOutputs;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import dev.keyway.step.Route;
import dev.keyway.step.RowSteps;
import java.util.List;

/** {@code filter}: keeps the rows for which a condition is true. */
public final class FilterStep implements StepKind {
  @Override
  public Shape.Key key() {
    return new Shape.Key("filter", Shape.SQL, "Keeps the rows for which a condition is true.");
  }

  @Override
  public StepOutputs plan(ConfigNode settings, StepContext context) {
    Schema schema = context.input().schema();
    Expression condition = Expression.condition(settings.text(), schema, context.variables());
    Flow kept =
        context
            .input()
            .apply(
                context.step(), new Route(List.of(Flow.MAIN), List.of(condition), false), schema);
    return new StepOutputs(RowSteps.outputs(context.step(), schema, kept));
  }
}
