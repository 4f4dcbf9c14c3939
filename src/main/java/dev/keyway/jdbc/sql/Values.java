package dev.keyway.jdbc.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Decimals;
import dev.keyway.data.Rejects;
import dev.keyway.data.Type;
import dev.keyway.data.convert.Conversions;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import org.jspecify.annotations.Nullable;

/** Carries single values to and from a driver that follows JDBC 4.2. */
public final class Values {
  /** Appends one value of a result. */
  @FunctionalInterface
  public interface Reader {
    void read(ResultSet result, int column, ColumnBuilder out) throws SQLException;
  }

  private Values() {}

  public static Reader reader(SqlType type) {
    return switch (type.kind()) {
      case TEXT ->
          (result, column, out) -> {
            String text = result.getString(column);
            appendText(text == null ? null : text.getBytes(UTF_8), type, out);
          };
      case UUID -> Values::parse;
      case BYTES -> (result, column, out) -> out.append(result.getBytes(column));
      case BOOLEAN ->
          (result, column, out) -> appendLong(result.getBoolean(column) ? 1 : 0, result, out);
      case INT -> (result, column, out) -> appendLong(result.getLong(column), result, out);
      case DOUBLE ->
          (result, column, out) -> {
            double value =
                type.form() == SqlType.Form.SINGLE
                    ? Decimals.widen(result.getFloat(column))
                    : result.getDouble(column);
            appendLong(Double.doubleToLongBits(value), result, out);
          };
      case DECIMAL -> (result, column, out) -> appendDecimal(result.getBigDecimal(column), out);
      case DATE -> (result, column, out) -> out.append(result.getObject(column, LocalDate.class));
      case TIME -> (result, column, out) -> out.append(result.getObject(column, LocalTime.class));
      case TIMESTAMP ->
          (result, column, out) -> out.append(result.getObject(column, LocalDateTime.class));
      case TIMESTAMPTZ ->
          (result, column, out) -> out.append(result.getObject(column, OffsetDateTime.class));
    };
  }

  /** Reads a value by way of its text. */
  public static void parse(ResultSet result, int column, ColumnBuilder out) throws SQLException {
    appendConverted(Column.of(Type.TEXT, result.getString(column)), out);
  }

  public static void appendConverted(Column value, ColumnBuilder out) {
    out.appendFrom(Conversions.convert(value, out.type(), Rejects.FAIL), 0);
  }

  /** Drivers may drop or add zeros at the end of a decimal, whose type says how many it has. */
  private static void appendDecimal(@Nullable BigDecimal value, ColumnBuilder out) {
    int scale = out.type().scale();
    if (value == null
        || value.scale() == scale
        || (value.scale() > scale && out.type().precision() == 0)) {
      out.append(value);
    } else {
      out.append(
          value.setScale(
              Math.max(scale, value.stripTrailingZeros().scale()), RoundingMode.UNNECESSARY));
    }
  }

  private static void appendLong(long value, ResultSet result, ColumnBuilder out)
      throws SQLException {
    if (result.wasNull()) {
      out.appendNull();
    } else {
      out.appendLong(value);
    }
  }

  public static void appendText(byte @Nullable [] text, SqlType type, ColumnBuilder out) {
    if (text == null) {
      out.appendNull();
    } else {
      out.appendBytes(
          text,
          0,
          type.form() == SqlType.Form.PADDED ? unpadded(text, 0, text.length) : text.length);
    }
  }

  /** The length of some text without its trailing spaces. */
  public static int unpadded(byte[] bytes, int from, int length) {
    int kept = length;
    while (kept > 0 && bytes[from + kept - 1] == ' ') {
      kept--;
    }
    return kept;
  }

  public static void bind(PreparedStatement statement, int index, Column column, int row)
      throws SQLException {
    if (column.isNull(row)) {
      statement.setNull(index, code(column.type()));
      return;
    }
    switch (column.type().kind()) {
      case TEXT, UUID -> statement.setString(index, column.getString(row));
      case BYTES -> statement.setBytes(index, (byte[]) column.get(row));
      case BOOLEAN -> statement.setBoolean(index, column.getBoolean(row));
      case INT -> statement.setLong(index, column.getLong(row));
      case DOUBLE -> statement.setDouble(index, column.getDouble(row));
      case DECIMAL -> statement.setBigDecimal(index, column.getDecimal(row));
      case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> statement.setObject(index, column.get(row));
    }
  }

  /** Whether it is a kind of date or time. */
  public static boolean isTemporal(Type.Kind kind) {
    return kind.isDated() || kind == Type.Kind.TIME;
  }

  /** A value as SQL spells it: a space before the time, and a moment in UTC without its zone. */
  public static @Nullable String spell(Column column, int row) {
    String text = column.text(row);
    return text != null && column.type().kind().isDated()
        ? text.replace('T', ' ').replace("Z", "")
        : text;
  }

  /** The constant of {@link Types} for a type. */
  public static int code(Type type) {
    return switch (type.kind()) {
      case TEXT, UUID -> Types.VARCHAR;
      case BYTES -> Types.VARBINARY;
      case BOOLEAN -> Types.BOOLEAN;
      case INT -> Types.BIGINT;
      case DOUBLE -> Types.DOUBLE;
      case DECIMAL -> Types.DECIMAL;
      case DATE -> Types.DATE;
      case TIME -> Types.TIME;
      case TIMESTAMP -> Types.TIMESTAMP;
      case TIMESTAMPTZ -> Types.TIMESTAMP_WITH_TIMEZONE;
    };
  }
}
