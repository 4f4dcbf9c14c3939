package dev.keyway.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Builds one {@link Column}, which says what the raw forms mean. Checks no value against the type.
 */
public final class ColumnBuilder {
  private static final int SHORT_TEXT = 24;
  private static final int LARGEST_NARROW_SCALE = 18;

  private final Type type;
  private final ByteBuilder bytes = new ByteBuilder(0);
  private long[] values;
  private int[] parts;
  private boolean[] nulls = Column.NO_NULLS;
  private int size;

  /** What is known of the first so many values, if they came whole from columns of bare text. */
  private @Nullable BareText bare;

  private int bareRows;

  public ColumnBuilder(Type type, int expectedRows) {
    this.type = type;
    values = new long[Math.max(1, expectedRows)];
    parts = type.kind().hasSecondPart() ? new int[values.length] : Column.NO_PARTS;
  }

  public Type type() {
    return type;
  }

  public int size() {
    return size;
  }

  public long byteSize() {
    return size * 12L + bytes.size();
  }

  public void appendNull() {
    appendLong(0);
    if (nulls.length == 0) {
      nulls = new boolean[values.length];
    }
    nulls[size - 1] = true;
  }

  /** An int, a date, a time, a whole decimal or a whole second. */
  public void appendLong(long value) {
    if (size == values.length) {
      grow(1);
    }
    values[size++] = value;
  }

  private void grow(int more) {
    int capacity = Math.max(size + more, size * 2);
    values = Arrays.copyOf(values, capacity);
    parts = parts.length == 0 ? parts : Arrays.copyOf(parts, capacity);
    nulls = nulls.length == 0 ? nulls : Arrays.copyOf(nulls, capacity);
  }

  public void appendBoolean(boolean value) {
    appendLong(value ? 1 : 0);
  }

  public void appendDouble(double value) {
    appendLong(Double.doubleToLongBits(value));
  }

  public void appendTimestamp(long seconds, int nanos) {
    appendLong(seconds);
    parts[size - 1] = nanos;
  }

  /** A decimal with a scale of 0 to 18. */
  public void appendDecimal(long unscaled, int scale) {
    appendLong(unscaled);
    parts[size - 1] = scale;
  }

  public void appendDecimal(BigDecimal value) {
    BigDecimal plain = value.scale() < 0 ? value.setScale(0, RoundingMode.UNNECESSARY) : value;
    if (plain.scale() <= LARGEST_NARROW_SCALE && plain.unscaledValue().bitLength() < Long.SIZE) {
      appendDecimal(plain.unscaledValue().longValue(), plain.scale());
    } else {
      appendString(plain.toPlainString());
      parts[size - 1] = Column.WIDE;
    }
  }

  public void appendBytes(byte[] source, int offset, int length) {
    bytes.write(source, offset, length);
    appendWritten(length);
  }

  public void appendString(String value) {
    if (value.length() > SHORT_TEXT || !appendAscii(value)) {
      byte[] encoded = value.getBytes(UTF_8);
      appendBytes(encoded, 0, encoded.length);
    }
  }

  /** Copies text with no array between. Returns false, having added nothing, unless it is ASCII. */
  private boolean appendAscii(String text) {
    int length = text.length();
    byte[] target = bytes.reserve(length);
    int at = bytes.size();
    int seen = 0;
    for (int i = 0; i < length; i++) {
      char next = text.charAt(i);
      seen |= next;
      target[at + i] = (byte) next;
    }
    if (seen >= 0x80) {
      return false;
    }
    bytes.resize(at + length);
    appendWritten(length);
    return true;
  }

  /** Where a caller may write a value's bytes, before {@link #appendWritten}. */
  public ByteBuilder bytes() {
    return bytes;
  }

  /** Makes the last {@code length} of {@link #bytes} a value. */
  public void appendWritten(int length) {
    appendLong(Column.span(bytes.size() - length, length));
  }

  /** Copies a value from a column of the same kind. */
  public void appendFrom(Column column, int row) {
    if (column.isNull(row)) {
      appendNull();
      return;
    }
    if (type.kind().isBytes() || column.isWide(row)) {
      appendBytes(column.bytes, column.offset(row), column.length(row));
    } else {
      appendLong(column.values[row]);
    }
    if (parts.length != 0) {
      parts[size - 1] = column.scale(row);
    }
  }

  public void appendAll(Column column) {
    appendRange(column, 0, column.size());
  }

  /** Copies the values from one row up to, but without, another. */
  void appendRange(Column column, int from, int to) {
    int count = to - from;
    if (count > values.length - size) {
      grow(count);
    }
    if (column.mayHaveNulls()) {
      nulls = nulls.length == 0 ? new boolean[values.length] : nulls;
      System.arraycopy(column.nulls, from, nulls, size, count);
    }
    if (parts.length != 0 && column.parts.length != 0) {
      System.arraycopy(column.parts, from, parts, size, count);
    }
    System.arraycopy(column.values, from, values, size, count);
    if (type.kind().isBytes() || column.hasWide(from, to)) {
      copyBytes(column, from, to);
    }
    if (bareRows == size && column.bare != null) {
      bare = column.bare.and(size == 0 ? column.bare : bare);
      bareRows += count;
    }
    size += count;
  }

  /** Copies the bytes of the rows that are being appended, and points those rows to the copies. */
  private void copyBytes(Column column, int from, int to) {
    int at = bytes.size();
    column.writeBytes(from, to, bytes);
    boolean isBytes = type.kind().isBytes();
    for (int row = size; row < size + to - from; row++) {
      if (isBytes || parts[row] == Column.WIDE) {
        int length = (int) values[row];
        values[row] = Column.span(at, length);
        at += length;
      }
    }
  }

  /** Appends a value in its object form, or NULL. */
  public void append(@Nullable Object value) {
    if (value == null) {
      appendNull();
      return;
    }
    switch (type.kind()) {
      case TEXT, UUID -> appendString(value.toString());
      case BYTES -> appendBytes((byte[]) value, 0, ((byte[]) value).length);
      case BOOLEAN -> appendBoolean((Boolean) value);
      case INT -> appendLong(((Number) value).longValue());
      case DOUBLE -> appendDouble(((Number) value).doubleValue());
      case DECIMAL -> appendDecimal((BigDecimal) value);
      case DATE -> appendLong(((LocalDate) value).toEpochDay());
      case TIME -> appendLong(((LocalTime) value).toNanoOfDay());
      case TIMESTAMP -> appendMoment(((LocalDateTime) value).toInstant(ZoneOffset.UTC));
      case TIMESTAMPTZ -> appendMoment(((OffsetDateTime) value).toInstant());
    }
  }

  private void appendMoment(Instant moment) {
    appendTimestamp(moment.getEpochSecond(), moment.getNano());
  }

  /** The values so far, without a copy. Appending more leaves the result as it is. */
  public Column build() {

    Column column =
        new Column(
            type, size, values, parts, bytes.reserve(bytes.size() == 0 ? 0 : Bytes.SLACK), nulls);
    return bare != null && bareRows == size ? column.knownAs(bare) : column;
  }
}
