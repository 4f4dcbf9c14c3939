package dev.keyway.pipeline.step;

import dev.keyway.data.KeywayException;
import dev.keyway.engine.BucketStage;
import dev.keyway.engine.Flow;
import dev.keyway.engine.Step;
import dev.keyway.expression.aggregate.Aggregation;
import dev.keyway.expression.aggregate.Merger;
import dev.keyway.match.Keys;
import dev.keyway.pipeline.step.spi.SettingReader;
import dev.keyway.pipeline.step.spi.StepContext;
import dev.keyway.pipeline.step.spi.StepKind;
import dev.keyway.pipeline.step.spi.StepOutputs;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import dev.keyway.step.PartialAggregation;
import dev.keyway.step.RowSteps;
import java.util.Map;
import java.util.stream.IntStream;

/** {@code aggregate}: one row for each combination of some columns, or one for all rows. */
public final class AggregateStep implements StepKind {
  @Override
  public Shape.Key key() {
    return new Shape.Key(
        "aggregate",
        new Shape.Keys(
            new Shape.Key("by", new Shape.ListOf(Shape.TEXT), "The columns to group by."),
            new Shape.Key("compute", new Shape.MapOf(Shape.SQL), "{column: SUM(x)}")),
        "One row for each group.");
  }

  @Override
  public StepOutputs plan(ConfigNode settings, StepContext context) {
    Step step = context.step();
    Flow input = context.input();
    int[] by = RowSteps.positions(input.schema(), context.scope().texts(settings, "by"));
    Map<String, String> compute = SettingReader.sqlByName(settings.map("compute"));
    if (by.length == 0 && compute.isEmpty()) {
      throw KeywayException.invalid("aggregate needs by, compute or both");
    }
    Aggregation aggregation = Aggregation.parse(input.schema(), by, compute, context.variables());
    Flow states =
        input.apply(
            step, task -> new PartialAggregation(task, aggregation), aggregation.partialSchema());
    Keys keys = Keys.grouping(states.schema(), IntStream.range(0, by.length).toArray());
    BucketStage merge =
        (rows, unused, task) -> {
          Merger merger = aggregation.merger();
          rows.forEach(merger::add);
          merger.finish().forEachSlice(task.output(Flow.MAIN));
        };
    Map<String, Flow> outputs = RowSteps.outputs(step, input.schema(), states);
    outputs.put(
        Flow.MAIN,
        states.group(
            step, states.exchange(step, keys, input.buckets()), merge, aggregation.output()));
    return new StepOutputs(outputs);
  }
}
