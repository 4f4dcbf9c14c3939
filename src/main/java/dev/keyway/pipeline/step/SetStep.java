package dev.keyway.pipeline.step;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.data.convert.Conversions;
import dev.keyway.engine.Flow;
import dev.keyway.engine.manifest.StepCounts;
import dev.keyway.pipeline.step.spi.StepContext;
import dev.keyway.pipeline.step.spi.StepKind;
import dev.keyway.pipeline.step.spi.StepOutputs;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import dev.keyway.step.Counters;
import dev.keyway.step.Show;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** {@code set}: gives variables the values of an input's one row, which passes through. */
public final class SetStep implements StepKind {
  @Override
  public Shape.Key key() {
    return new Shape.Key(
        "set",
        new Shape.MapOf(Shape.TEXT),
        "{variable: column}, from an input of exactly one row.");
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
    return List.copyOf(settings.map().keySet());
  }

  @Override
  public StepOutputs plan(ConfigNode settings, StepContext context) {
    Map<String, String> columns = context.scope().renames(settings);
    if (columns.isEmpty()) {
      throw KeywayException.invalid("set needs at least one variable");
    }
    // The row reaches the launcher as a sample, in text that gives each value back exactly.
    Flow values = SelectStep.select(context.step(), context.input(), columns);
    Schema schema = values.schema();
    values.apply(context.step(), new Show(schema, 1, false), schema);
    context.check(SetStep::requireOneRow);
    for (int column : schema.all()) {
      Type type = schema.type(column);
      context.assign(
          schema.name(column),
          counts -> new Value(type, Conversions.parse(counts.samples(1).get(0).get(column), type)));
    }
    return new StepOutputs(context.input(), String.join(", ", schema.names()));
  }

  private static void requireOneRow(StepCounts counts) {
    long rows = counts.count(Counters.ROWS_IN);
    if (rows != 1) {
      throw KeywayException.failed(
          "set needs exactly one row, but its input has "
              + rows
              + "; an aggregate without by always gives one");
    }
  }
}
