package dev.keyway.ssis;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import dev.keyway.ssis.TestFlow.Port;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What SSIS does beyond the obvious is kept, marked or noted, and never dropped unseen. */
class SameResultsTest extends ImportFixture {
  private final TestFlow flow = source.flow("Load");

  private Port texts(String... values) {
    execute(
        "CREATE TABLE given (id INT, s VARCHAR(30)); CREATE TABLE fact (id INT, value VARCHAR(30))");
    for (int i = 0; i < values.length; i++) {
      execute(
          "INSERT INTO given VALUES ("
              + (i + 1)
              + ", "
              + (values[i].equals("null") ? "NULL" : "'" + values[i] + "'")
              + ")");
    }
    return flow.source("Given", "select * from given order by id", "id:i4", "s:wstr:30");
  }

  private Tag toFile(Port from, String... columns) {
    Tag manager = source.flatFile("result", folder.resolve("result.txt").toString(), columns);
    Tag destination =
        flow.component("FlatFileDestination", "Write", "result").with("Overwrite", "true");
    TestFlow.map(flow.input(destination, from), from, columns);
    return manager;
  }

  private String result() throws IOException {
    return Files.readString(folder.resolve("result.txt"));
  }

  private List<String> marks() throws IOException {
    ImportReport report = importPackage();
    return Stream.concat(
            report.packages().get(0).unsupported().stream(),
            report.flows().stream().flatMap(one -> one.unsupported().stream()))
        .toList();
  }

  @Test
  void aMaintenanceTaskIsMarked() throws IOException {
    Tag backup =
        TestPackage.sql(source.root, "Backup", "")
            .set("DTS:ExecutableType", "Microsoft.DbMaintenanceBackupTask");
    TestPackage.inTurn(
        source.root, backup, TestPackage.sql(source.root, "Purge", "DELETE FROM fact"));
    assertThat(
        marks(), contains("Db Maintenance Backup Task \"Backup\": Keyway has no such task."));
  }

  @Test
  void anUnknownPropertyOrAForcedResultIsMarked() throws IOException {
    flow.destination(texts(), "fact", "id")
        .with("BulkInsertLastRow", "10", "BulkInsertFirstRow", "-1");
    flow.task.set("DTS:ForceExecutionResult", "0");
    TestPackage.expression(source.root, "MaximumErrorCount", "5");
    assertThat(
        marks(),
        containsInAnyOrder(
            containsString("its property \"BulkInsertLastRow\" has no equivalent"),
            containsString("its result is forced"),
            containsString("an expression sets its property \"MaximumErrorCount\"")));
  }

  @Test
  void anUnknownSettingOfATaskIsNoted() throws IOException {
    flow.destination(texts(), "fact", "id");
    flow.task.set("DTS:MaxErrorCount", "100");
    source.root.set("DTS:MaxErrorCount", "1", "DTS:SaveCheckpoints", "True");
    assertThat(
        importPackage().packages().get(0).notes(),
        containsInAnyOrder(
            "The setting MaxErrorCount of \"Load\" is not converted.",
            "The setting SaveCheckpoints of \"Nightly\" is not converted."));
  }

  @Test
  void anEmptyDataFlowIsLeftOut() throws Exception {
    execute("CREATE TABLE fact (id INT)");
    TestPackage.inTurn(
        source.root, flow.task, TestPackage.sql(source.root, "Log", "INSERT INTO fact VALUES (1)"));
    importAndRun();
    assertThat(rows("fact"), is("1"));
  }

