package dev.keyway.step;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.engine.Context;
import dev.keyway.engine.Flow;
import dev.keyway.engine.RowErrors;
import dev.keyway.engine.Stage;
import dev.keyway.expression.Evaluator;
import dev.keyway.expression.Expression;
import java.util.List;

/**
 * Sends rows to outputs by conditions. Tests each condition only on the rows that no earlier one
 * took.
 */
public record Route(List<String> outputs, List<Expression> conditions, boolean passesRest)
    implements Stage {
  @Override
  public Operator open(Context context) {
    List<Evaluator> evaluators = conditions.stream().map(Expression::open).toList();
    return batch -> {
      Batch rest = batch;
      for (int i = 0; i < evaluators.size() && rest.size() > 0; i++) {
        RowErrors errors = context.errors(rest);
        Column result = evaluators.get(i).evaluate(rest, errors);
        errors.redirect();
        context
            .output(outputs.get(i))
            .accept(rest.filter(row -> result.getBoolean(row) && !errors.isRejected(row)));
        rest =
            passesRest
                ? rest.filter(row -> !result.getBoolean(row) && !errors.isRejected(row))
                : rest;
      }
      if (passesRest) {
        context.output(Flow.MAIN).accept(rest);
      }
    };
  }
}
