package dev.keyway.step;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Schema;
import dev.keyway.engine.Context;
import dev.keyway.engine.Flow;
import dev.keyway.engine.Stage;
import dev.keyway.engine.manifest.StepCounts;

/**
 * Samples the first rows for the launcher to print. Rows pass through.
 *
 * @param stopsReading whether a task may end once it has them, as in a preview
 */
public record Show(Schema schema, int rows, boolean stopsReading) implements Stage {
  @Override
  public Operator open(Context context) {
    BatchBuilder first = new BatchBuilder(schema);
    return new Operator() {
      private long lastKept = Long.MAX_VALUE;

      @Override
      public void accept(Batch batch) {
        first.appendAll(batch.filter(row -> batch.origin(row) < lastKept));
        if (first.size() > rows) {
          Batch kept = first.build().sortByOrigin().slice(0, rows);
          lastKept = rows == 0 ? Long.MIN_VALUE : kept.origin(rows - 1);
          first.appendAll(kept);
        }
        context.output(Flow.MAIN).accept(batch);
      }

      @Override
      public void finish() {
        Batch kept = first.build();
        for (int row = 0; row < kept.size(); row++) {
          context.stepCounts().add(new StepCounts.Sample(kept.origin(row), kept.texts(row)));
        }
      }

      @Override
      public boolean isSatisfied() {
        return stopsReading && first.size() >= rows;
      }
    };
  }
}
