package dev.keyway.file.text;

import dev.keyway.file.spi.FileOption;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The settings that delimited and fixed-width text share. */
public final class TextOptions {
  public static final FileOption<Pattern> LINES =
      FileOption.text(
          "lines",
          "A regular expression; only the lines in which it is found are rows.",
          LineFilter::compile);

  public static final FileOption<String> SHORT_ROWS =
      FileOption.choice(
          "short_rows",
          "pad gives NULL for the last fields that a row lacks. The default is fail.",
          "fail",
          "pad");

  public static final FileOption<String> LINE_END =
      FileOption.choice("line_end", "How lines end. The default is lf.", "lf", "crlf");

  public static final FileOption<String> PREAMBLE =
      FileOption.text(
          "preamble", "Lines of your own, written as they are before the header and the rows.");

  private TextOptions() {}

  /** The settings for reading text, with a format's own. */
  public static List<FileOption<?>> forReading(FileOption<?>... own) {
    return with(
        own,
        LINES,
        SHORT_ROWS,
        FileOptions.ENCODING,
        FileOptions.HEADER_ROW,
        FileOptions.FOOTER_ROWS,
        FileOptions.TRIM,
        FileOptions.NULL_VALUES,
        FileOptions.DECIMAL_SEPARATOR,
        FileOptions.DATE_FORMAT,
        FileOptions.FIRST_YEAR);
  }

  /** The settings for writing text, with a format's own. */
  public static List<FileOption<?>> forWriting(FileOption<?>... own) {
    return with(
        own,
        LINE_END,
        PREAMBLE,
        FileOptions.ENCODING,
        FileOptions.HEADER,
        ValuePrinter.DECIMAL_SEPARATOR,
        ValuePrinter.DATE_FORMAT);
  }

  private static List<FileOption<?>> with(FileOption<?>[] own, FileOption<?>... shared) {
    return Stream.concat(Stream.of(own), Stream.of(shared)).toList();
  }

  public static boolean padsShortRows(FileSettings settings) {
    return settings.get(SHORT_ROWS).equals("pad");
  }
}
