package dev.keyway.file;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.file.delimited.DelimitedFile;
import dev.keyway.file.delimited.DelimitedOutput;
import dev.keyway.file.excel.SheetFile;
import dev.keyway.file.excel.XlsxOutput;
import dev.keyway.file.json.JsonLinesFile;
import dev.keyway.file.json.JsonLinesOutput;
import dev.keyway.file.parquet.ParquetFile;
import dev.keyway.file.parquet.ParquetOutput;
import dev.keyway.file.spi.ChosenColumns;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.file.spi.OutputFormat;
import dev.keyway.file.spi.OutputSettings;
import dev.keyway.file.text.TextFile;
import dev.keyway.io.Source;
import java.io.IOException;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;

/** Picks a file's format by the ending of its name. A format's library loads only when picked. */
public final class Formats {
  private Formats() {}

  /** One file's rows, with the types that it stores them in. */
  static Source open(String path, FileSettings settings) throws IOException {
    return switch (extension(path)) {
      case "xlsx", "xlsm", "xls", "xlsb", "ods" -> new SheetFile(notGzipped(path), settings);
      case "parquet" -> ChosenColumns.of(ParquetFile.open(notGzipped(path)), settings.columns());
      case "jsonl", "ndjson", "json" -> new JsonLinesFile(path, settings);
      default -> new DelimitedFile(path, settings);
    };
  }

  static OutputFormat output(OutputSettings settings, Schema schema) {
    Character delimiter = settings.delimiter();
    String path = settings.path();
    return switch (extension(path)) {
      case "csv", "txt", "dat" ->
          new DelimitedOutput(settings, delimiter == null ? ',' : delimiter, schema);
      case "tsv" -> new DelimitedOutput(settings, delimiter == null ? '\t' : delimiter, schema);
      case "jsonl", "ndjson" -> new JsonLinesOutput(settings, distinct(schema, path));
      case "parquet" -> ParquetOutput.of(distinct(schema, notGzipped(path)));
      case "xlsx" -> new XlsxOutput(notGzipped(path), settings, schema);
      default ->
          throw KeywayException.invalid(
              "cannot tell the format of "
                  + path
                  + "; end its name in .csv, .tsv, .jsonl, .parquet or .xlsx");
    };
  }

  private static String notGzipped(String path) {
    if (TextFile.isGzip(path)) {
      throw KeywayException.invalid(
          path + ": only delimited text and JSON Lines can be gzipped; use the file without .gz");
    }
    return path;
  }

  private static Schema distinct(Schema schema, String path) {
    Set<String> names = new HashSet<>();
    for (String name : schema.names()) {
      if (!names.add(name)) {
        throw KeywayException.invalid(
            "cannot write "
                + path
                + ": two columns are named "
                + KeywayException.quote(name)
                + "; rename one of them");
      }
    }
    return schema;
  }

  /** The ending in lower case, before any {@code .gz}. */
  private static String extension(String path) {
    String name = path.toLowerCase(Locale.ROOT).replaceFirst("\\.gz$", "");
    return name.substring(name.lastIndexOf('.') + 1);
  }
}
