package dev.keyway.ssis;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import dev.keyway.ssis.TestFlow.Port;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.poi.ss.usermodel.Sheet;
import org.apache.poi.xssf.usermodel.XSSFWorkbook;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Imports a flow, runs it, and compares the rows with those that SSIS's rules give. */
class DataFlowTest extends ImportFixture {
  private final TestFlow flow = source.flow("Load");

  @BeforeEach
  void createTables() throws Exception {
    execute(
        """
        CREATE TABLE sale (id INT, code VARCHAR(5), amount DECIMAL(9, 2));
        INSERT INTO sale VALUES (1, 'a', 10), (2, 'b', 2.5), (3, 'z', 7), (4, NULL, NULL);
        CREATE TABLE product (id INT PRIMARY KEY, code VARCHAR(5));
        INSERT INTO product VALUES (10, 'a'), (11, 'a'), (20, 'b'), (30, NULL), (40, 'q');
        CREATE TABLE fact (id INT, value VARCHAR(20));
        CREATE TABLE reject (id INT, value VARCHAR(20));
        """);
  }

  private Port sales() {
    return flow.source(
        "Sales", "select * from [sale]", "id:i4", "code:wstr:5", "amount:numeric:9:2");
  }

  private Port products(Port from) {
    return flow.lookup(from, "Product", "select * from [product]", "code", "id=product:i4");
  }

  @ParameterizedTest
  @CsvSource({
    "0, 1, '',            false, 1:10 2:20 4:30,        ''",
    "0, 1, '',            true,  1:10 2:20 4:30,        3:z",
    "0, 0, IgnoreFailure, false, 1:10 2:20 3:null 4:30, ''",
    "0, 0, RedirectRow,   true,  1:10 2:20 4:30,        3:-1071607778",
    "1, 1, '',            true,  1:10 2:20,             3:z 4:null",
    "2, 0, IgnoreFailure, false, 1:10 2:20 3:null 4:null, ''"
  })
  void lookupKeepsCacheModeAndNoMatchBehaviour(
      String cache, String noMatch, String onError, boolean connected, String facts, String rejects)
      throws Exception {
    Port lookup = products(sales()).with("CacheType", cache, "NoMatchBehavior", noMatch);
    lookup.output.set("errorRowDisposition", onError);
    flow.destination(lookup, "fact", "id", "product=value");
    if (connected) {
      boolean own = noMatch.equals("1");
      flow.destination(
          lookup.other(own ? 1 : 2), "reject", "id", own ? "code=value" : "ErrorCode=value");
    }
    importAndRun();
    assertThat(rows("fact"), is(facts));
    assertThat(rows("reject"), is(rejects));
  }

  @Test
  void lookupFailsTheRunOnAMissByDefault() throws Exception {
    flow.destination(products(sales()), "fact", "id", "product=value");
    importWhole();
    assertThat(run(1), containsString("\"z\""));
    assertThat(rows("fact"), is(""));
  }

  @Test
  void lookupWithItsOwnPerRowQuery() throws Exception {
    Port sales = sales();
    Port lookup =
        products(sales)
            .with(
                "CacheType",
                "2",
                "NoMatchBehavior",
                "1",
                "SqlCommandParam",
                "select max(id) as id from product where id < 11 * ? -- why?",
                "ParameterMap",
                "#{" + sales.columns.get("id") + "};");
    flow.destination(lookup, "fact", "id", "product=value");
    importAndRun();
    assertThat(rows("fact"), is("1:10 2:20 3:30 4:40"));
  }

  @Test
  void newRowsAreInsertedAndKnownOnesUpdatedFirst() throws Exception {
    execute("INSERT INTO fact VALUES (1, 'old')");
    Port lookup =
        flow.lookup(sales(), "Known", "select id from fact", "id").with("NoMatchBehavior", "1");
    flow.destination(lookup.other(1), "fact", "id", "code=value");
    flow.command(
        flow.derive(lookup, "Mark", "", "new value:wstr:9=$code + \"?\""),
        "Update",
        "UPDATE fact SET value = ? WHERE id >= ?",
        "new value",
        "id");
    importAndRun();
    assertThat(rows("fact"), is("1:a? 2:b 3:z 4:null"));
  }

