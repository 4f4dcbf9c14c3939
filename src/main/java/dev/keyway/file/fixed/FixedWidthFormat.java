package dev.keyway.file.fixed;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.file.spi.FileFormat;
import dev.keyway.file.spi.FileOption;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.file.spi.OutputFormat;
import dev.keyway.file.text.RecordReader;
import dev.keyway.file.text.TextFile;
import dev.keyway.file.text.TextLayout;
import dev.keyway.file.text.TextOptions;
import dev.keyway.file.text.TextSource;
import dev.keyway.file.text.TextSyntax;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Text in which each column takes a fixed number of characters. */
public final class FixedWidthFormat implements FileFormat {
  public static final FileOption<Map<String, Integer>> WIDTHS =
      FileOption.map(
          "widths",
          "{column: characters}, in order, for a fixed-width file.",
          FixedWidthFormat::width);

  private static int width(String text) {
    if (!text.matches("[1-9]\\d{0,5}")) {
      throw KeywayException.invalid(
          "the width " + KeywayException.quote(text) + " is not a whole number from 1 to 999,999");
    }
    return Integer.parseInt(text);
  }

  /** The widths, which must be some, and must fit the longest line that can be read. */
  static Map<String, Integer> widths(FileSettings settings) {
    Map<String, Integer> widths = settings.get(WIDTHS);
    long total = widths.values().stream().mapToLong(Integer::longValue).sum();
    if (total == 0 || total > RecordReader.LONGEST_RECORD) {
      throw KeywayException.invalid("widths must name a column, and add up to at most 16 MB");
    }
    return widths;
  }

  @Override
  public String description() {
    return "fixed-width text";
  }

  @Override
  public boolean reads(String ending, FileSettings settings) {
    return settings.has(WIDTHS);
  }

  @Override
  public boolean writes(String ending, FileSettings settings) {
    return settings.has(WIDTHS);
  }

  @Override
  public List<FileOption<?>> readOptions() {
    return TextOptions.forReading(WIDTHS);
  }

  @Override
  public List<FileOption<?>> writeOptions() {
    return TextOptions.forWriting(WIDTHS);
  }

  @Override
  public TextSource open(String path, FileSettings settings) throws IOException {
    if (settings.has(FileOptions.COLUMNS)) {
      throw KeywayException.invalid("widths names the columns already; remove columns");
    }
    Map<String, Integer> widths = widths(settings);
    int[] ends = widths.values().stream().mapToInt(Integer::intValue).toArray();
    Arrays.parallelPrefix(ends, Integer::sum);
    boolean trim = settings.get(FileOptions.TRIM);
    boolean pads = TextOptions.padsShortRows(settings);
    return new TextSource(
        TextFile.open(path, settings.get(FileOptions.ENCODING)),
        settings,
        new TextLayout(
            // Trimmed, a line of spaces is empty, and so is no row.
            new TextSyntax(TextSyntax.LINES.delimiter(), '\0', '\0', trim),
            List.copyOf(widths.keySet()),
            settings.get(FileOptions.HEADER_ROW),
            ends[ends.length - 1] + 1L),
        columns -> new FixedWidthCutter(columns, ends, trim, pads));
  }

  @Override
  public OutputFormat output(FileSettings settings, Schema schema) {
    return new FixedWidthOutput(settings, schema);
  }
}
