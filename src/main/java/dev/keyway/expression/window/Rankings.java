package dev.keyway.expression.window;

import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Type;
import java.util.function.Supplier;

/** The functions that depend only on a row's position in its partition. */
final class Rankings {
  private Rankings() {}

  /** Appends one row's value, given the positions of its partition. */
  private interface Ranking {
    void append(Page page, int row, long first, long size, ColumnBuilder out);
  }

  static WindowFunction rowNumber() {
    return of(
        Type.INT,
        () -> (page, row, first, size, out) -> out.appendLong(page.start() + row - first + 1));
  }

  static WindowFunction rank() {
    return of(
        Type.INT,
        () ->
            (page, row, first, size, out) ->
                out.appendLong(page.peers().starts()[row] - first + 1));
  }

  static WindowFunction denseRank() {
    return of(
        Type.INT,
        () ->
            new Ranking() {
              private long rank;

              @Override
              public void append(Page page, int row, long first, long size, ColumnBuilder out) {
                long position = page.start() + row;
                if (position == page.peers().starts()[row]) {
                  rank = position == first ? 1 : rank + 1;
                }
                out.appendLong(rank);
              }
            });
  }

  static WindowFunction percentRank() {
    return of(
        Type.DOUBLE,
        () ->
            (page, row, first, size, out) ->
                out.appendDouble(
                    (double) (page.peers().starts()[row] - first)
                        / (double) Math.max(1, size - 1)));
  }

  static WindowFunction cumulativeShare() {
    return of(
        Type.DOUBLE,
        () ->
            (page, row, first, size, out) ->
                out.appendDouble((double) (page.peers().ends()[row] - first) / (double) size));
  }

  /** Where the rows do not divide evenly, the first tiles have one more. */
  static WindowFunction tile(long tiles) {
    return of(
        Type.INT,
        () ->
            (page, row, first, size, out) -> {
              long position = page.start() + row - first;
              long small = size / tiles;
              long largeTiles = size % tiles;
              out.appendLong(
                  1
                      + (position < largeTiles * (small + 1)
                          ? position / (small + 1)
                          : (position - largeTiles) / small));
            });
  }

  private static WindowFunction of(Type type, Supplier<Ranking> start) {
    return new WindowFunction(
        type,
        rows -> {
          Ranking ranking = start.get();
          return page -> {
            ColumnBuilder out = new ColumnBuilder(type, page.size());
            for (int row = 0; row < page.size(); row++) {
              long first = page.partitions().starts()[row];
              ranking.append(page, row, first, page.partitions().ends()[row] - first, out);
            }
            return out.build();
          };
        });
  }
}
