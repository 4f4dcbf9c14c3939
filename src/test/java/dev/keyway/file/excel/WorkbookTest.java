package dev.keyway.file.excel;

import static dev.keyway.file.TestFiles.open;
import static dev.keyway.file.TestFiles.refusal;
import static dev.keyway.file.TestFiles.rows;
import static dev.keyway.file.TestFiles.table;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.startsWith;

import dev.keyway.data.TextFormat;
import dev.keyway.data.Type;
import dev.keyway.io.Source;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.poi.ss.usermodel.Cell;
import org.apache.poi.ss.usermodel.CellStyle;
import org.apache.poi.ss.usermodel.Row;
import org.apache.poi.ss.usermodel.Sheet;
import org.apache.poi.ss.usermodel.Workbook;
import org.apache.poi.ss.usermodel.WorkbookFactory;
import org.apache.poi.ss.util.AreaReference;
import org.apache.poi.xssf.usermodel.XSSFSheet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads workbooks that POI wrote, in both formats. */
@ParameterizedClass
@ValueSource(strings = {"xlsx", "xls"})
class WorkbookTest {
  private record Styled(double value, String format) {}

  @TempDir Path folder;
  private final String name;
  private final Workbook workbook;

  WorkbookTest(String extension) throws IOException {
    name = "a." + extension;
    workbook = WorkbookFactory.create(extension.equals("xlsx"));
  }

  private static void add(Sheet sheet, Object... values) {
    Row row = sheet.createRow(sheet.getPhysicalNumberOfRows());
    for (int i = 0; i < values.length; i++) {
      Cell cell = row.createCell(i);
      if (values[i] instanceof Styled styled) {
        CellStyle style = sheet.getWorkbook().createCellStyle();
        style.setDataFormat(sheet.getWorkbook().createDataFormat().getFormat(styled.format));
        cell.setCellStyle(style);
        cell.setCellValue(styled.value);
      } else if (values[i] instanceof Number number) {
        cell.setCellValue(number.doubleValue());
      } else if (values[i] instanceof Boolean flag) {
        cell.setCellValue(flag);
      } else if (values[i] instanceof String text && text.startsWith("=")) {
        cell.setCellFormula(text.substring(1));
      } else {
        cell.setCellValue((String) values[i]);
      }
    }
  }

  private Path save() throws IOException {
    workbook.getCreationHelper().createFormulaEvaluator().evaluateAll();
    try (OutputStream out = Files.newOutputStream(folder.resolve(name))) {
      workbook.write(out);
    }
    return folder.resolve(name);
  }

  @Test
  void cellsReadAsTheirValues() throws IOException {
    Sheet sheet = workbook.createSheet();
    add(sheet, " a ", "b", "c", "d");
    add(sheet, 7, 1.1, 1e21, 0.1 + 0.2);
    add(
        sheet,
        new Styled(7, "000"),
        new Styled(1.256, "0.00"),
        new Styled(45351, "m/d/yy"),
        new Styled(45351.5, "dd/mm/yyyy"));
    add(sheet, null, " ", "=\"\"");
    add(sheet, "=A2*2", "=\"x\"&A2", "=A2>1", false);
    add(sheet, " 007 ", null, "Émi\n😀");
    assertThat(
        table(open(save())),
        is(
            List.of(
                "[a, b, c, d]",
                "2 [7, 1.1, 1000000000000000000000, 0.3]",
                "3 [007, 1.256, 2024-02-29, 2024-02-29T12:00:00]",
                "5 [14, x7, true, false]",
                "6 [007, null, Émi\n😀, null]")));
  }

  @Test
  void onlyTextFollowsTheDecimalSeparatorAndDateFormat() throws IOException {
    Sheet sheet = workbook.createSheet();
    add(sheet, "n", "d");
    add(sheet, 1.234, new Styled(45355, "yyyy-mm-dd"));
    add(sheet, "1.234", "2024-03-04");
    assertThat(
        table(
            open(
                save(),
                s -> {
                  s.format = new TextFormat(',', "yyyy-dd-MM");
                  s.types = Map.of("n", Type.DECIMAL, "d", Type.DATE);
                })),
        is(List.of("[n, d]", "2 [1.234, 2024-03-04]", "3 [1234, 2024-04-03]")));
  }

  @Test
  void aBadCellRejectsItsRowOnlyIfItWouldBeRead() throws IOException {
    Sheet sheet = workbook.createSheet();
    add(sheet, "a", "b");
    add(sheet, 1, "=1/0");
    add(sheet, 2, 3, null, "note");
    Source source = open(save());
    assertThat(rows(source, 0), is(List.of("2 [1]", "3 [2]")));
    assertThat(
        rows(source, 0, 1),
        is(
            List.of(
                "2 column \"b\": the cell B2 holds the error \"#DIV/0!\"; mend its formula, or wrap it in IFERROR",
                "3 the cell D3 holds \"note\", but its column has no name; name the column in the header, or clear the cell")));
  }

