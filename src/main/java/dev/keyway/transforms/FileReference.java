package dev.keyway.transforms;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Names;
import dev.keyway.data.Type;
import dev.keyway.data.Variables;
import dev.keyway.file.FileSource;
import dev.keyway.file.Formats;
import dev.keyway.file.delimited.DelimitedFormat;
import dev.keyway.file.excel.ExcelFormat;
import dev.keyway.file.spi.FileOption;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.io.Source;
import dev.keyway.transforms.row.Checks;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Delimited text, a workbook, Parquet or JSON Lines, by the file's extension. Workers must see the
 * file at the same path. The settings and defaults are those of a pipeline file's sources.
 */
public final class FileReference extends StoredReference {
  private static final long serialVersionUID = 1L;

  private final FileSettings settings;

  private FileReference(FileSettings settings) {
    this.settings = settings;
  }

  /** The file at a path, or those that a glob matches. */
  public static FileReference at(String path) {
    return new FileReference(FileSettings.of(Checks.text("a file's path", path)));
  }

  private <T> FileReference with(FileOption<T> option, T value) {
    return new FileReference(settings.with(option, value));
  }

  /**
   * Reads a column as a type such as {@code int}, {@code date} or {@code decimal(10,2)}. Default
   * for text files and sheets: text.
   */
  public FileReference withType(String column, String type) {
    Map<String, Type> types = new LinkedHashMap<>(settings.get(FileOptions.TYPES));
    types.put(Checks.text("a column's name", column), Type.parse(type));
    return with(FileOptions.TYPES, types);
  }

  /** Default: the header decides between comma, semicolon, tab and pipe. */
  public FileReference withDelimiter(char delimiter) {
    return with(DelimitedFormat.DELIMITER, String.valueOf(delimiter));
  }

  /** The character round quoted fields, or 0 if nothing is quoted. Default: a double quote. */
  public FileReference withQuote(char quote) {
    return with(DelimitedFormat.QUOTE, quote);
  }

  /** A character set's name, or a Windows code page. Default: UTF-8. */
  public FileReference withEncoding(String encoding) {
    return with(FileOptions.ENCODING, Checks.text("an encoding", encoding));
  }

  /** The header's line or row, from 1. Default: the first that is not empty. */
  public FileReference withHeaderRow(int row) {
    Checks.that(row >= 1, "withHeaderRow is " + row + "; it must be 1 or more");
    return with(FileOptions.HEADER_ROW, row);
  }

  /** Names the columns of a file that has no header. */
  public FileReference withColumns(String... names) {
    return with(FileOptions.COLUMNS, List.of(names));
  }

  /** A point or a comma. Default: a point, and what is ambiguous is refused. */
  public FileReference withDecimalSeparator(char separator) {
    return with(FileOptions.DECIMAL_SEPARATOR, String.valueOf(separator));
  }

  /** A {@code java.time} pattern, tried before ISO 8601. */
  public FileReference withDateFormat(String pattern) {
    return with(FileOptions.DATE_FORMAT, Checks.text("a date format", pattern));
  }

  /**
   * Any setting of a pipeline file's sources, by its name there, as in {@code
   * withSetting("null_values", "NULL", "n/a")}. For a map, give its keys and values in turn.
   */
  public FileReference withSetting(String name, String... values) {
    List<FileOption<?>> options = Formats.readOptions();
    List<String> names = options.stream().map(FileOption::name).toList();
    Checks.that(
        names.contains(name),
        "a file has no setting " + KeywayException.quote(name) + ". " + Names.suggest(name, names));
    return new FileReference(
        settings.withWritten(options.get(names.indexOf(name)), List.of(values)));
  }

  /** Keeps the spaces round unquoted fields, which are dropped by default. */
  public FileReference withoutTrimming() {
    return with(FileOptions.TRIM, false);
  }

  /** Adds a column that holds the file's name. */
  public FileReference withFileColumn(String name) {
    return with(FileOptions.FILE_COLUMN, Checks.text("a column's name", name));
  }

  /** Picks a workbook's sheet. */
  public FileReference withSheet(String sheet) {
    return with(ExcelFormat.SHEET, Checks.text("a sheet's name", sheet));
  }

  @Override
  String name() {
    return settings.path();
  }

  @Override
  Source open(Variables variables) {
    return new FileSource(settings);
  }
}
