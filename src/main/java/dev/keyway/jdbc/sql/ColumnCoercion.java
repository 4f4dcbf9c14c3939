package dev.keyway.jdbc.sql;

import static dev.keyway.data.Durations.NANOS_A_DAY;
import static dev.keyway.data.Durations.NANOS_A_SECOND;

import dev.keyway.data.Batch;
import dev.keyway.data.Bytes;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Decimals;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Type;
import dev.keyway.data.convert.Conversions;
import it.unimi.dsi.fastutil.ints.IntList;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Converts values to a table's types, and rejects what the database would refuse or change. Only
 * floating-point numbers and fractions of a second take the nearest value, and only spaces at the
 * end of a text may be dropped.
 */
public final class ColumnCoercion {
  private static final long LAST_SECOND = LocalDateTime.MAX.toEpochSecond(ZoneOffset.UTC);
  private static final int DIGITS_OF_A_DOUBLE = 15;

  /** The {@link SqlType#charset} of text that takes every character but NUL. */
  public static final String WITHOUT_NUL = "without NUL";

  /** The {@link SqlType#charset} of text whose size counts a character beyond U+FFFF twice. */
  public static final String UTF_16 = "UTF-16";

  /** The {@link SqlType#charset} of text that takes no character beyond U+FFFF. */
  public static final String BASIC_PLANE = "basic plane";

  private ColumnCoercion() {}

  /** Refuses an input column of which no value could go into a table's column. */
  public static void requirePossible(Field from, SqlColumn to) {
    to.requireSupported();
    if (!Conversions.isPossible(from.type(), to.type().type())) {
      throw KeywayException.invalid(
          "%s is %s, which the table's column %s (%s) cannot take; convert it first"
              .formatted(
                  KeywayException.quote(from.name()),
                  from.type(),
                  KeywayException.quote(to.name()),
                  to.type().name()));
    }
  }

  /**
   * The rows that fit, converted. The batch has one column for each of the table's.
   *
   * @param key the positions of columns that must not be NULL even if the table allows it
   */
  public static Batch fit(Batch batch, List<SqlColumn> columns, int[] key, Rejects rejects) {
    BitSet rejected = new BitSet();
    Column[] fitted = new Column[columns.size()];
    for (int i = 0; i < fitted.length; i++) {
      fitted[i] =
          fit(
              batch.column(i),
              columns.get(i),
              IntList.of(key).contains(i),
              noting(rejected, rejects));
    }
    Batch converted = batch.withColumns(fitted);
    return rejected.isEmpty() ? converted : converted.filter(row -> !rejected.get(row));
  }

  /** The values for one column of a table. What stands in a rejected row means nothing. */
  public static Column fit(Column given, SqlColumn target, boolean isKey, Rejects rejects) {
    BitSet rejected = new BitSet();
    Rejects inColumn = noting(rejected, rejects.inColumn(target.name()));
    Column fitted = fit(given, target.type(), inColumn);
    if (fitted.mayHaveNulls() && (!target.nullable() || isKey)) {
      for (int row = 0; row < fitted.size(); row++) {
        if (fitted.isNull(row) && !rejected.get(row)) {
          inColumn.reject(
              row,
              "the value is NULL, which "
                  + (target.nullable() ? "a key" : "this NOT NULL column")
                  + " cannot be; give it a value, or filter such rows out");
        }
      }
    }
    return fitted;
  }

  /** Passes rejections on, and marks their rows. */
  public static Rejects noting(BitSet rejected, Rejects rejects) {
    return (row, problem) -> {
      rejected.set(row);
      rejects.reject(row, problem);
    };
  }

  /** One column's values. What stands in a rejected row means nothing. */
  public static Column fit(Column given, SqlType type, Rejects rejects) {
    Column column = Conversions.convert(given, type.type(), rejects);
    switch (type.kind()) {
      case TEXT -> {
        checkCharacters(column, type, rejects);
        return fitLength(column, type, rejects);
      }
      case BYTES -> {
        return fitLength(column, type, rejects);
      }
      case TIME, TIMESTAMP, TIMESTAMPTZ -> {
        return round(column, Decimals.powerOfTen(9 - type.size()));
      }
      case INT -> checkRange(column, type, rejects);
      case DOUBLE, DECIMAL -> checkFloating(column, type, rejects);
      default -> {}
    }
    return column;
  }

  private static void checkRange(Column column, SqlType type, Rejects rejects) {
    boolean unsigned = type.form() == SqlType.Form.UNSIGNED;
    long most = -1L >>> (Long.SIZE - type.size() + (unsigned ? 0 : 1));
    long least = unsigned ? 0 : -most - 1;
    for (int row = 0; row < column.size(); row++) {
      long value = column.getLong(row);
      if (value < least || value > most) {
        rejects.reject(
            row,
            "%s is outside the column's range of %s to %s; widen the column"
                .formatted(quoted(column, row), least, most));
      }
    }
  }