  @Test
  void theSheetIsTheNamedOneOrTheFirstVisible() throws IOException {
    add(workbook.createSheet("Old"), "old");
    add(workbook.createSheet("Codes"), "code");
    workbook.createSheet("Empty");
    workbook.setSheetHidden(0, true);
    Path path = save();
    assertThat(table(open(path)), is(List.of("[code]")));
    assertThat(table(open(path, s -> s.sheet = "OLD")), is(List.of("[old]")));
    assertThat(
        refusal(folder, () -> open(path, s -> s.sheet = "Code")),
        is("no sheet \"Code\" in " + name + ". Did you mean \"Codes\"?"));
    assertThat(
        refusal(folder, () -> open(path, s -> s.sheet = "Empty")),
        is(
            name
                + ", sheet \"Empty\" has no header to name its columns; set sheet, or check header_row"));
  }

  @Test
  void onlyTheCellsOfARangeAreRead() throws IOException {
    Sheet sheet = workbook.createSheet();
    add(sheet, "Sales", "of May");
    add(sheet, "note", "a", "b", "=NA()");
    add(sheet, "note", 1, 2, "beside");
    add(sheet, "note", 3, 4);
    Path path = save();
    assertThat(table(open(path, s -> s.set("cells", "B2:C3"))), contains("[a, b]", "3 [1, 2]"));
    assertThat(
        table(open(path, s -> s.set("cells", "c3:c").set("columns", "x"))),
        contains("[x]", "3 [2]", "4 [4]"));
    assertThat(
        refusal(folder, () -> open(path, s -> s.set("cells", "C3:B4"))),
        startsWith("cells is \"C3:B4\"; write its top left and bottom right corners"));
  }

  @Test
  void aDateThatLostItsFormatIsStillADate() throws IOException {
    Sheet sheet = workbook.createSheet();
    add(sheet, "d");
    add(sheet, 45356.5);
    add(sheet, 2024);
    Path path = save();
    assertThat(rows(open(path), 0), contains("2 [45356.5]", "3 [2024]"));
    assertThat(
        rows(open(path, s -> s.set("types", "d", "timestamp")), 0),
        contains(
            is("2 [2024-03-05T12:00:00]"), startsWith("3 column \"d\": \"2024\" is not a date")));
  }

  @Test
  void footersAndSpellingsOfNullFollowTheirSettings() throws IOException {
    Sheet sheet = workbook.createSheet();
    add(sheet, "a", "b");
    add(sheet, "NULL", "=NA()");
    add(sheet, "Total", 1, "stray");
    Path path = save();
    assertThat(rows(open(path), 0).get(0), containsString("set null_values"));
    assertThat(
        rows(open(path, s -> s.set("footer_rows", "1").set("null_values", "NULL", "#N/A")), 0, 1),
        contains("2 [null, null]"));
  }

  @Test
  void aTablesTotalRowIsLeftOut() throws IOException {
    Sheet sheet = workbook.createSheet();
    add(sheet, "shop", "amount");
    add(sheet, "North", 3);
    add(sheet, "Total", 3);
    if (sheet instanceof XSSFSheet xml) {
      xml.createTable(new AreaReference("A1:B3", workbook.getSpreadsheetVersion()))
          .getCTTable()
          .setTotalsRowCount(1);
      assertThat(rows(open(save()), 0), contains("2 [North]"));
    }
    assertThat(
        rows(open(save(), s -> s.set("footer_rows", "0")), 0), contains("2 [North]", "3 [Total]"));
  }

  @Test
  void aCoverSheetNeedsSheet() throws IOException {
    add(workbook.createSheet("Notes"), "Exported on Monday");
    add(workbook.createSheet("Codes"), "code", "name");
    assertThat(
        refusal(folder, () -> open(save())),
        is(
            name
                + ": its first sheet, \"Notes\", has one column, and \"Codes\" has more; set sheet to the one that is meant"));
  }

  @Test
  void aTitleNeedsHeaderRow() throws IOException {
    Sheet sheet = workbook.createSheet("S");
    add(sheet, null, "Sales");
    add(sheet, null, "a", "b");
    add(sheet, null, 1, 2);
    Path path = save();
    assertThat(
        refusal(folder, () -> open(path)),
        is(
            name
                + ", sheet \"S\", row 1: the header \",Sales\" does not fit the rows below it. If a title stands above the header, set header_row; otherwise name every column"));
    assertThat(table(open(path, s -> s.headerRow = 2)), is(List.of("[a, b]", "3 [1, 2]")));
    assertThat(
        table(
            open(
                path,
                s -> {
                  s.headerRow = 2;
                  s.columns = List.of("x", "y", "z");
                })),
        is(List.of("[x, y, z]", "3 [null, 1, 2]")));
    assertThat(
        refusal(folder, () -> open(path, s -> s.columns = List.of("y", "z"))),
        is(
            name
                + ", sheet \"S\": columns starts at column A, which is empty, and ends before the table does; name every column from A, the empty ones too"));
  }

  @Test
  void manyTextsSpanBatches() throws IOException {
    Sheet sheet = workbook.createSheet();
    IntStream.rangeClosed(1, 4200).forEach(row -> add(sheet, "t" + row, "u" + row % 3));
    assertThat(
        rows(open(save()), 0, 1),
        is(
            IntStream.rangeClosed(2, 4200)
                .mapToObj(row -> row + " [t" + row + ", u" + row % 3 + "]")
                .toList()));
  }
}
