package dev.keyway.step;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Origins;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.engine.Context;
import dev.keyway.engine.Flow;
import dev.keyway.engine.Stage;
import dev.keyway.engine.exchange.Exchange;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Turns ranks within ranges into ranks among all sorted rows, so that their origins do not depend
 * on where a sample put the bounds. Sorted rows stand where the first of their splits stood.
 */
final class Ranks {
  /** One row for each task: its first split, and how many rows it gave each range. */
  static final Schema COUNTS =
      Schema.of(new Field("split", Type.INT), new Field("counts", Type.BYTES));

  private Ranks() {}

  /** The first split that any of some rows came from. */
  static int firstSplit(Batch rows) {
    long first = Long.MAX_VALUE;
    for (int row = 0; row < rows.size(); row++) {
      first = Math.min(first, rows.origin(row));
    }
    return Math.max(0, Origins.nearestSplit(first));
  }

  /** Gives a task's {@link #COUNTS}, from rows whose last column is their range. */
  record Count(int ranges) implements Stage {
    @Override
    public Operator open(Context context) {
      return new Operator() {
        private final long[] counts = new long[ranges];
        private int split = Integer.MAX_VALUE;

        @Override
        public void accept(Batch batch) {
          split = Math.min(split, firstSplit(batch));
          Column numbers = batch.column(batch.width() - 1);
          for (int row = 0; row < batch.size(); row++) {
            counts[(int) numbers.getLong(row)]++;
          }
        }

        @Override
        public void finish() {
          ByteBuffer bytes = ByteBuffer.allocate(ranges * Long.BYTES);
          bytes.asLongBuffer().put(counts);
          context
              .output(Flow.MAIN)
              .accept(
                  Batch.of(
                      Column.of(Type.INT, split), Column.of(Type.BYTES, (Object) bytes.array())));
        }
      };
    }
  }

  /** Takes rows whose origins have their range in place of a split. */
  record Renumber(Exchange counts, int ranges) implements Stage {
    @Override
    public Operator open(Context context) {
      return batch -> {
        Totals totals =
            context.shared("ranks " + counts.id(), Totals.class, () -> sum(context.rows(counts)));
        long first =
            totals.starts()[Origins.nearestSplit(batch.origin(0))] + Origins.line(batch.origin(0));
        context
            .output(Flow.MAIN)
            .accept(batch.withOrigins(row -> Origins.ofRank(totals.split(), first + row)));
      };
    }

    private Totals sum(Batch tasks) {
      long[] starts = new long[ranges + 1];
      long split = Integer.MAX_VALUE;
      ByteBuffer bytes = ByteBuffer.wrap(tasks.column(1).bytes());
      for (int task = 0; task < tasks.size(); task++) {
        split = Math.min(split, tasks.column(0).getLong(task));
        for (int range = 0; range < ranges; range++) {
          starts[range + 1] += bytes.getLong(tasks.column(1).offset(task) + range * Long.BYTES);
        }
      }
      Arrays.parallelPrefix(starts, Long::sum);
      if (starts[ranges] > Origins.MOST_LINES) {
        throw KeywayException.failed(
            "one step sorts at most "
                + Origins.MOST_LINES
                + " rows; divide them among several runs");
      }
      return new Totals((int) split, starts);
    }
  }

  /** The first split of all, and how many rows come before each range. */
  private record Totals(int split, long[] starts) {}
}
