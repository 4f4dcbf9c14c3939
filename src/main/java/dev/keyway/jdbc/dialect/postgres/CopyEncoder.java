package dev.keyway.jdbc.dialect.postgres;

import static dev.keyway.data.Durations.SECONDS_A_DAY;

import dev.keyway.data.Batch;
import dev.keyway.data.ByteBuilder;
import dev.keyway.data.Column;
import dev.keyway.data.Decimals;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.SqlType;
import java.math.BigDecimal;
import java.util.List;

/** Writes rows in the formats of PostgreSQL's COPY, without a header or a trailer. */
final class CopyEncoder {
  private static final int NUMERIC_BASE = 10_000;
  private static final int NEGATIVE = 0x4000;
  private static final long LONGEST_SPAN_SECONDS = Long.MAX_VALUE / 1_000_000 - 1;

  private final SqlType[] types;
  private final boolean binary;
  private final int[] digits = new int[7];
  private final ByteBuilder text = new ByteBuilder(64);

  CopyEncoder(List<SqlColumn> columns) {
    types = columns.stream().map(SqlColumn::type).toArray(SqlType[]::new);
    binary = isBinary(columns);
  }

  /** Whether every column has a binary form that Keyway knows. If not, all go as text. */
  static boolean isBinary(List<SqlColumn> columns) {
    return columns.stream().noneMatch(column -> column.type().form() == SqlType.Form.OPAQUE);
  }

  void encode(Batch batch, ByteBuilder out) {
    Column[] columns = batch.columns();
    for (int row = 0; row < batch.size(); row++) {
      if (binary) {
        writeShort(columns.length, out);
        for (int i = 0; i < columns.length; i++) {
          writeBinary(columns[i], row, types[i], out);
        }
      } else {
        for (int i = 0; i < columns.length; i++) {
          writeText(columns[i], row, out);
          out.write(i + 1 < columns.length ? '\t' : '\n');
        }
      }
    }
  }

  private void writeText(Column column, int row, ByteBuilder out) {
    if (column.isNull(row)) {
      out.write('\\');
      out.write('N');
      return;
    }
    text.resize(0);
    PostgresValues.print(column, row, text);
    for (int at = 0; at < text.size(); at++) {
      byte next = text.array()[at];
      if (next == '\\' || next == '\t' || next == '\n' || next == '\r') {
        out.write('\\');
      }
      out.write(next == '\t' ? 't' : next == '\n' ? 'n' : next == '\r' ? 'r' : next);
    }
  }

  private void writeBinary(Column column, int row, SqlType type, ByteBuilder out) {
    if (column.isNull(row)) {
      out.writeInt(-1);
      return;
    }
    long value = column.getLong(row);
    switch (type.kind()) {
      case TEXT, BYTES -> {
        out.writeInt(column.length(row));
        out.write(column.bytes(), column.offset(row), column.length(row));
      }
      case BOOLEAN -> writeInteger(value, 1, out);
      case INT -> writeInteger(value, type.size() / Byte.SIZE, out);
      case DOUBLE -> {
        boolean single = type.form() == SqlType.Form.SINGLE;
        writeInteger(
            single ? Float.floatToIntBits((float) column.getDouble(row)) : value,
            single ? 4 : 8,
            out);
      }
      case DECIMAL -> writeNumeric(column, row, out);
      case DATE -> writeInteger(days(column, row), 4, out);
      case TIME -> writeInteger(value / 1000, 8, out);
      case TIMESTAMP, TIMESTAMPTZ -> writeInteger(microseconds(column, row), 8, out);
      case UUID -> {
        java.util.UUID uuid = java.util.UUID.fromString(column.getString(row));
        out.writeInt(16);
        out.writeLong(uuid.getMostSignificantBits());
        out.writeLong(uuid.getLeastSignificantBits());
      }
    }
  }

  /** A day that is too far off to encode stays out of range, so that the server refuses it. */
  private static long days(Column column, int row) {
    long days = column.getLong(row) - PostgresValues.EPOCH_DAY;
    if (Math.abs(days) < Integer.MAX_VALUE) {
      return days;
    }
    return !PostgresValues.isInfinite(column, row)
        ? Integer.MAX_VALUE - 1
        : days > 0 ? Integer.MAX_VALUE : Integer.MIN_VALUE;
  }

  private static long microseconds(Column column, int row) {
    long seconds = column.getLong(row) - PostgresValues.EPOCH_DAY * SECONDS_A_DAY;
    if (Math.abs(seconds) < LONGEST_SPAN_SECONDS) {
      return seconds * 1_000_000 + column.nanos(row) / 1000;
    }
    return !PostgresValues.isInfinite(column, row)
        ? Long.MAX_VALUE - 1
        : seconds > 0 ? Long.MAX_VALUE : Long.MIN_VALUE;
  }

  private static void writeInteger(long value, int bytes, ByteBuilder out) {
    if (bytes == 8) {
      out.writeInt(8);
      out.writeLong(value);
    } else {
      // The length and the value in one word, of which only the start is kept.
      out.writeLong((long) bytes << 32 | ((value << (32 - 8 * bytes)) & 0xFFFFFFFFL));
      out.resize(out.size() - 4 + bytes);
    }
  }

  /** A numeric is digits in base 10,000, aligned at the point. The server drops spare zeros. */
  private void writeNumeric(Column column, int row, ByteBuilder out) {
    long unscaled = column.getLong(row);
    if (column.isWide(row) || unscaled == Long.MIN_VALUE) {
      writeWide(column.getDecimal(row), out);
      return;
    }
    int scale = column.scale(row);
    long rest = Math.abs(unscaled);
    int count = 0;
    if (scale % 4 != 0) {
      long unit = Decimals.powerOfTen(scale % 4);
      digits[count++] = (int) (rest % unit * Decimals.powerOfTen(4 - scale % 4));
      rest /= unit;
    }
    for (; rest != 0; rest /= NUMERIC_BASE) {
      digits[count++] = (int) (rest % NUMERIC_BASE);
    }
    writeNumericHeader(count, unscaled < 0, scale, out);
    while (count > 0) {
      writeShort(digits[--count], out);
    }
  }

  private static void writeWide(BigDecimal value, ByteBuilder out) {
    String aligned = value.unscaledValue().abs() + "0".repeat(-value.scale() & 3);
    writeNumericHeader((aligned.length() + 3) / 4, value.signum() < 0, value.scale(), out);
    for (int end = (aligned.length() - 1) % 4 + 1; end <= aligned.length(); end += 4) {
      writeShort(Integer.parseInt(aligned, Math.max(0, end - 4), end, 10), out);
    }
  }

  private static void writeNumericHeader(int count, boolean negative, int scale, ByteBuilder out) {
    int weight = count - 1 - (scale + 3) / 4;
    out.writeInt(8 + 2 * count);
    out.writeInt(count << 16 | (weight & 0xFFFF));
    out.writeInt((negative ? NEGATIVE << 16 : 0) | scale);
  }

  private static void writeShort(int value, ByteBuilder out) {
    out.writeInt(value << 16);
    out.resize(out.size() - 2);
  }
}
