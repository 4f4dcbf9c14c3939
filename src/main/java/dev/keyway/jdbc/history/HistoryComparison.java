package dev.keyway.jdbc.history;

import dev.keyway.data.Batch;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.jdbc.write.ChangeFeed;
import dev.keyway.jdbc.write.DistinctKeys;
import dev.keyway.match.hash.Grouping;
import dev.keyway.match.hash.KeyTable;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compares one share of the input with the table's versions of the same keys. */
final class HistoryComparison {
  private final HistoryPlan plan;
  private final HistoryRows incoming;
  private final HistoryRows stored;
  private final HistoryTimeline timeline;
  private final HistoryChanges changes;
  private final int[] values;

  /**
   * What the whole input says of the keys that it lacks.
   *
   * @param time when they ended
   * @param isOld whether the table has changed since then
   * @param refusal why none of them may be closed, if that is so
   */
  record Snapshot(HistoryTime time, boolean isOld, @Nullable String refusal) {}

  /** Rows in order of their keys' numbers, and where each key's rows start. */
  private record Groups(int[] rows, int[] starts) {
    static Groups of(int[] numbers, int keys) {
      int[] starts = new int[keys + 1];
      return new Groups(Grouping.sort(numbers, starts), starts);
    }
  }

  HistoryComparison(HistoryPlan plan, Batch input, Batch table, HistoryChanges changes) {
    this.plan = plan;
    this.changes = changes;
    incoming = HistoryRows.incoming(plan, input);
    stored = HistoryRows.stored(plan, table);
    timeline = new HistoryTimeline(plan, incoming, stored);
    values = IntStream.range(0, plan.values().size()).toArray();
  }

  /**
   * Checks every key's versions, and notes what must change.
   *
   * @param snapshot null unless absent keys are closed
   */
  void run(@Nullable Snapshot snapshot, EndSurvey ends) {
    KeyTable keys = new KeyTable(Math.max(incoming.batch().size(), stored.batch().size()));
    int[] incomingKeys = keys.add(plan.keys().encode(incoming.batch(), Rejects.FAIL));
    int[] storedKeys = keys.add(plan.keys().encode(stored.batch(), Rejects.FAIL));
    BitSet kept = new BitSet();
    for (int row = 0; snapshot != null && row < incomingKeys.length; row++) {
      if (incoming.action(row) == ChangeFeed.Action.KEEP) {
        kept.set(incomingKeys[row]);
        incomingKeys[row] = KeyTable.NONE;
      }
    }
    Groups rows = Groups.of(incomingKeys, keys.size());
    Groups versions = Groups.of(storedKeys, keys.size());
    for (int key = 0; key < keys.size(); key++) {
      timeline.start(versions.rows(), versions.starts()[key], versions.starts()[key + 1]);
      ends.add(plan, stored, timeline.all());
      if (rows.starts()[key] < rows.starts()[key + 1]) {
        apply(rows.rows(), rows.starts()[key], rows.starts()[key + 1]);
      } else if (snapshot != null && !kept.get(key)) {
        close(snapshot);
      }
    }
  }

  private void apply(int[] rows, int from, int to) {
    if (to - from > 1) {
      sort(rows, from, to);
    }
    HistoryTime lastTime = incoming.effective(rows[to - 1]);
    HistoryDates dates = plan.dates();
    if (dates != null && dates.isOpen(lastTime)) {
      throw KeywayException.failed(
          "the row with %s takes effect at %s, which is not before the open end; give it an earlier time"
              .formatted(incoming.describe(rows[to - 1]), lastTime.text()));
    }
    int lastWrite = to - 1;
    while (lastWrite > from && incoming.isDeletion(rows[lastWrite])) {
      lastWrite--;
    }
    int newest = rows[lastWrite];
    boolean hasValues = !incoming.isDeletion(newest);
    timeline.apply(rows, from, to);
    HistoryVersion latest = timeline.latestStored();
    // A row from before the table's last version is not the key's latest, so it overwrites nothing.
    boolean overwrites =
        hasValues
            && (latest == null
                || stored.isInferred(latest.row)
                || !incoming.effective(newest).isBefore(latest.from));
    HistoryChanges.Source last =
        latest == null
            ? new HistoryChanges.Source(incoming, rows[from])
            : new HistoryChanges.Source(stored, latest.row);
    HistoryChanges.Source overwriting =
        overwrites ? new HistoryChanges.Source(incoming, newest) : last;
    boolean changed = false;
    List<HistoryVersion> all = timeline.all();
    int passed = 0;
    for (int i = 0; i < all.size(); i++) {
      HistoryVersion version = all.get(i);
      if (version.row == HistoryVersion.NONE) {
        while (all.get(passed).row != HistoryVersion.NONE
            && !version.from.isBefore(all.get(passed).from)) {
          passed++;
        }
        changes.insert(
            version,
            last,
            new HistoryChanges.Source(incoming, version.source),
            overwriting,
            passed == 0 ? null : new HistoryChanges.Source(stored, all.get(passed - 1).row));
        changed = true;
      } else {
        changed |=
            update(
                version,
                overwrites || (hasValues && stored.isInferred(version.row)) ? overwriting : null);
      }
    }
    if (!changed) {
      changes.count(HistoryChanges.Count.UNCHANGED);
    }
  }

  private void sort(int[] rows, int from, int to) {
    IntArrays.mergeSort(
        rows, from, to, (one, other) -> incoming.effective(one).compare(incoming.effective(other)));
    for (int at = from + 1; at < to; at++) {
      HistoryTime effective = incoming.effective(rows[at]);
      if (effective.isAt(incoming.effective(rows[at - 1]))
          && (incoming.action(rows[at]) != incoming.action(rows[at - 1])
              || !incoming.agrees(rows[at], incoming, rows[at - 1], values))) {
        throw DistinctKeys.conflict(
            incoming.describe(rows[at])
                + (plan.dates() == null ? "" : " and take effect at " + effective.text()));
      }
    }
  }

  private void close(Snapshot snapshot) {
    HistoryVersion version = timeline.closable(snapshot.time(), snapshot.isOld());
    if (version != null) {
      if (snapshot.refusal() != null) {
        throw KeywayException.failed(snapshot.refusal());
      }
      version.to = snapshot.time();
      update(version, null);
    }
  }

  /** Notes how a version now differs from its row, and returns whether it does. */
  private boolean update(HistoryVersion version, HistoryChanges.@Nullable Source overwriting) {
    boolean isOpen = version.to.isEnd();
    int parts = 0;
    if (!version.to.isAt(version.storedTo)
        || (plan.current() != null && stored.isCurrent(version.row) != isOpen)) {
      parts |= isOpen ? HistoryStatements.ENDS | HistoryStatements.OPENS : HistoryStatements.ENDS;
    }
    if (version.source != HistoryVersion.NONE) {
      parts |= HistoryStatements.TRACKED;
      if (stored.isInferred(version.row)) {
        parts |= HistoryStatements.COMPLETES;
      }
    }
    if (overwriting != null
        && !stored.agrees(version.row, overwriting.rows(), overwriting.row(), plan.overwritten())) {
      parts |= HistoryStatements.OVERWRITTEN;
    }
    if (parts != 0) {
      HistoryChanges.Source own = new HistoryChanges.Source(stored, version.row);
      changes.update(
          version,
          parts,
          own,
          version.source == HistoryVersion.NONE
              ? own
              : new HistoryChanges.Source(incoming, version.source),
          overwriting == null ? own : overwriting);
    }
    return parts != 0;
  }
}
