package dev.keyway.data;

/** Finds the spaces around UTF-8 text: the ordinary one, the no-break ones and the wide ones. */
public final class Spaces {
  private Spaces() {}

  /** Whether a character is one of Unicode's spaces. A tab or a line break is not. */
  public static boolean isSpace(int character) {
    return character == ' '
        || (character >= 0xA0 && Character.getType(character) == Character.SPACE_SEPARATOR);
  }

  /** Whether some text begins or ends with a space. */
  public static boolean isPadded(byte[] bytes, int from, int to) {
    return leading(bytes, from, to) > 0 || trailing(bytes, from, to) > 0;
  }

  /** The {@link Column#span} of some text without the spaces around it. */
  public static long trim(byte[] bytes, int from, int to) {
    int start = from;
    int end = to;
    for (int width = 1; width > 0; start += width) {
      width = leading(bytes, start, end);
    }
    for (int width = 1; width > 0; end -= width) {
      width = trailing(bytes, start, end);
    }
    return Column.span(start, end - start);
  }

  /** Text without the spaces around it. */
  public static String trim(String text) {
    int from = 0;
    int to = text.length();
    while (from < to && isSpace(text.charAt(from))) {
      from++;
    }
    while (from < to && isSpace(text.charAt(to - 1))) {
      to--;
    }
    return text.substring(from, to);
  }

  /** The bytes of the space that some text begins with, or 0. */
  private static int leading(byte[] bytes, int from, int to) {
    if (from >= to || bytes[from] >= 0) {
      return from < to && bytes[from] == ' ' ? 1 : 0;
    }
    if (bytes[from] == (byte) 0xC2) {
      return to - from >= 2 && bytes[from + 1] == (byte) 0xA0 ? 2 : 0;
    }
    if ((bytes[from] & 0xFC) != 0xE0 || to - from < 3) {
      return 0;
    }
    int character =
        (bytes[from] & 0x0F) << 12 | (bytes[from + 1] & 0x3F) << 6 | (bytes[from + 2] & 0x3F);
    return isSpace(character) ? 3 : 0;
  }

  /** The bytes of the space that some text ends with, or 0. */
  private static int trailing(byte[] bytes, int from, int to) {
    int at = to - 1;
    while (at > from && (bytes[at] & 0xC0) == 0x80) {
      at--;
    }
    return at < from ? 0 : leading(bytes, at, to);
  }
}
