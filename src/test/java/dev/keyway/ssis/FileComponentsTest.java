package dev.keyway.ssis;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;

import dev.keyway.ssis.TestFlow.Port;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.apache.poi.ss.usermodel.DataFormatter;
import org.apache.poi.ss.usermodel.Row;
import org.apache.poi.ss.usermodel.Sheet;
import org.apache.poi.xssf.usermodel.XSSFWorkbook;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Imports and runs flows that read or write fixed-width, Excel, XML and raw files. */
class FileComponentsTest extends ImportFixture {
  private final TestFlow flow = source.flow("Load");

  @BeforeEach
  void createTables() {
    execute(
        """
        CREATE TABLE sale (id INT, code VARCHAR(5), amount DECIMAL(9, 2));
        INSERT INTO sale VALUES (2, 'b', 2.5), (1, 'a,"', 10), (3, NULL, NULL);
        CREATE TABLE fact (id INT, value VARCHAR(20));
        CREATE TABLE reject (value VARCHAR(20));
        """);
  }

  private Port sales() {
    return flow.source("Sales", "select * from sale", "id:i4", "code:wstr:5", "amount:numeric:9:2");
  }

  /** The connection {@code file}, with {@code name:width} for each column. */
  private Tag fixedWidth(String format, String... columns) {
    Tag settings =
        TestPackage.settings(
            source.manager("file", "FLATFILE", folder.resolve("file.txt").toString()));
    for (String column : columns) {
      String[] parts = column.split(":", -1);
      settings.item(
          "DTS:FlatFileColumn",
          "DTS:ObjectName",
          parts[0],
          "DTS:ColumnWidth",
          parts[1],
          "DTS:ColumnDelimiter",
          parts[1].equals("0") ? "_x000D__x000A_" : "");
    }
    return settings.set("DTS:Format", format);
  }

  private Tag toFile(Port from, String overwrite, String... columns) {
    Tag file = flow.component("FlatFileDestination", "Save", "file").with("Overwrite", overwrite);
    TestFlow.map(flow.input(file, from), from, columns);
    return file;
  }

  @Test
  void aRaggedFileIsPaddedOnTheRightAndAppendedTo() throws Exception {
    fixedWidth("RaggedRight", "id:3", "amount:5", "spare:2", "code:0")
        .set("DTS:ColumnNamesInFirstDataRow", "True");
    toFile(sales(), "false", "id", "amount", "code");
    importAndRun();
    run(0);
    String lines = "2  2.50   b\r\n1  10.00  a,\"\r\n3         \r\n";
    assertThat(
        Files.readString(folder.resolve("file.txt")), is("id amounspcode\r\n" + lines + lines));
  }

  @Test
  void connectionsWhoseNamesDifferOnlyInCaseStayApart() throws Exception {
    source.flatFile("file", folder.resolve("lower.txt").toString(), "id");
    source.flatFile("FILE", folder.resolve("upper.txt").toString(), "id");
    toFile(sales(), "true", "id");
    importAndRun();
    assertThat(Files.readAllLines(folder.resolve("lower.txt")), contains("id", "2", "1", "3"));
  }

  @Test
  void aFileMayHaveColumnsWhoseNamesDifferOnlyInCase() throws Exception {
    source.flatFile("file", folder.resolve("file.txt").toString(), "key", "KEY");
    toFile(sales(), "true", "id=key", "amount=KEY");
    importAndRun();
    assertThat(
        Files.readAllLines(folder.resolve("file.txt")),
        contains("key,KEY", "2,2.50", "1,10.00", "3,"));
  }

  @Test
  void theFileNameColumnMayHaveTheNameOfAField() throws Exception {
    Path file = Files.writeString(folder.resolve("in.csv"), "name\n7\n");
    source.flatFile("file", file.toString(), "name");
    Port lines = flow.flatFile("file", "", "name:i4").with("FileNameColumnName", "Name");
    TestFlow.gives(lines, "Name");
    flow.destination(lines, "fact", "name=id:i4", "Name=value");
    importAndRun();
    assertThat(rows("fact"), is("7:in.csv"));
  }

