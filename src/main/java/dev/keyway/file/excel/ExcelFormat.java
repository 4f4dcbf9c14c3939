package dev.keyway.file.excel;

import dev.keyway.data.Schema;
import dev.keyway.file.spi.FileFormat;
import dev.keyway.file.spi.FileOption;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.file.spi.OutputFormat;
import dev.keyway.io.Source;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/** Workbooks: one sheet of them is read, or written. */
public final class ExcelFormat implements FileFormat {
  public static final FileOption<String> SHEET =
      FileOption.text("sheet", "The name of the workbook's sheet.").lenient();

  static final FileOption<CellRange> CELLS =
      FileOption.text("cells", "The part of the sheet to read, such as B3:F20.", CellRange::parse)
          .orElse(CellRange.ALL);

  private static final Set<String> ENDINGS = Set.of("xlsx", "xlsm", "xls", "xlsb", "ods");

  @Override
  public String description() {
    return "a workbook";
  }

  @Override
  public boolean reads(String ending, FileSettings settings) {
    return ENDINGS.contains(ending);
  }

  @Override
  public boolean writes(String ending, FileSettings settings) {
    return ending.equals("xlsx");
  }

  @Override
  public List<FileOption<?>> readOptions() {
    return List.of(
        SHEET,
        CELLS,
        FileOptions.COLUMNS,
        FileOptions.HEADER_ROW,
        FileOptions.FOOTER_ROWS,
        FileOptions.TRIM,
        FileOptions.NULL_VALUES,
        FileOptions.DECIMAL_SEPARATOR,
        FileOptions.DATE_FORMAT,
        FileOptions.FIRST_YEAR);
  }

  @Override
  public List<FileOption<?>> writeOptions() {
    return List.of(SHEET, FileOptions.HEADER);
  }

  @Override
  public boolean isText() {
    return false;
  }

  @Override
  public Source open(String path, FileSettings settings) throws IOException {
    return new SheetFile(path, settings);
  }

  @Override
  public OutputFormat output(FileSettings settings, Schema schema) {
    return new XlsxOutput(settings.path(), settings, schema);
  }
}
