package dev.keyway.file.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.BareText;
import dev.keyway.data.Column;
import dev.keyway.data.Rejects;
import dev.keyway.data.Spaces;
import dev.keyway.data.Type;
import dev.keyway.file.spi.NullValues;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes columns of fields as they were cut: it finds the NULLs, and trims the spaces outside ASCII,
 * such as the no-break space.
 */
final class FieldCleaner {
  private final NullValues nullValues;
  private final boolean trim;

  /** For each first byte, a bit for each length, modulo 64, at which a field needs a close look. */
  private final long[] suspects = new long[256];

  /** The same bits, for any first byte. */
  private final long suspectLengths;

  private byte[] bytes = {};
  private long[] spans = {};
  private boolean @Nullable [] nulls;
  private boolean needsQuotes;

  FieldCleaner(NullValues nullValues, boolean trim) {
    this.nullValues = nullValues;
    this.trim = trim;
    Arrays.fill(suspects, 1);
    Stream.concat(nullValues.spellings().stream(), BareText.NULL_WORDS.stream())
        .map(word -> word.getBytes(UTF_8))
        .filter(word -> word.length > 0)
        .forEach(word -> suspects[word[0] & 0xFF] |= 1L << word.length);
    suspectLengths = Arrays.stream(suspects).reduce(0, (all, lengths) -> all | lengths);
  }

  /** Keeps the spans, which lie in the reader's buffer. */
  Column clean(
      RecordReader reader,
      Type type,
      long[] fields,
      int rows,
      @Nullable BareText known,
      Rejects rejects) {
    bytes = reader.buffer();
    spans = fields;
    nulls = null;
    needsQuotes = false;
    if (!reader.isAscii()) {
      trimWideSpaces(rows);
    }
    if (needsLook(rows)) {
      findNulls(rows, rejects);
    }
    Column column = Column.wrapBytes(type, rows, bytes, fields, nulls);
    return known == null || needsQuotes ? column : column.knownAs(known);
  }

  private void trimWideSpaces(int rows) {
    for (int row = 0; row < rows; row++) {
      int from = (int) ((spans[row] & ~RecordReader.LITERAL) >>> 32);
      int to = from + (int) spans[row];
      if (from < to && (bytes[from] | bytes[to - 1]) < 0 && Spaces.isPadded(bytes, from, to)) {
        if (trim && spans[row] >= 0) {
          spans[row] = Spaces.trim(bytes, from, to);
        } else {
          needsQuotes = true;
        }
      }
    }
  }

  /** Most columns have no quoted field and none of a suspect length, which their spans show. */
  private boolean needsLook(int rows) {
    long[] fields = spans;
    long lengths = 0;
    long marks = 0;
    for (int row = 0; row < rows; row++) {
      lengths |= 1L << fields[row];
      marks |= fields[row];
    }
    return marks < 0 || (lengths & suspectLengths) != 0;
  }

  private void findNulls(int rows, Rejects rejects) {
    byte[] text = bytes;
    long[] fields = spans;
    for (int row = 0; row < rows; row++) {
      long marked = fields[row];
      long span = marked & ~RecordReader.LITERAL;
      fields[row] = span;
      if ((suspects[text[(int) (span >>> 32)] & 0xFF] >>> span & 1) != 0) {
        examine(row, marked < 0, rejects);
      }
    }
  }

  private void examine(int row, boolean isLiteral, Rejects rejects) {
    String text = (int) spans[row] == 0 ? "" : RecordReader.text(bytes, spans[row]);
    if (isLiteral || !(text.isEmpty() || nullValues.include(text))) {
      needsQuotes |= BareText.NULL_WORDS.contains(text);
    } else if (text.isEmpty() || nullValues.areNamed()) {
      nulls = nulls == null ? new boolean[spans.length] : nulls;
      nulls[row] = true;
      spans[row] &= -1L << 32;
    } else {
      rejects.reject(row, NullValues.ambiguity(text));
    }
  }
}
