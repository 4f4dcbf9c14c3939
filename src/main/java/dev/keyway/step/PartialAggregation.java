package dev.keyway.step;

import dev.keyway.data.Batch;
import dev.keyway.data.Rejects;
import dev.keyway.engine.Context;
import dev.keyway.expression.aggregate.Aggregation;
import dev.keyway.expression.aggregate.Partial;
import dev.keyway.io.Size;

/** Folds a task's rows into the states of an aggregation, before the shuffle. */
public final class PartialAggregation extends Reduction {
  private final Partial partial;

  public PartialAggregation(Context context, Aggregation aggregation) {
    super(context);
    partial = aggregation.partial();
  }

  @Override
  protected void hold(Batch batch, Rejects rejects) {
    partial.add(batch, rejects);
  }

  @Override
  protected Batch pass(Batch batch, Rejects rejects) {
    return partial.statesOfEach(batch, rejects);
  }

  @Override
  protected Size held() {
    return new Size(partial.groups(), partial.byteSize());
  }

  @Override
  protected Batch drain() {
    return partial.drain();
  }
}
