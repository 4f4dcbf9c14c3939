package dev.keyway.lookup;

import dev.keyway.data.Batch;
import dev.keyway.data.Rejects;
import dev.keyway.engine.Context;
import dev.keyway.engine.Stage;
import dev.keyway.engine.exchange.Exchange;
import dev.keyway.engine.exchange.ExchangeSource;
import dev.keyway.io.Size;
import dev.keyway.match.Index;
import dev.keyway.match.Keys;
import dev.keyway.match.Matcher;
import java.util.Arrays;

/** Joins with a broadcast reference, which each JVM loads and indexes once. */
record SideInputJoin(JoinSpec join, Exchange reference) implements Stage {
  @Override
  public Operator open(Context context) {
    JoinOperator joiner = new JoinOperator(join, context);
    String name = "matcher " + context.step().name();
    return new Operator() {
      @Override
      public void accept(Batch batch) {
        joiner.join(batch, context.shared(name, Matcher.class, () -> matcher(context)));
      }

      @Override
      public void finish() {
        joiner.finish();
      }
    };
  }

  private Matcher matcher(Context context) {
    Batch rows = context.rows(reference);
    JoinSpec.requireRoom(join.rule(), rows);
    Caches.of(context)
        .take(
            "rows " + reference.id(),
            ExchangeSource.heapNeeded(new Size(rows.size(), rows.byteSize())));
    Rejects rejects = context.failing(rows);
    Keys keys = join.rule().referenceKeys();
    String name =
        "index "
            + reference.id()
            + Arrays.toString(keys.positions())
            + keys.comparisons()
            + keys.nullsMatch();
    return new Matcher(
        join.rule(),
        rows,
        context.shared(name, Index.class, () -> new Index(rows, keys, rejects)),
        rejects);
  }
}
