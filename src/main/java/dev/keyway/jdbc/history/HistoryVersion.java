package dev.keyway.jdbc.history;

import java.util.Comparator;

/** A version of a key while the input is applied to it. */
final class HistoryVersion {
  static final int NONE = -1;

  /** By start, then by end. */
  static final Comparator<HistoryVersion> IN_TIME =
      (one, other) ->
          one.from.isAt(other.from) ? one.to.compare(other.to) : one.from.compare(other.from);

  /** Its row of the table, or {@link #NONE} if it is new. */
  final int row;

  final HistoryTime from;

  /** Where the table has it end. */
  final HistoryTime storedTo;

  HistoryTime to;

  /** The row of the input that gives its tracked values, or {@link #NONE} if it keeps its own. */
  int source = NONE;

  HistoryVersion(int row, HistoryTime from, HistoryTime to) {
    this.row = row;
    this.from = from;
    this.to = to;
    storedTo = to;
  }

  /** Whether it was closed as it started, and so is valid at no time. */
  boolean isEmpty() {
    return from.isAt(to);
  }

  String text() {
    return "from " + from.text() + " to " + to.text();
  }
}
