package dev.keyway.jdbc.history;

import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.KeywayException;
import org.jspecify.annotations.Nullable;

/**
 * A bound of a version, or an effective time. Its place on the time line orders it, and the value
 * that it came from is what a table gets.
 *
 * @param column null for NULL
 */
record HistoryTime(long seconds, int nanos, @Nullable Column column, int row) {
  static final HistoryTime BEGINNING = new HistoryTime(Long.MIN_VALUE, 0, null, 0);
  static final HistoryTime END = new HistoryTime(Long.MAX_VALUE, 0, null, 0);

  /** The one effective time of a table without dates. */
  static final HistoryTime NOW = new HistoryTime(0, 0, null, 0);

  int compare(HistoryTime other) {
    int order = Long.compare(seconds, other.seconds);
    return order != 0 ? order : Integer.compare(nanos, other.nanos);
  }

  boolean isBefore(HistoryTime other) {
    return compare(other) < 0;
  }

  boolean isAt(HistoryTime other) {
    return compare(other) == 0;
  }

  boolean isEnd() {
    return seconds == Long.MAX_VALUE;
  }

  /** The same value, as the bound of an open version. */
  HistoryTime asEnd() {
    return new HistoryTime(Long.MAX_VALUE, 0, column, row);
  }

  void appendTo(ColumnBuilder out) {
    if (column == null) {
      out.appendNull();
    } else {
      out.appendFrom(column, row);
    }
  }

  /** The value as a message shows it. */
  String text() {
    return column == null ? "NULL" : KeywayException.quote(column.text(row));
  }
}
