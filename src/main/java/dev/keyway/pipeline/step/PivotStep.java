package dev.keyway.pipeline.step;

import dev.keyway.data.Column;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.data.Value;
import dev.keyway.data.convert.Conversions;
import dev.keyway.engine.Context;
import dev.keyway.engine.Flow;
import dev.keyway.engine.RowErrors;
import dev.keyway.engine.Stage;
import dev.keyway.engine.Step;
import dev.keyway.expression.aggregate.Aggregation;
import dev.keyway.match.Keys;
import dev.keyway.match.hash.KeyTable;
import dev.keyway.pipeline.step.spi.SettingReader;
import dev.keyway.pipeline.step.spi.StepContext;
import dev.keyway.pipeline.step.spi.StepKind;
import dev.keyway.pipeline.step.spi.StepOutputs;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import dev.keyway.step.PartialAggregation;
import dev.keyway.step.Pivot;
import dev.keyway.step.RowSteps;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** {@code pivot}: one row for each group, with a column for each listed value of another column. */
public final class PivotStep implements StepKind {
  private static final int MOST_COLUMNS = 4000;

  @Override
  public Shape.Key key() {
    return new Shape.Key(
        "pivot",
        new Shape.Keys(
            new Shape.Key("by", new Shape.ListOf(Shape.TEXT), "The columns to group by."),
            new Shape.Key("column", Shape.TEXT, "The column whose values become columns."),
            new Shape.Key(
                "values",
                SelectStep.RENAMES,
                "Its values: a list, or {new column: value}. Any other is a bad row."),
            new Shape.Key(
                "compute",
                new Shape.Either(new Shape.MapOf(Shape.SQL), Shape.SQL),
                "An aggregate such as SUM(x), or {suffix: aggregate} for several.")),
        "Turns rows into columns.");
  }

  @Override
  public StepOutputs plan(ConfigNode settings, StepContext context) {
    Step step = context.step();
    Schema input = context.input().schema();
    int[] by = RowSteps.positions(input, context.scope().texts(settings, "by"));
    int column = input.require(context.scope().text(settings.get("column")), "the input");
    Field pivoted = input.field(column);
    if (Arrays.stream(by).anyMatch(key -> key == column)) {
      throw KeywayException.invalid(
          KeywayException.quote(pivoted.name())
              + " is the pivot's column, so it cannot be in by too");
    }
    Map<String, String> values = context.scope().renames(settings.get("values"));
    ConfigNode compute = settings.get("compute");
    Map<String, String> results =
        compute.entries() == null
            ? Map.of(compute.text(), compute.text())
            : SettingReader.sqlByName(compute.map());
    if (values.isEmpty()
        || results.isEmpty()
        || (long) values.size() * results.size() > MOST_COLUMNS) {
      throw KeywayException.invalid("values and compute must make 1 to 4,000 columns");
    }

    Aggregation aggregation =
        Aggregation.parse(
            input,
            IntStream.concat(Arrays.stream(by), IntStream.of(column)).toArray(),
            results,
            context.variables());
    Schema output = input.select(by);
    for (String name : values.keySet()) {
      for (Field result :
          aggregation.output().fields().subList(by.length + 1, aggregation.output().size())) {
        output =
            RowSteps.withNew(
                output,
                new Field(
                    compute.entries() == null ? name : name + "_" + result.name(), result.type()));
      }
    }
    Pivot pivot =
        new Pivot(
            aggregation,
            listed(settings.get("values"), values.values(), pivoted),
            aggregation.resultsOfNoRows());
    if (pivot.index().size() < values.size()) {
      throw settings.get("values").invalid("two of the values are equal; list each once");
    }

    Flow listed = context.input().apply(step, new Screen(pivot, column, pivoted.name()), input);
    Flow states =
        listed.apply(
            step, task -> new PartialAggregation(task, aggregation), aggregation.partialSchema());
    Map<String, Flow> outputs = RowSteps.outputs(step, input, listed, states);
    Keys keys = Keys.grouping(states.schema(), IntStream.range(0, by.length).toArray());
    outputs.put(
        Flow.MAIN,
        states.group(step, states.exchange(step, keys, listed.buckets()), pivot, output));
    return new StepOutputs(outputs);
  }

  private static List<Value> listed(ConfigNode setting, Collection<String> texts, Field column) {
    return setting.locate(
        "values",
        () ->
            texts.stream()
                .map(text -> new Value(column.type(), Conversions.parse(text, column.type())))
                .toList());
  }

  /** Rejects the rows whose value is not listed. */
  private record Screen(Pivot pivot, int column, String name) implements Stage {
    @Override
    public Operator open(Context context) {
      KeyTable listed = pivot.index();
      return batch -> {
        RowErrors errors = context.errors(batch);
        Column values = batch.column(column);
        int[] numbers = listed.find(Pivot.encode(values));
        for (int row = 0; row < numbers.length; row++) {
          if (numbers[row] == KeyTable.NONE) {
            errors
                .inColumn(name)
                .reject(
                    row,
                    KeywayException.quote(values.text(row))
                        + " is not among the pivot's values; list it, or filter such rows out");
          }
        }
        context.output(Flow.MAIN).accept(errors.settle(batch));
      };
    }
  }
}
