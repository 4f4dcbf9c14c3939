package dev.keyway.expression.eval;

import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import java.util.Arrays;

/** Works on UTF-8 text in place. Counts code points, and finds places as offsets in the bytes. */
public final class Texts {
  /** The longest text that a function may make from a shorter one. */
  private static final int LONGEST = 1 << 20;

  private Texts() {}

  public static int end(Column text, int row) {
    return text.offset(row) + text.length(row);
  }

  public static int length(Column text, int row) {
    return count(text.bytes(), text.offset(row), end(text, row));
  }

  /** The characters between two offsets. */
  public static int count(byte[] bytes, int from, int to) {
    int count = 0;
    for (int at = from; at < to; at++) {
      count += isContinuation(bytes[at]) ? 0 : 1;
    }
    return count;
  }

  /** The offset so many characters on, or the end. */
  public static int advance(byte[] bytes, int from, int end, long characters) {
    int at = from;
    for (long left = characters; left > 0 && at < end; left--) {
      do {
        at++;
      } while (at < end && isContinuation(bytes[at]));
    }
    return at;
  }

  public static boolean isContinuation(byte value) {
    return (value & 0xC0) == 0x80;
  }

  /** The offset of a part in a text, at or after another offset; or -1. */
  public static int find(Column text, Column part, int row, int from) {
    byte[] bytes = text.bytes();
    byte[] wanted = part.bytes();
    int start = part.offset(row);
    int length = part.length(row);
    for (int at = from, last = end(text, row) - length; at <= last; at++) {
      if (length == 0
          || (bytes[at] == wanted[start]
              && Arrays.equals(bytes, at, at + length, wanted, start, start + length))) {
        return at;
      }
    }
    return -1;
  }

  /** Appends what lies between two offsets. */
  public static void slice(Column text, int from, int to, ColumnBuilder out) {
    out.appendBytes(text.bytes(), from, to - from);
  }

  /** Adds a text to the value that is being written. */
  public static void write(Column text, int row, ColumnBuilder out) {
    out.bytes().write(text.bytes(), text.offset(row), text.length(row));
  }

  /** Joins the texts that are not NULL; if {@code separated}, with the first between the others. */
  public static void join(Column[] in, int row, boolean separated, ColumnBuilder out) {
    int start = out.bytes().size();
    boolean isFirst = true;
    for (int i = separated ? 1 : 0; i < in.length; i++) {
      if (!in[i].isNull(row)) {
        if (separated && !isFirst) {
          write(in[0], row, out);
        }
        write(in[i], row, out);
        isFirst = false;
      }
    }
    out.appendWritten(out.bytes().size() - start);
  }

  /** Fails a row whose result would grow past the limit. */
  public static void requireRoom(double length, int lengthBefore) {
    if (length > LONGEST && length > 2.0 * lengthBefore) {
      throw new RowFailure("the result would be longer than 1 MB");
    }
  }

  /** A count or a position, which fails the row if it is too small. */
  public static long atLeast(long least, String what, Column numbers, int row) {
    long number = numbers.getLong(row);
    if (number < least) {
      throw new RowFailure("the " + what + " must be at least " + least);
    }
    return number;
  }
}
