package dev.keyway.pipeline.step;

import dev.keyway.data.KeywayException;
import dev.keyway.match.sort.RowOrder;
import dev.keyway.pipeline.step.spi.StepContext;
import dev.keyway.pipeline.step.spi.StepKind;
import dev.keyway.pipeline.step.spi.StepOutputs;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import dev.keyway.step.Sort;

/**
 * {@code sort}: orders rows. That order defines "first" from there on, and is the order of what is
 * written.
 */
public final class SortStep implements StepKind {
  @Override
  public Shape.Key key() {
    return new Shape.Key(
        "sort",
        Ordering.SHAPE,
        "Columns to order by, such as [region, amount desc]. NULL sorts last.");
  }

  @Override
  public boolean hasErrors() {
    return false;
  }

  @Override
  public StepOutputs plan(ConfigNode settings, StepContext context) {
    RowOrder order = Ordering.read(settings, context);
    if (order.columns().isEmpty()) {
      throw KeywayException.invalid("sort needs at least one column");
    }
    return new StepOutputs(
        Sort.by(
            order, context.step(), Ordering.guarded(context.input(), order.columns(), context)));
  }
}
