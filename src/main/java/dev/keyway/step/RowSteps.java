package dev.keyway.step;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Variables;
import dev.keyway.data.convert.Conversions;
import dev.keyway.engine.Flow;
import dev.keyway.engine.RowErrors;
import dev.keyway.engine.Stage;
import dev.keyway.engine.Step;
import dev.keyway.expression.Expression;
import java.io.Serializable;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What the steps that work row by row share. Those that can reject a row return their outputs by
 * name.
 */
public final class RowSteps {
  private RowSteps() {}

  /** Gives a batch its new columns, rejecting rows on the way. */
  public interface Mapping extends Serializable {
    Batch apply(Batch batch, Rejects rejects);
  }

  /** The positions of some columns of a step's input, each once. */
  public static int[] positions(Schema input, List<String> columns) {
    return columns.stream().mapToInt(name -> input.require(name, "the input")).distinct().toArray();
  }

  /** Adds a column to a step's output, and refuses a name that is taken. */
  public static Schema withNew(Schema output, Field field) {
    if (output.indexOf(field.name()) >= 0) {
      throw KeywayException.invalid(
          "the result would have two columns called "
              + KeywayException.quote(field.name())
              + "; rename one");
    }
    return output.append(field);
  }

  /** A stage's main output, with its errors if the step redirects them. */
  public static Map<String, Flow> outputs(Step step, Schema input, Flow main) {
    Map<String, Flow> outputs = new LinkedHashMap<>();
    outputs.put(Flow.MAIN, main);
    if (step.redirectsErrors()) {
      outputs.put(Flow.ERRORS, main.sibling(Flow.ERRORS, RowErrors.schema(input)));
    }
    return outputs;
  }

  /** The same for a step in which an earlier stage rejects rows too. */
  public static Map<String, Flow> outputs(Step step, Schema input, Flow earlier, Flow main) {
    Map<String, Flow> outputs = outputs(step, input, main);
    outputs.computeIfPresent(
        Flow.ERRORS, (name, errors) -> errors.rejoin(earlier.sibling(name, errors.schema())));
    return outputs;
  }

  /** Gives each row new columns, and rejects the rows for which that fails. */
  public static Map<String, Flow> map(Step step, Flow input, Schema output, Mapping mapping) {
    return outputs(step, input.schema(), input.apply(step, stage(input.schema(), mapping), output));
  }

  /**
   * The stage of a mapping. A rejected row has the step's input columns, without any that follow
   * them.
   */
  public static Stage stage(Schema input, Mapping mapping) {
    int[] columns = input.all();
    return context ->
        batch -> {
          RowErrors errors =
              context.errors(batch.width() == columns.length ? batch : batch.select(columns));
          context.output(Flow.MAIN).accept(errors.settle(mapping.apply(batch, errors)));
        };
  }

  public static Expression expression(
      String column, String sql, Schema input, Variables variables) {
    try {
      return Expression.parse(sql, input, variables);
    } catch (KeywayException e) {
      throw e.in("\"" + column + "\"");
    }
  }

  /** Converts every column to its type in {@code output}. */
  public static Map<String, Flow> convert(Step step, Flow input, Schema output) {
    return map(
        step,
        input,
        output,
        (batch, rejects) -> {
          Column[] columns = batch.columns();
          Arrays.setAll(
              columns,
              i ->
                  Conversions.convertExactly(
                      columns[i], output.type(i), rejects.inColumn(output.name(i))));
          return batch.withColumns(columns);
        });
  }

  /** Picks columns by position; -1 gives NULLs. */
  public static Flow project(Step step, Flow input, int[] positions, Schema output) {
    Stage stage =
        context ->
            batch -> {
              Column[] columns = new Column[positions.length];
              Arrays.setAll(
                  columns,
                  i ->
                      positions[i] < 0
                          ? Column.constant(output.type(i), null, batch.size())
                          : batch.column(positions[i]));
              context.output(Flow.MAIN).accept(batch.withColumns(columns));
            };
    return input.apply(step, stage, output);
  }
}
