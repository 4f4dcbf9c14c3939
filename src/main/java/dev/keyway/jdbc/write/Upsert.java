package dev.keyway.jdbc.write;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.read.KeyVariants;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.spill.Batches;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Publishes an {@code update} or an {@code upsert}. One join of the input with the table tells
 * which rows are changed and which are new, and only those are written, so no identity value is
 * wasted.
 */
final class Upsert implements TableLoad {
  private final TablePlan plan;
  private final Batches rows;
  private final long count;
  private @Nullable KeyedRows input;
  private @Nullable KeyedRows changes;
  private @Nullable NewRows newRows;

  Upsert(TablePlan plan, Batches rows, long count) {
    this.plan = plan;
    this.rows = rows;
    this.count = count;
  }

  @Override
  public void prepare(Session session) throws SQLException {
    input = new KeyedRows(session, plan);
    if (!plan.isKeyedByPrimaryKey()) {
      input.index(session);
    }
    changes = new KeyedRows(session, plan);
    changes.index(session);
    if (plan.settings().mode() == TableSettings.Mode.UPSERT) {
      newRows = new NewRows(session, plan);
    }
  }

  @Override
  public Map<String, Long> load(Session session) throws SQLException {
    BitSet distinct =
        DistinctKeys.repeats(rows, count, SqlColumn.schema(plan.staged()), plan.key());
    distinct.flip(0, (int) count);
    KeyVariants spellings = requireNonNull(input).spellings(session);
    input.load(session, rows.at(distinct), spellings);
    BitSet matched = new BitSet();
    BitSet changed = new BitSet();
    long partners = input.match(session, matched, changed);
    long updated = 0;
    if (!changed.isEmpty()) {
      requireNonNull(changes).load(session, rows.at(changed), spellings);
      updated = changes.update(session);
    }
    distinct.andNot(matched);
    if (newRows != null && !distinct.isEmpty()) {
      insert(session, newRows, distinct);
    }
    Map<String, Long> counts = new LinkedHashMap<>();
    counts.put(newRows == null ? "unmatched" : "inserted", (long) distinct.cardinality());
    counts.put("updated", updated);
    counts.put("unchanged", partners - updated);
    return counts;
  }

  /** Refuses new rows that the where does not meet, for each rerun would add them again. */
  private void insert(Session session, NewRows into, BitSet positions) throws SQLException {
    if (plan.where() == null) {
      into.insert(session, rows.at(positions));
      return;
    }
    long before = plan.countMeetingWhere(session);
    into.insert(session, rows.at(positions));
    long outside = positions.cardinality() - (plan.countMeetingWhere(session) - before);
    if (outside > 0) {
      throw KeywayException.failed(
          "%s of the %s new rows of %s would be outside where (%s), so a rerun would insert %s again; filter the input, widen where, or use mode: update"
              .formatted(
                  outside,
                  positions.cardinality(),
                  plan.settings().table(),
                  KeywayException.printable(String.valueOf(plan.settings().where())),
                  outside == 1 ? "it" : "them"));
    }
  }
}
