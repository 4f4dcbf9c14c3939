package dev.keyway.lookup;

import dev.keyway.engine.BucketStage;
import dev.keyway.engine.Context;
import dev.keyway.engine.exchange.ExchangeSource;
import dev.keyway.match.Matcher;
import dev.keyway.spill.HeapBudget;

/** Joins one bucket of the input with the same bucket of the reference. */
record BucketJoin(JoinSpec join) implements BucketStage {
  @Override
  public void process(ExchangeSource reference, ExchangeSource input, Context context) {
    if (input.size().rows() == 0 && join.isRetry()) {
      return;
    }
    Matcher matcher = join.matcher(reference.load(HeapBudget.WHOLE.bytes()), context);
    JoinOperator joiner = new JoinOperator(join, context);
    input.forEach(batch -> joiner.join(batch, matcher));
    joiner.finish();
  }

  @Override
  public boolean spreadsHotKeys() {
    return !join.isRetry();
  }
}
