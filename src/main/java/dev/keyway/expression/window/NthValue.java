package dev.keyway.expression.window;

import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Type;
import dev.keyway.spill.PagedRows;
import java.util.function.Function;

/**
 * The value in one row of a frame, counted from its start or from its end. {@code LAG} and {@code
 * LEAD} are this too, over the rows before or after the current one.
 */
final class NthValue implements Function<Page, Column> {
  private static final long NONE = -1;

  private final Spec spec;
  private final Function<Page, Spans> frames;
  private final Cursor values;

  /**
   * With {@code IGNORE NULLS}: counts the values before the end of the frame that is counted from.
   */
  private final ValueCount edge;

  /** And counts on to the wanted value. */
  private final ValueCount wanted;

  /**
   * Which value to take.
   *
   * @param nth from 1 at the frame's start, or from -1 at its end
   * @param fallback the column that stands in where the frame has no such row, or -1 for NULL
   */
  record Spec(Type type, int column, Frame frame, long nth, boolean ignoresNulls, int fallback) {
    WindowFunction function() {
      return new WindowFunction(type, rows -> new NthValue(this, rows));
    }
  }

  private NthValue(Spec spec, PagedRows rows) {
    this.spec = spec;
    frames = spec.frame().open(rows);
    values = new Cursor(rows, spec.column());
    edge = new ValueCount(new Cursor(rows, spec.column()));
    wanted = new ValueCount(new Cursor(rows, spec.column()));
  }

  @Override
  public Column apply(Page page) {
    Spans spans = frames.apply(page);
    ColumnBuilder out = new ColumnBuilder(spec.type(), page.size());
    long last = NONE;
    int[] results = new int[page.size()];
    for (int row = 0; row < results.length; row++) {
      long found = find(spans.starts()[row], spans.ends()[row]);
      if (found == NONE && spec.fallback() >= 0) {
        out.appendFrom(page.rows().column(spec.fallback()), row);
      } else if (found == NONE) {
        out.appendNull();
      } else if (found != last) {
        int at = values.seek(found);
        out.appendFrom(values.column(), at);
      }
      last = found;
      results[row] = out.size() - 1;
    }
    return out.size() == results.length ? out.build() : out.build().gather(results, results.length);
  }

  private long find(long start, long end) {
    long nth = spec.nth();
    long found;
    if (spec.ignoresNulls()) {
      edge.advance(nth > 0 ? start : end, Long.MAX_VALUE);
      long count = edge.count + (nth > 0 ? nth : nth + 1);
      wanted.advance(end, count);
      found = count > 0 && wanted.count == count ? wanted.position - 1 : NONE;
    } else {
      found = nth > 0 ? start + nth - 1 : end + nth;
    }
    return found >= start && found < end ? found : NONE;
  }

  /** How many values that are not NULL lie before a position. */
  private static final class ValueCount {
    private final Cursor cursor;
    private long position;
    private long count;

    ValueCount(Cursor cursor) {
      this.cursor = cursor;
    }

    /** Moves on until it reaches either a position or a count. */
    void advance(long toPosition, long toCount) {
      while (position < toPosition && count < toCount) {
        count += cursor.isNull(position++) ? 0 : 1;
      }
    }
  }
}
