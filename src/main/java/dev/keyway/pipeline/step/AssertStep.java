package dev.keyway.pipeline.step;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.expression.Expression;
import dev.keyway.match.Keys;
import dev.keyway.pipeline.step.spi.SettingReader;
import dev.keyway.pipeline.step.spi.StepContext;
import dev.keyway.pipeline.step.spi.StepKind;
import dev.keyway.pipeline.step.spi.StepOutputs;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import dev.keyway.step.RowSteps;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * {@code assert}: a row for which a condition is false or NULL is a bad row. The others pass
 * through.
 */
public final class AssertStep implements StepKind {
  private static final int MOST_VALUES_SHOWN = 10;

  @Override
  public Shape.Key key() {
    return new Shape.Key(
        "assert",
        new Shape.Either(new Shape.MapOf(Shape.SQL), new Shape.ListOf(Shape.SQL)),
        "A condition that every row must meet, a list of them, or {what it means: condition}.");
  }

  @Override
  public boolean mayEndFlow() {
    return true;
  }

  @Override
  public StepOutputs plan(ConfigNode settings, StepContext context) {
    Schema schema = context.input().schema();
    Map<String, String> conditions = SettingReader.sqlByName(settings.map());
    if (settings.entries() == null) {
      settings.list().forEach(condition -> conditions.put(condition.text(), condition.text()));
    }
    if (conditions.isEmpty()) {
      throw KeywayException.invalid("assert needs a condition");
    }
    List<Assertion> assertions = new ArrayList<>();
    conditions.forEach(
        (meaning, sql) -> {
          Expression condition = Expression.condition(sql, schema, context.variables());
          int[] shown = Arrays.stream(condition.columns()).limit(MOST_VALUES_SHOWN).toArray();
          assertions.add(new Assertion(meaning, condition, shown, schema.select(shown).names()));
        });
    RowSteps.Mapping test =
        (batch, rejects) -> {
          assertions.forEach(assertion -> assertion.test(batch, rejects));
          return batch;
        };
    return new StepOutputs(RowSteps.map(context.step(), context.input(), schema, test));
  }

  /** A condition, and the columns whose values a failure shows. */
  private record Assertion(String meaning, Expression condition, int[] shown, List<String> names)
      implements Serializable {
    void test(Batch batch, Rejects rejects) {
      Column holds = condition.open().evaluate(batch, rejects);
      for (int row = 0; row < batch.size(); row++) {
        if (!holds.getBoolean(row)) {
          String values = Keys.describe(names, batch.select(shown).texts(row));
          rejects.reject(
              row,
              "the assertion "
                  + KeywayException.quote(meaning)
                  + " does not hold"
                  + (values.isEmpty() ? "" : " for " + values));
        }
      }
    }
  }
}
