package dev.keyway.step;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Field;
import dev.keyway.data.Type;
import dev.keyway.engine.BucketStage;
import dev.keyway.engine.Context;
import dev.keyway.engine.Flow;
import dev.keyway.engine.Stage;
import dev.keyway.engine.Step;
import dev.keyway.engine.exchange.Exchange;
import dev.keyway.match.Keys;
import dev.keyway.match.sort.RowOrder;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.SplittableRandom;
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
    Exchange sample =
        rows.apply(step, new Sample(order, stride), order.keySchema(rows.schema()).append(WEIGHT))
            .exchange(step);
    Flow waiting = rows.isCarried() ? inLargeTasks(step, rows, ranges) : rows;
    return waiting.apply(
        step,
        new Assign(order, sample, ranges),
        rows.schema().append(new Field("range", Type.INT)),
        sample);
  }

  /**
   * Rows wait for the sample in an exchange. Where Beam carries them, each small block would then
   * be a task of its own, and be cut into crumbs for all the ranges. So whole batches are gathered
   * first.
   */
  private static Flow inLargeTasks(Step step, Flow rows, int tasks) {
    Stage deal =
        context ->
            batch -> {
              Column task =
                  Column.constant(Type.INT, Keys.bucket(batch.origin(0), tasks), batch.size());
              context.output(Flow.MAIN).accept(batch.with(batch.width(), task));
            };
    int[] columns = rows.schema().all();
    BucketStage pass =
        (batches, unused, context) ->
            batches.forEach(batch -> context.output(Flow.MAIN).accept(batch.select(columns)));
    Flow dealt = rows.apply(step, deal, rows.schema().append(new Field("task", Type.INT)));
    return dealt.group(step, dealt.exchangeByLastColumn(step, tasks), pass, rows.schema());
  }

  /** Gives the sort keys of about one row in so many, with their weights. */
  private record Sample(RowOrder order, long stride) implements Stage {
    @Override
    public Operator open(Context context) {
      return new Operator() {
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
          context.output(Flow.MAIN).accept(keys.withColumns(columns.toArray(Column[]::new)));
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

  private record Assign(RowOrder order, Exchange sample, int ranges) implements Stage {
    @Override
    public Operator open(Context context) {
      return batch -> {
        Bounds bounds =
            context.shared(
                "bounds " + sample.id(), Bounds.class, () -> bounds(context.rows(sample)));
        context
            .output(Flow.MAIN)
            .accept(batch.with(batch.width(), bounds.rangesOf(order.keys(batch))));
      };
    }

    /** The same on every worker, in whatever order the sample reached it. */
    private Bounds bounds(Batch samples) {
      Batch keys = samples.select(IntStream.range(0, samples.width() - 1).toArray());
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
