package dev.keyway.match.sort;

import dev.keyway.data.Bytes;
import dev.keyway.data.Column;
import dev.keyway.data.Decimals;
import java.math.BigDecimal;
import java.math.RoundingMode;

/**
 * Normalised keys: a value as a sequence of longs, which order as the values do. Text gives seven
 * bytes a word, a decimal its whole part and then its fraction, and a timestamp its seconds and
 * then its nanoseconds.
 */
final class SortWords {
  private static final int TEXT_BYTES = 7;
  private static final BigDecimal LEAST = BigDecimal.valueOf(Long.MIN_VALUE);
  private static final BigDecimal GREATEST = BigDecimal.valueOf(Long.MAX_VALUE);

  private SortWords() {}

  /** One word of a value that is not NULL. A wide decimal has only its first. */
  static long word(Column column, int row, int depth) {
    return switch (column.type().kind()) {
      case TEXT, UUID, BYTES -> ofBytes(column, row, depth * TEXT_BYTES);
      case DECIMAL -> ofDecimal(column, row, depth);
      case DOUBLE -> ofDouble(column.getDouble(row));
      case TIMESTAMP, TIMESTAMPTZ -> depth == 0 ? column.getLong(row) : column.nanos(row);
      case BOOLEAN, INT, DATE, TIME -> column.getLong(row);
    };
  }

  /** Whether values that share this row's words so far may still differ. */
  static boolean continues(Column column, int row, int depth) {
    return switch (column.type().kind()) {
      case TEXT, UUID, BYTES -> column.length(row) > (depth + 1) * TEXT_BYTES;
      case DECIMAL, TIMESTAMP, TIMESTAMPTZ -> depth == 0;
      case DOUBLE, BOOLEAN, INT, DATE, TIME -> false;
    };
  }

  /**
   * The lowest byte says how many are left, so that a text comes before those that begin with it.
   */
  private static long ofBytes(Column column, int row, int skipped) {
    int left = column.length(row) - skipped;
    long bytes =
        Bytes.word(column.bytes(), column.offset(row) + skipped, Math.min(left, TEXT_BYTES));
    return (Long.reverseBytes(bytes) | Math.min(left, TEXT_BYTES + 1)) ^ Long.MIN_VALUE;
  }

  private static long ofDecimal(Column column, int row, int depth) {
    if (column.isWide(row)) {
      return column
          .getDecimal(row)
          .setScale(0, RoundingMode.FLOOR)
          .max(LEAST)
          .min(GREATEST)
          .longValueExact();
    }
    int scale = column.scale(row);
    long unit = Decimals.powerOfTen(scale);
    return depth == 0
        ? Math.floorDiv(column.getLong(row), unit)
        : Math.floorMod(column.getLong(row), unit)
            * Decimals.powerOfTen(Decimals.LONG_DIGITS - scale);
  }

  private static long ofDouble(double value) {
    long bits = Double.doubleToLongBits(value + 0.0);
    return bits ^ ((bits >> 63) >>> 1);
  }
}
