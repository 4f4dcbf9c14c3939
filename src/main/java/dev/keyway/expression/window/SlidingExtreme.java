package dev.keyway.expression.window;

import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Rejects;
import dev.keyway.data.Type;
import dev.keyway.match.Comparison;
import dev.keyway.spill.PagedRows;
import it.unimi.dsi.fastutil.ints.IntArrayFIFOQueue;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * MIN or MAX over a moving frame. It queues the values that may yet lead, which are those that no
 * later one beats: row by row on the page where the frame starts, and beyond it only the best of
 * each page. So a frame of any size takes little memory.
 */
final class SlidingExtreme implements FrameFold {
  private final int direction;
  private final Cursor front;
  private final Cursor back;
  private final IntArrayFIFOQueue frontRows = new IntArrayFIFOQueue();
  private final Deque<Leader> laterPages = new ArrayDeque<>();
  private Values frontValues = Values.of(Column.of(Type.INT));
  private Values backValues = frontValues;

  /** How far the rows of the front page have been queued, and how far the later ones. */
  private long frontEnd;

  private long backEnd;

  /** Some values, and the same as they are compared. */
  private record Values(Column written, Column keys) {
    static Values of(Column written) {
      return new Values(written, Comparison.of(written.type()).prepare(written, Rejects.FAIL));
    }
  }

  /** The best value so far of the page that starts at some position. */
  private record Leader(long pageStart, Values values, int row) {
    /** The same, without a hold on its page. */
    Leader copy() {
      ColumnBuilder value = new ColumnBuilder(values.written().type(), 1);
      value.appendFrom(values.written(), row);
      return new Leader(pageStart, Values.of(value.build()), 0);
    }
  }

  /** Takes 1 for MAX, and -1 for MIN. */
  SlidingExtreme(PagedRows rows, int column, int direction) {
    this.direction = direction;
    front = new Cursor(rows, column);
    back = new Cursor(rows, column);
  }

  @Override
  public void append(long start, long end, ColumnBuilder out) {
    if (start == end) {
      out.appendNull();
      return;
    }
    moveFront(start, end);
    moveBack(end);
    Leader later = laterPages.peekFirst();
    if (!frontRows.isEmpty()
        && (later == null
            || beats(frontValues, frontRows.firstInt(), later.values(), later.row()))) {
      out.appendFrom(frontValues.written(), frontRows.firstInt());
    } else if (later != null) {
      out.appendFrom(later.values().written(), later.row());
    } else {
      out.appendNull();
    }
  }

  private void moveFront(long start, long end) {
    boolean turnsPage = start >= front.pageEnd();
    int first = front.seek(start);
    if (turnsPage) {
      frontValues = Values.of(front.column());
      frontRows.clear();
    }
    while (!frontRows.isEmpty() && frontRows.firstInt() < first) {
      frontRows.dequeueInt();
    }
    for (frontEnd = Math.max(frontEnd, start);
        frontEnd < Math.min(end, front.pageEnd());
        frontEnd++) {
      int row = front.seek(frontEnd);
      if (!front.column().isNull(row)) {
        while (!frontRows.isEmpty() && !beats(frontValues, frontRows.lastInt(), frontValues, row)) {
          frontRows.dequeueLastInt();
        }
        frontRows.enqueue(row);
      }
    }
  }

  private void moveBack(long end) {
    while (!laterPages.isEmpty() && laterPages.getFirst().pageStart() < front.pageEnd()) {
      laterPages.removeFirst();
    }
    for (backEnd = Math.max(backEnd, front.pageEnd()); backEnd < end; backEnd++) {
      boolean turnsPage = backEnd >= back.pageEnd();
      int row = back.seek(backEnd);
      if (turnsPage) {
        backValues = Values.of(back.column());
        if (!laterPages.isEmpty()) {
          laterPages.addLast(laterPages.removeLast().copy());
        }
      }
      if (!back.column().isNull(row)) {
        queueLater(row);
      }
    }
  }

  private void queueLater(int row) {
    Leader last = laterPages.peekLast();
    while (last != null && !beats(last.values(), last.row(), backValues, row)) {
      laterPages.removeLast();
      last = laterPages.peekLast();
    }
    if (last == null || last.pageStart() != back.pageStart()) {
      laterPages.addLast(new Leader(back.pageStart(), backValues, row));
    }
  }

  /** Of equal values the later leads, wherever the pages are cut. */
  private boolean beats(Values earlier, int row, Values later, int laterRow) {
    return earlier.keys().compare(row, later.keys(), laterRow) * direction > 0;
  }
}
