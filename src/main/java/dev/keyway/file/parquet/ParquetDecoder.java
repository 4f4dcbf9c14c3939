package dev.keyway.file.parquet;

import static dev.keyway.data.Durations.NANOS_A_SECOND;
import static dev.keyway.data.Durations.SECONDS_A_DAY;

import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Decimals;
import dev.keyway.data.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.UUID;
import java.util.function.ToLongFunction;
import org.apache.parquet.column.values.ValuesReader;

/** Moves the next value of a Parquet page into a column. */
@FunctionalInterface
interface ParquetDecoder {
  void decode(ValuesReader in, ColumnBuilder out);

  static ParquetDecoder of(ParquetColumn column) {
    Type.Kind kind = column.type().kind();
    if (kind != Type.Kind.DECIMAL
        && kind.isBytes() != column.element().type.name().endsWith("BYTE_ARRAY")) {
      throw new IllegalArgumentException(
          "a " + column.type() + " cannot be stored as " + column.element().type);
    }
    return switch (column.element().type) {
      case BOOLEAN -> (in, out) -> out.appendBoolean(in.readBoolean());
      case DOUBLE -> (in, out) -> out.appendDouble(in.readDouble());

      case FLOAT -> (in, out) -> out.appendDouble(Decimals.widen(in.readFloat()));
      case INT32 ->
          ofWhole(
              column,
              column.isUnsigned()
                  ? in -> Integer.toUnsignedLong(in.readInteger())
                  : ValuesReader::readInteger);
      case INT64 ->
          column.isUnsigned()
              ? (in, out) -> out.appendDecimal(new BigDecimal(Long.toUnsignedString(in.readLong())))
              : ofWhole(column, ValuesReader::readLong);
      case INT96 -> ParquetDecoder::decodeJulian;
      case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> ofBytes(column.type());
    };
  }

  private static ParquetDecoder ofWhole(ParquetColumn column, ToLongFunction<ValuesReader> whole) {
    long units = column.unitsASecond();
    long nanos = NANOS_A_SECOND / units;
    int scale = column.type().scale();
    return switch (column.type().kind()) {
      case DECIMAL -> (in, out) -> out.appendDecimal(whole.applyAsLong(in), scale);
      case TIME -> (in, out) -> out.appendLong(whole.applyAsLong(in) * nanos);
      case TIMESTAMP, TIMESTAMPTZ ->
          (in, out) -> {
            long value = whole.applyAsLong(in);
            out.appendTimestamp(
                Math.floorDiv(value, units), (int) (Math.floorMod(value, units) * nanos));
          };
      default -> (in, out) -> out.appendLong(whole.applyAsLong(in));
    };
  }

  private static ParquetDecoder ofBytes(Type type) {
    return switch (type.kind()) {
      case DECIMAL ->
          (in, out) ->
              out.appendDecimal(
                  new BigDecimal(new BigInteger(in.readBytes().getBytesUnsafe()), type.scale()));
      case UUID ->
          (in, out) -> {
            ByteBuffer value = in.readBytes().toByteBuffer().order(ByteOrder.BIG_ENDIAN);
            out.append(new UUID(value.getLong(), value.getLong()));
          };
      default ->
          (in, out) -> {
            ByteBuffer value = in.readBytes().toByteBuffer();
            out.appendBytes(
                value.array(), value.arrayOffset() + value.position(), value.remaining());
          };
    };
  }

  /** The timestamp of Hive and older Spark: nanoseconds of the day, then a Julian day. */
  private static void decodeJulian(ValuesReader in, ColumnBuilder out) {
    ByteBuffer value = in.readBytes().toByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
    long nanos = value.getLong();
    long epochDay = value.getInt() - 2_440_588L;
    out.appendTimestamp(
        epochDay * SECONDS_A_DAY + Math.floorDiv(nanos, NANOS_A_SECOND),
        (int) Math.floorMod(nanos, NANOS_A_SECOND));
  }
}
