package dev.keyway.jdbc.history;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rules of history, applied to one key at a time. A version's start never moves, and no version
 * is ever removed, so the facts that point at one stay valid.
 */
final class HistoryTimeline {
  private final HistoryPlan plan;
  private final HistoryRows incoming;
  private final HistoryRows stored;
  private final HistoryTime openEnd;
  private final HistoryTime first;
  private final Comparator<HistoryVersion> inTime;

  /** The key's versions that are valid at some time, in order. */
  private final List<HistoryVersion> versions = new ArrayList<>();

  /** Those and the empty ones. */
  private final List<HistoryVersion> all = new ArrayList<>();

  /** How many of the versions start no later than the row that was applied last. */
  private int passed;

  private int storedCount;

  /** Whether a row has deleted the key, which therefore did not exist since the beginning. */
  private boolean wasDeleted;

  HistoryTimeline(HistoryPlan plan, HistoryRows incoming, HistoryRows stored) {
    this.plan = plan;
    this.incoming = incoming;
    this.stored = stored;
    inTime =
        HistoryVersion.IN_TIME.thenComparing(
            (one, other) -> stored.compareIdentities(one.row, other.row));
    HistoryDates dates = plan.dates();
    openEnd = dates == null ? HistoryTime.END : dates.openEnd();
    first = dates == null ? HistoryTime.END : dates.first();
  }

  /** Starts on a key with these rows of the table, and fails if they are no history. */
  void start(int[] rows, int from, int to) {
    all.clear();
    versions.clear();
    wasDeleted = false;
    passed = 0;
    storedCount = to - from;
    for (int at = from; at < to; at++) {
      all.add(new HistoryVersion(rows[at], stored.from(rows[at]), stored.to(rows[at])));
    }
    if (storedCount > 1) {
      all.sort(inTime);
    }
    for (int i = 0; i < storedCount; i++) {
      HistoryVersion version = all.get(i);
      if (!version.isEmpty()) {
        check(versions.isEmpty() ? null : last(), version);
        versions.add(version);
      }
    }
    if (!versions.isEmpty() && !last().to.isEnd()) {
      checkClosed(last());
    }
  }

  private void check(@Nullable HistoryVersion before, HistoryVersion version) {
    if (version.to.isBefore(version.from)) {
      throw broken(version, "a version that ends before it starts (" + version.text() + ")");
    }
    if (before != null && before.to.isEnd() && version.to.isEnd()) {
      throw broken(
          version,
          plan.dates() == null
              ? "two current versions"
              : "two open versions (from "
                  + before.from.text()
                  + " and from "
                  + version.from.text()
                  + ")");
    }
    if (before != null && version.from.isBefore(before.to)) {
      throw broken(
          version, "overlapping versions (" + before.text() + ", and " + version.text() + ")");
    }
  }

  private KeywayException broken(HistoryVersion version, String fault) {
    return KeywayException.failed(
        "the history in %s is broken: %s has %s; mend those rows, then run again"
            .formatted(plan.table().name().name(), stored.describe(version.row), fault));
  }

  /** A mark for "no end" that was taken for a date would leave the table with two such marks. */
  private void checkClosed(HistoryVersion version) {
    if (stored.isCurrent(version.row) || requireNonNull(plan.dates()).looksOpen(version.to)) {
      throw KeywayException.failed(
          "in %s, the last version of %s looks open, but ends at %s; if that marks open versions, name it in open_end, and otherwise mend the row"
              .formatted(
                  plan.table().name().name(), stored.describe(version.row), version.to.text()));
    }
  }

  private HistoryVersion last() {
    return versions.get(versions.size() - 1);
  }

  /** Every version of the key: the table's in order of time, then the new ones likewise. */
  List<HistoryVersion> all() {
    return all;
  }

  /** The table's version that starts last, or null if the key is new. */
  @Nullable HistoryVersion latestStored() {
    return storedCount == 0 ? null : all.get(storedCount - 1);
  }

  /** Applies the key's rows of the input, which are in order of their effective times. */
  void apply(int[] rows, int from, int to) {
    for (int i = 0; i < versions.size(); i++) {
      if (stored.isInferred(versions.get(i).row)) {
        complete(versions.get(i), rows, from, to);
      }
    }
    for (int at = firstThatCounts(rows, from, to); at < to; at++) {
      apply(rows[at], incoming.effective(rows[at]));
    }
  }

