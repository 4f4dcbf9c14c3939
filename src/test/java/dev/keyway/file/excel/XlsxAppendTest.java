package dev.keyway.file.excel;

import static dev.keyway.file.TestFiles.column;
import static dev.keyway.file.TestFiles.everyType;
import static dev.keyway.file.TestFiles.open;
import static dev.keyway.file.TestFiles.output;
import static dev.keyway.file.TestFiles.refusal;
import static dev.keyway.file.TestFiles.schemaOf;
import static dev.keyway.file.TestFiles.table;
import static dev.keyway.file.TestFiles.write;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.startsWith;

import dev.keyway.data.Batch;
import dev.keyway.file.FileWrite;
import dev.keyway.io.Draft;
import dev.keyway.io.OutputLock;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.apache.poi.ss.usermodel.DataFormatter;
import org.apache.poi.ss.usermodel.Row;
import org.apache.poi.ss.usermodel.Sheet;
import org.apache.poi.xssf.usermodel.XSSFWorkbook;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Appends to workbooks, most of which POI writes and reads back. */
class XlsxAppendTest {
  private static final Batch ROW =
      Batch.of(column("text", " <é>\n😀"), column("date", "2024-03-01"));

  @TempDir Path folder;

  private Path path() {
    return folder.resolve("a.xlsx");
  }

  private FileWrite appender(String sheet, Batch rows) {
    return new FileWrite(
        output(path().toString(), "mode=append", "sheet=" + sheet), schemaOf(rows));
  }

  /** A sheet with a header in B2 and C2, and another with a formula. */
  private void workbook(Consumer<XSSFWorkbook> changes) throws IOException {
    try (XSSFWorkbook book = new XSSFWorkbook();
        OutputStream out = Files.newOutputStream(path())) {
      Row header = book.createSheet("Rows").createRow(1);
      header.createCell(1).setCellValue("A");
      header.createCell(2).setCellValue("B");
      book.createSheet("Sums").createRow(0).createCell(0).setCellFormula("COUNT(Rows!C:C)");
      changes.accept(book);
      book.write(out);
    }
  }

  private XSSFWorkbook saved() throws IOException {
    return new XSSFWorkbook(Files.newInputStream(path()));
  }

  private static List<String> cells(Sheet sheet) {
    List<String> cells = new ArrayList<>();
    DataFormatter shown = new DataFormatter(Locale.ROOT);
    sheet.forEach(
        row ->
            row.forEach(cell -> cells.add(cell.getAddress() + "=" + shown.formatCellValue(cell))));
    return cells;
  }

  @Test
  void rowsGoUnderTheirHeaderAndAllElseStays() throws IOException {
    workbook(book -> book.getSheet("Rows").setColumnWidth(1, 9000));
    write(appender("rows", ROW), ROW);
    try (XSSFWorkbook book = saved()) {
      assertThat(
          cells(book.getSheet("Rows")), contains("B2=A", "C2=B", "B3= <é>\n😀", "C3=2024-03-01"));
      assertThat(book.getSheet("Rows").getColumnWidth(1), is(9000));
      assertThat(cells(book.getSheet("Sums")), contains("A1=COUNT(Rows!C:C)"));
    }
  }

  @Test
  void aMissingSheetIsAddedAndLaterRunsAddNoStyles() throws IOException {
    workbook(book -> {});
    List<Integer> styles = new ArrayList<>();
    for (int run = 0; run < 2; run++) {
      write(appender("New", ROW), ROW);
      try (XSSFWorkbook book = saved()) {
        styles.add(book.getNumCellStyles());
        assertThat(book.getSheetAt(2).getSheetName(), is("New"));
        assertThat(cells(book.getSheetAt(2)).size(), is(4 + 2 * run));
      }
    }
    assertThat(styles.get(1), is(styles.get(0)));
  }

  @Test
  void appendedValuesReadAsWrittenOnesDo() throws IOException {
    Batch rows = everyType();
    write(appender("S", rows), rows);
    write(appender("S", rows), rows);
    Path whole = folder.resolve("whole.xlsx");
    write(whole, schemaOf(rows), rows, rows);
    assertThat(table(open(path())), is(table(open(whole))));
  }

  @Test
  void refusesWhatDoesNotFit() throws IOException {
    workbook(book -> {});
    Batch narrow = Batch.of(column("int", "1"));
    assertThat(
        refusal(folder, () -> write(appender("Rows", narrow), narrow)),
        startsWith(
            "cannot append to a.xlsx: the header of the sheet \"Rows\" is \"A,B\", and these rows have \"a\""));
    workbook(book -> book.getCTWorkbook().getWorkbookPr().setDate1904(true));
    assertThat(
        refusal(folder, () -> write(appender("Rows", ROW), ROW)),
        is("cannot write a.xlsx: its dates count from 1904; turn that off in Excel's options"));
  }

  @Test
  void anOverlappingRunFailsRatherThanLoseRows() throws IOException {
    workbook(book -> {});
    FileWrite slow = appender("Rows", ROW);
    List<OutputLock> locks = new ArrayList<>();
    try (Draft draft = slow.prepare(List.of(), file -> {})) {
      slow.seal(draft);
      write(appender("Rows", ROW), ROW);
      assertThat(
          refusal(folder, () -> slow.reserve(draft, locks::add)),
          endsWith("another run changed it in the meantime; run again"));
    } finally {
      locks.forEach(OutputLock::close);
    }
  }
}
