package dev.keyway.expression.eval;

import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Decimals;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/** Arithmetic on decimals and ints: in a long where the digits fit, and else in BigDecimal. */
public final class Exact {
  /** What {@link #shift} gives when a long is too small. */
  public static final long TOO_LARGE = Long.MIN_VALUE;

  /** The significant digits of a quotient that does not end. */
  public static final int QUOTIENT_DIGITS = 34;

  private static final int FEWEST_QUOTIENT_PLACES = 6;

  private Exact() {}

  /** A value times ten to a power that is not negative. */
  public static long shift(long value, int places) {
    if (places == 0) {
      return value;
    }
    return places > Decimals.LONG_DIGITS ? TOO_LARGE : times(value, Decimals.powerOfTen(places));
  }

  /** A value's digits at a scale no smaller than its own. */
  public static long unscaled(Column column, int row, int scale) {
    return column.isWide(row) ? TOO_LARGE : shift(column.getLong(row), scale - column.scale(row));
  }

  /** A sum, which is too large if either side is. */
  public static long plus(long left, long right) {
    long sum = left + right;
    boolean overflows = ((left ^ sum) & (right ^ sum)) < 0;
    return overflows || left == TOO_LARGE || right == TOO_LARGE ? TOO_LARGE : sum;
  }

  private static long times(long left, long right) {
    long low = left * right;
    return Math.multiplyHigh(left, right) == low >> 63 ? low : TOO_LARGE;
  }

  public static int signum(Column column, int row) {
    return column.isWide(row) ? column.getDecimal(row).signum() : Long.signum(column.getLong(row));
  }

  static int compare(Column left, Column right, int row) {
    int scale = Math.max(left.scale(row), right.scale(row));
    long one = unscaled(left, row, scale);
    long other = unscaled(right, row, scale);
    long difference = plus(one, -other);
    return difference == TOO_LARGE ? left.compare(row, right, row) : Long.signum(difference);
  }

  /** Adds with a sign of 1, and subtracts with -1. */
  public static void add(Column left, Column right, int sign, int row, ColumnBuilder out) {
    int scale = Math.max(left.scale(row), right.scale(row));
    long sum = plus(unscaled(left, row, scale), sign * unscaled(right, row, scale));
    if (sum != TOO_LARGE) {
      out.appendDecimal(sum, scale);
    } else {
      BigDecimal other = right.getDecimal(row);
      append(left.getDecimal(row).add(sign < 0 ? other.negate() : other), out);
    }
  }

  public static void multiply(Column left, Column right, int row, ColumnBuilder out) {
    int scale = left.scale(row) + right.scale(row);
    long product = times(left.getLong(row), right.getLong(row));
    if (left.isWide(row)
        || right.isWide(row)
        || scale > Decimals.LONG_DIGITS
        || product == TOO_LARGE) {
      append(left.getDecimal(row).multiply(right.getDecimal(row)), out);
    } else {
      out.appendDecimal(product, scale);
    }
  }

  public static void remainder(Column left, Column right, int row, ColumnBuilder out) {
    int scale = Math.max(left.scale(row), right.scale(row));
    long dividend = unscaled(left, row, scale);
    long divisor = unscaled(right, row, scale);
    if (dividend != TOO_LARGE && divisor != TOO_LARGE) {
      out.appendDecimal(dividend % divisor, scale);
    } else {
      BigDecimal one = left.getDecimal(row);
      BigDecimal other = right.getDecimal(row);
      int places = Math.max(one.scale(), other.scale());
      append(one.remainder(other).setScale(places, RoundingMode.UNNECESSARY), out);
    }
  }

  /** A quotient with at least the dividend's scale, rounded only if it needs over 34 digits. */
  public static void divide(Column left, Column right, int row, ColumnBuilder out) {
    if (!left.isWide(row) && !right.isWide(row)) {
      long divisor = right.getLong(row);
      long dividend = shift(left.getLong(row), right.scale(row));
      int last = Math.min(Decimals.LONG_DIGITS, left.scale(row) + FEWEST_QUOTIENT_PLACES);
      for (int scale = left.scale(row); scale <= last && dividend != TOO_LARGE; scale++) {
        if (dividend % divisor == 0) {
          out.appendDecimal(dividend / divisor, scale);
          return;
        }
        dividend = shift(dividend, 1);
      }
    }
    append(divide(left.getDecimal(row), right.getDecimal(row)), out);
  }

  public static BigDecimal divide(BigDecimal dividend, BigDecimal divisor) {
    int wholeDigits =
        dividend.precision() - dividend.scale() - (divisor.precision() - divisor.scale()) + 1;
    int digits =
        Math.max(QUOTIENT_DIGITS, wholeDigits + Math.max(dividend.scale(), FEWEST_QUOTIENT_PLACES));
    BigDecimal quotient = dividend.divide(divisor, new MathContext(digits, RoundingMode.HALF_UP));
    return quotient.setScale(
        Math.max(quotient.scale(), dividend.scale()), RoundingMode.UNNECESSARY);
  }

  /** A quotient rounded to 0 to 18 places, half away from zero. */
  public static void divideRounding(
      Column left, Column right, int places, int row, ColumnBuilder out) {
    int scale = Math.max(left.scale(row), right.scale(row));
    long dividend = unscaled(left, row, scale + places);
    long divisor = unscaled(right, row, scale);
    if (dividend != TOO_LARGE && divisor != TOO_LARGE) {
      out.appendDecimal(quotient(dividend, divisor, RoundingMode.HALF_UP), places);
    } else {
      append(left.getDecimal(row).divide(right.getDecimal(row), places, RoundingMode.HALF_UP), out);
    }
  }

  /** Rounds to so many places; fewer than 0 round to tens, hundreds and so on. */
  public static void round(
      Column column, int places, RoundingMode mode, int row, ColumnBuilder out) {
    if (!column.isWide(row) && places >= 0 && places <= Decimals.LONG_DIGITS) {
      int dropped = column.scale(row) - places;
      long rounded =
          dropped <= 0
              ? unscaled(column, row, places)
              : quotient(column.getLong(row), Decimals.powerOfTen(dropped), mode);
      if (rounded != TOO_LARGE) {
        out.appendDecimal(rounded, places);
        return;
      }
    }
    append(column.getDecimal(row).setScale(places, mode), out);
  }

  private static long quotient(long dividend, long divisor, RoundingMode mode) {
    long rest = Math.abs(dividend % divisor);
    int sign = Long.signum(dividend) * Long.signum(divisor);
    boolean goesOutward =
        switch (mode) {
          case HALF_UP -> rest >= Math.abs(divisor) - rest;
          case HALF_EVEN -> rest + Math.abs(dividend / divisor % 2) > Math.abs(divisor) - rest;
          case FLOOR -> sign < 0;
          case CEILING -> sign > 0;
          default -> false;
        };
    return dividend / divisor + (goesOutward && rest != 0 ? sign : 0);
  }

  public static void append(BigDecimal value, ColumnBuilder out) {
    if (Decimals.isTooLong(value)) {
      throw new RowFailure("the result has more than 1,000 digits on one side of the point");
    }
    out.appendDecimal(value);
  }
}
