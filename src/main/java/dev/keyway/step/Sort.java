package dev.keyway.step;

import dev.keyway.data.Batch;
import dev.keyway.data.Schema;
import dev.keyway.engine.BucketStage;
import dev.keyway.engine.Context;
import dev.keyway.engine.Flow;
import dev.keyway.engine.Step;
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
    SortRange sort = new SortRange(schema, order, true);
    if (ranges == 1) {
      return rows.group(step, rows.exchange(step), sort.withoutOffsets(), schema).sorted();
    }
    Flow assigned = SortRanges.assign(order, step, rows, ranges);
    Flow offsets = assigned.apply(step, new Ranks.Count(ranges), Ranks.OFFSETS);
    return assigned
        .cogroup(
            step,
            offsets.exchangeByLastColumn(step, ranges),
            assigned.exchangeByLastColumn(step, ranges),
            sort,
            schema)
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
            new SortRange(rows.schema(), RowOrder.BY_ORIGIN, false).withoutOffsets(),
            rows.schema())
        .sorted();
  }

  /** A sorter for one task's share of the heap. */
  static ExternalSorter sorter(Schema schema, RowOrder order, Size expected, Context context) {
    return new ExternalSorter(schema, order, expected, HeapBudget.SORT.bytes(), context.scratch());
  }

  /** Sorts one range. Unless it {@code renumbers} them, the rows keep their origins. */
  private record SortRange(Schema schema, RowOrder order, boolean renumbers)
      implements BucketStage {
    /** The same for a shuffle whose one side is the rows. */
    BucketStage withoutOffsets() {
      return (rows, none, context) -> process(none, rows, context);
    }

    @Override
    public void process(ExchangeSource offsets, ExchangeSource rows, Context context)
        throws IOException {
      Consumer<Batch> output = context.output(Flow.MAIN);
      Ranks ranks = new Ranks();
      offsets.forEach(ranks::addOffsets);
      try (ExternalSorter sorter = sorter(schema, order, rows.size(), context)) {
        rows.forEach(
            batch -> {
              ranks.addRows(batch);
              sorter.add(batch);
            });
        sorter.drain(batch -> output.accept(renumbers ? ranks.rank(batch) : batch));
      }
    }
  }
}
