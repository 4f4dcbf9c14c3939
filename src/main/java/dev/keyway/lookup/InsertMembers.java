package dev.keyway.lookup;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.KeywayException;
import dev.keyway.engine.BucketStage;
import dev.keyway.engine.Context;
import dev.keyway.engine.Flow;
import dev.keyway.engine.exchange.ExchangeSource;
import dev.keyway.expression.Expression;
import dev.keyway.jdbc.member.MemberTable;
import dev.keyway.match.Condition;
import dev.keyway.match.Keys;
import dev.keyway.match.MatchRule;
import dev.keyway.match.hash.FirstRows;
import dev.keyway.step.Counters;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Deduplicates the keys of all rows that missed, inserts each once, and gives out the members.
 *
 * <p>It is one task, so keys go in by first appearance and the same input gives the same surrogate
 * keys. Many keys go in rounds of whole buckets, which bounds the heap. It is safe to repeat,
 * because the table is searched again under its lock.
 */
record InsertMembers(
    MatchRule rule, MemberTable table, List<Expression> values, @Nullable MissLimit limit)
    implements BucketStage {
  private static final int KEYS_A_ROUND = 250_000;
  private static final long BYTES_A_ROUND = 48 << 20;

  @Override
  public void process(ExchangeSource missing, ExchangeSource unused, Context context) {
    checkLimit(missing, context);
    FirstRows round = new FirstRows(rule.input());
    for (ExchangeSource bucket : missing.buckets()) {
      collect(bucket, round, context);
      if (round.size() >= KEYS_A_ROUND || round.byteSize() >= BYTES_A_ROUND) {
        insert(round.build(), context);
        round = new FirstRows(rule.input());
      }
    }
    insert(round.build(), context);
  }

  /** Gives the first row of each key in one bucket, so that the one task gets no others. */
  void deduplicate(ExchangeSource missing, ExchangeSource unused, Context context) {
    checkLimit(missing, context);
    FirstRows firstRows = new FirstRows(rule.input());
    collect(missing, firstRows, context);
    firstRows.build().forEachSlice(context.output(Flow.MAIN));
  }

  private void checkLimit(ExchangeSource missing, Context context) {
    if (limit != null) {
      try {
        limit.check(missing.counts());
      } catch (KeywayException tooMany) {
        // The failure's report shows this task's tally, so it gets the keys that missed.
        context.stepCounts().add(missing.counts());
        throw tooMany;
      }
    }
  }

  private void collect(ExchangeSource bucket, FirstRows firstRows, Context context) {
    Keys keys = rule.inputKeys();
    Keys spellings =
        Keys.grouping(
            rule.input(), rule.memberConditions().stream().mapToInt(Condition::input).toArray());
    boolean isFuzzy = rule.isFuzzy();
    bucket.forEach(
        batch -> {
          Column encoded = keys.encode(batch, context.failing(batch));
          if (isFuzzy) {
            Batch rows = batch.filter(row -> !encoded.isNull(row));
            firstRows.add(rows, spellings.encode(rows, context.failing(rows)));
          } else {
            firstRows.add(batch, encoded);
          }
        });
  }

  private void insert(Batch firstRows, Context context) {
    // Spellings that may be one member's must be in one round. A few keys are not worth another.
    int rounds = rule.isFuzzy() ? 1 : Math.max(1, firstRows.size() / KEYS_A_ROUND);
    int most = firstRows.size() / rounds + 1;
    for (int from = 0; from < firstRows.size(); from += most) {
      Batch rows = firstRows.slice(from, Math.min(firstRows.size(), from + most));
      resolve(rows, context).forEachSlice(context.output(Flow.MAIN));
    }
  }

  /** Inserts the members that some rows with distinct keys lack, and gives all that they have. */
  Batch resolve(Batch rows, Context context) {
    Column[] columns =
        values.stream()
            .map(value -> value.open().evaluate(rows, context.failing(rows)))
            .toArray(Column[]::new);
    MemberTable.Resolved resolved =
        table.resolve(
            rows,
            rows.withColumns(columns),
            added -> MemberLedger.note(added.select(rule.inputColumns()), context));
    context.stepCounts().add(Counters.INSERTED, resolved.inserted());
    return resolved.rows();
  }
}