  @Test
  void filesOfTwoLocalesAreUnited() throws Exception {
    Map<Port, List<String>> inputs = new LinkedHashMap<>();
    for (String locale : List.of("1031", "1033")) {
      Path file =
          Files.writeString(folder.resolve(locale + ".csv"), "id,value\n7,0" + locale + "\n");
      TestPackage.settings(source.flatFile(locale, file.toString(), "id", "value"))
          .set("DTS:LocaleID", locale);
      inputs.put(flow.flatFile(locale, "", "id:r8", "value"), List.of("id", "value"));
    }
    flow.destination(flow.union(List.of("id:r8", "value"), inputs), "fact", "id=id:i4", "value");
    importAndRun();
    assertThat(rows("fact"), is("7:01031 7:01033"));
  }

  @Test
  void aHeaderTextStandsAboveTheColumnsNames() throws Exception {
    source.flatFile("file", folder.resolve("file.txt").toString(), "id");
    toFile(sales(), "true", "id").with("Header", "Sales,\nall of them");
    importAndRun();
    assertThat(
        Files.readString(folder.resolve("file.txt")),
        is("Sales,\r\nall of them\r\nid\r\n2\r\n1\r\n3\r\n"));
  }

  @Test
  void aComputedHeaderTextIsAppendedInEachRun() throws Exception {
    source.variable("Batch", 3, "7");
    fixedWidth("RaggedRight", "id:0");
    toFile(sales(), "false", "id");
    TestPackage.expression(flow.task, "[Save].[Header]", "\"H\" + (DT_WSTR, 9) (@Batch + 1)");
    importAndRun();
    run(0, "-p", "batch=8");
    assertThat(
        Files.readAllLines(folder.resolve("file.txt")),
        contains("H8", "2", "1", "3", "H9", "2", "1", "3"));
  }

  @Test
  void aValueThatIsWiderThanItsColumnFailsTheRun() throws Exception {
    fixedWidth("RaggedRight", "code:2", "end:0");
    toFile(sales(), "true", "code");
    importWhole();
    assertThat(run(1), containsString("a,"));
  }

  @Test
  void aSortBeforeAMergeJoinOrdersItsFile() throws Exception {
    fixedWidth("RaggedRight", "id:2", "code:0");
    Port left = flow.sort(sales(), "Left", "id:i4");
    Port right =
        flow.sort(
            flow.source("Codes", "select * from sale", "id:i4", "code"), "Right", "id:i4", "code");
    toFile(flow.join(left, right, 1), "true", "id", "code_r=code");
    importAndRun();
    assertThat(Files.readAllLines(folder.resolve("file.txt")), contains("1 a,\"", "2 b", "3 "));
  }

  @Test
  void aFullJoinThatTakesNothingFromTheRightStillGivesItsRows() throws Exception {
    Port left = flow.sort(sales(), "Left", "id:i4");
    Port right =
        flow.sort(
            flow.source("Others", "select id + 1 as id from sale", "id:i4"), "Right", "id:i4");
    flow.destination(flow.join(left, right, 0), "fact", "id", "=value");
    importAndRun();
    assertThat(rows("fact"), is("1:null 2:null 3:null null:null"));
  }

  @ParameterizedTest
  @CsvSource({"FixedWidth, 2", "RaggedRight, 0"})
  void fixedWidthLinesThatDoNotConvertAreRedirected(String format, int last) throws Exception {
    Files.writeString(folder.resolve("file.txt"), " 7ab \r\nxxcd \r\n");
    fixedWidth(format, "id:2", "value:3", "end:" + last);
    Port lines = flow.flatFile("file", "RedirectRow", "id:i4", "value:wstr:3", "end:wstr:2");
    flow.destination(lines, "fact", "id", "value");
    flow.destination(lines.other(-1), "reject", "Line=value");
    importAndRun();
    assertThat(List.of(rows("fact"), rows("reject")), contains("7:ab ", "xxcd "));
  }

  @Test
  void fixedWidthRowsWithoutALineBreakAreMarked() throws Exception {
    fixedWidth("FixedWidth", "id:2", "value:2");
    flow.destination(flow.flatFile("file", "", "id:i4", "value"), "fact", "id", "value");
    assertThat(onlyMark(), containsString("no column of their own for a line break"));
  }

