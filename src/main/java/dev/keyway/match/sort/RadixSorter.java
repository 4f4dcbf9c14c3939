package dev.keyway.match.sort;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Type;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;

/**
 * Sorts rows in memory, one of their {@link SortWords} at a time: only the rows that tie on a word
 * are read again for the next. Stable, and makes no object for a row.
 */
final class RadixSorter {
  private static final int MOST_DIGIT_BITS = 11;
  private static final int FEW_ROWS = 24;

  /** Texts that share more words than this are compared whole. */
  private static final int DEEPEST_WORD = 16;

  private final RowOrder order;
  private final Batch keys;
  private final Column[] columns;
  private final boolean originsAscend;
  private final int[] rows;
  private final long[] words;
  private final int[] spareRows;
  private final long[] spareWords;

  RadixSorter(RowOrder order, Batch keys) {
    this.order = order;
    this.keys = keys;
    columns = keys.columns();
    Arrays.setAll(columns, i -> simplified(columns[i]));
    int size = keys.size();
    rows = new int[size];
    words = new long[size];
    spareRows = new int[size];
    spareWords = new long[size];
    boolean ascend = true;
    for (int row = 1; row < size; row++) {
      rows[row] = row;
      ascend &= keys.origin(row - 1) <= keys.origin(row);
    }
    originsAscend = ascend;
  }

  /** Decimals that all have one scale order as their digits do, which takes one word. */
  private static Column simplified(Column column) {
    if (column.type().kind() != Type.Kind.DECIMAL || column.hasWide(0, column.size())) {
      return column;
    }
    int scales = 0;
    for (int row = 0; row < column.size(); row++) {
      scales |= column.isNull(row) ? 0 : 1 << column.scale(row);
    }
    return Integer.bitCount(scales) == 1 ? column.retype(Type.INT) : column;
  }

  int[] sort() {
    byKey(0, rows.length, 0);
    return rows;
  }

  /** Orders a range of rows that tie on all earlier keys. */
  private void byKey(int from, int to, int key) {
    if (to - from < 2) {
      return;
    }
    if (key == columns.length) {
      byOrigin(from, to);
    } else if (columns[key].mayHaveNulls()) {
      boolean nullsFirst = order.columns().get(key).nullsFirst();
      int middle = moveNulls(from, to, columns[key], nullsFirst);
      byKey(nullsFirst ? from : middle, nullsFirst ? middle : to, key + 1);
      byWord(nullsFirst ? middle : from, nullsFirst ? to : middle, key, 0);
    } else {
      byWord(from, to, key, 0);
    }
  }

  private void byOrigin(int from, int to) {
    if (!originsAscend) {
      for (int i = from; i < to; i++) {
        words[i] = keys.origin(rows[i]);
      }
      sortWords(from, to);
    }
  }

  /** Moves the NULLs to one end of a range, and returns where the two parts meet. */
  private int moveNulls(int from, int to, Column column, boolean nullsFirst) {
    int front = from;
    int held = 0;
    for (int i = from; i < to; i++) {
      if (column.isNull(rows[i]) == nullsFirst) {
        rows[front++] = rows[i];
      } else {
        spareRows[held++] = rows[i];
      }
    }
    System.arraycopy(spareRows, 0, rows, front, held);
    return front;
  }

  private void byWord(int from, int to, int key, int depth) {
    Column column = columns[key];
    if (to - from < 2) {
      return;
    }
    if (depth > DEEPEST_WORD || (depth > 0 && hasWide(from, to, column))) {
      IntArrays.mergeSort(
          rows,
          from,
          to,
          (left, right) -> order.compare(keys, left, keys, right),
          copyOfRows(from, to));
      return;
    }
    readWords(from, to, column, depth, order.columns().get(key).descending() ? -1 : 0);
    sortWords(from, to);
    for (int start = from, end; start < to; start = end) {
      end = start + 1;
      while (end < to && words[end] == words[start]) {
        end++;
      }
      if (end - start > 1 && SortWords.continues(column, rows[start], depth)) {
        byWord(start, end, key, depth + 1);
      } else {
        byKey(start, end, key + 1);
      }
    }
  }

  private int[] copyOfRows(int from, int to) {
    System.arraycopy(rows, from, spareRows, from, to - from);
    return spareRows;
  }

  private boolean hasWide(int from, int to, Column column) {
    boolean hasWide = false;
    for (int i = from; i < to && column.type().kind() == Type.Kind.DECIMAL; i++) {
      hasWide |= column.isWide(rows[i]);
    }
    return hasWide;
  }

  private void readWords(int from, int to, Column column, int depth, long flip) {
    for (int i = from; i < to; i++) {
      words[i] = SortWords.word(column, rows[i], depth) ^ flip;
    }
  }

  /** Deals a range out by the highest bits in which its words differ, and then sorts each share. */
  private void sortWords(int from, int to) {
    if (to - from <= FEW_ROWS) {
      insertionSort(from, to);
      return;
    }
    long least = words[from];
    long greatest = least;
    boolean isSorted = true;
    for (int i = from + 1; i < to; i++) {
      isSorted &= words[i] >= greatest;
      least = Math.min(least, words[i]);
      greatest = Math.max(greatest, words[i]);
    }
    if (isSorted) {
      return;
    }
    int digitBits =
        Math.min(MOST_DIGIT_BITS, Integer.SIZE - Integer.numberOfLeadingZeros(to - from));
    int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(greatest - least) - digitBits);
    int[] ends = deal(from, to, least, shift, (int) ((greatest - least) >>> shift) + 1);
    int start = from;
    for (int digit = 0; shift > 0 && digit < ends.length; start = ends[digit++]) {
      if (ends[digit] - start > 1) {
        sortWords(start, ends[digit]);
      }
    }
  }

  /** One pass of a counting sort. Returns where each digit's rows end. */
  private int[] deal(int from, int to, long least, int shift, int digits) {
    int[] next = new int[digits];
    for (int i = from; i < to; i++) {
      next[(int) ((words[i] - least) >>> shift)]++;
    }
    for (int digit = 0, start = from; digit < digits; digit++) {
      int count = next[digit];
      next[digit] = start;
      start += count;
    }
    for (int i = from; i < to; i++) {
      int at = next[(int) ((words[i] - least) >>> shift)]++;
      spareWords[at] = words[i];
      spareRows[at] = rows[i];
    }
    System.arraycopy(spareWords, from, words, from, to - from);
    System.arraycopy(spareRows, from, rows, from, to - from);
    return next;
  }

  private void insertionSort(int from, int to) {
    for (int i = from + 1; i < to; i++) {
      long word = words[i];
      int row = rows[i];
      int at = i;
      for (; at > from && words[at - 1] > word; at--) {
        words[at] = words[at - 1];
        rows[at] = rows[at - 1];
      }
      words[at] = word;
      rows[at] = row;
    }
  }
}
