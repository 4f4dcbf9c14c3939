package dev.keyway.data.convert;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Type;
import java.util.HexFormat;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads text as one type. */
interface TextParser {
  /**
   * Appends the value of some text that is neither empty nor padded.
   *
   * @return null; or, if nothing was appended, what is wrong, to follow the quoted value
   */
  @Nullable String parse(byte[] bytes, int from, int to, ColumnBuilder out);

  /** Reads one type from a type of text, which says how it spells numbers and dates. */
  static TextParser of(Type type, Type text) {
    return switch (type.kind()) {
      case INT, DECIMAL, DOUBLE -> new NumberParser(text);
      case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> new DateParser(text.format());
      case BOOLEAN -> TextParser::parseBoolean;
      case UUID -> TextParser::parseUuid;
      case BYTES -> TextParser::parseHex;
      case TEXT -> throw new IllegalArgumentException("text needs no parsing");
    };
  }

  private static String lowerCase(byte[] bytes, int from, int to) {
    return new String(bytes, from, to - from, UTF_8).toLowerCase(Locale.ROOT);
  }

  private static @Nullable String parseBoolean(byte[] bytes, int from, int to, ColumnBuilder out) {
    switch (lowerCase(bytes, from, to)) {
      case "true", "t", "yes", "y", "1" -> out.appendBoolean(true);
      case "false", "f", "no", "n", "0" -> out.appendBoolean(false);
      default -> {
        return "is not a boolean; write true or false, yes or no, 1 or 0";
      }
    }
    return null;
  }

  private static @Nullable String parseUuid(byte[] bytes, int from, int to, ColumnBuilder out) {
    int brace = bytes[from] == '{' && bytes[to - 1] == '}' ? 1 : 0;
    String text = lowerCase(bytes, from + brace, to - brace);
    boolean valid = text.length() == 36;
    for (int i = 0; valid && i < 36; i++) {
      valid =
          (i == 8 || i == 13 || i == 18 || i == 23)
              ? text.charAt(i) == '-'
              : HexFormat.isHexDigit(text.charAt(i));
    }
    if (!valid) {
      return "is not a uuid such as 123e4567-e89b-12d3-a456-426614174000";
    }
    out.appendString(text);
    return null;
  }

  private static @Nullable String parseHex(byte[] bytes, int from, int to, ColumnBuilder out) {
    String text = lowerCase(bytes, from, to);
    try {
      int start = text.startsWith("\\x") || text.startsWith("0x") ? 2 : 0;
      out.append(HexFormat.of().parseHex(text, start, text.length()));
      return null;
    } catch (IllegalArgumentException notHex) {
      return "is not bytes in hexadecimal, such as \\x01ff";
    }
  }
}
