package dev.keyway.file.delimited;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.file.spi.FileFormat;
import dev.keyway.file.spi.FileOption;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.file.spi.OutputFormat;
import dev.keyway.file.text.TextFile;
import dev.keyway.file.text.TextLayout;
import dev.keyway.file.text.TextOptions;
import dev.keyway.file.text.TextSource;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** CSV and its kin: the format of any file that no other takes. */
public final class DelimitedFormat implements FileFormat {
  public static final FileOption<String> DELIMITER =
      FileOption.text(
              "delimiter",
              "Up to 16 characters, or tab. By default the header or the name's ending decides.",
              DelimitedFormat::withTab)
          .lenient();

  /** 0 stands for none. */
  public static final FileOption<Character> QUOTE =
      FileOption.text(
              "quote",
              "One character, or none. The default is the double quote.",
              text -> character("quote", text))
          .orElse('"')
          .lenient();

  /** 0 stands for none. */
  public static final FileOption<Character> ESCAPE =
      FileOption.text(
              "escape",
              "A character, such as \\, that takes the next one literally.",
              text -> character("escape", text))
          .orElse('\0');

  public static final FileOption<Boolean> QUOTE_ALL =
      FileOption.flag("quote_all", "Whether every value but NULL is quoted.").orElse(false);

  private static final Set<String> WRITTEN_ENDINGS = Set.of("csv", "tsv", "txt", "dat");

  private static String withTab(String text) {
    return text.equalsIgnoreCase("tab") ? "\t" : text.replace("\\t", "\t");
  }

  private static char character(String name, String written) {
    String text = written.isEmpty() || written.equalsIgnoreCase("none") ? "\0" : withTab(written);
    if (text.length() != 1) {
      throw KeywayException.invalid(
          name + " is " + KeywayException.quote(written) + "; it must be one character, or none");
    }
    return text.charAt(0);
  }

  @Override
  public String description() {
    return "delimited text";
  }

  @Override
  public boolean reads(String ending, FileSettings settings) {
    return true;
  }

  @Override
  public boolean writes(String ending, FileSettings settings) {
    return WRITTEN_ENDINGS.contains(ending) || settings.has(DELIMITER);
  }

  @Override
  public List<FileOption<?>> readOptions() {
    return TextOptions.forReading(DELIMITER, QUOTE, ESCAPE, FileOptions.COLUMNS);
  }

  @Override
  public List<FileOption<?>> writeOptions() {
    return TextOptions.forWriting(DELIMITER, QUOTE, QUOTE_ALL);
  }

  @Override
  public TextSource open(String path, FileSettings settings) throws IOException {
    TextFile file = TextFile.open(path, settings.get(FileOptions.ENCODING));
    TextLayout layout = DelimitedLayout.read(file, settings);
    boolean pads = TextOptions.padsShortRows(settings);
    return new TextSource(
        file,
        settings,
        layout,
        columns -> new DelimitedCutter(columns, layout.names().size(), pads));
  }

  @Override
  public OutputFormat output(FileSettings settings, Schema schema) {
    boolean isTsv = settings.path().toLowerCase(Locale.ROOT).matches("(?s).*\\.tsv(\\.gz)?");
    return new DelimitedOutput(
        settings, settings.find(DELIMITER).orElse(isTsv ? "\t" : ","), schema);
  }
}
