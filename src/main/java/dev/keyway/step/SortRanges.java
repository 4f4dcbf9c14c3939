package dev.keyway.step;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Field;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.engine.BucketStage;
import dev.keyway.engine.Context;
import dev.keyway.engine.Flow;
import dev.keyway.engine.Stage;
import dev.keyway.engine.Step;
import dev.keyway.engine.exchange.Exchange;
import dev.keyway.engine.exchange.ExchangeSource;
import dev.keyway.match.Keys;
import dev.keyway.match.sort.RowOrder;
import dev.keyway.spill.HeapBudget;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Divides an order into ranges with about equally many rows, from a sample of them. */
final class SortRanges {
  private static final int SAMPLES_A_RANGE = 200;
  private static final int MOST_SAMPLES = 1 << 15;

  /**
   * A task that has taken so many samples has more rows than was thought, and takes half as many
   * from then on.
   */
  private static final int SAMPLES_A_RATE = 1024;

  /** A bound need not be a row's whole key. */
  private static final int LONGEST_SAMPLED_TEXT = 256;

  /** How many rows a sample stands for. */
  private static final Field WEIGHT = new Field("weight", Type.INT);

  private SortRanges() {}

  /** The rows with a last column that holds the number of their range. */
  static Flow assign(RowOrder order, Step step, Flow rows, int ranges) {
    long stride =
        Math.max(1, rows.size().rows() / Math.min(MOST_SAMPLES, SAMPLES_A_RANGE * ranges));
    Schema sampled = order.keySchema(rows.schema()).append(WEIGHT);
    Flow sample = rows.apply(step, new Sample(order, sampled, stride), sampled);
    Schema output = rows.schema().append(new Field("range", Type.INT));
    if (!rows.isCarried()) {
      Assign assign = new Assign(order, sample.exchange(step), ranges);
      return rows.apply(step, assign, output, assign.sample());
    }

    // Where Beam carries the rows, each block that waited for a side input would be a task of its
    // own, and give every range a tiny block. So whole batches are dealt to larger tasks, each with
    // a copy of the sample.
    Field task = new Field("task", Type.INT);
    Flow dealt = rows.apply(step, deal(ranges), rows.schema().append(task));
    Flow copies = sample.apply(step, copyToEach(ranges), sample.schema().append(task));
    Assign assign = new Assign(order, copies.exchangeByLastColumn(step, ranges), ranges);
    return rows.cogroup(
        step, assign.sample(), dealt.exchangeByLastColumn(step, ranges), assign, output);
  }

  private static Stage deal(int tasks) {
    return context ->
        batch -> context.output(Flow.MAIN).accept(to(Keys.bucket(batch.origin(0), tasks), batch));
  }

  private static Stage copyToEach(int tasks) {
    return context ->
        batch ->
            IntStream.range(0, tasks)
                .forEach(task -> context.output(Flow.MAIN).accept(to(task, batch)));
  }

  private static Batch to(int task, Batch rows) {
    return rows.with(rows.width(), Column.constant(Type.INT, task, rows.size()));
  }

  private static Batch withoutLastColumn(Batch rows) {
    return rows.select(IntStream.range(0, rows.width() - 1).toArray());
  }

  /** Gives the sort keys of about one row in so many, with their weights. */
  private record Sample(RowOrder order, Schema schema, long stride) implements Stage {
    @Override
    public Operator open(Context context) {
      return new Operator() {
        private final BatchBuilder sample = new BatchBuilder(schema);
        private @Nullable SplittableRandom random;
        private long weight = stride;
        private long next;
        private int taken;

        @Override
        public void accept(Batch batch) {
          if (random == null) {
            random = new SplittableRandom(batch.origin(0));
            next = random.nextLong(weight);
          }
          IntArrayList rows = new IntArrayList();
          ColumnBuilder weights = new ColumnBuilder(Type.INT, 1);
          for (; next < batch.size(); next += 1 + random.nextLong(2 * weight - 1)) {
            rows.add((int) next);
            weights.appendLong(weight);
            weight *= ++taken % SAMPLES_A_RATE == 0 ? 2 : 1;
          }
          next -= batch.size();
          Batch keys = order.keys(batch.gather(rows.elements(), rows.size()));
          Stream<Column> columns =
              Stream.concat(
                  Arrays.stream(keys.columns()).map(Sample::shortened), Stream.of(weights.build()));
          sample.appendAll(keys.withColumns(columns.toArray(Column[]::new)));
        }

        @Override
        public void finish() {
          context.output(Flow.MAIN).accept(sample.build());
        }
      };
    }

