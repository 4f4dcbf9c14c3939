package dev.keyway.pipeline.step;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Origins;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.data.convert.Conversions;
import dev.keyway.engine.Context;
import dev.keyway.engine.Flow;
import dev.keyway.engine.RowErrors;
import dev.keyway.engine.Stage;
import dev.keyway.match.CommonType;
import dev.keyway.pipeline.step.spi.StepContext;
import dev.keyway.pipeline.step.spi.StepKind;
import dev.keyway.pipeline.step.spi.StepOutputs;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import dev.keyway.step.RowSteps;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * {@code unpivot}: turns some columns of a row into rows of a name and a value. A NULL makes no
 * row.
 */
public final class UnpivotStep implements StepKind {
  @Override
  public Shape.Key key() {
    return new Shape.Key(
        "unpivot",
        new Shape.Keys(
            new Shape.Key(
                "columns",
                SelectStep.RENAMES,
                "The columns that become rows: a list, or {name: column}."),
            new Shape.Key(
                "name", Shape.TEXT, "The new column that says which column a row came from."),
            new Shape.Key("value", Shape.TEXT, "The new column that holds its value.")),
        "Turns columns into rows.");
  }

  @Override
  public StepOutputs plan(ConfigNode settings, StepContext context) {
    Schema input = context.input().schema();
    Map<String, String> columns = context.scope().renames(settings.get("columns"));
    if (columns.isEmpty()) {
      throw KeywayException.invalid("unpivot needs at least one column");
    }
    int[] turned =
        columns.values().stream().mapToInt(name -> input.require(name, "the input")).toArray();
    int[] kept =
        Arrays.stream(input.all())
            .filter(column -> Arrays.stream(turned).noneMatch(other -> other == column))
            .toArray();
    Type type = commonType(input.select(turned));
    Schema output =
        RowSteps.withNew(
            input.select(kept), new Field(context.scope().text(settings.get("name")), Type.TEXT));
    output = RowSteps.withNew(output, new Field(context.scope().text(settings.get("value")), type));
    Stage stage = new Unpivot(input, kept, turned, List.copyOf(columns.keySet()), type);
    return new StepOutputs(
        RowSteps.outputs(
            context.step(), input, context.input().apply(context.step(), stage, output)));
  }

  private static Type commonType(Schema turned) {
    Type common = turned.type(0);
    for (Field field : turned.fields()) {
      common = CommonType.of(common, field.type());
      if (common == null) {
        throw KeywayException.invalid(
            "\"%s\" is %s and \"%s\" is %s, which one column cannot hold; convert one of them"
                .formatted(turned.name(0), turned.type(0), field.name(), field.type()));
      }
    }
    return common;
  }

  private record Unpivot(Schema input, int[] kept, int[] turned, List<String> names, Type type)
      implements Stage {
    @Override
    public Operator open(Context context) {
      Column labels = Column.of(Type.TEXT, names.toArray());
      return batch -> {
        RowErrors errors = context.errors(batch);
        ColumnBuilder values = new ColumnBuilder(type, batch.size() * turned.length);
        for (int column : turned) {
          values.appendAll(
              Conversions.convertExactly(
                  batch.column(column), type, errors.inColumn(input.name(column))));
        }
        errors.redirect();
        emit(batch.select(kept), errors, labels, values.build(), context.output(Flow.MAIN));
      };
    }

    /** Takes the values of all the turned columns, one column after another. */
    private void emit(
        Batch batch, RowErrors errors, Column labels, Column values, Consumer<Batch> output) {
      int[] rows = new int[Batch.ROWS + turned.length];
      int[] columns = new int[rows.length];
      int[] cells = new int[rows.length];
      int count = 0;
      for (int row = 0; row < batch.size(); row++) {
        for (int column = 0; column < turned.length && !errors.isRejected(row); column++) {
          rows[count] = row;
          columns[count] = column;
          cells[count] = column * batch.size() + row;
          count += values.isNull(cells[count]) ? 0 : 1;
        }
        if (count >= Batch.ROWS || row == batch.size() - 1) {
          Batch copies = batch.gather(rows, count);
          output.accept(
              copies
                  .withOrigins(
                      copy -> Origins.ofCopy(copies.origin(copy), columns[copy], turned.length))
                  .with(kept.length, labels.gather(columns, count))
                  .with(kept.length + 1, values.gather(cells, count)));
          count = 0;
        }
      }
    }
  }
}
