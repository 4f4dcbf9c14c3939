package dev.keyway.file;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.file.delimited.DelimitedFormat;
import dev.keyway.file.excel.ExcelFormat;
import dev.keyway.file.fixed.FixedWidthFormat;
import dev.keyway.file.json.JsonFormat;
import dev.keyway.file.parquet.ParquetFormat;
import dev.keyway.file.spi.FileFormat;
import dev.keyway.file.spi.FileOption;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.file.spi.OutputFormat;
import dev.keyway.file.text.TextFile;
import dev.keyway.file.xml.XmlFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** The registry of file formats, and of their settings. */
public final class Formats {
  /** A file has the first of these that takes it. */
  private static final List<FileFormat> ALL =
      List.of(
          new ExcelFormat(),
          new ParquetFormat(),
          new JsonFormat(),
          new XmlFormat(),
          new FixedWidthFormat(),
          new DelimitedFormat());

  private Formats() {}

  /** Every setting of a file that is read. */
  public static List<FileOption<?>> readOptions() {
    return options(FileSource.OPTIONS, FileFormat::readOptions);
  }

  /** Every setting of a file that is written. */
  public static List<FileOption<?>> writeOptions() {
    return options(List.of(FileOptions.MODE), FileFormat::writeOptions);
  }

  private static List<FileOption<?>> options(
      List<FileOption<?>> common, Function<FileFormat, List<FileOption<?>>> ofFormat) {
    Map<String, FileOption<?>> byName = new TreeMap<>();
    common.forEach(option -> byName.put(option.name(), option));
    ALL.forEach(
        format -> ofFormat.apply(format).forEach(option -> byName.put(option.name(), option)));
    return List.copyOf(byName.values());
  }

  /** The format of one file that is read. Refuses the settings that it cannot follow. */
  static FileFormat toRead(String path, FileSettings settings) {
    String ending = ending(path);
    FileFormat format =
        ALL.stream().filter(each -> each.reads(ending, settings)).findFirst().orElseThrow();
    check(path, settings, format, FileFormat::readOptions);
    return format;
  }

  static OutputFormat output(FileSettings settings, Schema schema) {
    String path = settings.path();
    FileFormat format =
        ALL.stream()
            .filter(each -> each.writes(ending(path), settings))
            .findFirst()
            .orElseThrow(
                () ->
                    KeywayException.invalid(
                        "cannot tell the format of "
                            + path
                            + "; end its name in .csv, .tsv, .jsonl, .parquet or .xlsx"));
    check(path, settings, format, FileFormat::writeOptions);
    return format.output(settings, schema);
  }

  private static void check(
      String path,
      FileSettings settings,
      FileFormat format,
      Function<FileFormat, List<FileOption<?>>> ofFormat) {
    if (TextFile.isGzip(path) && !format.isText()) {
      throw KeywayException.invalid(
          path + ": only text, JSON and XML can be gzipped; use the file without .gz");
    }
    for (FileFormat other : ALL) {
      for (FileOption<?> option : ofFormat.apply(other)) {
        if (settings.has(option)
            && !option.isLenient()
            && !ofFormat.apply(format).contains(option)) {
          throw KeywayException.invalid(
              "%s does not apply to %s, which is %s; remove it"
                  .formatted(option.name(), path, format.description()));
        }
      }
    }
  }

  /** The ending in lower case, before any {@code .gz}. */
  private static String ending(String path) {
    String name = path.toLowerCase(Locale.ROOT).replaceFirst("\\.gz$", "");
    return name.substring(name.lastIndexOf('.') + 1);
  }
}
