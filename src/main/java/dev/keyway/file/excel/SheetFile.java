package dev.keyway.file.excel;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.data.TextFormat;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.file.spi.Headers;
import dev.keyway.io.Size;
import dev.keyway.io.Source;
import dev.keyway.io.Split;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** One sheet of a workbook, whose columns are all undeclared text. It is one split. */
final class SheetFile implements Source {
  private static final int SAMPLED_ROWS = 30;
  private static final int SAMPLED_SHEETS = 10;

  /** What matters of a row among the first. */
  private record Sampled(int first, int end, int[] lengths) {}

  private final String path;

  private final FileSettings settings;
  private final List<Sampled> sample = new ArrayList<>();
  private final Schema schema;
  private final long rows;
  private long headerRow;
  private int firstColumn;

  SheetFile(String path, FileSettings settings) throws IOException {
    this.path = path;

    this.settings = settings;
    headerRow = settings.get(FileOptions.HEADER_ROW);
    try (SheetReader reader =
        SheetReader.open(path, settings.find(ExcelFormat.SHEET).orElse(null))) {
      TextFormat.DayNumbers days =
          reader.is1904() ? TextFormat.DayNumbers.FROM_1904 : TextFormat.DayNumbers.FROM_1900;
      schema = Headers.schema(readNames(reader), settings.format().with(days));
      if (!settings.has(ExcelFormat.SHEET) && schema.size() == 1) {
        checkIsNoCoverSheet(reader);
      }
      rows = sample.size() < SAMPLED_ROWS ? sample.size() : reader.estimateRows(schema.size());
    }
  }

  private List<String> readNames(SheetReader reader) throws IOException {
    List<String> header = List.of();
    boolean isNamed = !settings.get(FileOptions.COLUMNS).isEmpty();
    SheetRow row = new SheetRow(settings);
    while (sample.size() < SAMPLED_ROWS && reader.next(row)) {
      if (row.end() > 0 && !isNamed && header.isEmpty() && row.number() >= headerRow) {
        header = row.texts(0);
        headerRow = row.number();
        firstColumn = row.first();
      } else if (row.end() > 0 && row.number() > headerRow) {
        sample.add(
            new Sampled(
                row.first(), row.end(), row.texts(0).stream().mapToInt(String::length).toArray()));
      }
    }
    String sheet = path + ", sheet " + KeywayException.quote(reader.name());
    if (settings.has(ExcelFormat.CELLS)) {
      firstColumn = settings.get(ExcelFormat.CELLS).firstColumn();
    }
    if (isNamed) {
      checkNamesAreInPlace(sheet);
      return settings.get(FileOptions.COLUMNS);
    }
    if (header.isEmpty()) {
      throw KeywayException.invalid(
          sheet + " has no header to name its columns; set sheet, or check header_row");
    }
    int end = header.size();
    long named = header.stream().filter(name -> !name.isEmpty()).count();
    long wider =
        sample.stream()
            .filter(below -> below.end > end || (named == 1 && below.first < end - 1))
            .count();
    if (settings.get(FileOptions.HEADER_ROW) == 0 && wider * 2 > sample.size()) {
      throw KeywayException.invalid(
          "%s, row %s: the header %s does not fit the rows below it. If a title stands above the header, set header_row; otherwise name every column"
              .formatted(sheet, headerRow, KeywayException.quote(String.join(",", header))));
    }
    sample.forEach(below -> firstColumn = Math.min(firstColumn, below.first));
    return Headers.names(header.subList(firstColumn, end), settings.get(FileOptions.TRIM));
  }

  /** The names may have been meant for a table that begins further to the right. */
  private void checkNamesAreInPlace(String sheet) {
    if (sample.stream().allMatch(row -> row.first > firstColumn)
        && sample.stream()
            .anyMatch(row -> row.end - firstColumn > settings.get(FileOptions.COLUMNS).size())) {
      throw KeywayException.invalid(
          sheet
              + ": columns starts at column %1$s, which is empty, and ends before the table does; name every column from %1$s, the empty ones too"
                  .formatted(SheetRow.letters(firstColumn)));
    }
  }

  /** A first sheet of one column may be only notes on the table in another. */
  private void checkIsNoCoverSheet(SheetReader first) throws IOException {
    SheetRow row = new SheetRow(settings);
    for (SheetReader.Tab tab :
        first.tabs().stream()
            .filter(tab -> !tab.isHidden())
            .skip(1)
            .limit(SAMPLED_SHEETS)
            .toList()) {
      try (SheetReader other = SheetReader.open(path, tab.name())) {
        for (int i = 0; i < SAMPLED_ROWS && other.next(row); i++) {
          if (row.end() - row.first() > 1) {
            throw KeywayException.invalid(
                "%s: its first sheet, %s, has one column, and %s has more; set sheet to the one that is meant"
                    .formatted(
                        path,
                        KeywayException.quote(first.name()),
                        KeywayException.quote(tab.name())));
          }
        }
      }
    }
  }

  @Override
  public String name() {
    return path;
  }

  @Override
  public Schema schema() {
    return schema;
  }

  @Override
  public Size estimate(int[] columns) {
    long rowBytes = 8;
    for (int column : columns) {
      int at = firstColumn + column;
      rowBytes +=
          12
              + (long)
                  sample.stream()
                      .mapToInt(row -> at < row.end ? row.lengths[at] : 0)
                      .average()
                      .orElse(0);
    }
    return new Size(rows, rows * rowBytes);
  }

  @Override
  public List<Split> splits(int[] columns, int parallelism) {
    return List.of(new SheetSplit(path, settings, schema, columns, headerRow, firstColumn));
  }
}
