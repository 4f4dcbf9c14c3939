package dev.keyway.jdbc.sql;

import dev.keyway.data.Column;
import dev.keyway.data.DatePatterns;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.TextFormat;
import dev.keyway.data.Type;
import dev.keyway.data.convert.Conversions;
import java.text.Format;
import java.text.ParsePosition;
import java.time.LocalDate;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;

/** Converts the columns that are bound into a user's SQL. */
public final class BoundColumns {
  private BoundColumns() {}

  /**
   * A column in the type that it is bound as. If that is still a file's undeclared text, the
   * database will read it by its own rules. So it rejects the values that only the file's format
   * reads right.
   */
  public static Column convert(Column column, Type to, Rejects rejects) {
    if (to.isUndeclared()) {
      TextFormat format = to.format();
      if (format.datePattern() != null) {
        Format dates = DatePatterns.withTime(format.datePattern(), format.firstYear()).toFormat();
        rejectDates(column, dates, rejects);
      }
      if (format.decimalSeparator() == ',') {
        rejectNumbers(column, rejects);
      }
    }
    return Conversions.convert(column, to, rejects);
  }

  /** Passes over the dates that are spelled as in ISO 8601. */
  private static void rejectDates(Column column, Format dates, Rejects rejects) {
    for (int row = 0; row < column.size(); row++) {
      String text = column.isNull(row) ? "" : column.getString(row).strip();
      ParsePosition end = new ParsePosition(0);
      if (dates.parseObject(text, end) instanceof TemporalAccessor parsed
          && end.getIndex() == text.length()) {
        LocalDate day = parsed.query(TemporalQueries.localDate());
        if (day != null && !text.startsWith(day.toString())) {
          rejects.reject(row, problem(text, "a date by the file's date_format"));
        }
      }
    }
  }

  private static void rejectNumbers(Column column, Rejects rejects) {
    Column numbers = Conversions.convert(column, Type.DOUBLE, (row, problem) -> {});
    for (int row = 0; row < column.size(); row++) {
      String text = numbers.isNull(row) ? "" : column.getString(row);
      if (text.contains(",") || text.contains(".")) {
        rejects.reject(row, problem(text, "a number by the file's decimal_separator"));
      }
    }
  }

  private static String problem(String text, String reading) {
    return "%s is %s, but the database would get it as text and could misread it; declare the column under the file's types (text, if that is meant)"
        .formatted(KeywayException.quote(text), reading);
  }
}