  @Test
  void cacheTransformFeedsALaterFlow() throws Exception {
    source.manager("products", "CACHE", "");
    Port all = flow.source("Products", "select * from product", "id:i4", "code");
    Tag input = flow.input(flow.component("Cache", "Fill", "products"), all);
    TestFlow.reads(input, all, "id").with("CacheColumnName", "key");
    TestFlow.reads(input, all, "code").with("CacheColumnName", "code");
    TestFlow second = source.flow("Use");
    Port lookup =
        second
            .lookup(
                second.source("Sales", "select * from sale", "id:i4", "code"),
                "Product",
                "",
                "code",
                "key:i4")
            .with("ConnectionType", "1", "NoMatchBehavior", "1");
    lookup
        .component
        .child("connections")
        .child("connection")
        .set("connectionManagerRefId", "Package.ConnectionManagers[products]");
    second.destination(lookup, "fact", "id", "key=value");
    TestPackage.inTurn(source.root, flow.task, second.task);
    importAndRun();
    assertThat(rows("fact"), is("1:10 2:20 4:30"));
  }

  @Test
  void aColumnThatIsNotMappedStaysOutOfItsNamesake() throws Exception {
    execute(
        "CREATE TABLE member (id INT GENERATED BY DEFAULT AS IDENTITY (START WITH 100), source INT, code VARCHAR(5), kind VARCHAR(5) DEFAULT 'new', amount INT)");
    Port some =
        flow.source(
            "Sales", "select * from sale where id = 2", "id:i4", "code", "amount:numeric:9:2");
    flow.destination(some, "member", "=id:i4", "id=source:i4", "=code", "=kind", "amount:i4");
    importAndRun();
    assertThat(rows("member"), is("100:2:null:new:2"));
  }

  @Test
  void splitUnionAndMulticast() throws Exception {
    Port split = flow.split(sales(), "RedirectRow", "Large=$amount > 8", "Small=$amount < 3");
    Map<Port, List<String>> inputs = new LinkedHashMap<>();
    inputs.put(split, List.of("id", "code"));
    inputs.put(
        flow.derive(split.other(2), "Label", "", "label:wstr:9=\"middle\""),
        List.of("id", "label"));
    inputs.put(split.other(3), List.of("id", ""));
    Port copies = flow.multicast(flow.union(List.of("id:i4", "code"), inputs));
    flow.destination(copies, "fact", "id", "code=value");
    flow.destination(
        flow.derive(copies.other(1), "Negate", "", "id=-$id"), "reject", "id", "=value");
    importAndRun();
    assertThat(rows("fact"), is("1:a 3:middle 4:null"));
    assertThat(rows("reject"), is("-1:null -3:null -4:null"));
  }

  @Test
  void splitWithOneConnectedOutputIsAFilter() throws Exception {
    flow.destination(
        flow.split(sales(), "IgnoreFailure", "Large=$amount > 8").other(1),
        "fact",
        "id",
        "code=value");
    importAndRun();
    assertThat(text("nightly.yaml"), containsString("filter: (amount > 8) IS NOT TRUE\n"));
    assertThat(rows("fact"), is("2:b 3:z 4:null"));
  }

  @Test
  void aConversionThatChangesNothingSurvivesTheReplacementOfItsSource() throws Exception {
    Port converted = flow.convert(sales(), "", "code=Copy of code:str:9");
    flow.destination(
        flow.derive(converted, "Shout", "", "code=UPPER($code)"),
        "fact",
        "id",
        "Copy of code=value");
    importAndRun();
    assertThat(rows("fact"), is("1:a 2:b 3:z 4:null"));
  }

