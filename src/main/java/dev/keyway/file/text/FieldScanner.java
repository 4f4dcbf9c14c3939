package dev.keyway.file.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/**
 * Cuts records a byte at a time, for the files that {@link RecordReader}'s own loop cannot: those
 * with an escape, or with a delimiter of several bytes.
 */
final class FieldScanner {
  /** Matches no byte. */
  private static final int NONE = Integer.MAX_VALUE;

  private final RecordReader reader;
  private final byte[] delimiter;
  private final int quote;
  private final int escape;
  private final boolean trim;
  private byte[] bytes = {};
  private int limit;

  FieldScanner(RecordReader reader, TextSyntax syntax) {
    this.reader = reader;
    delimiter = syntax.delimiter().getBytes(UTF_8);
    quote = syntax.quote() == 0 ? NONE : syntax.quote();
    escape = syntax.escape() == 0 ? NONE : syntax.escape();
    trim = syntax.trim();
  }

  /**
   * Gives the reader the fields of one record. The buffer has a line feed at its limit.
   *
   * @return the position after the line break, or -1 if the buffer ends inside quotes
   */
  int scan(byte[] buffer, int position, int bufferLimit) {
    bytes = buffer;
    limit = bufferLimit;
    for (int at = position; ; at += delimiter.length) {
      while (trim && bytes[at] == ' ' && !isDelimiter(at)) {
        at++;
      }
      at = bytes[at] == quote ? scanQuoted(at + 1) : scanBare(at);
      if (at < 0 || !isDelimiter(at)) {
        return at < 0 ? at : at + 1;
      }
    }
  }

  private int scanBare(int from) {
    boolean hasEscapes = false;
    int to = from;
    int at = from;
    for (; !endsField(at); at++) {
      if (bytes[at] == escape && at + 1 < limit) {
        hasEscapes = true;
        at += bytes[at + 1] == '\r' && bytes[at + 2] == '\n' && at + 2 < limit ? 2 : 1;
        to = at + 1;
      } else if (!trim || bytes[at] != ' ') {
        to = at + 1;
      }
    }
    // A whole field of \N is a spelling of NULL, and not an escaped letter.
    boolean isEscaped = hasEscapes && !(to == from + 2 && bytes[from + 1] == 'N');
    reader.addField(from, to, isEscaped, isEscaped);
    return at;
  }

  private int scanQuoted(int from) {
    boolean hasEscapes = false;
    int at = from;
    for (; at < limit && (bytes[at] != quote || bytes[at + 1] == quote); at++) {
      if (bytes[at] == quote || bytes[at] == escape) {
        hasEscapes = true;
        at++;
      }
    }
    if (at >= limit) {
      return -1;
    }
    reader.addField(from, at, true, hasEscapes);
    for (at++; !endsField(at); at++) {
      if (bytes[at] != ' ') {
        reader.noteStrayQuote();
      }
    }
    return at;
  }

  /** MySQL leaves a carriage return unescaped, so in a file with escapes it ends no line alone. */
  private boolean endsField(int at) {
    return bytes[at] == '\n'
        || (bytes[at] == '\r' && (escape == NONE || bytes[at + 1] == '\n'))
        || isDelimiter(at);
  }

  private boolean isDelimiter(int at) {
    return bytes[at] == delimiter[0]
        && Arrays.equals(bytes, at, at + delimiter.length, delimiter, 0, delimiter.length);
  }

  /** Takes the escapes and doubled quotes out of a field, in place, and returns where it ends. */
  int unescape(int from, int to) {
    boolean isQuoted = from > 0 && bytes[from - 1] == quote;
    int written = from;
    for (int at = from; at < to; at++) {
      if (at + 1 < to && bytes[at] == escape) {
        at++;
        bytes[written++] = escape == '\\' ? afterBackslash(bytes[at]) : bytes[at];
      } else {
        at += isQuoted && bytes[at] == quote ? 1 : 0;
        bytes[written++] = bytes[at];
      }
    }
    return written;
  }

  /** The dumps of MySQL and PostgreSQL spell control characters with these letters. */
  private static byte afterBackslash(byte next) {
    int letter = "ntr0bfvZ".indexOf(next);
    return letter < 0 ? next : (byte) "\n\t\r\0\b\f\013\032".charAt(letter);
  }
}
