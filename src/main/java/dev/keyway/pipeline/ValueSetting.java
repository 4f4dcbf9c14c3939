package dev.keyway.pipeline;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Value;
import dev.keyway.data.Variables;
import dev.keyway.expression.Expression;
import dev.keyway.expression.syntax.Parser;
import dev.keyway.io.Secret;
import dev.keyway.pipeline.yaml.ConfigNode;
import java.util.List;

/** A setting that is an expression over parameters and variables, and so has one value. */
public record ValueSetting(ConfigNode setting) {
  private static final Schema NO_COLUMNS = new Schema(List.of());

  /**
   * Refuses a condition that could not be evaluated with variables of these names. Its types are
   * checked too, unless one of its variables gets a type only by running.
   */
  public void validateCondition(Variables variables) {
    boolean lacksType =
        variables.values().entrySet().stream()
            .filter(variable -> variable.getValue().equals(new Value(Binding.UNTYPED, null)))
            .anyMatch(variable -> PipelineFile.mentions(setting, variable.getKey()));
    setting.locate(
        setting.key(),
        () -> lacksType ? Parser.parse(setting.text(), variables) : condition(variables));
  }

  /** Whether it is true. */
  public boolean holds(Variables variables) {
    return setting.locate(
        setting.key(), () -> Boolean.TRUE.equals(evaluate(condition(variables)).object()));
  }

  /** Refuses a value that cannot be read, or that would copy a password to a variable. */
  public void validateValue(Variables variables) {
    setting.locate(setting.key(), () -> Parser.parse(setting.text(), variables));
    for (String name : variables.values().keySet()) {
      if (Secret.isCalled(name) && PipelineFile.mentions(setting, name)) {
        throw setting.invalid(
            name
                + " holds a password, which a variable may not; write ${"
                + name
                + "} where it is needed");
      }
    }
  }

  public Value value(Variables variables) {
    return setting.locate(
        setting.key(), () -> evaluate(Expression.parse(setting.text(), NO_COLUMNS, variables)));
  }

  private Expression condition(Variables variables) {
    return Expression.condition(setting.text(), NO_COLUMNS, variables);
  }

  private static Value evaluate(Expression expression) {
    Rejects fail =
        (row, problem) -> {
          throw KeywayException.failed(problem);
        };
    Batch oneRow = new Batch(new Column[0], new long[] {1}, 1);
    return new Value(expression.type(), expression.open().evaluate(oneRow, fail).get(0));
  }
}
