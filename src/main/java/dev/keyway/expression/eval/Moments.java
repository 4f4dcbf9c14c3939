package dev.keyway.expression.eval;

import static dev.keyway.data.Durations.NANOS_A_SECOND;
import static dev.keyway.data.Durations.SECONDS_A_DAY;

import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Type.Kind;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/** Reads dates, times and timestamps alike. A date is midnight, and a time lies on 1970-01-01. */
public final class Moments {
  private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

  private Moments() {}

  public static long seconds(Column column, int row) {
    return switch (column.type().kind()) {
      case DATE -> column.getLong(row) * SECONDS_A_DAY;
      case TIME -> column.getLong(row) / NANOS_A_SECOND;
      default -> column.getLong(row);
    };
  }

  public static int nanos(Column column, int row) {
    return switch (column.type().kind()) {
      case DATE -> 0;
      case TIME -> (int) (column.getLong(row) % NANOS_A_SECOND);
      default -> column.nanos(row);
    };
  }

  /** Days since 1970. */
  public static long day(Column column, int row) {
    return Math.floorDiv(seconds(column, row), SECONDS_A_DAY);
  }

  public static long secondOfDay(Column column, int row) {
    return Math.floorMod(seconds(column, row), SECONDS_A_DAY);
  }

  public static long nanoOfDay(Column column, int row) {
    return secondOfDay(column, row) * NANOS_A_SECOND + nanos(column, row);
  }

  public static LocalDate date(Column column, int row) {
    return LocalDate.ofEpochDay(day(column, row));
  }

  public static LocalDateTime dateTime(Column column, int row) {
    return LocalDateTime.ofEpochSecond(seconds(column, row), nanos(column, row), ZoneOffset.UTC);
  }

  /** Appends as much of a moment as the column's type holds. A time wraps round midnight. */
  public static void append(long seconds, int nanos, ColumnBuilder out) {
    long day = Math.floorDiv(seconds, SECONDS_A_DAY);
    if (out.type().kind() == Kind.TIME) {
      out.appendLong(Math.floorMod(seconds, SECONDS_A_DAY) * NANOS_A_SECOND + nanos);
    } else if (day < FIRST_DAY || day > LAST_DAY) {
      throw new RowFailure("the result is outside the years 1 to 9999");
    } else if (out.type().kind() == Kind.DATE) {
      out.appendLong(day);
    } else {
      out.appendTimestamp(seconds, nanos);
    }
  }

  public static void append(LocalDate date, ColumnBuilder out) {
    append(date.toEpochDay() * SECONDS_A_DAY, 0, out);
  }
}
