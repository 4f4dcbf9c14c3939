package dev.keyway.expression.window;

import dev.keyway.data.Column;
import dev.keyway.match.Order;
import dev.keyway.spill.PagedRows;
import java.util.function.Function;

/**
 * The rows of its partition that a function sees from each row. Both ends only ever move forward.
 */
record Frame(Edge start, Edge end) {
  /** One end of a frame. */
  interface Edge {
    /**
     * Begins on some sorted rows, and gives what finds the edge for each row of a page.
     *
     * @param isEnd whether to give the position after the frame, and not its first
     */
    Function<Page, long[]> open(PagedRows rows, boolean isEnd);
  }

  /** The first row of the partition, or its last. */
  static final Edge UNBOUNDED =
      (rows, isEnd) -> page -> isEnd ? page.partitions().ends() : page.partitions().starts();

  /** The first row that ties with the current one, or the last. */
  static final Edge PEERS =
      (rows, isEnd) -> page -> isEnd ? page.peers().ends() : page.peers().starts();

  /** The row so many after the current one, or before it if that is negative. */
  static Edge rowsAway(long offset) {
    return (rows, isEnd) ->
        page -> {
          long[] edges = new long[page.size()];
          for (int row = 0; row < edges.length; row++) {
            edges[row] = page.start() + row + offset + (isEnd ? 1 : 0);
          }
          return edges;
        };
  }

  /**
   * The outermost row whose key does not pass the current row's limit. A row whose key is NULL sees
   * its peers.
   *
   * @param key the column that orders the rows
   * @param limit a column of the same type, which has each row's key moved by the frame's offset
   */
  static Edge valueAway(Order key, int limit) {
    return (rows, isEnd) -> new LimitSearch(new Cursor(rows, key.column()), key, limit, isEnd);
  }

  /**
   * Begins on some sorted rows, and gives what finds the frames of their pages, one after another.
   */
  Function<Page, Spans> open(PagedRows rows) {
    Function<Page, long[]> firsts = start.open(rows, false);
    Function<Page, long[]> lasts = end.open(rows, true);
    return page -> {
      long[] starts = firsts.apply(page).clone();
      long[] ends = lasts.apply(page).clone();
      Spans partitions = page.partitions();
      for (int row = 0; row < starts.length; row++) {
        starts[row] =
            Math.min(Math.max(starts[row], partitions.starts()[row]), partitions.ends()[row]);
        ends[row] = Math.min(Math.max(ends[row], starts[row]), partitions.ends()[row]);
      }
      return new Spans(starts, ends);
    };
  }

  private static final class LimitSearch implements Function<Page, long[]> {
    private final Cursor keys;
    private final Order key;
    private final int limit;
    private final boolean isEnd;
    private long edge;

    LimitSearch(Cursor keys, Order key, int limit, boolean isEnd) {
      this.keys = keys;
      this.key = key;
      this.limit = limit;
      this.isEnd = isEnd;
    }

    @Override
    public long[] apply(Page page) {
      Column limits = page.rows().column(limit);
      long[] edges = (isEnd ? page.peers().ends() : page.peers().starts()).clone();
      for (int row = 0; row < edges.length; row++) {
        if (!limits.isNull(row)) {
          edge = Math.max(edge, page.partitions().starts()[row]);
          while (edge < page.partitions().ends()[row] && liesBefore(limits, row)) {
            edge++;
          }
          edges[row] = edge;
        }
      }
      return edges;
    }

    private boolean liesBefore(Column limits, int row) {
      int at = keys.seek(edge);
      if (keys.column().isNull(at)) {
        return key.nullsFirst();
      }
      int order = keys.column().compare(at, limits, row);
      return order == 0 ? isEnd : (order < 0) != key.descending();
    }
  }
}
