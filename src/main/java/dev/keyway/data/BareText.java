package dev.keyway.data;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Text is bare if delimited text can hold it without quotes: it is not empty, padded or a spelling
 * of NULL, and holds no delimiter, double quote or line break. A column that is known to be bare is
 * written, and matched, without a look at each value.
 *
 * @param isAscii false if that is not known
 * @param field which field of their records the values are, where they lie as they were read; or -1
 */
public record BareText(byte delimiter, boolean isAscii, int field) {
  /** How databases' exports spell NULL. */
  public static final List<String> NULL_WORDS = List.of("NULL", "\\N");

  /** What any value but text is, once it is printed. */
  public static final BareText PRINTED = new BareText((byte) ',', true, -1);

  private static final long QUOTES = Bytes.repeat('"');
  private static final long LINE_FEEDS = Bytes.repeat('\n');
  private static final long RETURNS = Bytes.repeat('\r');

  /** Whether a value is bare. NULL is. */
  public static boolean isBare(Column column, int row, byte delimiter) {
    return hasBareEnds(column, row) && hasBareBytes(column, row, delimiter);
  }

  /** The first row that is not bare, or the column's size. */
  public static int firstNotBare(Column column, byte delimiter) {
    // Values from a large reference lie far apart; in a short loop their cache misses overlap.
    int end = 0;
    while (end < column.size() && hasBareEnds(column, end)) {
      end++;
    }
    int row = 0;
    while (row < end && hasBareBytes(column, row, delimiter)) {
      row++;
    }
    return row;
  }

  /** Whether a value is NULL, or is text that is not empty, padded or a spelling of NULL. */
  public static boolean hasBareEnds(Column column, int row) {
    int from = column.offset(row);
    int length = column.length(row);
    if (length == 0) {
      return column.isNull(row);
    }
    byte first = column.bytes[from];
    byte last = column.bytes[from + length - 1];
    if (first <= ' ' || last <= ' ') {
      return !Spaces.isPadded(column.bytes, from, from + length);
    }
    boolean mayBeNull = (first == 'N' && last == 'L') || first == '\\';
    return !mayBeNull || length > 4 || !NULL_WORDS.contains(column.getString(row));
  }

  private static boolean hasBareBytes(Column column, int row, byte delimiter) {
    byte[] bytes = column.bytes();
    int from = column.offset(row);
    int length = column.length(row);
    long delimiters = Bytes.repeat(delimiter);
    long special = 0;
    for (int done = 0; done < length; done += 8) {
      long word = Bytes.word(bytes, from + done, length - done);
      special |=
          Bytes.find(word, delimiters)
              | Bytes.find(word, QUOTES)
              | Bytes.find(word, LINE_FEEDS)
              | Bytes.find(word, RETURNS);
    }
    return special == 0;
  }

  /** The column, known to be bare with this delimiter if it is text and all its values are. */
  public static Column survey(Column column, byte delimiter) {
    if (column.type().kind() != Type.Kind.TEXT || column.isKnownBare(delimiter)) {
      return column;
    }
    return firstNotBare(column, delimiter) < column.size()
        ? column
        : column.knownAs(new BareText(delimiter, false, -1));
  }

  /**
   * Two columns as one, with the delimiter between them, if that is how they were read; else null.
   * The result is for copying: it has no NULLs, and passes for bare.
   */
  public static @Nullable Column adjoin(Column left, Column right, byte delimiter) {
    if (left.bytes != right.bytes
        || !right.isKnownBare(delimiter)
        || left.bare == null
        || right.bare == null
        || left.bare.field < 0
        || left.bare.field + 1 != right.bare.field
        || (left.size() > 0 && left.offset(0) + left.length(0) + 1 != right.offset(0))) {
      return null;
    }
    long[] spans = new long[left.size()];
    return adjoin(left.values, right.values, spans)
        ? Column.wrapBytes(Type.TEXT, spans.length, left.bytes, spans, null).knownAs(right.bare)
        : null;
  }

  private static boolean adjoin(long[] left, long[] right, long[] both) {
    long gaps = 0;
    for (int row = 0; row < both.length; row++) {
      long span = left[row] + 1;
      gaps |= (span + (span << 32)) ^ right[row];
      both[row] = span + (right[row] & 0xFFFFFFFFL);
    }
    return gaps >>> 32 == 0;
  }

  /** What holds for copies of this text and of some more; null if nothing does. */
  @Nullable BareText and(@Nullable BareText more) {
    return more == null || more.delimiter != delimiter
        ? null
        : new BareText(delimiter, isAscii && more.isAscii, -1);
  }
}
