package dev.keyway.lookup;

import dev.keyway.data.Rejects;
import dev.keyway.engine.BucketStage;
import dev.keyway.engine.Context;
import dev.keyway.engine.Flow;
import dev.keyway.engine.Step;
import dev.keyway.engine.exchange.ExchangeSource;
import dev.keyway.match.Keys;
import dev.keyway.match.MatchRule;
import dev.keyway.match.hash.KeyTable;
import java.util.Arrays;

/**
 * Gives the rows of a reference that nothing matched. Whether a row matches depends only on the
 * columns that the conditions read. So each task of the lookup gives out those of the rows that it
 * has used, whatever its strategy, and this is an anti-join of the reference with them.
 */
record UnusedRows(Keys usedKeys, Keys rowKeys) implements BucketStage {
  /** Takes the {@link JoinSpec#USED} output of a lookup. */
  static Flow of(Step step, Flow used, Reference reference, MatchRule rule) {
    Flow rows = reference.wholeRows();
    int[] positions =
        Arrays.stream(rule.referenceColumns()).map(column -> reference.columns()[column]).toArray();
    UnusedRows stage =
        new UnusedRows(
            Keys.grouping(used.schema(), used.schema().all()),
            Keys.grouping(rows.schema(), positions));
    return rows.cogroup(
        step,
        used.exchange(step, stage.usedKeys, rows.buckets()),
        rows.exchange(step, stage.rowKeys, rows.buckets()),
        stage,
        rows.schema());
  }

  @Override
  public void process(ExchangeSource used, ExchangeSource rows, Context context) {
    KeyTable table = new KeyTable(0);
    used.forEach(batch -> table.add(usedKeys.encode(batch, Rejects.FAIL)));
    rows.forEach(
        batch -> {
          int[] numbers = table.find(rowKeys.encode(batch, Rejects.FAIL));
          context.output(Flow.MAIN).accept(batch.filter(row -> numbers[row] == KeyTable.NONE));
        });
  }
}
