package dev.keyway.expression.window;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.ByteBuilder;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Decimals;
import dev.keyway.data.KeywayException;
import dev.keyway.expression.aggregate.DoubleSum;
import dev.keyway.expression.eval.Exact;
import dev.keyway.expression.eval.Kernel;
import dev.keyway.spill.PagedRows;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A fold to which a value is added as it enters the frame, and from which it is taken as it leaves.
 */
abstract class SlidingTotal implements FrameFold {
  private final Cursor entering;
  private final Cursor leaving;
  private long low;
  private long high;
  private long count;

  SlidingTotal(PagedRows rows, int column) {
    entering = new Cursor(rows, column);
    leaving = new Cursor(rows, column);
  }

  /** Forgets all values. */
  abstract void clear();

  /** Adds a value that is not NULL if the sign is 1, and takes the oldest one away if it is -1. */
  abstract void change(Column values, int row, int sign);

  /** Appends the result of so many values. */
  abstract void appendResult(long values, ColumnBuilder out);

  @Override
  public final void append(long start, long end, ColumnBuilder out) {
    if (start >= high) {
      clear();
      count = 0;
      low = start;
      high = start;
    }
    while (low < start) {
      move(leaving, low++, -1);
    }
    while (high < end) {
      move(entering, high++, 1);
    }
    appendResult(count, out);
  }

  private void move(Cursor cursor, long position, int sign) {
    int at = cursor.seek(position);
    if (!cursor.column().isNull(at)) {
      count += sign;
      change(cursor.column(), at, sign);
    }
  }

  /** COUNT. */
  static final class OfRows extends SlidingTotal {
    OfRows(PagedRows rows, int column) {
      super(rows, column);
    }

    @Override
    void clear() {}

    @Override
    void change(Column values, int row, int sign) {}

    @Override
    void appendResult(long values, ColumnBuilder out) {
      out.appendLong(values);
    }
  }

  /**
   * SUM of ints or decimals, at the largest scale in the frame. What a long cannot hold is set
   * aside.
   */
  static final class OfExact extends SlidingTotal {
    private long[] countsByScale = new long[Decimals.LONG_DIGITS + 1];
    private int largestScale;
    private long sum;
    private int scale;
    private @Nullable BigDecimal aside;

    OfExact(PagedRows rows, int column) {
      super(rows, column);
    }

    @Override
    void clear() {
      Arrays.fill(countsByScale, 0, largestScale + 1, 0);
      largestScale = 0;
      sum = 0;
      scale = 0;
      aside = null;
    }

    @Override
    void change(Column values, int row, int sign) {
      countScale(values.isWide(row) ? values.getDecimal(row).scale() : values.scale(row), sign);
      int common = Math.max(scale, values.scale(row));
      long changed =
          Exact.plus(Exact.shift(sum, common - scale), sign * Exact.unscaled(values, row, common));
      if (changed == Exact.TOO_LARGE) {
        aside = total().add(values.getDecimal(row).multiply(BigDecimal.valueOf(sign)));
        changed = 0;
      }
      sum = changed;
      scale = common;
    }

    private void countScale(int valueScale, int sign) {
      if (valueScale > largestScale) {
        countsByScale = LongArrays.grow(countsByScale, valueScale + 1);
        largestScale = valueScale;
      }
      countsByScale[valueScale] += sign;
      while (largestScale > 0 && countsByScale[largestScale] == 0) {
        largestScale--;
      }
    }

    private BigDecimal total() {
      BigDecimal narrow = BigDecimal.valueOf(sum, scale);
      return aside == null ? narrow : aside.add(narrow);
    }

    @Override
    void appendResult(long values, ColumnBuilder out) {
      if (values == 0) {
        out.appendNull();
      } else if (aside != null) {
        out.appendDecimal(total().setScale(largestScale, RoundingMode.UNNECESSARY));
      } else {
        out.appendDecimal(
            scale == largestScale ? sum : sum / Decimals.powerOfTen(scale - largestScale),
            largestScale);
      }
    }
  }

  /** SUM of doubles. It is exact, so a value that leaves the frame leaves no trace. */
  static final class OfDoubles extends SlidingTotal {
    private DoubleSum finite = new DoubleSum();

    /** A NaN counts as both infinities, whose sum it is. */
    private long positiveInfinities;

    private long negativeInfinities;

    OfDoubles(PagedRows rows, int column) {
      super(rows, column);
    }

    @Override
    void clear() {
      finite = new DoubleSum();
      finite.reserve(1);
      positiveInfinities = 0;
      negativeInfinities = 0;
    }

    @Override
    void change(Column values, int row, int sign) {
      double value = values.getDouble(row);
      if (Double.isFinite(value)) {
        finite.add(0, sign * value);
      } else {
        positiveInfinities += value < 0 ? 0 : sign;
        negativeInfinities += value > 0 ? 0 : sign;
      }
    }

    @Override
    void appendResult(long values, ColumnBuilder out) {
      if (values == 0) {
        out.appendNull();
      } else {
        out.appendDouble(
            finite.total(0)
                + (positiveInfinities > 0 ? Double.POSITIVE_INFINITY : 0)
                + (negativeInfinities > 0 ? Double.NEGATIVE_INFINITY : 0));
      }
    }
  }

  /** STRING_AGG. */
  static final class OfTexts extends SlidingTotal {
    private static final int LONGEST = 1 << 20;

    private final byte[] separator;

    /** From {@link #first} on, each value and a separator. */
    private final ByteBuilder text = new ByteBuilder(0);

    private int first;

    OfTexts(PagedRows rows, int column, String separator) {
      super(rows, column);
      this.separator = separator.getBytes(UTF_8);
    }

    @Override
    void clear() {
      text.resize(0);
      first = 0;
    }

    @Override
    void change(Column values, int row, int sign) {
      if (sign < 0) {
        first += values.length(row) + separator.length;
        return;
      }
      if (first > text.size() / 2) {
        System.arraycopy(text.array(), first, text.array(), 0, text.size() - first);
        text.resize(text.size() - first);
        first = 0;
      }
      text.write(values.bytes(), values.offset(row), values.length(row));
      if (text.size() - first > LONGEST) {
        throw tooLong("1 MB of text for one row");
      }
      text.write(separator);
    }

    @Override
    void appendResult(long values, ColumnBuilder out) {
      if (values == 0) {
        out.appendNull();
      } else {
        out.appendBytes(text.array(), first, text.size() - first - separator.length);
      }
      if (out.bytes().size() > Kernel.MOST_BYTES) {
        throw tooLong("128 MB of text for one batch of rows");
      }
    }

    private static KeywayException tooLong(String limit) {
      return KeywayException.failed(
          "STRING_AGG over a window makes more than "
              + limit
              + "; narrow its frame, or use an aggregate step");
    }
  }
}
