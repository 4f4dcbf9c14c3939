package dev.keyway.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The values of one column of a batch. Immutable, so batches and threads share columns freely.
 *
 * <table>
 *   <caption>How each kind is stored</caption>
 *   <tr><th>Kind<th>Raw form<th>Object form
 *   <tr><td>text, uuid<td>UTF-8 in {@link #bytes}; a uuid in lower case<td>String, UUID
 *   <tr><td>bytes<td>{@link #bytes}<td>byte[]
 *   <tr><td>boolean, int<td>{@link #getLong}<td>Boolean, Long
 *   <tr><td>double<td>{@link #getDouble}<td>Double
 *   <tr><td>decimal<td>{@link #getLong} and {@link #scale}, unless {@link #isWide}<td>BigDecimal
 *   <tr><td>date<td>{@link #getLong}: days since 1970<td>LocalDate
 *   <tr><td>time<td>{@link #getLong}: nanoseconds of the day<td>LocalTime
 *   <tr><td>timestamp<td>{@link #getLong}: seconds since 1970, and {@link #nanos}<td>LocalDateTime
 *   <tr><td>timestamptz<td>the same, in UTC<td>OffsetDateTime
 * </table>
 *
 * <p>The raw getters do not check for NULL; they give zero for it, or an empty span of bytes.
 */
public final class Column {
  static final int WIDE = -1;

  static final int[] NO_PARTS = {};
  static final boolean[] NO_NULLS = {};

  private final Type type;
  private final int size;
  final long[] values;
  final int[] parts;
  final byte[] bytes;
  final boolean[] nulls;
  final @Nullable BareText bare;

  Column(Type type, int size, long[] values, int[] parts, byte[] bytes, boolean[] nulls) {
    this(type, size, values, parts, bytes, nulls, null);
  }

  private Column(
      Type type,
      int size,
      long[] values,
      int[] parts,
      byte[] bytes,
      boolean[] nulls,
      @Nullable BareText bare) {
    this.bare = bare;
    this.type = type;
    this.size = size;
    this.values = values;
    this.parts = parts;
    this.bytes = bytes;
    this.nulls = nulls;
  }

  /**
   * A column over bytes that the caller will not change again.
   *
   * @param spans each value's {@link #span}, which is empty for a NULL
   * @param nulls which rows are NULL, or null if none is
   */
  public static Column wrapBytes(
      Type type, int size, byte[] bytes, long[] spans, boolean @Nullable [] nulls) {
    return new Column(type, size, spans, NO_PARTS, bytes, nulls == null ? NO_NULLS : nulls);
  }

  /** Where a value lies in a column's bytes. */
  public static long span(int offset, int length) {
    return ((long) offset << 32) | length;
  }

  /** A column of values in their object form. */
  public static Column of(Type type, @Nullable Object... objects) {
    ColumnBuilder builder = new ColumnBuilder(type, objects.length);
    for (Object object : objects) {
      builder.append(object);
    }
    return builder.build();
  }

  /** One value, or NULL, repeated. */
  public static Column constant(Type type, @Nullable Object value, int size) {
    return of(type, value).gather(new int[size], size);
  }

  public Type type() {
    return type;
  }

  public int size() {
    return size;
  }

  /** False only if no row is NULL. */
  public boolean mayHaveNulls() {
    return nulls.length != 0;
  }

  public boolean isNull(int row) {
    return nulls.length != 0 && nulls[row];
  }

  public long getLong(int row) {
    return values[row];
  }

  public boolean getBoolean(int row) {
    return values[row] != 0;
  }

  public double getDouble(int row) {
    return Double.longBitsToDouble(values[row]);
  }

  /** A timestamp's fraction of a second. */
  public int nanos(int row) {
    return parts[row];
  }

  /** A decimal's digits after the point, never negative unless it is wide; 0 for an int. */
  public int scale(int row) {
    return parts.length == 0 ? 0 : parts[row];
  }

  /** Whether a decimal has too many digits for {@link #getLong}. */
  public boolean isWide(int row) {
    return scale(row) == WIDE;
  }

  /** Whether any row from one up to, but without, another is a wide decimal. */
  public boolean hasWide(int from, int to) {
    int signs = 0;
    for (int row = from; row < Math.min(to, parts.length); row++) {
      signs |= parts[row];
    }
    return signs < 0;
  }

  /** A decimal or an int. */
  public BigDecimal getDecimal(int row) {
    return isWide(row)
        ? new BigDecimal(getString(row))
        : BigDecimal.valueOf(values[row], scale(row));
  }

  /** The array that {@link #offset} and {@link #length} point into. Callers must not change it. */
  public byte[] bytes() {
    return bytes;
  }

  public int offset(int row) {
    return (int) (values[row] >>> 32);
  }

  public int length(int row) {
    return (int) values[row];
  }

  /** A text or a uuid. */
  public String getString(int row) {
    return new String(bytes, offset(row), length(row), UTF_8);
  }

  /** A value in its object form. */
  public @Nullable Object get(int row) {
    if (isNull(row)) {
      return null;
    }
    return switch (type.kind()) {
      case TEXT -> getString(row);
      case UUID -> java.util.UUID.fromString(getString(row));
      case BYTES -> Arrays.copyOfRange(bytes, offset(row), offset(row) + length(row));
      case BOOLEAN -> getBoolean(row);
      case INT -> values[row];
      case DOUBLE -> getDouble(row);
      case DECIMAL -> getDecimal(row);
      case DATE -> LocalDate.ofEpochDay(values[row]);
      case TIME -> LocalTime.ofNanoOfDay(values[row]);
      case TIMESTAMP -> LocalDateTime.ofEpochSecond(values[row], parts[row], ZoneOffset.UTC);
      case TIMESTAMPTZ -> Instant.ofEpochSecond(values[row], parts[row]).atOffset(ZoneOffset.UTC);
    };
  }

  /** A value as a text file would hold it, for messages and displays. */
  public @Nullable String text(int row) {
    if (isNull(row)) {
      return null;
    }
    ByteBuilder out = new ByteBuilder(32);
    TextPrinter.print(this, row, out);
    return out.toString();
  }

  /** The same values under another type that stores them the same way. */
  public Column retype(Type newType) {
    return new Column(newType, size, values, parts, bytes, nulls, bare);
  }

  /** The same text, with the caller's promise that it is bare. */
  public Column knownAs(BareText promise) {
    return new Column(type, size, values, parts, bytes, nulls, promise);
  }

  /** Whether the text is known to be {@link BareText} with this delimiter. */
  public boolean isKnownBare(byte delimiter) {
    return bare != null && bare.delimiter() == delimiter;
  }

  /** Whether the text is known to be ASCII, with no spaces around it. */
  public boolean isKnownBareAscii() {
    return bare != null && bare.isAscii();
  }

  /** The first {@code count} of these rows, in their order; -1 gives NULL. Shares the bytes. */
  public Column gather(int[] rows, int count) {
    long[] newValues = new long[count];
    boolean lacksRows = gather(values, rows, newValues);
    return new Column(
        type,
        count,
        newValues,
        type.kind().hasSecondPart() ? gatherParts(rows, count) : NO_PARTS,
        bytes,
        lacksRows || mayHaveNulls() ? gatherNulls(rows, count) : NO_NULLS,
        bare);
  }

  /** Returns whether any row was -1. */
  private static boolean gather(long[] values, int[] rows, long[] gathered) {
    int signs = 0;
    for (int i = 0; i < gathered.length; i++) {
      int row = rows[i];
      signs |= row;
      gathered[i] = row < 0 ? 0 : values[row];
    }
    return signs < 0;
  }

  private int[] gatherParts(int[] rows, int count) {
    int[] gathered = new int[count];
    for (int i = 0; i < count; i++) {
      gathered[i] = rows[i] < 0 ? 0 : parts[rows[i]];
    }
    return gathered;
  }

  private boolean[] gatherNulls(int[] rows, int count) {
    boolean[] gathered = new boolean[count];
    boolean any = false;
    for (int i = 0; i < count; i++) {
      gathered[i] = rows[i] < 0 || isNull(rows[i]);
      any |= gathered[i];
    }
    return any ? gathered : NO_NULLS;
  }

  /** The length of a row's bytes; 0 for a value that has none, as any number but a wide decimal. */
  int byteLength(int row) {
    return type.kind().isBytes() || isWide(row) ? length(row) : 0;
  }

  /**
   * Appends the bytes of the rows from one up to, but without, another, with nothing between them.
   */
  void writeBytes(int from, int to, ByteBuilder out) {
    if (!type.kind().isBytes()) {
      IntStream.range(from, to)
          .filter(this::isWide)
          .forEach(row -> out.write(bytes, offset(row), length(row)));
      return;
    }
    int start = from < to ? offset(from) : 0;
    long total = 0;
    long gaps = 0;
    for (int row = from; row < to; row++) {
      gaps |= offset(row) - start - total;
      total += length(row);
    }
    byte[] target = out.reserve((int) Math.min(Integer.MAX_VALUE, total + Bytes.SLACK));
    if (gaps == 0) {
      out.write(bytes, start, (int) total);
      return;
    }
    int at = out.size();
    for (int row = from; row < to; row++) {
      Bytes.copy(bytes, offset(row), target, at, length(row));
      at += length(row);
    }
    out.resize(at);
  }

  /** The same values in arrays of their own, with their bytes in the rows' order. */
  public Column compact() {
    if (!type.kind().isBytes() && !hasWide(0, size)) {
      return this;
    }
    ColumnBuilder copy = new ColumnBuilder(type, size);
    copy.appendAll(this);
    return copy.build();
  }

  /** The bytes that a copy of these values would take. */
  public long byteSize() {
    long total = size * (parts.length == 0 ? 8L : 12L);
    if (type.kind().isBytes()) {
      for (int row = 0; row < size; row++) {
        total += length(row);
      }
    }
    return total;
  }

  /**
   * Orders a value against one of the same kind, where an int counts as a decimal. Numbers go by
   * value, and text by code point. Neither may be NULL.
   */
  public int compare(int row, Column other, int otherRow) {
    Type.Kind kind = type.kind();
    if (kind.isBytes()) {
      int from = offset(row);
      int otherFrom = other.offset(otherRow);
      return Arrays.compareUnsigned(
          bytes,
          from,
          from + length(row),
          other.bytes,
          otherFrom,
          otherFrom + other.length(otherRow));
    }
    if (kind == Type.Kind.DOUBLE) {
      return Double.compare(getDouble(row) + 0.0, other.getDouble(otherRow) + 0.0);
    }
    int part = scale(row);
    int otherPart = other.scale(otherRow);
    if (part == otherPart && part != WIDE) {
      return Long.compare(values[row], other.values[otherRow]);
    }
    if (kind.isNumber()) {
      return getDecimal(row).compareTo(other.getDecimal(otherRow));
    }
    int order = Long.compare(values[row], other.values[otherRow]);
    return order != 0 ? order : Integer.compare(part, otherPart);
  }

  /** Whether two values compare as equal, or are both NULL. */
  public boolean same(int row, Column other, int otherRow) {
    return (isNull(row) || other.isNull(otherRow))
        ? (isNull(row) && other.isNull(otherRow))
        : compare(row, other, otherRow) == 0;
  }
}
