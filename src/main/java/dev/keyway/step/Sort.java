package dev.keyway.step;

import dev.keyway.data.Batch;
import dev.keyway.data.Origins;
import dev.keyway.data.Schema;
import dev.keyway.engine.BucketStage;
import dev.keyway.engine.Context;
import dev.keyway.engine.Flow;
import dev.keyway.engine.Step;
import dev.keyway.engine.exchange.Exchange;
import dev.keyway.engine.exchange.ExchangeSource;
import dev.keyway.io.Size;
import dev.keyway.match.sort.RowOrder;
import dev.keyway.spill.ExternalSorter;
import dev.keyway.spill.HeapBudget;
import java.io.IOException;
import java.util.function.Consumer;

/**
 * Puts a flow's rows in order, whatever their number. A sample divides the order into ranges of
 * about one bucket each, and a task sorts each range. Parts are published in the order of their
 * origins, so the tasks need not wait for each other.
 */
public final class Sort {
  private Sort() {}

  /** Sorts rows, and makes their new order the one that defines "first". */
  public static Flow by(RowOrder order, Step step, Flow rows) {
    Schema schema = rows.schema();
    int ranges = rows.buckets();
    if (ranges == 1) {
      return rows.group(
              step, rows.exchange(step), new SortRange(schema, order, Numbering.WHOLE), schema)
          .sorted();
    }
    Flow assigned = SortRanges.assign(order, step, rows, ranges);
    Exchange sizes = assigned.apply(step, new Ranks.Count(ranges), Ranks.COUNTS).exchange(step);
    return assigned
        .group(
            step,
            assigned.exchangeByLastColumn(step, ranges),
            new SortRange(schema, order, Numbering.WITHIN_RANGE),
            schema)
        .apply(step, new Ranks.Renumber(sizes, ranges), schema, sizes)
        .sorted();
  }

  /** The same rows, back in the order of an earlier sort if a step has disturbed it since. */
  public static Flow restored(Step step, Flow rows) {
    if (!rows.hasLostItsOrder()) {
      return rows;
    }
    int ranges = rows.buckets();
    Flow assigned = ranges == 1 ? rows : SortRanges.assign(RowOrder.BY_ORIGIN, step, rows, ranges);
    return assigned
        .group(
            step,
            assigned.exchangeByLastColumn(step, ranges),
            new SortRange(rows.schema(), RowOrder.BY_ORIGIN, Numbering.NONE),
            rows.schema())
        .sorted();
  }

  /** A sorter for one task's share of the heap. */
  static ExternalSorter sorter(Schema schema, RowOrder order, Size expected, Context context) {
    return new ExternalSorter(schema, order, expected, HeapBudget.SORT.bytes(), context.scratch());
  }

  /** The origins that sorted rows get. */
  private enum Numbering {
    /** Those that they had. */
    NONE,
    /** Their ranks, where there is only one range. */
    WHOLE,
    /** Their range, and their rank within it, for {@link Ranks.Renumber}. */
    WITHIN_RANGE
  }

  private record SortRange(Schema schema, RowOrder order, Numbering numbering)
      implements BucketStage {
    @Override
    public void process(ExchangeSource rows, ExchangeSource unused, Context context)
        throws IOException {
      Consumer<Batch> output = context.output(Flow.MAIN);
      try (ExternalSorter sorter = sorter(schema, order, rows.size(), context)) {
        int[] split = {Integer.MAX_VALUE};
        rows.forEach(
            batch -> {
              split[0] =
                  numbering == Numbering.WITHIN_RANGE
                      ? (int) batch.column(schema.size()).getLong(0)
                      : Math.min(split[0], Ranks.firstSplit(batch));
              sorter.add(batch);
            });
        long[] ranked = {0};
        sorter.drain(
            batch -> {
              long first = ranked[0];
              ranked[0] += batch.size();
              output.accept(
                  numbering == Numbering.NONE
                      ? batch
                      : batch.reordered(row -> Origins.ofRank(split[0], first + row)));
            });
      }
    }
  }
}
