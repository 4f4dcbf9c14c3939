package dev.keyway.jdbc.history;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.sql.SqlColumn;
import java.time.Duration;
import java.time.LocalDate;
import java.time.YearMonth;

/**
 * Converts between the end of a version that is still valid at that time, and the start of the next
 * version. They are one unit of the column apart: a day, or the least fraction of a second that it
 * holds.
 */
final class InclusiveEnds {
  private static final long SECONDS_A_DAY = 86_400;
  private static final long NANOS_A_SECOND = 1_000_000_000;
  private static final int ISO_DATE_LENGTH = 10;

  private final SqlColumn column;
  private final Duration unit;

  InclusiveEnds(Dialect dialect, SqlColumn column) {
    this.column = column;
    Type.Kind kind = column.type().kind();
    unit =
        kind == Type.Kind.TIMESTAMP || kind == Type.Kind.TIMESTAMPTZ
            ? dialect.tick(column.type())
            : Duration.ofDays(1);
  }

  /** The first time after an end. It still shows as that end. */
  HistoryTime after(HistoryTime end) {
    requireDay(end);
    return move(end, 1);
  }

  /** Appends the last time before a start. */
  void appendBefore(HistoryTime start, ColumnBuilder out) {
    requireDay(start);
    HistoryTime end = move(start, -1);
    long day = Math.floorDiv(end.seconds(), SECONDS_A_DAY);
    switch (column.type().kind()) {
      case TIMESTAMP, TIMESTAMPTZ -> out.appendTimestamp(end.seconds(), end.nanos());
      case DATE -> out.appendLong(day);
      case TEXT -> out.appendString(LocalDate.ofEpochDay(day).toString());
      case DOUBLE -> out.appendDouble((double) end.seconds());
      default -> out.appendLong(end.seconds());
    }
  }

  /** Whether an end lies as far before a start as inclusive ones do: a unit, a second or a day. */
  boolean isJustBefore(HistoryTime end, HistoryTime start) {
    if (end.column() == null || !end.isBefore(start)) {
      return false;
    }
    if (!move(end, 1).isBefore(start)) {
      return true;
    }
    long seconds = start.seconds() - end.seconds();
    return !column.type().kind().isNumber()
        && (seconds <= 1 || (seconds == SECONDS_A_DAY && end.seconds() % SECONDS_A_DAY == 0));
  }

  private void requireDay(HistoryTime time) {
    if (column.type().isText()
        && requireNonNull(time.column()).getString(time.row()).strip().length() > ISO_DATE_LENGTH) {
      throw KeywayException.failed(
          "inclusive_end cannot tell the unit of %s, which is text with a time of day (%s); make it a date or a timestamp"
              .formatted(KeywayException.quote(column.name()), time.text()));
    }
  }

  private HistoryTime move(HistoryTime time, int units) {
    if (column.type().kind().isNumber()) {
      return new HistoryTime(moveNumber(time.seconds(), units), 0, time.column(), time.row());
    }
    long nanos = time.nanos() + units * unit.toNanos();
    return new HistoryTime(
        time.seconds() + Math.floorDiv(nanos, NANOS_A_SECOND),
        (int) Math.floorMod(nanos, NANOS_A_SECOND),
        time.column(),
        time.row());
  }

  /** A number such as 20240131 is a day. Any other just counts. */
  private static long moveNumber(long number, int units) {
    int year = (int) (number / 10_000);
    int month = (int) (number / 100 % 100);
    int day = (int) (number % 100);
    if (number < 10_000_000
        || number > 99_999_999
        || month < 1
        || month > 12
        || !YearMonth.of(year, month).isValidDay(day)) {
      return number + units;
    }
    LocalDate moved = LocalDate.of(year, month, day).plusDays(units);
    return moved.getYear() * 10_000L + moved.getMonthValue() * 100L + moved.getDayOfMonth();
  }
}
