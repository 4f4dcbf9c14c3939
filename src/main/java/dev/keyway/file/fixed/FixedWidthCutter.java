package dev.keyway.file.fixed;

import dev.keyway.data.Bytes;
import dev.keyway.data.Column;
import dev.keyway.data.KeywayException;
import dev.keyway.file.text.FieldCutter;
import dev.keyway.file.text.RecordReader;
import org.jspecify.annotations.Nullable;

/**
 * Cuts some columns out of each line, by characters, and then trims them.
 *
 * @param ends for every column of the file, how many characters there are up to its end
 * @param pads whether a line may end early
 */
record FixedWidthCutter(int[] columns, int[] ends, boolean trim, boolean pads)
    implements FieldCutter {
  @Override
  public @Nullable String cut(RecordReader reader, long[][] spans, int row) {
    byte[] bytes = reader.buffer();
    int start = (int) (reader.recordSpan() >>> 32);
    int length = (int) reader.recordSpan();
    int[] cuts =
        reader.isAscii() || Bytes.isAscii(bytes, start, length)
            ? ends
            : inBytes(bytes, start, length);
    int last = cuts[cuts.length - 1];
    if (length < last ? !pads : !isBlank(bytes, start + last, start + length)) {
      return problem(reader.raw(), length < last);
    }
    for (int i = 0; i < columns.length; i++) {
      int column = columns[i];
      int from = start + (column == 0 ? 0 : Math.min(length, cuts[column - 1]));
      int to = start + Math.min(length, cuts[column]);
      while (trim && from < to && bytes[to - 1] == ' ') {
        to--;
      }
      while (trim && from < to && bytes[from] == ' ') {
        from++;
      }
      spans[i][row] = Column.span(from, to - from);
    }
    return null;
  }

  /** Where the columns end among the bytes of a line that is not ASCII. */
  private int[] inBytes(byte[] bytes, int start, int length) {
    int[] cuts = new int[ends.length];
    int at = 0;
    for (int column = 0, characters = 0; column < ends.length; column++) {
      for (; characters < ends[column]; characters++) {
        do {
          at++;
        } while (at < length && (bytes[start + at] & 0xC0) == 0x80);
      }
      cuts[column] = at;
    }
    return cuts;
  }

  private static boolean isBlank(byte[] bytes, int from, int to) {
    int at = from;
    while (at < to && bytes[at] == ' ') {
      at++;
    }
    return at >= to;
  }

  private String problem(String line, boolean isShort) {
    return "the line %s has %s characters where the widths add up to %s; %s"
        .formatted(
            KeywayException.quote(line),
            line.codePointCount(0, line.length()),
            ends[ends.length - 1],
            isShort
                ? "set footer_rows or lines if it is a trailer or another kind of record, or short_rows: pad if its last spaces are left out"
                : "give the rest a column in widths, or set lines if it is another kind of record");
  }
}
