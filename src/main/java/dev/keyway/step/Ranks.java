package dev.keyway.step;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Column;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Origins;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.engine.Context;
import dev.keyway.engine.Flow;
import dev.keyway.engine.Stage;

/**
 * Gives sorted rows their ranks as origins, so that these do not depend on where a sample put the
 * bounds of the ranges. Sorted rows stand where the first of their splits stood.
 */
final class Ranks {
  /** What one task tells one range: its first split, and how many rows it gave the earlier ones. */
  static final Schema OFFSETS =
      Schema.of(
          new Field("split", Type.INT),
          new Field("before", Type.INT),
          new Field("range", Type.INT));

  private static final int NO_SPLIT = Integer.MAX_VALUE;

  private int split = NO_SPLIT;
  private long next;

  /** Takes note of some of a range's {@link #OFFSETS}. */
  void addOffsets(Batch offsets) {
    for (int row = 0; row < offsets.size(); row++) {
      split = (int) Math.min(split, offsets.column(0).getLong(row));
      next += offsets.column(1).getLong(row);
    }
  }

  /** Takes note of rows that are yet to be sorted. */
  void addRows(Batch rows) {
    split = Math.min(split, firstSplit(rows));
  }

  /** The range's next rows in order, with their ranks. */
  Batch rank(Batch sorted) {
    long first = next;
    next += sorted.size();
    if (next > Origins.MOST_LINES) {
      throw KeywayException.failed(
          "one step sorts at most " + Origins.MOST_LINES + " rows; divide them among several runs");
    }
    return sorted.reordered(row -> Origins.ofRank(split, first + row));
  }

  private static int firstSplit(Batch rows) {
    long first = Long.MAX_VALUE;
    for (int row = 0; row < rows.size(); row++) {
      first = Math.min(first, rows.origin(row));
    }
    return Math.max(0, Origins.nearestSplit(first));
  }

  /** Gives a task's {@link #OFFSETS}, from rows whose last column is their range. */
  record Count(int ranges) implements Stage {
    @Override
    public Operator open(Context context) {
      return new Operator() {
        private final long[] counts = new long[ranges];
        private int split = NO_SPLIT;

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
          if (split == NO_SPLIT) {
            return;
          }
          BatchBuilder offsets = new BatchBuilder(OFFSETS, ranges);
          long before = 0;
          for (int range = 0; range < ranges; before += counts[range++]) {
            offsets.column(0).appendLong(split);
            offsets.column(1).appendLong(before);
            offsets.column(2).appendLong(range);
            offsets.endRow(range);
          }
          context.output(Flow.MAIN).accept(offsets.build());
        }
      };
    }
  }
}