  @Test
  void aPackageThatDoesNothingRunsAndSaysSo() throws IOException {
    importAndRun();
    assertThat(text("import.json"), containsString("no task that does anything"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1031 | numeric:9:2 | 1.234,5 | 1234.50",
        "1031 | r8 | 1,5 | 1.5",
        "1033 | i4 | 1,234 | 1234",
        "1033 | dbTimeStamp | 5/4/2018 16:33 | 2018-05-04T16:33:00",
        "1033 | dbTimeStamp | 5/4/85 4:33 PM | 1985-05-04T16:33:00",
        "2057 | dbDate | 05/04/29 | 2029-04-05",
        "16393 | dbDate | 05-04-2018 | 2018-04-05",
        "1031 | dbDate | 5.4.30 | 1930-04-05",
        "1031 | dbDate | 2018-05-04 | 2018-05-04",
        "1033 | dbDate | 13/1/2018 | null"
      })
  void aCastReadsTextByThePackagesLocale(String locale, String type, String text, String value)
      throws Exception {
    source.root.set("DTS:LocaleID", locale);
    flow.destination(
        flow.convert(texts(text), "IgnoreFailure", "s=v:" + type), "fact", "id", "v=value");
    importAndRun();
    assertThat(rows("fact"), is("1:" + value));
  }

  @ParameterizedTest
  @CsvSource({"i4, 7", "numeric:9:0, 7", "dbDate, 2024-01-31", "bool, true"})
  void blankTextIsRedirectedByAConversionAndNullIsNot(String type, String text) throws Exception {
    execute("CREATE TABLE reject (id INT)");
    Port converted = flow.convert(texts(text, "", "  ", "null"), "RedirectRow", "s=v:" + type);
    flow.destination(converted, "fact", "id", "v=value");
    flow.destination(converted.other(-1), "reject", "id");
    importAndRun();
    assertThat(rows("fact"), is("1:" + text + " 4:null"));
    assertThat(rows("reject"), is("2 3"));
  }

  @Test
  void aSplitByTheNumberOfTheFailingColumnIsMarked() throws IOException {
    Port errors = flow.convert(texts("x"), "RedirectRow", "s=v:i4").other(-1);
    TestFlow.gives(errors, "ErrorColumn:i4").set("specialFlags", "2");
    flow.destination(flow.split(errors, "FailComponent", "Seven=$ErrorColumn == 7"), "fact", "id");
    assertThat(marks(), contains(containsString("it tests ErrorCode or ErrorColumn")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"result", "result.log"})
  void aTextFileMayHaveAnyName(String name) throws IOException {
    Path file = folder.resolve(name);
    TestPackage.settings(toFile(texts("a"), "id", "s"))
        .set("DTS:ConnectionString", file.toString());
    importAndRun();
    assertThat(Files.readString(file), is("id,s\r\n1,a\r\n"));
  }

  @Test
  void aComponentsOwnLocaleWinsAndSpellsNumbersToo() throws Exception {
    source.root.set("DTS:LocaleID", "1033");
    Port doubled =
        flow.derive(
            texts("1,25"), "Double", "FailComponent", "v:wstr:9=(DT_WSTR,9)((DT_R8)$s * 2)");
    doubled.component.set("localeId", "1031");
    flow.destination(doubled, "fact", "id", "v=value");
    importAndRun();
    assertThat(rows("fact"), is("1:2,5"));
  }

  @Test
  void aFileWithoutAQualifierHasNoQuotesAndIsSpelledAsSsisDoes() throws Exception {
    Port rows =
        flow.derive(
            texts("5\" nail", " padded"),
            "More",
            "FailComponent",
            "even:bool=$id == 2",
            "at:dbTimeStamp=(DT_DBTIMESTAMP)\"2024-01-31 10:00:00\"");
    toFile(rows, "s", "even", "at");
    importAndRun();
    assertThat(
        result(),
        is(
            "s,even,at\r\n5\" nail,False,2024-01-31 10:00:00\r\n padded,True,2024-01-31 10:00:00\r\n"));
  }

  @Test
  void aQualifierStandsRoundEveryValue() throws Exception {
    Tag format =
        TestPackage.settings(toFile(texts("a"), "id", "s")).set("DTS:TextQualifier", "_x0022_");
    format
        .child("DTS:FlatFileColumns")
        .children()
        .forEach(column -> column.set("DTS:TextQualified", "True"));
    importAndRun();
    assertThat(result(), is("\"id\",\"s\"\r\n\"1\",\"a\"\r\n"));
  }

  @Test
  void aSortOrdersItsFileWithNullFirstAndLettersBeforeCase() throws Exception {
    toFile(flow.sort(texts("b", "C", "null", "B", "a"), "Order", "s:wstr:30", "id:i4"), "id", "s");
    importAndRun();
    assertThat(result().lines().toList(), contains("id,s", "3,", "5,a", "1,b", "4,B", "2,C"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"RedirectRow | 1:abc 2: | 3,abcd x,a", "FailComponent | 1:abc 2: | 3,abcd"})
  void aShortRowIsPaddedAndALongFieldIsRedirected(String onError, String facts, String rejects)
      throws Exception {
    execute(
        "CREATE TABLE fact (id INT, value VARCHAR(30)); CREATE TABLE reject (value VARCHAR(30))");
    Path file =
        Files.writeString(
            folder.resolve("in.txt"),
            "id,s\n1,abc\n2\n3,abcd\n" + (onError.equals("RedirectRow") ? "x,a\n" : ""));
    source.flatFile("in", file.toString(), "id", "s");
    Port read = flow.flatFile("in", onError, "id:i4", "s:wstr:3");
    read.output
        .child("outputColumns")
        .children()
        .forEach(column -> column.set("truncationRowDisposition", "RedirectRow"));
    flow.destination(read, "fact", "id", "s=value");
    flow.destination(read.other(-1), "reject", "Line=value");
    importAndRun();
    assertThat(List.of(rows("fact"), rows("reject")), contains(facts, rejects));
  }

  @Test
  void aLookupWithoutAFullCacheIgnoresCase() throws Exception {
    execute("CREATE TABLE product (id INT, s VARCHAR(5)); INSERT INTO product VALUES (10, 'Ab')");
    flow.destination(
        flow.lookup(texts("aB"), "Product", "select * from product", "s", "id=key:i4")
            .with("CacheType", "1"),
        "fact",
        "id",
        "key=value");
    importAndRun();
    assertThat(rows("fact"), is("1:10"));
  }

  @Test
  void aFastLoadLeavesIdentitiesAndNullsToTheTable() throws Exception {
    execute(
        "CREATE TABLE dim (id INT GENERATED BY DEFAULT AS IDENTITY, s VARCHAR(30) DEFAULT 'none')");
    Port shifted = flow.derive(texts("a", "null"), "Shift", "FailComponent", "id=$id + 50");
    flow.destination(shifted, "dim", "id", "s")
        .with("AccessMode", "3", "FastLoadKeepIdentity", "false", "FastLoadKeepNulls", "false");

    importAndRun();
    assertThat(rows("dim"), is("1:a 2:none"));
  }

  @Test
  void theClockIsInAZoneThatTheUserMustGive() throws Exception {
    Port stamped =
        flow.derive(
            texts("a"),
            "Stamp",
            "FailComponent",
            "ahead:i4=DATEDIFF(\"mi\", GETUTCDATE(), GETDATE())",
            "at:dbTimeStamp=GETDATE()");
    flow.destination(stamped, "fact", "ahead=id", "at=value");
    Tag mark =
        TestPackage.sql(source.root, "Mark", "INSERT INTO marks VALUES (?)", "System::StartTime");
    TestPackage.inTurn(source.root, flow.task, mark);
    execute("CREATE TABLE marks (at TIMESTAMP(9))");
    importWhole();
    assertThat(run(2), containsString("the parameter time_zone has no default"));
    assertThat(run(2, "-p", "time_zone=Mars"), containsString("\"Mars\" is not a time zone"));
    run(0, "-p", "time_zone=Asia/Kolkata");
    assertThat(
        rows("(SELECT id FROM fact JOIN marks ON at = CAST(value AS TIMESTAMP(9)))"), is("330"));
  }

  @Test
  void aFileLoopIgnoresCase() throws Exception {
    execute("CREATE TABLE fact (value VARCHAR(30))");
    Path inbox = Files.createDirectory(folder.resolve("inbox"));
    for (String name : List.of("SALES[1].CSV", "sales[2].csv", "sales3.csv")) {
      Files.createFile(inbox.resolve(name));
    }
    source.variable("Name", 8, "");
    TestPackage.sql(
        TestPackage.fileLoop(source.root, inbox.toString(), "Sales[?].csv", 1, "User::Name"),
        "Log",
        "INSERT INTO fact VALUES (?)",
        "User::Name");
    importAndRun();
    assertThat(rows("fact"), is("SALES[1].CSV sales[2].csv"));
    assertThat(run(2, "-p", "folder=C:/inbox"), containsString("there is no folder"));
  }
}
