package dev.keyway.pipeline.step;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.engine.Flow;
import dev.keyway.expression.Expression;
import dev.keyway.pipeline.step.spi.SettingReader;
import dev.keyway.pipeline.step.spi.StepContext;
import dev.keyway.pipeline.step.spi.StepKind;
import dev.keyway.pipeline.step.spi.StepOutputs;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import dev.keyway.step.Route;
import dev.keyway.step.RowSteps;
import java.util.List;
import java.util.Map;

/**
 * {@code split}: sends each row to the output of the first true condition. The other rows go on.
 */
public final class SplitStep implements StepKind {
  @Override
  public Shape.Key key() {
    return new Shape.Key(
        "split",
        new Shape.MapOf(Shape.SQL),
        "{output: condition}; the first true one wins, and the other rows go on.");
  }

  @Override
  public List<SideOutput> sideOutputs(ConfigNode settings) {
    return settings.map().keySet().stream().map(name -> new SideOutput(name, true)).toList();
  }

  @Override
  public StepOutputs plan(ConfigNode settings, StepContext context) {
    Map<String, String> conditions = SettingReader.sqlByName(settings.map());
    List<String> names = List.copyOf(conditions.keySet());
    if (names.stream().anyMatch(name -> name.isEmpty() || name.equalsIgnoreCase(Flow.ERRORS))) {
      throw KeywayException.invalid(
          "an output cannot be called \"errors\" or have no name; choose another");
    }
    Schema schema = context.input().schema();
    List<Expression> tests =
        conditions.values().stream()
            .map(sql -> Expression.condition(sql, schema, context.variables()))
            .toList();
    Flow rest = context.input().apply(context.step(), new Route(names, tests, true), schema);
    Map<String, Flow> outputs = RowSteps.outputs(context.step(), schema, rest);
    names.forEach(name -> outputs.put(name, rest.sibling(name, schema)));
    return new StepOutputs(outputs);
  }
}