  /** Makes report.xlsx, with a header and a row in one sheet, and a second sheet. */
  private Path report(String header) throws Exception {
    Path workbook = folder.resolve("report.xlsx");
    try (XSSFWorkbook book = new XSSFWorkbook();
        OutputStream out = Files.newOutputStream(workbook)) {
      Sheet sheet = book.createSheet("All sales");
      sheet.createRow(0).createCell(0).setCellValue(header);
      sheet.createRow(1).createCell(0).setCellValue(9);
      book.createSheet("Notes").createRow(0).createCell(0).setCellValue("kept");
      book.write(out);
    }
    source.manager("book", "EXCEL", "Data Source=" + workbook);
    return workbook;
  }

  private static void toSheet(TestFlow into, String column, String... properties) {
    Port sales = into.source("Sales", "select * from sale", "id:i4");
    Tag excel = into.component("ExcelDestination", "Save", "book").with(properties);
    TestFlow.map(into.input(excel, sales), sales, "id=" + column + ":r8");
  }

  /** The first cell of each row, sheet after sheet. */
  private static String cells(Path workbook) throws Exception {
    StringJoiner cells = new StringJoiner(" ");
    try (XSSFWorkbook book = new XSSFWorkbook(Files.newInputStream(workbook))) {
      book.forEach(
          sheet ->
              sheet.forEach(row -> cells.add(new DataFormatter().formatCellValue(row.getCell(0)))));
    }
    return cells.toString();
  }

  @ParameterizedTest
  @CsvSource({"No, No", "No., No#"})
  void rowsAreAddedToThePackagesWorkbook(String header, String column) throws Exception {
    Path workbook = report(header);
    toSheet(flow, column, "OpenRowset", "'All sales$'");
    importAndRun();
    assertThat(cells(workbook), is(header + " 9 2 1 3 kept"));
  }

  @Test
  void eachPassAddsToTheSheetThatAVariableNames() throws Exception {
    Path workbook = report("No");
    source.variable("Sheet", 8, "");
    Tag loop =
        TestPackage.itemLoop(source.root, List.of("8:'All sales$'", "8:More$"), "User::Sheet");
    toSheet(
        new TestFlow(loop, "Save"), "No", "AccessMode", "1", "OpenRowsetVariable", "User::Sheet");
    importAndRun();
    assertThat(cells(workbook), is("No 9 2 1 3 kept No 2 1 3"));
  }

  @Test
  void aWorkbookWithADroppedSheetIsReplacedOnlyWhereTheUserSays() throws Exception {
    Path workbook = report("No");
    toSheet(flow, "No", "OpenRowset", "'All sales$'");
    Tag drop = TestPackage.sql(source.root, "Drop", "DROP TABLE `All sales$`");
    drop.child("DTS:ObjectData").child("SQLTask:SqlTaskData").set("SQLTask:Connection", "{book}");
    TestPackage.inTurn(source.root, drop, flow.task);
    importWhole();
    assertThat(run(2), containsString("load_workbook"));
    run(0, "-p", "load_workbook=" + workbook);
    assertThat(cells(workbook), is("No 2 1 3"));
  }

  @ParameterizedTest
  @CsvSource({"Sales, 0", "Other, 1"})
  void creatingASheetIsLeftToItsDestination(String sheet, int marks) throws Exception {
    source.manager("book", "EXCEL", "Data Source=C:\\sales.xls");
    Port sales = sales();
    Tag excel = flow.component("ExcelDestination", "Save", "book").with("OpenRowset", "Sales");
    TestFlow.map(flow.input(excel, sales), sales, "id=No:i4");
    Tag create =
        TestPackage.sql(
            source.root, "Prepare", "CREATE TABLE `" + sheet + "` (`No` Decimal (9,0))\nGO\n");
    create.child("DTS:ObjectData").child("SQLTask:SqlTaskData").set("SQLTask:Connection", "{book}");
    TestPackage.inTurn(source.root, create, flow.task);
    assertThat(importPackage().packages().get(0).unsupported(), hasSize(marks));
    run(2 * marks, "-p", "load_workbook=" + folder.resolve("new.xlsx"));
    assertThat(Files.exists(folder.resolve("new.xlsx")), is(marks == 0));
  }