  @ParameterizedTest
  @CsvSource({
    "2, 1:10 1:11 2:20",
    "1, 1:10 1:11 2:20 3:null 4:null",
    "0, 1:10 1:11 2:20 3:null 4:null null:30 null:40"
  })
  void mergeJoin(int type, String expected) throws Exception {
    Port left = flow.sort(sales(), "Sort sales", "code", "id:i4");
    Port right =
        flow.sort(
            flow.source("Products", "select * from product", "id:i4", "code"),
            "Sort products",
            "code",
            "id:i4");
    flow.destination(flow.join(left, right, type), "fact", "id", "id_r=value");
    importAndRun();
    assertThat(rows("fact"), is(expected));
  }

  @Test
  void sortRemovesDuplicatesAndAggregateGroups() throws Exception {
    Port copies =
        flow.multicast(
            flow.source(
                "Products", "select * from product where code < 'c' order by id", "id:i4", "code"));
    flow.destination(
        flow.sort(copies, "Sort", "code", "id:i4").with("EliminateDuplicates", "true"),
        "fact",
        "id",
        "code=value");
    Port totals = flow.aggregate(copies.other(1), "0,code=letter", "5,id=mean:r8", "2,id=id:ui8");
    flow.destination(
        flow.derive(totals, "Label", "", "label:wstr:20=$letter + (DT_WSTR,5)(DT_I4)($mean * 10)"),
        "reject",
        "id",
        "label=value");
    importAndRun();
    assertThat(rows("fact"), is("10:a 20:b"));
    assertThat(rows("reject"), is("1:b200 2:a105"));
  }

  @Test
  void slowlyChangingDimensionRoutesEachKindOfChange() throws Exception {
    execute(
        """
        CREATE TABLE staged (id INT, city VARCHAR(9), phone VARCHAR(9));
        INSERT INTO staged VALUES (1, 'Oslo', '1'), (2, 'Rome', '9'), (3, 'Bern', NULL), (4, 'Riga', '4');
        CREATE TABLE customer (id INT, city VARCHAR(9), phone VARCHAR(9), state VARCHAR(9));
        INSERT INTO customer VALUES
          (1, 'Oslo', '1', 'now'), (2, 'Kyiv', '2', 'old'), (2, 'Lima', '2', 'now'), (3, 'Bern', '3', 'now');
        """);
    Port staged = flow.source("Staged", "select * from staged", "id:i4", "city", "phone");
    Port changes =
        flow.dimension(
                staged,
                "SELECT [id], [city], [phone],[state] FROM [customer]",
                "state = 'now'",
                "id=1",
                "city=3",
                "phone=2")
            .with("UpdateChangingAttributeHistory", "true");
    List<String> columns = List.of("id", "city", "phone");
    Map<Port, List<String>> inputs = new LinkedHashMap<>();
    inputs.put(changes.other(1), columns);
    inputs.put(
        flow.command(
            changes.other(4), "Expire", "UPDATE customer SET state = 'old' WHERE id = ?", "id"),
        columns);
    flow.destination(
        flow.derive(
            flow.union(List.of("id:i4", "city", "phone"), inputs),
            "Current",
            "",
            "state:wstr:9=\"now\""),
        "customer",
        "id",
        "city",
        "phone",
        "state");
    flow.command(
        changes.other(3), "Overwrite", "UPDATE customer SET phone = ? WHERE id = ?", "phone", "id");
    importAndRun();
    assertThat(
        rows("customer"),
        is("1:Oslo:1:now 2:Kyiv:9:old 2:Lima:9:old 2:Rome:9:now 3:Bern:null:now 4:Riga:4:now"));
  }

  @Test
  void aChangedFixedAttributeFailsTheRun() throws Exception {
    execute("INSERT INTO fact VALUES (1, 'other')");
    Port staged = flow.source("Staged", "select id, code as value from sale", "id:i4", "value");
    Port changes =
        flow.dimension(staged, "SELECT [id], [value] FROM [fact]", "", "id=1", "value=4")
            .with("FailOnFixedAttributeChange", "true");
    flow.destination(changes.other(1), "fact", "id", "value");
    importWhole();
    assertThat(run(1), containsString("customer_fixed_attributes"));
  }

