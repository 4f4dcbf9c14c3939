package dev.keyway.engine;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Field;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import java.util.Map;
import java.util.TreeMap;

/** The rows of one batch that a step cannot process: they fail the run, or are redirected. */
public final class RowErrors implements Rejects {
  private static final Field ERROR = new Field("error", Type.TEXT);

  private final Batch batch;
  private final Context context;
  private final Map<Integer, String> problems = new TreeMap<>();

  RowErrors(Batch batch, Context context) {
    this.batch = batch;
    this.context = context;
  }

  /** The columns of redirected rows: as they came in, then the problem. */
  public static Schema schema(Schema input) {
    Schema errors = input.append(ERROR);
    for (int n = 2; input.indexOf(errors.name(input.size())) >= 0; n++) {
      errors = input.append(new Field(ERROR.name() + "_" + n, ERROR.type()));
    }
    return errors;
  }

  @Override
  public void reject(int row, String problem) {
    if (!context.step().redirectsErrors()) {
      context.failing(batch).reject(row, problem);
    }
    problems.putIfAbsent(row, problem);
  }

  public boolean isRejected(int row) {
    return !problems.isEmpty() && problems.containsKey(row);
  }

  /** Sends the rejected rows to the errors output. */
  public void redirect() {
    if (!problems.isEmpty()) {
      Column messages = Column.of(Type.TEXT, problems.values().toArray());
      context
          .output(Flow.ERRORS)
          .accept(batch.filter(this::isRejected).with(batch.width(), messages));
    }
  }

  /** Redirects the rejected rows, and returns the others' results, which are in the same order. */
  public Batch settle(Batch results) {
    redirect();
    return problems.isEmpty() ? results : results.filter(row -> !isRejected(row));
  }
}
