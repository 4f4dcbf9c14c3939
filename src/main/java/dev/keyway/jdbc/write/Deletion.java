package dev.keyway.jdbc.write;

import static java.util.Objects.requireNonNull;

import dev.keyway.jdbc.Session;
import dev.keyway.spill.Batches;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Publishes a write with {@code mode: delete}. */
final class Deletion implements TableLoad {
  private final TablePlan plan;
  private final StagedRows staged;
  private final Batches rows;
  private @Nullable KeyedRows keys;
  private long deleted;
  private long unmatched;

  /** Starts to publish rows as the plan's sink converts them. */
  Deletion(TablePlan plan, StagedRows staged, Batches rows) {
    this.plan = plan;
    this.staged = staged;
    this.rows = rows;
  }

  @Override
  public void prepare(Session session) throws SQLException {
    keys = new KeyedRows(session, plan);
    keys.index(session);
  }

  @Override
  public boolean deletes() {
    return true;
  }

  @Override
  public boolean mayDeleteLast() {
    return true;
  }

  @Override
  public void delete(Session session) throws SQLException {
    staged.requireNumberable();
    requireNonNull(keys).load(session, rows.positioned(), keys.variants(session));
    BitSet all = new BitSet();
    all.set(0, (int) staged.count());
    BitSet matched = new BitSet();
    if (keys.match(session, all, matched, new BitSet()) > 0) {
      deleted = keys.delete(session);
    }
    unmatched = staged.count() - matched.cardinality();
  }

  @Override
  public void load(Session session) {}

  @Override
  public Map<String, Long> counts() {
    Map<String, Long> counts = new LinkedHashMap<>();
    counts.put("deleted", deleted);
    counts.put("unmatched", unmatched);
    return counts;
  }
}