  @Test
  void flatFileIsReadByPositionWithBlanksAndErrorRows() throws Exception {
    Files.writeString(
        folder.resolve("in.csv"),
        "Nr.,Text\n1, \"a\n,b\n2,\nx,bad\n3,too long for the table's column\n");
    source.flatFile("in", folder.resolve("in.csv").toString(), "id", "value");
    Port lines = flow.flatFile("in", "RedirectRow", "id:i4", "value:wstr:50");
    Port failed = flow.destination(lines, "fact", "id", "value");
    failed.component.child("inputs").child("input").set("errorRowDisposition", "RedirectRow");
    flow.destination(lines.other(1), "reject", "=id", "Line=value");
    source.flatFile("out", folder.resolve("out.txt").toString(), "Number", "Unused");
    Tag file = flow.component("FlatFileDestination", "Too long", "out").with("Overwrite", "true");
    TestFlow.map(flow.input(file, failed), failed, "id=Number");
    importAndRun();
    assertThat(rows("fact"), is("0:b 1: \"a 2:"));
    assertThat(rows("reject"), is("null:x,bad"));
    assertThat(Files.readAllLines(folder.resolve("out.txt")), contains("Number,Unused", "3,"));
  }

  @Test
  void flatFileIsReadInItsLocale() throws Exception {
    Files.writeString(folder.resolve("in.csv"), "n,day\n\"1,5\",3.4.2024\n");
    TestPackage.settings(source.flatFile("in", folder.resolve("in.csv").toString(), "n", "day"))
        .set("DTS:LocaleID", "1031", "DTS:TextQualifier", "_x0022_");
    Port converted =
        flow.convert(flow.flatFile("in", "", "n", "day"), "", "n=number:r8", "day=date:dbDate");
    flow.destination(converted, "fact", "number=id:i4", "date=value");
    importAndRun();
    assertThat(rows("fact"), is("2:2024-04-03"));
  }

  @Test
  void raggedRightFileCharacterMapAndAudit() throws Exception {
    Files.writeString(folder.resolve("in.txt"), "ID NAME\n 7 a,\"b\n");
    Tag format =
        TestPackage.settings(source.manager("in", "FLATFILE", folder.resolve("in.txt").toString()));
    format.set("DTS:Format", "RaggedRight", "DTS:HeaderRowsToSkip", "1");
    format.item("DTS:FlatFileColumn", "DTS:ObjectName", "id", "DTS:ColumnWidth", "3");
    format.item("DTS:FlatFileColumn", "DTS:ObjectName", "name", "DTS:ColumnDelimiter", "_x000A_");
    Port lines = flow.flatFile("in", "", "id:i4", "name");
    Tag map = flow.component("CharacterMap", "Shout", "");
    TestFlow.reads(flow.input(map, lines), lines, "name")
        .set("usageType", "readWrite")
        .with("MapFlags", "512");
    Tag audit = flow.component("Lineage", "Audit", "");
    flow.input(audit, TestFlow.outputs(map, lines.columns, "Output"));
    Port audited = TestFlow.outputs(audit, lines.columns, "Output");
    TestFlow.gives(audited, "Task name").with("LineageItemSelected", "7");
    Port copies = flow.multicast(audited);
    flow.destination(copies, "fact", "id", "name=value");
    flow.destination(copies.other(1), "reject", "id", "Task name=value");
    importAndRun();
    assertThat(rows("fact"), is("7:A,\"B"));
    assertThat(rows("reject"), is("7:Load"));
  }

  @ParameterizedTest
  @CsvSource({"ODBC, Attunity.SSISODBCSrc", "ODBC, {0-0}", "Oracle, {0-0}"})
  void anAttunitySourceIsKnownByItsClassOrItsTitle(String kind, String className) throws Exception {
    Tag component =
        flow.component("", "Old", "dw")
            .set("componentClassID", className)
            .set("contactInfo", kind + " Source;Connector by Attunity;Attunity Ltd.")
            .with("AccessMode", "1", "TableName", "", "SqlCommand", "select 7 as id");
    flow.destination(TestFlow.read(component, "", "id:i4"), "fact", "id", "=value");
    importAndRun();
    assertThat(rows("fact"), is("7:null"));
  }

