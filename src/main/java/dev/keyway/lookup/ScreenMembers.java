package dev.keyway.lookup;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Rejects;
import dev.keyway.engine.Context;
import dev.keyway.engine.Flow;
import dev.keyway.engine.RowErrors;
import dev.keyway.engine.Stage;
import dev.keyway.expression.Evaluator;
import dev.keyway.expression.Expression;
import dev.keyway.match.Keys;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Under {@code errors: redirect}, takes out the unmatched rows from which no member could be made,
 * so that they do not fail the insert of the others.
 */
record ScreenMembers(InsertMembers inserting) implements Stage {
  @Override
  public Operator open(Context context) {
    UnaryOperator<Batch> screen = screen(context);
    return batch -> context.output(Flow.MAIN).accept(screen.apply(batch));
  }

  /** Redirects the rows of a batch that could make no member, and gives the others. */
  UnaryOperator<Batch> screen(Context context) {
    List<Evaluator> values = inserting.values().stream().map(Expression::open).toList();
    Keys keys = inserting.rule().inputKeys();
    return batch -> {
      RowErrors errors = context.errors(batch);
      Column encoded = keys.encode(batch, errors);
      Rejects rejects =
          (row, problem) -> {
            // A NULL key makes no member, so its values do not matter.
            if (!encoded.isNull(row)) {
              errors.reject(row, "cannot add a member: " + problem);
            }
          };
      Column[] columns =
          values.stream().map(value -> value.evaluate(batch, rejects)).toArray(Column[]::new);
      inserting.table().screen(batch, batch.withColumns(columns), rejects);
      return errors.settle(batch);
    };
  }
}
