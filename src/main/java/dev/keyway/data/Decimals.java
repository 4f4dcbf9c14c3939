package dev.keyway.data;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.stream.LongStream;

/** Stores exact numbers in a numeric column, refusing any that would lose a digit. */
public final class Decimals {
  /** The digits that always fit in a long. */
  public static final int LONG_DIGITS = 18;

  private static final long[] POWERS =
      LongStream.iterate(1, n -> n * 10).limit(LONG_DIGITS + 1).toArray();

  private Decimals() {}

  /** Whether a value has more digits on one side of its point than a decimal may. */
  public static boolean isTooLong(BigDecimal value) {
    return value.scale() > Type.MAX_PRECISION
        || (long) value.precision() - value.scale() > Type.MAX_PRECISION;
  }

  /**
   * The double with a float's shortest digits, 0.1 and not 0.10000000149, if it gives the float
   * back.
   */
  public static double widen(float value) {
    double written = Double.parseDouble(NumberOutput.toString(value, true));
    return (float) written == value ? written : value;
  }

  /** Ten to the power of 0 to 18. */
  public static long powerOfTen(int exponent) {
    return POWERS[exponent];
  }

  /** Appends {@code unscaled / 10^scale} and returns true, or returns false if it does not fit. */
  public static boolean append(long unscaled, int scale, ColumnBuilder out) {
    Type type = out.type();
    if (type.kind() == Type.Kind.DECIMAL) {
      if (type.precision() == 0) {
        out.appendDecimal(unscaled, scale);
        return true;
      }
      int padding = type.scale() - scale;
      if (padding >= 0 && type.scale() <= LONG_DIGITS) {
        long limit = POWERS[Math.min(type.precision(), LONG_DIGITS) - padding];
        if (unscaled < limit && unscaled > -limit) {
          out.appendDecimal(unscaled * POWERS[padding], type.scale());
          return true;
        }
      }
    } else if (type.kind() == Type.Kind.INT && scale == 0) {
      out.appendLong(unscaled);
      return true;
    } else if (type.kind() == Type.Kind.DOUBLE && unscaled < 1L << 53 && unscaled > -(1L << 53)) {
      // Both operands are exact, so the quotient is the nearest double.
      out.appendDouble((double) unscaled / (double) POWERS[scale]);
      return true;
    }
    return append(BigDecimal.valueOf(unscaled, scale), out);
  }

  /** Appends a number and returns true, or returns false if it does not fit. */
  public static boolean append(BigDecimal value, ColumnBuilder out) {
    Type type = out.type();
    if (type.kind() == Type.Kind.DOUBLE) {
      double nearest = Double.parseDouble(value.toString());
      if (Double.isFinite(nearest)) {
        out.appendDouble(nearest);
      }
      return Double.isFinite(nearest);
    }
    if (value.scale() > Type.MAX_PRECISION
        || (long) value.precision() - value.scale() > Type.MAX_PRECISION) {
      return false;
    }
    try {
      if (type.kind() == Type.Kind.INT) {
        out.appendLong(value.longValueExact());
      } else if (type.precision() == 0) {
        out.appendDecimal(value);
      } else {
        BigDecimal scaled = value.setScale(type.scale(), RoundingMode.UNNECESSARY);
        if (scaled.precision() > type.precision()) {
          return false;
        }
        out.appendDecimal(scaled);
      }
      return true;
    } catch (ArithmeticException digitsLost) {
      return false;
    }
  }
}
