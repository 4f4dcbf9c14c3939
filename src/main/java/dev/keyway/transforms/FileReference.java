package dev.keyway.transforms;

import dev.keyway.data.TextFormat;
import dev.keyway.data.Type;
import dev.keyway.data.Variables;
import dev.keyway.file.FileSource;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.io.Source;
import dev.keyway.transforms.row.Checks;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Delimited text, a workbook, Parquet or JSON Lines, by the file's extension. Workers must see the
 * file at the same path. The settings and defaults are those of a pipeline file's sources.
 */
public final class FileReference extends StoredReference {
  private final Draft settings;

  /** Only a fresh copy is ever changed. */
  private static final class Draft {
    String path;
    @Nullable Character delimiter;
    char quote;
    String encoding;
    int headerRow;
    List<String> columns;
    final Map<String, Type> types;
    TextFormat format;
    boolean trim;
    @Nullable String fileColumn;
    @Nullable String sheet;

    Draft(FileSettings from) {
      path = from.path();
      delimiter = from.delimiter();
      quote = from.quote();
      encoding = from.encoding();
      headerRow = from.headerRow();
      columns = from.columns();
      types = new LinkedHashMap<>(from.types());
      format = from.format();
      trim = from.trim();
      fileColumn = from.fileColumn();
      sheet = from.sheet();
    }

    FileSettings build() {
      return new FileSettings(
          path,
          delimiter,
          quote,
          encoding,
          headerRow,
          columns,
          types,
          format,
          trim,
          fileColumn,
          sheet);
    }
  }

  private FileReference(Draft settings) {
    this.settings = settings;
  }

  /** The file at a path, or those that a glob matches. */
  public static FileReference at(String path) {
    return new FileReference(
        new Draft(FileSettings.of(Checks.text("a file's path", path), Map.of())));
  }

  private FileReference with(Consumer<Draft> change) {
    Draft changed = new Draft(settings.build());
    change.accept(changed);
    return new FileReference(changed);
  }

  /**
   * Reads a column as a type such as {@code int}, {@code date} or {@code decimal(10,2)}. Default
   * for text files and sheets: text.
   */
  public FileReference withType(String column, String type) {
    return with(copy -> copy.types.put(Checks.text("a column's name", column), Type.parse(type)));
  }

  /** Default: the header decides between comma, semicolon, tab and pipe. */
  public FileReference withDelimiter(char delimiter) {
    return with(copy -> copy.delimiter = delimiter);
  }

  /** The character round quoted fields, or 0 if nothing is quoted. Default: a double quote. */
  public FileReference withQuote(char quote) {
    return with(copy -> copy.quote = quote);
  }

  /** A character set's name, or a Windows code page. Default: UTF-8. */
  public FileReference withEncoding(String encoding) {
    return with(copy -> copy.encoding = Checks.text("an encoding", encoding));
  }

  /** The header's line or row, from 1. Default: the first that is not empty. */
  public FileReference withHeaderRow(int row) {
    Checks.that(row >= 1, "withHeaderRow is " + row + "; it must be 1 or more");
    return with(copy -> copy.headerRow = row);
  }

  /** Names the columns of a file that has no header. */
  public FileReference withColumns(String... names) {
    return with(copy -> copy.columns = List.of(names));
  }

  /** A point or a comma. Default: a point, and what is ambiguous is refused. */
  public FileReference withDecimalSeparator(char separator) {
    return with(copy -> copy.format = new TextFormat(separator, copy.format.datePattern()));
  }

  /** A {@code java.time} pattern, tried before ISO 8601. */
  public FileReference withDateFormat(String pattern) {
    return with(
        copy ->
            copy.format =
                new TextFormat(
                    copy.format.decimalSeparator(), Checks.text("a date format", pattern)));
  }

  /** Keeps the spaces round unquoted fields, which are dropped by default. */
  public FileReference withoutTrimming() {
    return with(copy -> copy.trim = false);
  }

  /** Adds a column that holds the file's name. */
  public FileReference withFileColumn(String name) {
    return with(copy -> copy.fileColumn = Checks.text("a column's name", name));
  }

  /** Picks a workbook's sheet. */
  public FileReference withSheet(String sheet) {
    return with(copy -> copy.sheet = Checks.text("a sheet's name", sheet));
  }

  @Override
  String name() {
    return settings.path;
  }

  @Override
  Source open(Variables variables) {
    return new FileSource(settings.build());
  }
}
