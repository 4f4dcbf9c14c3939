package dev.keyway.expression.window;

import dev.keyway.data.Column;
import dev.keyway.data.Type;
import dev.keyway.spill.PagedRows;

/** Reads one column of sorted rows by their positions, and holds only the page that it is on. */
final class Cursor {
  private final PagedRows rows;
  private final int position;
  private Column column = Column.of(Type.INT);
  private long pageStart;
  private long pageEnd;

  Cursor(PagedRows rows, int position) {
    this.rows = rows;
    this.position = position;
  }

  /** Moves to a row, and returns its place in {@link #column}. */
  int seek(long row) {
    if (row >= pageEnd || row < pageStart) {
      turnTo(rows.pageOf(row));
    }
    return (int) (row - pageStart);
  }

  private void turnTo(int page) {
    column = rows.page(page).column(position);
    pageStart = rows.start(page);
    pageEnd = rows.start(page + 1);
  }

  /** The values on the page of the last row that was sought. */
  Column column() {
    return column;
  }

  long pageStart() {
    return pageStart;
  }

  long pageEnd() {
    return pageEnd;
  }

  boolean isNull(long row) {
    int at = seek(row);
    return column.isNull(at);
  }

  long getLong(long row) {
    int at = seek(row);
    return column.getLong(at);
  }
}
