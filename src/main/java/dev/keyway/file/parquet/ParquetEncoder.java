package dev.keyway.file.parquet;

import static dev.keyway.data.Durations.NANOS_A_SECOND;

import dev.keyway.data.Column;
import dev.keyway.data.Decimals;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Type;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.io.api.Binary;

/** Moves a value that is not NULL from a column into Parquet's writer. */
@FunctionalInterface
interface ParquetEncoder {
  /** The definition level of a value that is present. Its repetition level is always 0. */
  int PRESENT = 1;

  void encode(Column in, int row, ColumnWriter out);

  static ParquetEncoder of(ParquetColumn column) {
    long units = column.unitsASecond();
    long nanos = NANOS_A_SECOND / units;
    return switch (column.type().kind()) {
      case BOOLEAN -> (in, row, out) -> out.write(in.getLong(row) != 0, 0, PRESENT);
      case INT -> (in, row, out) -> out.write(in.getLong(row), 0, PRESENT);
      case DOUBLE -> (in, row, out) -> out.write(in.getDouble(row), 0, PRESENT);
      case DECIMAL -> ParquetEncoder::encodeDecimal;
      case DATE -> (in, row, out) -> out.write(epochDay(in, row, column.name()), 0, PRESENT);
      case TIME -> (in, row, out) -> out.write(in.getLong(row) / nanos, 0, PRESENT);
      case TIMESTAMP, TIMESTAMPTZ ->
          (in, row, out) -> out.write(in.getLong(row) * units + in.nanos(row) / nanos, 0, PRESENT);
      case UUID ->
          (in, row, out) ->
              out.write(
                  Binary.fromConstantByteArray(
                      HexFormat.of().parseHex(in.getString(row).replace("-", ""))),
                  0,
                  PRESENT);
      case TEXT, BYTES -> throw new IllegalArgumentException("text has a writer of its own");
    };
  }

  private static int epochDay(Column in, int row, String name) {
    int day = (int) in.getLong(row);
    if (day != in.getLong(row)) {
      Rejects.FAIL
          .inColumn(name)
          .reject(
              row,
              KeywayException.quote(in.text(row))
                  + " is beyond the dates of Parquet; convert the column to text");
    }
    return day;
  }

  private static void encodeDecimal(Column in, int row, ColumnWriter out) {
    Type type = in.type();
    long low = in.getLong(row);
    long high = low >> 63;
    if (in.scale(row) != type.scale()) {
      BigInteger unscaled =
          in.getDecimal(row).setScale(type.scale(), RoundingMode.UNNECESSARY).unscaledValue();
      low = unscaled.longValue();
      high = unscaled.shiftRight(64).longValue();
    }
    if (type.precision() <= Decimals.LONG_DIGITS) {
      out.write(low, 0, PRESENT);
    } else {
      byte[] bytes = ByteBuffer.allocate(16).putLong(high).putLong(low).array();
      out.write(Binary.fromConstantByteArray(bytes), 0, PRESENT);
    }
  }
}
