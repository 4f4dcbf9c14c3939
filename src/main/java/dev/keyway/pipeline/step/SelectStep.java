package dev.keyway.pipeline.step;

import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.engine.Flow;
import dev.keyway.engine.Step;
import dev.keyway.pipeline.step.spi.StepContext;
import dev.keyway.pipeline.step.spi.StepKind;
import dev.keyway.pipeline.step.spi.StepOutputs;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import dev.keyway.step.RowSteps;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** {@code select}: keeps, orders and renames columns. */
public final class SelectStep implements StepKind {
  /** A list of names and of {@code {new: old}} maps. */
  static final Shape RENAMES =
      new Shape.ListOf(new Shape.Either(new Shape.MapOf(Shape.TEXT), Shape.TEXT));

  @Override
  public Shape.Key key() {
    return new Shape.Key("select", RENAMES, "A list of columns, or {new name: column}.");
  }

  @Override
  public boolean hasErrors() {
    return false;
  }

  @Override
  public StepOutputs plan(ConfigNode settings, StepContext context) {
    Map<String, String> columns = context.scope().renames(settings);
    if (columns.isEmpty()) {
      throw KeywayException.invalid("select needs at least one column");
    }
    return new StepOutputs(select(context.step(), context.input(), columns));
  }

  /** For each new name, the column that it takes. */
  static Flow select(Step step, Flow input, Map<String, String> columns) {
    int[] positions =
        columns.values().stream()
            .mapToInt(name -> input.schema().require(name, "the input"))
            .toArray();
    List<Field> fields = new ArrayList<>();
    columns
        .keySet()
        .forEach(
            name -> fields.add(new Field(name, input.schema().type(positions[fields.size()]))));
    return RowSteps.project(step, input, positions, new Schema(fields));
  }
}