    private static Column shortened(Column keys) {
      ColumnBuilder out = new ColumnBuilder(keys.type(), keys.size());
      for (int row = 0; row < keys.size(); row++) {
        if (keys.type().kind().isBytes() && keys.length(row) > LONGEST_SAMPLED_TEXT) {
          out.appendBytes(keys.bytes(), keys.offset(row), LONGEST_SAMPLED_TEXT);
        } else {
          out.appendFrom(keys, row);
        }
      }
      return out.build();
    }
  }

  /** Adds the ranges, by a sample that comes as a side input or through the shuffle. */
  private record Assign(RowOrder order, Exchange sample, int ranges) implements Stage, BucketStage {
    @Override
    public Operator open(Context context) {
      return batch -> assign(batch, () -> context.rows(sample), context);
    }

    @Override
    public void process(ExchangeSource copy, ExchangeSource dealt, Context context) {
      Supplier<Batch> samples = () -> withoutLastColumn(copy.load(HeapBudget.WHOLE.bytes()));
      dealt.forEach(batch -> assign(withoutLastColumn(batch), samples, context));
    }

    private void assign(Batch rows, Supplier<Batch> samples, Context context) {
      Bounds bounds =
          context.shared("bounds " + sample.id(), Bounds.class, () -> bounds(samples.get()));
      context.output(Flow.MAIN).accept(rows.with(rows.width(), bounds.rangesOf(order.keys(rows))));
    }

    /** The same on every worker, in whatever order the sample reached it. */
    private Bounds bounds(Batch samples) {
      Batch keys = withoutLastColumn(samples);
      Column weights = samples.column(keys.width());
      long total = IntStream.range(0, weights.size()).mapToLong(weights::getLong).sum();
      IntArrayList chosen = new IntArrayList();
      long passed = 0;
      for (int row : order.sort(keys)) {
        passed += weights.getLong(row);
        while (chosen.size() + 1 < ranges && passed * ranges > total * (chosen.size() + 1)) {
          chosen.add(row);
        }
      }
      Batch bounds = keys.gather(chosen.elements(), chosen.size());
      return new Bounds(order, bounds, order.prefixes(bounds));
    }
  }

  /**
   * The keys at which the ranges after the first begin. Their origins divide the rows of a common
   * key.
   */
  private record Bounds(RowOrder order, Batch keys, long[] prefixes) {
    Column rangesOf(Batch rows) {
      long[] rowPrefixes = order.prefixes(rows);
      ColumnBuilder ranges = new ColumnBuilder(Type.INT, rows.size());
      for (int row = 0; row < rowPrefixes.length; row++) {
        long prefix = rowPrefixes[row];
        int below = countBelow(prefix);
        if (below < prefixes.length && prefixes[below] == prefix) {
          below =
              order.countUpTo(
                  keys,
                  below,
                  prefix == Long.MAX_VALUE ? prefixes.length : countBelow(prefix + 1),
                  rows,
                  row);
        }
        ranges.appendLong(below);
      }
      return ranges.build();
    }

    /** A binary search whose steps compile without branches, which random keys would mispredict. */
    private int countBelow(long prefix) {
      int low = 0;
      for (int left = prefixes.length; left > 0; left >>= 1) {
        int half = (left + 1) >> 1;
        long bound = prefixes[low + half - 1];
        long difference = bound - prefix;
        low += half & (int) ((difference ^ ((bound ^ prefix) & (difference ^ bound))) >> 63);
      }
      return low;
    }
  }
}
