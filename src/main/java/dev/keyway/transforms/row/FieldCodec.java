package dev.keyway.transforms.row;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Decimals;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CoderException;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.Schema.LogicalType;
import org.apache.beam.sdk.schemas.SchemaCoder;
import org.apache.beam.sdk.schemas.logicaltypes.EnumerationType;
import org.apache.beam.sdk.schemas.logicaltypes.MicrosInstant;
import org.apache.beam.sdk.schemas.logicaltypes.NanosInstant;
import org.apache.beam.sdk.schemas.logicaltypes.PassThroughLogicalType;
import org.apache.beam.sdk.schemas.logicaltypes.SqlTypes;
import org.apache.beam.sdk.schemas.logicaltypes.Timestamp;
import org.apache.beam.sdk.util.CoderUtils;
import org.joda.time.ReadableInstant;

/**
 * Moves the values of one Beam type into a column and back. Neither function sees NULL.
 *
 * @param isOpaque whether the column holds what the type's coder wrote, which means nothing here
 */
record FieldCodec(Type type, Writer writer, Reader reader, boolean isOpaque)
    implements Serializable {
  /** Appends a field's value. */
  interface Writer extends Serializable {
    void write(Object value, ColumnBuilder out);
  }

  /** Gives a field's value. */
  interface Reader extends Serializable {
    Object read(Column column, int row);
  }

  private static final FieldType INSTANT = FieldType.logicalType(Timestamp.NANOS);

  private static final Map<Class<?>, FieldType> BY_CLASS =
      Map.ofEntries(
          Map.entry(String.class, FieldType.STRING),
          Map.entry(Boolean.class, FieldType.BOOLEAN),
          Map.entry(Byte.class, FieldType.BYTE),
          Map.entry(Short.class, FieldType.INT16),
          Map.entry(Integer.class, FieldType.INT32),
          Map.entry(Long.class, FieldType.INT64),
          Map.entry(Float.class, FieldType.FLOAT),
          Map.entry(Double.class, FieldType.DOUBLE),
          Map.entry(BigDecimal.class, FieldType.DECIMAL),
          Map.entry(byte[].class, FieldType.BYTES),
          Map.entry(LocalDate.class, beamType(Type.DATE)),
          Map.entry(LocalTime.class, beamType(Type.TIME)),
          Map.entry(LocalDateTime.class, beamType(Type.TIMESTAMP)),
          Map.entry(UUID.class, beamType(Type.UUID)),
          Map.entry(Instant.class, INSTANT));

  /** The Beam type that holds every value of one of ours. */
  static FieldType beamType(Type type) {
    return switch (type.kind()) {
      case TEXT -> FieldType.STRING;
      case BOOLEAN -> FieldType.BOOLEAN;
      case INT -> FieldType.INT64;
      case DECIMAL -> FieldType.DECIMAL;
      case DOUBLE -> FieldType.DOUBLE;
      case DATE -> FieldType.logicalType(SqlTypes.DATE);
      case TIME -> FieldType.logicalType(SqlTypes.TIME);
      case TIMESTAMP -> FieldType.logicalType(SqlTypes.DATETIME);
      case TIMESTAMPTZ -> INSTANT;
      case UUID -> FieldType.logicalType(SqlTypes.UUID);
      case BYTES -> FieldType.BYTES;
    };
  }

  /** The codec for a default or a parameter. */
  static FieldCodec ofValue(Object value) {
    FieldType type =
        value instanceof ReadableInstant ? FieldType.DATETIME : BY_CLASS.get(value.getClass());
    if (type == null) {
      throw KeywayException.invalid(
          "a "
              + value.getClass().getName()
              + " is not a column's value; give a String, Boolean, number, byte[], UUID, LocalDate, LocalTime, LocalDateTime or Instant");
    }
    return of(type);
  }

  static FieldCodec of(FieldType type) {
    return switch (type.getTypeName()) {
      case STRING ->
          of(Type.TEXT, (value, out) -> out.appendString(value.toString()), Column::getString);
      case BOOLEAN -> plain(Type.BOOLEAN);
      case BYTE -> whole((column, row) -> (byte) column.getLong(row));
      case INT16 -> whole((column, row) -> (short) column.getLong(row));
      case INT32 -> whole((column, row) -> (int) column.getLong(row));
      case INT64 -> whole(Column::getLong);
      case FLOAT ->
          of(
              Type.DOUBLE,
              (value, out) -> out.appendDouble(Decimals.widen((Float) value)),
              (column, row) -> (float) column.getDouble(row));
      case DOUBLE -> plain(Type.DOUBLE);
      case DECIMAL ->
          of(
              Type.DECIMAL,
              (value, out) -> out.appendDecimal(bounded((BigDecimal) value)),
              Column::getDecimal);
      case BYTES -> plain(Type.BYTES);
      case DATETIME ->
          of(
              Type.TIMESTAMPTZ,
              (value, out) ->
                  append(Instant.ofEpochMilli(((ReadableInstant) value).getMillis()), out),
              (column, row) ->
                  org.joda.time.Instant.ofEpochMilli(instant(column, row).toEpochMilli()));
      case LOGICAL_TYPE -> logical(type, requireNonNull(type.getLogicalType()));
      case ARRAY, ITERABLE, MAP, ROW ->
          opaque(SchemaCoder.coderForFieldType(type.withNullable(false)));
    };
  }

  private static FieldCodec of(Type type, Writer writer, Reader reader) {
    return new FieldCodec(type, writer, reader, false);
  }

  private static FieldCodec logical(FieldType type, LogicalType<?, ?> logical) {
    for (Type own : List.of(Type.DATE, Type.TIME, Type.TIMESTAMP, Type.UUID)) {
      if (requireNonNull(beamType(own).getLogicalType()).getClass().isInstance(logical)) {
        return plain(own);
      }
    }
    if (logical instanceof Timestamp
        || logical instanceof MicrosInstant
        || logical instanceof NanosInstant) {
      return of(
          Type.TIMESTAMPTZ, (value, out) -> append((Instant) value, out), FieldCodec::instant);
    }
    if (logical instanceof EnumerationType names) {
      return of(
          Type.TEXT,
          (value, out) -> out.appendString(names.toString((EnumerationType.Value) value)),
          (column, row) -> names.valueOf(column.getString(row)));
    }
    return logical instanceof PassThroughLogicalType
        ? of(logical.getBaseType())
        : opaque(SchemaCoder.coderForFieldType(type.withNullable(false)));
  }

  /** For a type whose values are the same objects in Beam and here. */
  private static FieldCodec plain(Type type) {
    return of(
        type, (value, out) -> out.append(value), (column, row) -> requireNonNull(column.get(row)));
  }

  private static FieldCodec whole(Reader reader) {
    return of(Type.INT, (value, out) -> out.appendLong(((Number) value).longValue()), reader);
  }

  private static FieldCodec opaque(Coder<Object> coder) {
    Writer writer =
        (value, out) -> {
          try {
            out.append(CoderUtils.encodeToByteArray(coder, value));
          } catch (CoderException e) {
            throw new UncheckedIOException(e);
          }
        };
    Reader reader =
        (column, row) -> {
          try {
            return CoderUtils.decodeFromByteArray(coder, (byte[]) requireNonNull(column.get(row)));
          } catch (CoderException e) {
            throw new UncheckedIOException(e);
          }
        };
    return new FieldCodec(Type.BYTES, writer, reader, true);
  }

  private static BigDecimal bounded(BigDecimal value) {
    if (Decimals.isTooLong(value)) {
      throw KeywayException.failed(
          "the decimal %s has more than %s digits on one side of its point; round it before the lookup"
              .formatted(KeywayException.quote(value.toString()), Type.MAX_PRECISION));
    }
    return value;
  }

  private static void append(Instant moment, ColumnBuilder out) {
    out.appendTimestamp(moment.getEpochSecond(), moment.getNano());
  }

  private static Instant instant(Column column, int row) {
    return Instant.ofEpochSecond(column.getLong(row), column.nanos(row));
  }

  /** Whether the Beam type, which may be narrower than ours, can hold a column's first value. */
  boolean holds(Column value) {
    ColumnBuilder back = new ColumnBuilder(type, 1);
    try {
      writer.write(reader.read(value, 0), back);
    } catch (IllegalArgumentException | ArithmeticException outOfRange) {
      return false;
    }
    return value.same(0, back.build(), 0);
  }
}