  /** Loads the columns {@code id} and {@code shop} from a sheet with a title and a remark. */
  private void loadSheet(String... properties) throws Exception {
    Path workbook = folder.resolve("in.xlsx");
    try (XSSFWorkbook book = new XSSFWorkbook();
        OutputStream out = Files.newOutputStream(workbook)) {
      Sheet sheet = book.createSheet("All shops");
      List<String> lines = List.of("Shops", ",id,shop,remark", ",1,a", ",1,A,again", ",2", ",3, b");
      for (String line : lines) {
        Row row = sheet.createRow(lines.indexOf(line));
        for (String cell : line.split(",", -1)) {
          row.createCell(Math.max(0, row.getLastCellNum())).setCellValue(cell);
        }
      }
      book.write(out);
    }
    source.manager("book", "EXCEL", "Data Source=" + workbook + ";");
    Tag excel = flow.component("ExcelSource", "Shops", "book").with(properties);
    flow.destination(TestFlow.read(excel, "", "id:r8", "shop"), "fact", "id=id:i4", "shop=value");
  }

  @Test
  void aRangeOfASheetIsRead() throws Exception {
    loadSheet("AccessMode", "0", "OpenRowset", "All shops$B2:C5");
    importAndRun();
    assertThat(rows("fact"), is("1:A 1:a 2:null"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "SELECT DISTINCT id, [shop] FROM [All shops$B2:D] | 1:a 2:null 3: b",
        "SELECT id, shop FROM [All shops$B2:D] WHERE (shop <> ' B') AND remark IS NULL | 1:a",
        "SELECT id, remark AS shop FROM [All shops$B2:D] WHERE id < 2 | 1:again 1:null"
      })
  void sqlChoosesColumnsAndRowsOfASheet(String sql, String expected) throws Exception {
    loadSheet("AccessMode", "2", "SqlCommand", sql);
    importAndRun();
    assertThat(rows("fact"), is(expected));
  }

  @Test
  void otherSqlOnASheetIsMarked() throws Exception {
    loadSheet("AccessMode", "2", "SqlCommand", "SELECT id, shop FROM [S$] WHERE id = 1 OR id = 2");
    assertThat(onlyMark(), containsString("does more than choose columns and rows"));
  }

  private Port orders(String... columns) throws Exception {
    Path file =
        Files.writeString(
            folder.resolve("orders.data"),
            """
            <All xmlns="urn:shop"><Order id="1"><note>a</note></Order><Order id="2"/><Order id="x"/></All>""");
    Tag xml =
        flow.component("ManagedComponentHost", "Orders", "")
            .with(
                "UserComponentTypeName", "Microsoft.XmlSourceAdapter", "XMLData", file.toString());
    Port port = TestFlow.read(xml, "RedirectRow", columns);
    port.output.with("RowsetID", "Order");
    port.other(-1).output.with("RowsetID", "Order");
    return port;
  }

  @Test
  void anXmlColumnIsAnElementOrAnAttribute() throws Exception {
    Port orders = orders("id:i4", "note:wstr:9");
    TestFlow.gives(orders.other(-1), "id:nText");
    flow.destination(orders, "fact", "id", "note=value");
    flow.destination(orders.other(-1), "reject", "id=value");
    importAndRun();
    assertThat(List.of(rows("fact"), rows("reject")), contains("1:a 2:null", "x"));
  }

  @Test
  void theKeyThatLinksNestedElementsIsMarked() throws Exception {
    flow.destination(orders("Order_Id:ui8"), "fact", "Order_Id=id");
    assertThat(onlyMark(), containsString("\"Order_Id\", which SSIS makes up"));
  }

  private void rawFile(String option) {
    String path = folder.resolve("sales.raw").toString();
    source.variable("Staging", 8, path);
    Port sales = sales();
    Tag raw =
        flow.component("RawDestination", "Keep", "").with("FileName", path, "WriteOption", option);
    Tag input = flow.input(raw, sales);
    List.of("id", "amount").forEach(column -> TestFlow.reads(input, sales, column));
    TestFlow second = source.flow("Use");
    Tag kept =
        second
            .component("RawSource", "Kept", "")
            .with("AccessMode", "1", "FileNameVariable", "User::Staging");
    second.destination(
        TestFlow.read(kept, "", "id:i4", "amount:numeric:9:2"), "fact", "id", "amount=value");
    TestPackage.inTurn(source.root, flow.task, second.task);
  }

  @Test
  void aRawFileCarriesRowsToALaterFlow() throws Exception {
    rawFile("0");
    importAndRun();
    assertThat(rows("fact"), is("1:10.00 2:2.50 3:null"));
  }

  @Test
  void appendingToARawFileIsMarked() throws Exception {
    rawFile("2");
    assertThat(onlyMark(), containsString("it appends to its file"));
  }
}