  /** An inferred member gets the values that held at its start, or else the first that follow. */
  private void complete(HistoryVersion member, int[] rows, int from, int to) {
    for (int at = from; at < to; at++) {
      boolean isFirst = member.source == HistoryVersion.NONE;
      if (!incoming.isDeletion(rows[at])
          && (isFirst || !member.from.isBefore(incoming.effective(rows[at])))) {
        member.source = rows[at];
      }
    }
  }

  /**
   * A member may be completed by rows from before its start, and keeps its bounds. So that a rerun
   * leaves it alone too, rows from before the first version count only if one differs from it.
   */
  private int firstThatCounts(int[] rows, int from, int to) {
    if (plan.inferred() == null || versions.isEmpty()) {
      return from;
    }
    HistoryVersion earliest = versions.get(0);
    int early = from;
    while (early < to && incoming.effective(rows[early]).isBefore(earliest.from)) {
      early++;
    }
    // A row at its very start decides what the version will hold.
    boolean isRestated =
        early < to
            && !incoming.isDeletion(rows[early])
            && incoming.effective(rows[early]).isAt(earliest.from);
    for (int at = from; at < early; at++) {
      if (incoming.isDeletion(rows[at])
          || !(isRestated
              ? incoming.agrees(rows[at], incoming, rows[early], plan.tracked())
              : holds(earliest, rows[at]))) {
        return from;
      }
    }
    return early;
  }

  private void apply(int row, HistoryTime effective) {
    while (passed < versions.size() && !effective.isBefore(versions.get(passed).from)) {
      passed++;
    }
    HistoryVersion before = passed == 0 ? null : versions.get(passed - 1);
    boolean isInVersion = before != null && effective.isBefore(before.to);
    if (incoming.isDeletion(row)) {
      wasDeleted = true;
      if (isInVersion) {
        close(requireNonNull(before), effective);
      }
    } else if (before == null || !isInVersion) {
      boolean isFirst =
          before == null && !wasDeleted && (all.isEmpty() || effective.isBefore(all.get(0).from));
      open(
          row,
          isFirst && first.isBefore(effective) ? first : effective,
          passed < versions.size() ? versions.get(passed).from : openEnd);
    } else if (!holds(before, row)) {
      if (before.from.isAt(effective)) {
        before.source = row;
      } else {
        open(row, effective, before.to.isEnd() && before.to.column() == null ? openEnd : before.to);
        before.to = effective;
      }
    }
  }

  /** Ends the version that was passed last. */
  private void close(HistoryVersion version, HistoryTime end) {
    version.to = end;
    if (version.isEmpty()) {
      versions.remove(--passed);
    }
  }

  /**
   * Adds a version, or brings back an empty one with that start, which a unique index may demand.
   */
  private void open(int row, HistoryTime from, HistoryTime to) {
    HistoryVersion version = null;
    for (int i = 0; all.size() > versions.size() && i < storedCount; i++) {
      if (all.get(i).isEmpty() && all.get(i).from.isAt(from)) {
        version = all.get(i);
      }
    }
    if (version == null) {
      version = new HistoryVersion(HistoryVersion.NONE, from, to);
      all.add(version);
    }
    version.to = to;
    version.source = row;
    versions.add(passed++, version);
  }

  private boolean holds(HistoryVersion version, int row) {
    return version.source == HistoryVersion.NONE
        ? incoming.agrees(row, stored, version.row, plan.tracked())
        : incoming.agrees(row, incoming, version.source, plan.tracked());
  }

  /**
   * The version that a snapshot without this key closes, if any. An inferred member is still
   * waiting for its row, and a version that starts later is newer than the snapshot.
   *
   * @param isOld whether the table has changed since the snapshot's time. A version whose start is
   *     only a mark may then be newer too.
   */
  @Nullable HistoryVersion closable(HistoryTime snapshot, boolean isOld) {
    if (versions.isEmpty()
        || !last().to.isEnd()
        || stored.isInferred(last().row)
        || snapshot.isBefore(last().from)) {
      return null;
    }
    return isOld && (last().from.isAt(first) || last().from.isAt(HistoryTime.BEGINNING))
        ? null
        : last();
  }
}
