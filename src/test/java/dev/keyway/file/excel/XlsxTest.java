package dev.keyway.file.excel;

import static dev.keyway.file.TestFiles.column;
import static dev.keyway.file.TestFiles.open;
import static dev.keyway.file.TestFiles.refusal;
import static dev.keyway.file.TestFiles.schemaOf;
import static dev.keyway.file.TestFiles.table;
import static dev.keyway.file.TestFiles.write;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Field;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.file.TestFiles;
import dev.keyway.io.Source;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.poi.ss.usermodel.Cell;
import org.apache.poi.ss.usermodel.DataFormatter;
import org.apache.poi.xssf.usermodel.XSSFWorkbook;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The writer, and the XML that only some programs write. */
class XlsxTest {
  private static final String HEADER = "<row><c t='str'><v>a</v></c><c t='str'><v>b</v></c></row>";

  @TempDir Path folder;

  private Path path() {
    return folder.resolve("a.xlsx");
  }

  /** A 1904 workbook whose sheet is some text, a filler so many times, and more text. */
  private Path workbook(String start, String filler, int times, String end) throws IOException {
    Map<String, String> parts = new LinkedHashMap<>();
    parts.put("_rels/.rels", "<R><R Type='x/officeDocument' Target='/book.xml'/></R>");
    parts.put(
        "_rels/book.xml.rels",
        "<R><R Id='1' Type='x/worksheet' Target='sheet.xml'/><R Type='x/styles' Target='styles.xml'/></R>");
    parts.put(
        "book.xml",
        "<x:w xmlns:x='x'><x:workbookPr date1904='true'/><x:sheets><x:sheet name='S' x:id='1'/></x:sheets></x:w>");
    parts.put("styles.xml", "<s><cellXfs><xf/><xf numFmtId='14'/></cellXfs></s>");
    parts.put("Sheet.xml", start);
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(path()))) {
      for (Map.Entry<String, String> part : parts.entrySet()) {
        zip.putNextEntry(new ZipEntry(part.getKey()));
        zip.write(part.getValue().getBytes(UTF_8));
      }
      for (int i = 0; i < times; i++) {
        zip.write(filler.getBytes(UTF_8));
      }
      zip.write(end.getBytes(UTF_8));
    }
    return path();
  }

  private Path workbook(String rows) throws IOException {
    return workbook("<w><sheetData>" + HEADER + rows, "", 0, "</sheetData></w>");
  }

  @Test
  void readsWhatOtherProgramsWrite() throws IOException {
    assertThat(
        table(
            open(
                workbook(
                    """
        <row><c s='1'><v>43889</v></c><c t='d'><v>2024-02-29T10:00:00</v></c></row>
        <row r='7'><c r='B7' t='inlineStr'><is><r><rPr/><t>a_x000D_</t></r><r><t><![CDATA[<b>]]></t></r><rPh><t>no</t></rPh></is></c></row>
        <row><c><f>1+1</f><v/></c></row>"""))),
        is(
            List.of(
                "[a, b]",
                "2 [2024-02-29, 2024-02-29T10:00:00]",
                "7 [null, a\r<b>]",
                "8 column \"a\": the cell A8 has a formula with no saved value; open the workbook in Excel and save it again")));
  }

  @Test
  void aLargeSheetIsReadToItsEndAndItsChecksum() throws IOException {
    workbook(
        "<w><sheetData>" + HEADER,
        "<row/>".repeat(1000) + " ".repeat(1 << 20),
        9,
        "<row><c><v>1</v></c></row></sheetData></w>");
    assertThat(table(open(path())), is(List.of("[a, b]", "9002 [1, null]")));
    byte[] bytes = Files.readAllBytes(path());
    int lastChecksum = new String(bytes, ISO_8859_1).lastIndexOf("PK\1\2") + 16;
    bytes[lastChecksum] ^= 1;
    Files.write(path(), bytes);
    assertThat(
        refusal(folder, () -> table(open(path()))),
        is(
            "cannot read a.xlsx: its part Sheet.xml is damaged; open the workbook in Excel and save it again"));
  }

  @Test
  void refusesWhatIsPastItsLimits() {
    String megabyte = " ".repeat(1 << 20);
    assertThat(
        refusal(folder, () -> open(workbook("<w>", megabyte, 70, "</w>"))),
        is(
            "cannot read a.xlsx: its part Sheet.xml unpacks to 70 MB, past the limit of 4096 MB or of 200 times its packed size; save the data as CSV"));
    String tooLong =
        "cannot read a.xlsx: a cell or another text in it is longer than the limit of 1,048,576 characters";
    assertThat(refusal(folder, () -> open(workbook("<w a='", megabyte, 9, "'/>"))), is(tooLong));
    assertThat(
        refusal(folder, () -> open(workbook("<row><c t='str'><v>x" + megabyte + "</v></c></row>"))),
        is(tooLong));
    assertThat(
        refusal(folder, () -> open(workbook("<a>".repeat(200)))),
        is("cannot read a.xlsx: its XML is nested deeper than the limit of 100"));
    assertThat(
        refusal(folder, () -> open(workbook("<row><c r='XFE2'><v>1</v></c></row>"))),
        is("cannot read a.xlsx: row 2 is past the limit of 16,384 columns or of 16 MB"));
  }

  @Test
  void refusesWhatIsNoSoundWorkbook() throws IOException {
    String damaged =
        "cannot read a.xlsx: its part Sheet.xml is damaged; open the workbook in Excel and save it again";
    assertThat(
        refusal(
            folder,
            () ->
                open(
                    workbook(
                        "<!DOCTYPE w [<!ENTITY e 'x'>]><w><sheetData><row><c t='str'><v>&e;</v></c></row>",
                        "",
                        0,
                        "</sheetData></w>"))),
        is(damaged));
    assertThat(refusal(folder, () -> open(workbook("<row><c><v>x</v></c></row>"))), is(damaged));
    Files.write(path(), Arrays.copyOf(Files.readAllBytes(path()), 100));
    assertThat(
        refusal(folder, () -> open(path())),
        is("cannot read a.xlsx: the workbook is cut short or damaged"));
    Files.writeString(path(), "a,b\n");
    assertThat(
        refusal(folder, () -> open(path())),
        is(
            "cannot read a.xlsx: it is not a workbook. If it is delimited text, end its name in .csv; otherwise open it in Excel and save it as .xlsx"));
  }

  @Test
  void whatExcelCannotHoldExactlyIsWrittenAsText() throws IOException {
    Batch batch =
        Batch.of(
            column("text", "=1+1", "_x0041_\u0001<&"),
            column("int", "999999999999999", "1234567890123456"),
            column("decimal", "1.50", "0.1234567890123456"),
            column("date", "1900-03-01", "1899-12-31"),
            column("timestamp", "2024-02-29T01:02:03", "2024-02-29T01:02:03.000001"),
            column("boolean", "true", null));
    write(path(), schemaOf(batch), batch.slice(0, 1), batch.slice(1, 2));
    List<String> cells = new ArrayList<>();
    try (XSSFWorkbook workbook =
        new XSSFWorkbook(new ByteArrayInputStream(Files.readAllBytes(path())))) {
      for (int row = 1; row <= 2; row++) {
        for (Cell cell : workbook.getSheet("Sheet1").getRow(row)) {
          cells.add(
              cell.getCellType() + " " + new DataFormatter(Locale.ROOT).formatCellValue(cell));
        }
      }
    }
    assertThat(
        cells,
        is(
            List.of(
                "STRING =1+1",
                "NUMERIC 999999999999999",
                "NUMERIC 1.50",
                "NUMERIC 1900-03-01",
                "NUMERIC 2024-02-29 01:02:03",
                "BOOLEAN TRUE",
                "STRING _x0041_\u0001<&",
                "STRING 1234567890123456",
                "STRING 0.1234567890123456",
                "STRING 1899-12-31",
                "STRING 2024-02-29T01:02:03.000001")));
  }

  @Test
  void everyTypeReadsBack() throws IOException {
    Batch batch =
        TestFiles.everyType()
            .with(0, column("text", "Émi 😀", "=A1", "_x0041_\0", " a\r\n"))
            .with(3, column("decimal", "1.5", "1e30", null, "0"));
    Schema schema = schemaOf(batch);
    write(path(), schema, batch);
    Source read =
        open(
            path(),
            s -> {
              s.types =
                  schema.fields().stream().collect(Collectors.toMap(Field::name, Field::type));
              s.trim = false;
            });
    assertThat(TestFiles.rows(read, schema.all()), is(TestFiles.numbered(2, batch)));
  }

  @Test
  void nothingIsCutToFit() throws IOException {
    Batch texts = Batch.of(column("text", "x".repeat(32_768), "y"));
    assertThat(
        write(path(), schemaOf(texts), texts),
        is(
            List.of(
                "column \"a\": \""
                    + "x".repeat(120)
                    + "...\" is longer than the 32,767 characters of a cell; shorten it, or write another format")));
    Batch tall = Batch.of(Column.constant(Type.TEXT, null, 1 << 20));
    assertThat(
        refusal(folder, () -> write(path(), schemaOf(tall), tall)),
        is(
            "cannot write a.xlsx: a sheet holds at most 1,048,576 rows, its header included; write .csv or .parquet"));
    assertThat(table(open(path())), is(List.of("[a]", "2 [y]")));
  }
}
