package dev.keyway.jdbc.write;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import dev.keyway.jdbc.Sequences;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.read.KeyVariants;
import dev.keyway.jdbc.sql.DialectFeature;
import dev.keyway.spill.Batches;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Publishes an {@code update} or an {@code upsert}. One join of the input with the table tells
 * which rows are changed and which are new, and only those are written, so no identity value is
 * wasted.
 */
final class Upsert implements TableLoad {
  private final TablePlan plan;
  private final Batches rows;
  private final StagedRows staged;
  private @Nullable KeyedRows input;
  private @Nullable KeyedRows updates;
  private @Nullable KeyedRows deletions;
  private @Nullable NewRows newRows;
  private @Nullable Loaded loaded;
  private long absent;
  private long updated;
  private long deleted;
  private long unchanged;

  /** What was learnt in loading the input into its temporary tables. */
  private record Loaded(ChangeFeed.Changes changes, KeyVariants variants) {}

  /** Starts to publish rows as the plan's sink converts them. */
  Upsert(TablePlan plan, StagedRows staged, Batches rows) {
    this.plan = plan;
    this.staged = staged;
    this.rows = rows;
  }

  @Override
  public void prepare(Session session) throws SQLException {
    input = new KeyedRows(session, plan, plan.compared());
    if (!plan.isKeyedByPrimaryKey() || plan.settings().isSnapshot()) {
      input.index(session);
    }
    updates = new KeyedRows(session, plan, plan.compared());
    updates.index(session);
    if (deletes()) {
      deletions = new KeyedRows(session, plan);
      deletions.index(session);
    }
    if (plan.settings().mode().inserts()) {
      newRows = new NewRows(session, plan, staged.spillFolder());
    }
  }

  @Override
  public boolean deletes() {
    return plan.feed().removesKeys();
  }

  @Override
  public boolean mayDeleteLast() {
    return deletes();
  }

  /** Loads the temporary tables once, before any row of the table changes. */
  private Loaded loadInput(Session session) throws SQLException {
    if (loaded != null) {
      return loaded;
    }
    ChangeFeed.Changes changes = plan.feed().resolve(rows, staged, plan.sink(), plan.key());
    KeyVariants variants = requireNonNull(input).variants(session);
    BitSet present = (BitSet) changes.writes().clone();
    present.or(changes.kept());
    boolean isSnapshot = plan.settings().isSnapshot();
    if (isSnapshot) {
      // So that the keys which it lacks are only those of which it says nothing.
      present.or(changes.deletions());
    }
    input.load(session, rows.at(present), variants);
    if (!changes.deletions().isEmpty()) {
      requireNonNull(deletions).load(session, rows.at(changes.deletions()), variants);
    }
    if (isSnapshot) {
      checkSnapshot(requireNonNull(deletions).addKeysAbsentFrom(session, input), changes);
    }
    loaded = new Loaded(changes, variants);
    return loaded;
  }

  private void checkSnapshot(long lacking, ChangeFeed.Changes changes) {
    String refusal =
        staged
            .rejections()
            .snapshotRefusal(changes.kept().cardinality(), "deletes: delete could delete");
    if (lacking > 0 && refusal != null) {
      throw KeywayException.failed(refusal);
    }
    if (staged.count() == 0) {
      plan.checkEmptyInput("deletes: delete", lacking);
    }
  }

  @Override
  public void delete(Session session) throws SQLException {
    if (!loadInput(session).changes().deletions().isEmpty() || plan.settings().isSnapshot()) {
      deleted = requireNonNull(deletions).delete(session);
    }
  }

  @Override
  public void load(Session session) throws SQLException {
    Loaded ready = loadInput(session);
    BitSet matched = new BitSet();
    BitSet changed = new BitSet();
    long partners =
        requireNonNull(input).match(session, ready.changes().writes(), matched, changed);
    // Where an index is needed, the input may lack one; in a snapshot it holds more than writes.
    boolean updatesFromInput =
        changed.cardinality() > ready.changes().writes().cardinality() / 2
            && !session.dialect().has(DialectFeature.NESTED_LOOPS)
            && !plan.settings().isSnapshot();
    if (updatesFromInput) {
      updated = input.update(session);
    } else if (!changed.isEmpty()) {
      requireNonNull(updates).load(session, rows.at(changed), ready.variants());
      updated = updates.update(session);
    }
    unchanged = partners - updated;
    BitSet unmatched = (BitSet) ready.changes().writes().clone();
    unmatched.andNot(matched);
    absent = unmatched.cardinality();
    if (newRows != null && absent > 0) {
      int[] columns = IntStream.range(0, plan.staged().size()).toArray();
      insert(session, newRows, rows.at(unmatched).map(batch -> batch.select(columns)));
      Sequences.advance(session, plan.table(), plan.mapping().columns());
    }
  }

  @Override
  public Map<String, Long> counts() {
    Map<String, Long> counts = new LinkedHashMap<>();
    counts.put(newRows == null ? "unmatched" : "inserted", absent);
    counts.put("updated", updated);
    if (deletes()) {
      counts.put("deleted", deleted);
    }
    counts.put("unchanged", unchanged);
    return counts;
  }

  /** Refuses new rows that the where does not meet, for each rerun would add them again. */
  private void insert(Session session, NewRows into, Batches added) throws SQLException {
    if (plan.where() == null) {
      into.insert(session, added, absent);
      return;
    }
    long before = plan.countMeetingWhere(session);
    into.insert(session, added, absent);
    long outside = absent - (plan.countMeetingWhere(session) - before);
    if (outside > 0) {
      throw KeywayException.failed(
          "%s of the %s new rows of %s would be outside where (%s), so a rerun would insert %s again; filter the input, widen where, or use mode: update"
              .formatted(
                  outside,
                  absent,
                  plan.settings().table(),
                  KeywayException.printable(String.valueOf(plan.settings().where())),
                  outside == 1 ? "it" : "them"));
    }
  }
}
