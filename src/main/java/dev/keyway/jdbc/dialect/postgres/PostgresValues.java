package dev.keyway.jdbc.dialect.postgres;

import static dev.keyway.data.Durations.SECONDS_A_DAY;
import static java.util.Objects.requireNonNull;

import dev.keyway.data.ByteBuilder;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.TextPrinter;
import dev.keyway.data.Type;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Values as PostgreSQL spells them. Its {@code infinity} and {@code -infinity} are the last and the
 * first day that Java has, so they order rightly and are written back as they were.
 */
public final class PostgresValues {
  /** The day from which PostgreSQL counts, 2000-01-01. */
  static final long EPOCH_DAY = 10_957;

  private static final long LAST_DAY = LocalDate.MAX.toEpochDay();
  private static final long FIRST_DAY = LocalDate.MIN.toEpochDay();
  private static final long YEAR_ONE = LocalDate.of(1, 1, 1).toEpochDay();
  private static final long YEAR_TEN_THOUSAND = LocalDate.of(10_000, 1, 1).toEpochDay();

  private PostgresValues() {}

  private static long day(Column column, int row) {
    return column.type().kind() == Type.Kind.DATE
        ? column.getLong(row)
        : Math.floorDiv(column.getLong(row), SECONDS_A_DAY);
  }

  static boolean isInfinite(Column column, int row) {
    return column.type().kind().isDated()
        && (day(column, row) >= LAST_DAY || day(column, row) <= FIRST_DAY);
  }

  static void appendInfinity(boolean positive, ColumnBuilder out) {
    if (out.type().kind() == Type.Kind.DATE) {
      out.appendLong(positive ? LAST_DAY : FIRST_DAY);
    } else {
      LocalDateTime end = positive ? LocalDateTime.MAX : LocalDateTime.MIN;
      out.appendTimestamp(end.toEpochSecond(ZoneOffset.UTC), positive ? 999_999_999 : 0);
    }
  }

  static void readMoment(ResultSet result, int column, ColumnBuilder out) throws SQLException {
    OffsetDateTime moment = result.getObject(column, OffsetDateTime.class);
    if (OffsetDateTime.MAX.equals(moment) || OffsetDateTime.MIN.equals(moment)) {
      appendInfinity(OffsetDateTime.MAX.equals(moment), out);
    } else {
      out.append(moment);
    }
  }

  static @Nullable String text(Column column, int row) {
    if (column.isNull(row)) {
      return null;
    }
    ByteBuilder out = new ByteBuilder(32);
    print(column, row, out);
    return out.toString();
  }

  /** Appends a value that is not NULL. */
  static void print(Column column, int row, ByteBuilder out) {
    long day = column.type().kind().isDated() ? day(column, row) : 0;
    if (day >= YEAR_ONE && day < YEAR_TEN_THOUSAND) {
      TextPrinter.print(column, row, out);
    } else if (isInfinite(column, row)) {
      out.writeText(day > 0 ? "infinity" : "-infinity");
    } else {
      int year = LocalDate.ofEpochDay(day).getYear();
      String afterYear = requireNonNull(column.text(row)).replaceFirst("^[-+]?\\d+", "");
      out.writeText(
          String.format(
              Locale.ROOT,
              "%04d%s%s",
              year < 1 ? 1 - year : year,
              afterYear,
              year < 1 ? " BC" : ""));
    }
  }

  /** A column as the text of an array. */
  static String array(Column column) {
    ByteBuilder out = new ByteBuilder(16 * column.size() + 2);
    ByteBuilder value = new ByteBuilder(64);
    out.write('{');
    for (int row = 0; row < column.size(); row++) {
      value.resize(0);
      print(column, row, value);
      if (row > 0) {
        out.write(',');
      }
      out.write('"');
      for (int at = 0; at < value.size(); at++) {
        byte next = value.array()[at];
        if (next == '"' || next == '\\') {
          out.write('\\');
        }
        out.write(next);
      }
      out.write('"');
    }
    out.write('}');
    return out.toString();
  }
}
