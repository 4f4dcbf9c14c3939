package dev.keyway.file.text;

import dev.keyway.data.KeywayException;
import java.nio.charset.Charset;
import java.util.Map;

/** Character sets by name or by Windows code page. */
final class Encodings {
  private static final Map<String, String> CODE_PAGES =
      Map.ofEntries(
          Map.entry("65001", "UTF-8"),
          Map.entry("1200", "UTF-16LE"),
          Map.entry("1201", "UTF-16BE"),
          Map.entry("20127", "US-ASCII"),
          Map.entry("28591", "ISO-8859-1"),
          Map.entry("28592", "ISO-8859-2"),
          Map.entry("28605", "ISO-8859-15"),
          Map.entry("10000", "x-MacRoman"),
          Map.entry("20866", "KOI8-R"),
          Map.entry("54936", "GB18030"),
          Map.entry("37", "IBM037"));

  private Encodings() {}

  static Charset named(String name) {
    try {
      String windows = "windows-" + name;
      String page =
          name.matches("\\d+") ? (Charset.isSupported(windows) ? windows : "cp" + name) : name;
      return Charset.forName(CODE_PAGES.getOrDefault(name, page));
    } catch (IllegalArgumentException unknown) {
      throw KeywayException.invalid(
          "the encoding "
              + KeywayException.quote(name)
              + " is unknown; give a name such as UTF-8 or windows-1252, or a code page such as 65001",
          unknown);
    }
  }
}