  private static void checkFloating(Column column, SqlType type, Rejects rejects) {
    for (int row = 0; type.form() == SqlType.Form.SINGLE && row < column.size(); row++) {
      double value = column.getDouble(row);
      if (Float.isInfinite((float) value) && Double.isFinite(value)) {
        rejects.reject(
            row, quoted(column, row) + " is too large for " + type.name() + "; widen the column");
      }
    }
    for (int row = 0; type.form() == SqlType.Form.FLOATING && row < column.size(); row++) {
      BigDecimal value = column.getDecimal(row).stripTrailingZeros();
      boolean isLong = value.scale() <= 0 && value.toBigInteger().bitLength() < Long.SIZE;
      if (value.precision() > DIGITS_OF_A_DOUBLE && !isLong) {
        rejects.reject(
            row,
            quoted(column, row)
                + " has more than the 15 digits that this database keeps of a decimal; ROUND it, or use a text column");
      }
    }
  }

  private static void checkCharacters(Column column, SqlType type, Rejects rejects) {
    String charset = type.charset();
    if (charset == null || charset.equals(UTF_16)) {
      return;
    }
    IntPredicate fits;
    if (charset.equals(WITHOUT_NUL)) {
      fits = row -> !hasNul(column.bytes(), column.offset(row), column.length(row));
    } else {
      Predicate<String> holds =
          charset.equals(BASIC_PLANE)
              ? text -> text.codePointCount(0, text.length()) == text.length()
              : Charset.forName(charset).newEncoder()::canEncode;
      fits =
          row ->
              Bytes.isAscii(column.bytes(), column.offset(row), column.length(row))
                  || holds.test(column.getString(row));
    }
    for (int row = 0; row < column.size(); row++) {
      if (!fits.test(row)) {
        rejects.reject(
            row,
            quoted(column, row)
                + (charset.equals(WITHOUT_NUL)
                    ? " has a NUL character, which this database cannot store; REPLACE it first"
                    : " has a character that the column's character set lacks; make it a Unicode column"));
      }
    }
  }

  private static boolean hasNul(byte[] bytes, int from, int length) {
    for (int at = from; at < from + length; at++) {
      if (bytes[at] == 0) {
        return true;
      }
    }
    return false;
  }

  private static Column fitLength(Column column, SqlType type, Rejects rejects) {
    long[] spans = null;
    for (int row = 0; type.size() > 0 && row < column.size(); row++) {
      int excess = column.length(row) <= type.size() ? 0 : length(column, row, type) - type.size();
      if (excess <= 0) {
        continue;
      }
      boolean isText = type.kind() == Type.Kind.TEXT;
      if (!isText
          || column.length(row)
                  - Values.unpadded(column.bytes(), column.offset(row), column.length(row))
              < excess) {
        rejects.reject(
            row,
            "%s has %s %s, and the column takes %s; widen the column, or shorten the value"
                .formatted(
                    quoted(column, row),
                    type.size() + excess,
                    isText ? "characters" : "bytes",
                    type.size()));
        continue;
      }
      if (spans == null) {
        spans = IntStream.range(0, column.size()).mapToLong(column::getLong).toArray();
      }
      spans[row] = Column.span(column.offset(row), column.length(row) - excess);
    }
    if (spans == null) {
      return column;
    }
    boolean[] nulls = new boolean[column.size()];
    for (int row = 0; row < nulls.length; row++) {
      nulls[row] = column.isNull(row);
    }
    return Column.wrapBytes(column.type(), column.size(), column.bytes(), spans, nulls);
  }

  private static int length(Column column, int row, SqlType type) {
    if (type.kind() == Type.Kind.BYTES) {
      return column.length(row);
    }
    String text = column.getString(row);
    return UTF_16.equals(type.charset()) ? text.length() : text.codePointCount(0, text.length());
  }

  /** Rounds fractions of a second to a unit, but never past the end of a day or of time. */
  private static Column round(Column column, long unit) {
    boolean isTime = column.type().kind() == Type.Kind.TIME;
    int first = 0;
    while (first < column.size()
        && (isTime ? column.getLong(first) : column.nanos(first)) % unit == 0) {
      first++;
    }
    if (first == column.size()) {
      return column;
    }
    ColumnBuilder out = new ColumnBuilder(column.type(), column.size());
    for (int row = 0; row < column.size(); row++) {
      long value = column.getLong(row);
      if (column.isNull(row) || value == LAST_SECOND) {
        out.appendFrom(column, row);
      } else if (isTime) {
        out.appendLong(Math.min(NANOS_A_DAY - unit, (value + unit / 2) / unit * unit));
      } else {
        long nanos = (column.nanos(row) + unit / 2) / unit * unit;
        out.appendTimestamp(value + nanos / NANOS_A_SECOND, (int) (nanos % NANOS_A_SECOND));
      }
    }
    return out.build();
  }

  private static String quoted(Column column, int row) {
    return KeywayException.quote(column.text(row));
  }
}
