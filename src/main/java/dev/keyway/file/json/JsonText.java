package dev.keyway.file.json;

import dev.keyway.data.Bytes;

/** Finds the bytes that a JSON string must escape: quotes, backslashes and control characters. */
final class JsonText {
  private static final long QUOTES = Bytes.repeat('"');
  private static final long BACKSLASHES = Bytes.repeat('\\');
  private static final long ABOVE_CONTROLS = Bytes.repeat(0xE0);

  private JsonText() {}

  /** The first of them from a position on, or the end. */
  static int nextSpecial(byte[] bytes, int from, int end) {
    for (int at = from; ; at += Long.BYTES) {
      // The zeros that fill the last word count as control characters, and so mark the end.
      long word = Bytes.word(bytes, at, end - at);
      long found =
          Bytes.find(word, QUOTES)
              | Bytes.find(word, BACKSLASHES)
              | Bytes.find(word & ABOVE_CONTROLS, 0);
      if (found != 0) {
        return at + (Long.numberOfTrailingZeros(found) >>> 3);
      }
    }
  }
}