  @ParameterizedTest
  @CsvSource({
    "Feed Source; Maker Ltd.; All Rights Reserved, Feed Source",
    "Maker Ltd.; All Rights Reserved;, Maker.Feed"
  })
  void anUnknownComponentIsNamedByItsTitleOrItsClass(String contact, String name) throws Exception {
    flow.component("", "Feed", "dw")
        .set("componentClassID", "Maker.Feed")
        .set("contactInfo", contact);
    assertThat(onlyMark(), is(name + " \"Feed\": Keyway has no such step."));
  }

  @Test
  void excelColumnsThatTheDriverRenamedAreTakenByPosition() throws Exception {
    Path workbook = folder.resolve("in.xlsx");
    try (XSSFWorkbook book = new XSSFWorkbook();
        OutputStream out = Files.newOutputStream(workbook)) {
      Sheet sheet = book.createSheet("Stock");
      sheet.createRow(0).createCell(0).setCellValue("No.");
      sheet.createRow(1).createCell(0).setCellValue(7);
      book.write(out);
    }
    source.manager("book", "EXCEL", "Data Source=" + workbook + ";");
    Tag excel =
        flow.component("ExcelSource", "Stock", "book")
            .with("AccessMode", "2", "SqlCommand", "SELECT * FROM [Stock$]");
    Port converted = flow.convert(TestFlow.read(excel, "", "No#:r8"), "", "No#=text:wstr:5");
    flow.destination(converted, "fact", "No#=id:i4", "text=value");
    importAndRun();
    assertThat(rows("fact"), is("7:7"));
  }

  @ParameterizedTest
  @CsvSource({"IgnoreFailure, 1:12 2:null, ''", "RedirectRow, 1:12, 2:x"})
  void conversionErrors(String onError, String facts, String rejects) throws Exception {
    Port texts =
        flow.source(
            "Texts", "select 1 as id, '12' as word union all select 2, 'x'", "id:i4", "word");
    Port converted = flow.convert(texts, onError, "word=number:i4");
    flow.destination(converted, "fact", "id", "number=value");
    flow.destination(converted.other(1), "reject", "id", "word=value");
    importAndRun();
    assertThat(rows("fact"), is(facts));
    assertThat(rows("reject"), is(rejects));
  }

  @Test
  void aProcedureThatAddsMissingMembersBecomesAnInsertingLookup() throws Exception {
    Port lookup = products(sales()).with("NoMatchBehavior", "1");
    Port added =
        flow.command(
            flow.derive(lookup.other(1), "Placeholder", "", "new:i4=0"),
            "Add",
            "EXEC [dbo].[add_product] ?, ? OUTPUT",
            "code",
            "new!");
    Map<Port, List<String>> inputs = new LinkedHashMap<>();
    inputs.put(lookup, List.of("id", "product"));
    inputs.put(added, List.of("id", "new"));
    flow.destination(
        flow.union(List.of("id:i4", "product:i4"), inputs), "fact", "id", "product=value");
    importWhole();
    assertThat(
        text("nightly.yaml"),
        containsString(
            """
                  take: {product: id}
                  missing: insert
                  insert:
                    call: CALL dbo.add_product(:code, :product)
                  multiple: first
                  nulls: match
              - name: load_fact
            """));
  }

  @Test
  void aLookupThatNeedsTheRowsJustWrittenIsMarked() throws Exception {
    Port added = flow.command(sales(), "Add", "INSERT INTO product (code) VALUES (?)", "code");
    flow.destination(products(added).with("CacheType", "2"), "fact", "id", "product=value");
    assertThat(
        importPackage().flows().get(0).unsupported().get(0),
        containsString("\"Product\": it looks for rows that a command before it has just written"));
  }
}
