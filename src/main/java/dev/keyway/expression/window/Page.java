package dev.keyway.expression.window;

import dev.keyway.data.Batch;

/**
 * A page of sorted rows, for which window functions are computed.
 *
 * @param start the position of its first row among all the sorted rows
 * @param peers for each row, the rows of its partition that tie with it in the window's order
 */
record Page(Batch rows, long start, Spans partitions, Spans peers) {
  int size() {
    return rows.size();
  }
}
