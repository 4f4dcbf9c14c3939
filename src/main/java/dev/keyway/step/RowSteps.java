package dev.keyway.step;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Conversions;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.data.Variables;
import dev.keyway.engine.Flow;
import dev.keyway.engine.RowErrors;
import dev.keyway.engine.Stage;
import dev.keyway.engine.Step;
import dev.keyway.expression.Evaluator;
import dev.keyway.expression.Expression;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/** The steps that work row by row. Those that can reject a row return their outputs by name. */
public final class RowSteps {
  private RowSteps() {}

  /** Gives a batch its new columns, rejecting rows on the way. */
  private interface Mapping extends Serializable {
    BiFunction<Batch, Rejects, Batch> open();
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

  private static Map<String, Flow> map(Step step, Flow input, Schema output, Mapping mapping) {
    Stage stage =
        context -> {
          BiFunction<Batch, Rejects, Batch> function = mapping.open();
          return batch -> {
            RowErrors errors = context.errors(batch);
            context.output(Flow.MAIN).accept(errors.settle(function.apply(batch, errors)));
          };
        };
    return outputs(step, input.schema(), input.apply(step, stage, output));
  }

  public static Expression expression(
      String column, String sql, Schema input, Variables variables) {
    try {
      return Expression.parse(sql, input, variables);
    } catch (KeywayException e) {
      throw e.in("\"" + column + "\"");
    }
  }

  /** Explains an expression that is wrong only because it uses a column of its own step. */
  private static Expression derived(
      String column, String sql, Schema input, Schema soFar, Variables variables) {
    try {
      return expression(column, sql, input, variables);
    } catch (KeywayException e) {
      expression(column, sql, soFar, variables);
      throw KeywayException.invalid(
          "\""
              + column
              + "\" uses a column that this step derives, but each expression sees the row as it came in; move it to a second derive",
          e);
    }
  }

  /** Adds or replaces columns. Every expression sees the row as it came in. */
  public static Map<String, Flow> derive(
      Step step, Flow input, Map<String, String> columns, Variables variables) {
    Schema output = input.schema();
    List<String> names = List.copyOf(columns.keySet());
    List<Expression> expressions = new ArrayList<>();
    int[] positions = new int[names.size()];
    for (Map.Entry<String, String> column : columns.entrySet()) {
      Expression expression =
          derived(column.getKey(), column.getValue(), input.schema(), output, variables);
      output = output.with(new Field(column.getKey(), expression.type()));
      positions[expressions.size()] = output.indexOf(column.getKey());
      expressions.add(expression);
    }
    if (Arrays.stream(positions).distinct().count() < positions.length) {
      throw KeywayException.invalid("two of its columns' names differ only in case; rename one");
    }
    return map(
        step,
        input,
        output,
        () -> {
          List<Evaluator> evaluators = expressions.stream().map(Expression::open).toList();
          return (batch, rejects) -> {
            Batch derived = batch;
            for (int i = 0; i < positions.length; i++) {
              derived =
                  derived.with(
                      positions[i],
                      evaluators.get(i).evaluate(batch, rejects.inColumn(names.get(i))));
            }
            return derived;
          };
        });
  }

  /** Changes columns' types. A value that would lose something is rejected. */
  public static Map<String, Flow> convert(Step step, Flow input, Map<String, Type> types) {
    Schema output = input.schema();
    for (Map.Entry<String, Type> entry : types.entrySet()) {
      Field field = output.field(output.require(entry.getKey(), "the input"));
      if (!Conversions.isPossible(field.type(), entry.getValue())) {
        throw KeywayException.invalid(
            "\"%s\" is %s, which cannot be converted to %s"
                .formatted(field.name(), field.type(), entry.getValue()));
      }
      output = output.with(new Field(field.name(), entry.getValue()));
    }
    return convert(step, input, output);
  }

  /** Converts every column to its type in {@code output}. */
  static Map<String, Flow> convert(Step step, Flow input, Schema output) {
    return map(
        step,
        input,
        output,
        () ->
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

  /** Keeps the rows for which a condition is true. */
  public static Map<String, Flow> filter(
      Step step, Flow input, String condition, Variables variables) {
    Stage stage =
        new Route(
            List.of(Flow.MAIN),
            List.of(Expression.condition(condition, input.schema(), variables)),
            false);
    return outputs(step, input.schema(), input.apply(step, stage, input.schema()));
  }

  /** Sends each row to the output of the first true condition; the other rows go on. */
  public static Map<String, Flow> split(
      Step step, Flow input, Map<String, String> conditions, Variables variables) {
    if (conditions.keySet().stream()
        .anyMatch(name -> name.isEmpty() || name.equalsIgnoreCase(Flow.ERRORS))) {
      throw KeywayException.invalid(
          "an output cannot be called \"errors\" or have no name; choose another");
    }
    List<Expression> tests =
        conditions.values().stream()
            .map(sql -> Expression.condition(sql, input.schema(), variables))
            .toList();
    Flow rest =
        input.apply(step, new Route(List.copyOf(conditions.keySet()), tests, true), input.schema());
    Map<String, Flow> outputs = outputs(step, input.schema(), rest);
    conditions.keySet().forEach(name -> outputs.put(name, rest.sibling(name, input.schema())));
    return outputs;
  }

  /** Keeps some columns: for each new name, the column that it takes. */
  public static Flow select(Step step, Flow input, Map<String, String> columns) {
    if (columns.isEmpty()) {
      throw KeywayException.invalid("select needs at least one column");
    }
    int[] positions =
        columns.values().stream()
            .mapToInt(name -> input.schema().require(name, "the input"))
            .toArray();
    List<Field> fields = new ArrayList<>();
    columns
        .keySet()
        .forEach(
            name -> fields.add(new Field(name, input.schema().type(positions[fields.size()]))));
    return project(step, input, positions, new Schema(fields));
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
