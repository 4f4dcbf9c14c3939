package dev.keyway.step;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Field;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.engine.BucketStage;
import dev.keyway.engine.Context;
import dev.keyway.engine.Flow;
import dev.keyway.engine.Stage;
import dev.keyway.engine.Step;
import dev.keyway.engine.exchange.ExchangeSource;
import dev.keyway.expression.derive.Derivation;
import dev.keyway.expression.window.Window;
import dev.keyway.match.Keys;
import dev.keyway.match.sort.RowOrder;
import dev.keyway.spill.ExternalSorter;
import dev.keyway.spill.HeapBudget;
import java.io.IOException;
import java.util.function.Consumer;

/**
 * Sorts a bucket's partitions, and adds the results of one window's functions to their rows.
 *
 * @param number which of the derivation's windows
 * @param restoresOrder whether the rows go on in the order of their origins, and not in the
 *     window's
 */
public record WindowStage(Derivation derivation, int number, Schema input, boolean restoresOrder)
    implements BucketStage {
  /** The rows with the window's columns, by way of a shuffle on its partitions. */
  public static Flow apply(Step step, Flow rows, Derivation derivation, int number) {
    Window window = derivation.windows().all().get(number);
    Schema input = rows.schema();
    boolean isSmall = rows.buckets() == 1;
    int buckets = window.partition().length == 0 ? 1 : rows.buckets();
    Flow assigned =
        buckets == 1
            ? rows
            : rows.apply(
                step,
                new Assign(Keys.grouping(input, window.partition()), buckets),
                input.append(new Field("bucket", Type.INT)));
    return assigned.group(
        step,
        assigned.exchangeByLastColumn(step, buckets),
        new WindowStage(derivation, number, input, isSmall),
        window.output(input));
  }

  /**
   * Chooses buckets by key. The exchange would too, but would then read a large one in several
   * passes, where this stage spills.
   */
  private record Assign(Keys keys, int buckets) implements Stage {
    @Override
    public Operator open(Context context) {
      return batch -> {
        Column encoded = keys.encode(batch, Rejects.FAIL);
        ColumnBuilder numbers = new ColumnBuilder(Type.INT, batch.size());
        for (int row = 0; row < batch.size(); row++) {
          numbers.appendLong(Keys.bucket(encoded, row, buckets));
        }
        context.output(Flow.MAIN).accept(batch.with(batch.width(), numbers.build()));
      };
    }
  }

  @Override
  public void process(ExchangeSource rows, ExchangeSource unused, Context context)
      throws IOException {
    Window window = derivation.windows().all().get(number);
    Consumer<Batch> output = context.output(Flow.MAIN);
    if (!restoresOrder) {
      compute(window, rows, context, output);
      return;
    }
    try (ExternalSorter restored =
        Sort.sorter(window.output(input), RowOrder.BY_ORIGIN, rows.size(), context)) {
      compute(window, rows, context, restored::add);
      restored.drain(output);
    }
  }

  private void compute(Window window, ExchangeSource rows, Context context, Consumer<Batch> output)
      throws IOException {
    try (ExternalSorter sorter = Sort.sorter(input, window.order(), rows.size(), context)) {
      rows.forEach(sorter::add);
      window.compute(
          input, sorter::drain, HeapBudget.WINDOW_PAGES.bytes(), context.scratch(), output);
    }
  }
}
