package dev.keyway.expression.window;

import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Type;
import dev.keyway.expression.aggregate.Fold;
import java.util.function.Function;

/**
 * Folds the values of frames that come in order, so that each row is read a fixed number of times.
 */
interface FrameFold {
  /** Appends the result for the rows from one position up to, but without, another. */
  void append(long start, long end, ColumnBuilder out);

  /** A fold of one column over each row's frame. Rows that share their frame share its result. */
  static WindowFunction over(Frame frame, Fold fold, int column) {
    return new WindowFunction(
        fold.type(),
        rows -> {
          Function<Page, Spans> frames = frame.open(rows);
          FrameFold started =
              switch (fold.operation()) {
                case MIN, MAX -> new SlidingExtreme(rows, column, fold.direction());
                case COUNT -> new SlidingTotal.OfRows(rows, column);
                case JOIN -> new SlidingTotal.OfTexts(rows, column, fold.separator());
                case SUM ->
                    fold.type().equals(Type.DOUBLE)
                        ? new SlidingTotal.OfDoubles(rows, column)
                        : new SlidingTotal.OfExact(rows, column);
              };
          return page -> results(started, frames.apply(page), fold.type());
        });
  }

  private static Column results(FrameFold fold, Spans frames, Type type) {
    long[] starts = frames.starts();
    long[] ends = frames.ends();
    ColumnBuilder out = new ColumnBuilder(type, starts.length);
    int[] results = new int[starts.length];
    for (int row = 0; row < results.length; row++) {
      if (row == 0 || starts[row] != starts[row - 1] || ends[row] != ends[row - 1]) {
        fold.append(starts[row], ends[row], out);
      }
      results[row] = out.size() - 1;
    }
    return out.size() == results.length ? out.build() : out.build().gather(results, results.length);
  }
}
