package dev.keyway.step;

import dev.keyway.data.Batch;
import dev.keyway.data.Schema;
import dev.keyway.engine.BucketStage;
import dev.keyway.engine.Context;
import dev.keyway.engine.Flow;
import dev.keyway.engine.Step;
import dev.keyway.engine.exchange.Exchange;
import dev.keyway.engine.exchange.ExchangeSource;
import dev.keyway.expression.derive.Derivation;
import dev.keyway.expression.window.Window;
import dev.keyway.match.Keys;
import dev.keyway.match.sort.RowOrder;
import dev.keyway.spill.ExternalSorter;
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
    int buckets = rows.buckets();
    Exchange exchange = rows.exchange(step, Keys.grouping(input, window.partition()), buckets);
    return rows.group(
        step,
        exchange,
        new WindowStage(derivation, number, input, buckets == 1),
        window.output(input));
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
        Sorting.sorter(window.output(input), RowOrder.BY_ORIGIN, rows.size(), context)) {
      compute(window, rows, context, restored::add);
      restored.drain(output);
    }
  }

  private void compute(Window window, ExchangeSource rows, Context context, Consumer<Batch> output)
      throws IOException {
    try (ExternalSorter sorter = Sorting.sorter(input, window.order(), rows.size(), context)) {
      rows.forEach(sorter::add);
      window.compute(
          input, sorter::drain, Sorting.heap() / 2, () -> Sorting.scratch(context), output);
    }
  }
}
