package dev.keyway.file.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.BareText;
import dev.keyway.data.Bytes;
import dev.keyway.data.Column;
import dev.keyway.data.KeywayException;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Cuts delimited UTF-8 text into records and fields, where it lies. Each {@link #fill} takes a new
 * buffer, so columns can point into the old ones. Lines end with LF, CR LF or CR.
 */
public final class RecordReader implements Closeable {
  /** The most bytes in one record. */
  public static final int LONGEST_RECORD = 16 << 20;

  /** The most fields in one record. */
  public static final int MOST_FIELDS = 20_000;

  private static final int BUFFER = 1 << 18;
  private static final int PADDING = 80;

  /** Set in the span of a field that is quoted or escaped, and so is text whatever it spells. */
  static final long LITERAL = Long.MIN_VALUE;

  private final TextFile file;
  private final InputStream in;
  private final byte delimiter;
  private final int quote;
  private final boolean trim;
  private final int usualCapacity;
  private final Marks marks;
  private final @Nullable FieldScanner scanner;
  private final BitSet irregular = new BitSet();
  private final IntArrayList escaped = new IntArrayList();
  private byte[] buffer = new byte[PADDING];
  private int position;
  private int limit;
  private boolean atEnd;
  private boolean isAscii;
  private long nextLine;
  private long[] spans = new long[64];
  private int fields;
  private int start;
  private int end;
  private int breaks;

  private long line;
  private boolean hasStrayQuote;
  private @Nullable String rawBeforeUnescaping;

  /** Reads a range of a file that begins a record, on the given line. */
  public RecordReader(TextFile file, TextSyntax syntax, long from, long to, long firstLine)
      throws IOException {
    this(file, syntax, file.read(from, to), firstLine);
  }

  /** Reads text in UTF-8 that was made from a file. */
  public RecordReader(TextFile file, TextSyntax syntax, InputStream in, long firstLine) {
    this.file = file;
    this.in = in;
    delimiter = syntax.delimiterByte();
    scanner = syntax.isSimple() ? null : new FieldScanner(this, syntax);
    quote = syntax.quote() == 0 ? Integer.MAX_VALUE : syntax.quote();
    trim = syntax.trim();
    marks = new Marks(syntax);
    usualCapacity = (int) Math.min(BUFFER, Math.max(BUFFER / 64, 2 * file.textSize()));
    nextLine = firstLine;
  }

  /** Reads on into a new buffer, once {@link #next} is false. Returns false if nothing is left. */
  public boolean fill() throws IOException {
    int rest = limit - position;
    if (atEnd && rest > 0) {
      throw failure(
          nextLine,
          "a quote opens a field and is never closed; close it, or double the quotes that are text");
    }
    if (atEnd) {
      return false;
    }
    if (rest > LONGEST_RECORD) {
      throw failure(
          nextLine, "the row is longer than the limit of 16 MB; a quote may be left open");
    }
    int capacity = Math.min(LONGEST_RECORD + 2, Math.max(usualCapacity, rest * 2));
    byte[] next = new byte[capacity + PADDING];
    System.arraycopy(buffer, position, next, 0, rest);
    try {
      limit = rest + in.readNBytes(next, rest, capacity - rest);
    } catch (CharacterCodingException e) {
      throw KeywayException.failed(file.path() + ": " + file.wrongEncoding(), e);
    }
    atEnd = limit < capacity;
    buffer = next;
    position = 0;
    buffer[limit] = '\n';
    marks.reset(buffer, limit);
    irregular.clear();
    isAscii = Bytes.isAscii(buffer, 0, limit);
    if (!isAscii) {
      checkEncoding();
    }
    return true;
  }

  private void checkEncoding() {
    CharsetDecoder decoder = UTF_8.newDecoder();
    ByteBuffer bytes = ByteBuffer.wrap(buffer, 0, limit);
    CharBuffer scratch = CharBuffer.allocate(1 << 13);
    CoderResult result;
    do {
      result = decoder.decode(bytes, scratch.clear(), atEnd);
    } while (result.isOverflow());
    if (result.isError()) {
      throw failure(nextLine + lineBreaks(0, bytes.position()), file.wrongEncoding());
    }
  }

  private KeywayException failure(long atLine, String problem) {
    return KeywayException.failed(file.path() + ", line " + atLine + ": " + problem);
  }

  /** Moves to the buffer's next whole record, or returns false. */
  public boolean next() {
    if (position >= limit) {
      return false;
    }
    breaks = 0;
    hasStrayQuote = false;
    escaped.clear();
    byte[] bytes = buffer;
    int at = scanner == null ? readFields() : scanFields(scanner);
    if (at < 0) {
      return false;
    }
    if (!atEnd && at + (bytes[at - 1] == '\r' ? 1 : 0) > limit) {
      return false;
    }
    start = position;
    end = at - 1;
    position = Math.min(limit, bytes[end] == '\r' && bytes[at] == '\n' ? at + 1 : at);
    line = nextLine;
    nextLine += breaks + 1;
    rawBeforeUnescaping = null;
    if (!escaped.isEmpty()) {
      unescape();
    }
    return true;
  }

  private int scanFields(FieldScanner slow) {
    fields = 0;
    int at = slow.scan(buffer, position, limit);
    breaks = lineBreaks(position, at - 1);
    return at;
  }

  /** Takes the next field from the {@link FieldScanner}. */
  void addField(int from, int to, boolean isLiteral, boolean hasEscapes) {
    if (fields == spans.length) {
      growSpans();
    }
    if (hasEscapes) {
      escaped.add(fields);
    }
    spans[fields++] = Column.span(from, to - from) | (isLiteral ? LITERAL : 0);
  }

  void noteStrayQuote() {
    hasStrayQuote = true;
  }

  /** Returns the position after the line break, or -1 if the buffer ends inside quotes. */
  private int readFields() {
    byte[] bytes = buffer;
    int at = position;
    int block = at >>> 6;
    long bits = marks.block(block) & (-1L << at);
    int count = 0;
    do {
      while (bits == 0) {
        bits = marks.block(++block);
      }
      int to = (block << 6) + Long.numberOfTrailingZeros(bits);
      bits &= bits - 1;
      if (count == spans.length) {
        growSpans();
      }
      if (bytes[to] == quote || (to > at && (bytes[at] == ' ' || bytes[to - 1] == ' '))) {
        to = readIrregular(at, count);
        if (to < 0) {
          return -1;
        }
        block = to >>> 6;
        bits = marks.block(block) & (-2L << to);
      } else {
        spans[count] = Column.span(at, to - at);
      }
      count++;
      at = to + 1;
    } while (bytes[at - 1] == delimiter);
    fields = count;
    return at;
  }

  /** Reads a field with quotes or padding. Returns its separator, or -1 as {@link #readQuoted}. */
  private int readIrregular(int first, int field) {
    int close = marks.next(first + 1);
    if (quotesBareText(first, close)) {
      spans[field] = Column.span(first + 1, close - first - 1) | LITERAL;
      return close + 1;
    }
    irregular.set(field);
    int from = first;
    while (trim && buffer[from] == ' ') {
      from++;
    }
    if (buffer[from] == quote) {
      return readQuoted(from + 1, field);
    }
    int separator = nextSeparator(from);
    int to = separator;
    while (to > from && trim && buffer[to - 1] == ' ') {
      to--;
    }
    spans[field] = Column.span(from, to - from);
    return separator;
  }

  /** Whether a mark and the next are needless quotes round a whole field, as many exports have. */
  private boolean quotesBareText(int open, int close) {
    byte[] bytes = buffer;
    byte after = bytes[close + 1];
    return bytes[open] == quote
        && bytes[close] == quote
        && (after == delimiter || after == '\n' || after == '\r')
        && close > open + 1
        && bytes[open + 1] != ' '
        && bytes[close - 1] != ' ';
  }

  private void growSpans() {
    if (spans.length >= MOST_FIELDS) {
      throw failure(nextLine, "the row has more than the limit of " + MOST_FIELDS + " fields");
    }
    spans = Arrays.copyOf(spans, Math.min(MOST_FIELDS, spans.length * 2));
  }

  /** The next delimiter or line break; the one at the limit ends every search. */
  private int nextSeparator(int from) {
    int at = marks.next(from);
    while (buffer[at] == quote) {
      at = marks.next(at + 1);
    }
    return at;
  }

  /** Finds the closing quote and returns the separator after it, or -1 if the buffer ends first. */
  private int readQuoted(int from, int field) {
    byte[] bytes = buffer;
    boolean hasEscapes = false;
    int at = marks.next(from);
    for (; at < limit; at = marks.next(at + 1)) {
      byte next = bytes[at];
      if (next == quote) {
        if (bytes[at + 1] != quote) {
          break;
        }
        hasEscapes = true;
        at++;
      } else if (next <= '\r') {
        breaks += lineBreaks(at, at + 1);
      }
    }
    if (at >= limit) {
      return -1;
    }
    if (hasEscapes) {
      escaped.add(field);
    }
    spans[field] = Column.span(from, at - from) | LITERAL;
    int separator = nextSeparator(at + 1);
    for (at++; at < separator; at++) {
      hasStrayQuote |= bytes[at] != ' ';
    }
    return separator;
  }

  private int lineBreaks(int from, int to) {
    int count = 0;
    for (int at = from; at < to; at++) {
      count += buffer[at] == '\n' || (buffer[at] == '\r' && buffer[at + 1] != '\n') ? 1 : 0;
    }
    return count;
  }

  private void unescape() {
    rawBeforeUnescaping = raw();
    for (int i = 0; i < escaped.size(); i++) {
      int field = escaped.getInt(i);
      int from = (int) (span(field) >>> 32);
      int to = from + (int) spans[field];
      int written = scanner == null ? undoubleQuotes(from, to) : scanner.unescape(from, to);
      spans[field] = Column.span(from, written - from) | LITERAL;
    }
  }

  private int undoubleQuotes(int from, int to) {
    int written = from;
    for (int at = from; at < to; at += buffer[at] == quote ? 2 : 1) {
      buffer[written++] = buffer[at];
    }
    return written;
  }

  /** Whether the buffer is all ASCII. */
  public boolean isAscii() {
    return isAscii;
  }

  public byte[] buffer() {
    return buffer;
  }

  /** What is known of the text of one field of this buffer's records so far, or null. */
  public @Nullable BareText knownText(int field) {
    return quote == '"' && scanner == null && !irregular.get(field)
        ? new BareText(delimiter, isAscii, field)
        : null;
  }

  public int fields() {
    return fields;
  }

  /** The fields up to the last that is not NULL: 0 for a row that is wholly empty. */
  public int filledFields() {
    int filled = fields;
    while (filled > 0 && isNull(filled - 1)) {
      filled--;
    }
    return filled;
  }

  /** Whether a field is empty and not quoted. */
  private boolean isNull(int field) {
    return (int) spans[field] == 0 && spans[field] >= 0;
  }

  /** Where a field lies in the buffer. */
  private long span(int field) {
    return spans[field] & ~LITERAL;
  }

  /** Where a field lies, marked if it is quoted or escaped, as a {@link FieldCutter} gives it. */
  public long markedSpan(int field) {
    return spans[field];
  }

  /** A field's text; empty for NULL. */
  public String text(int field) {
    return text(buffer, span(field));
  }

  public static String text(byte[] bytes, long span) {
    return new String(bytes, (int) (span >>> 32), (int) span, UTF_8);
  }

  /** The line on which the record begins. */
  public long line() {
    return line;
  }

  /** Whether text follows a closing quote. */
  public boolean hasStrayQuote() {
    return hasStrayQuote;
  }

  /** Where the record lies in the buffer. */
  public long recordSpan() {
    return Column.span(start, end - start);
  }

  /** Whether the buffer no longer holds the record as it was written. */
  public boolean isRewritten() {
    return rawBeforeUnescaping != null;
  }

  /** The record as it was written. */
  public String raw() {
    return rawBeforeUnescaping != null ? rawBeforeUnescaping : text(buffer, recordSpan());
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
