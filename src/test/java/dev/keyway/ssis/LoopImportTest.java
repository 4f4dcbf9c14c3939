package dev.keyway.ssis;

import static dev.keyway.ssis.TestPackage.inTurn;
import static dev.keyway.ssis.TestPackage.returning;
import static dev.keyway.ssis.TestPackage.sql;
import static dev.keyway.ssis.TestPackage.task;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import dev.keyway.ssis.TestFlow.Port;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Loops over rows, nodes and counters, and the values that they carry. */
class LoopImportTest extends LoggingFixture {
  private Tag resultSet(String sql) {
    Tag task = returning(sql(root, "Feeds", sql), "User::Feeds");
    task.child("DTS:ObjectData")
        .child("SQLTask:SqlTaskData")
        .set("SQLTask:ResultType", "ResultSetType_Rowset");
    return task;
  }

  /** A loop that logs the first two columns of {@code User::Feeds}. */
  private Tag rowLoop() {
    source.variable("Feeds", 13, "");
    source.variable("Name", 8, "");
    source.variable("Size", 3, "0");
    Tag loop = task(root, "STOCK:FOREACHLOOP", "Each");
    loop.add("DTS:ForEachEnumerator").add("DTS:ObjectData").add("FEEADO", "VarName", "User::Feeds");
    map(loop, "User::Size", 1);
    map(loop, "User::Name", 0);
    log(loop, ":", "User::Name", "User::Size");
    return loop;
  }

  private static void map(Tag loop, String variable, int column) {
    loop.item(
        "DTS:ForEachVariableMapping",
        "DTS:VariableName",
        variable,
        "DTS:ValueIndex",
        String.valueOf(column));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "SELECT f.region, size * 2 FROM feed f ORDER BY 1 | :east2 :west4",
        "SELECT * FROM feed ORDER BY size DESC | :west2 :east1",
        "UPDATE feed SET size = size + 1; SELECT * FROM feed ORDER BY 1 | :east2 :west3"
      })
  void aLoopGoesThroughAResultSet(String sql, String expected) throws Exception {
    inTurn(root, resultSet(sql), rowLoop());
    checkAndRun(0);
    assertThat(logged(), is(expected));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "SELECT * FROM feed ORDER BY 1 | :east1 :west2",
        "SELECT MAX(region), SUM(size) FROM feed | :west3",
        "SELECT * FROM feed WHERE size > 9 | null"
      })
  void aResultSetKeepsItsRowsWhileItsTableChanges(String sql, String expected) throws Exception {
    inTurn(root, resultSet(sql), sql(root, "Clear", "DELETE FROM feed"), rowLoop());
    checkAndRun(0);
    assertThat(logged(), is(expected));
  }

  @Test
  void theRowsOfAProcedureLongBeforeItsLoopAreMarked() throws Exception {
    inTurn(root, resultSet("EXEC claim_feeds"), log(root, "go"), rowLoop());
    assertThat(marks(), contains(containsString("nor from the SQL just before it")));
  }

  @ParameterizedTest
  @CsvSource({"true, :east1 :west2", "false, null"})
  void aRecordsetIsThereForALoop(boolean loops, String expected) throws Exception {
    TestFlow flow = source.flow("Fill");
    Port feeds =
        flow.sort(
            flow.source("Feeds", "select * from feed", "size:i4", "region"),
            "Sort",
            "region",
            "size:i4");
    Tag recordset =
        flow.component("RecordsetDestination", "Keep", "").with("VariableName", "User::Feeds");
    Tag input = flow.input(recordset, feeds);
    TestFlow.reads(input, feeds, "region");
    TestFlow.reads(input, feeds, "size");
    if (loops) {
      inTurn(root, flow.task, rowLoop());
    } else {
      source.variable("Feeds", 13, "");
    }
    checkAndRun(0);
    assertThat(logged(), is(expected));
  }

  @Test
  void aLoopGoesThroughXmlElements() throws Exception {
    Path file =
        Files.writeString(folder.resolve("a.xml"), "<All><Name>x</Name><Name>y</Name></All>");
    source.manager("names", "FILE", file.toString());
    source.variable("Name", 8, "");
    Tag loop = task(root, "STOCK:FOREACHLOOP", "Each");
    loop.add("DTS:ForEachEnumerator")
        .add("DTS:ObjectData")
        .add("FEENODELIST", "EnumerationType", "NodeText", "OuterXPathString", "/All/Name")
        .set("OuterXPathSourceType", "DirectInput")
        .set("SourceType", "FileConnection", "SourceDocument", "names");
    map(loop, "User::Name", 0);
    log(loop, ":", "User::Name");
    checkAndRun(0);
    assertThat(logged(), is(":x :y"));
  }

  @ParameterizedTest
  @CsvSource({"0, :east1 :west2 lastwest13", "9, last10"})
  void valuesGoFromPassToPassAndOnAfterTheLoop(int least, String expected) throws Exception {
    source.variable("Total", 3, "10");
    Tag loop = rowLoop();
    assign(loop, "Add", "@Total = @Total + @Size");
    inTurn(
        root,
        resultSet("SELECT * FROM feed WHERE size > " + least + " ORDER BY 1"),
        loop,
        log(root, "last", "User::Name", "User::Total"));
    checkAndRun(0);
    assertThat(logged(), is(expected));
  }

  @Test
  void aLoopWithoutTasksLeavesItsLastFile() throws Exception {
    Files.writeString(folder.resolve("a.csv"), "");
    Files.writeString(folder.resolve("b.csv"), "");
    source.variable("Name", 8, "");
    inTurn(
        root,
        TestPackage.fileLoop(root, folder.toString(), "*.csv", 1, "User::Name"),
        log(root, ":", "User::Name"));
    checkAndRun(0);
    assertThat(logged(), is(":b.csv"));
  }

  @Test
  void aFailureBranchKnowsTheFileAtWhichItsLoopFailed() throws Exception {
    Files.createDirectory(folder.resolve("in"));
    Files.writeString(folder.resolve("in/1.csv"), "");
    Files.writeString(folder.resolve("in/x.csv"), "");
    source.variable("Stem", 8, "");
    Tag loop =
        TestPackage.fileLoop(root, folder.resolve("in").toString(), "*.csv", 2, "User::Stem");
    sql(loop, "Load", "UPDATE feed SET size = CAST(? AS INT)", "User::Stem");
    onFailure(inTurn(root, loop, log(root, "bad", "User::Stem")));
    checkAndRun(1);
    assertThat(logged(), is("badx"));
  }

  private Tag forLoop(String start, String test, String step) {
    source.variable("I", 3, "0");
    source.variable("Last", 3, "5");
    return task(root, "STOCK:FORLOOP", "Count")
        .set("DTS:InitExpression", start, "DTS:EvalExpression", test, "DTS:AssignExpression", step);
  }

  @ParameterizedTest
  @CsvSource({"5, n1 n3 n5 end7", "0, end1"})
  void aForLoopCountsToAParameter(String last, String expected) throws Exception {
    Tag loop = forLoop("@I = 1", "@I <= @[User::Last]", "@I = @I + 2");
    log(loop, "n", "User::I");
    inTurn(root, loop, log(root, "end", "User::I"));
    checkAndRun(0, "-p", "last=" + last);
    assertThat(logged(), is(expected));
  }

  @Test
  void aForLoopGoesOnUntilItsBodyEndsIt() throws Exception {
    Tag loop = forLoop("", "@Last > 0", "");
    inTurn(
        loop,
        sql(loop, "Take", "DELETE FROM feed WHERE size = (SELECT MAX(size) FROM feed)"),
        returning(sql(loop, "Rest", "SELECT COUNT(*) FROM feed"), "User::Last"),
        log(loop, "left", "User::Last"));
    checkAndRun(0);
    assertThat(logged(), is("left1 left0"));
  }

  @Test
  void aForLoopAroundADataFlowGivesItTheCounter() throws Exception {
    TestFlow flow = new TestFlow(forLoop("@I = 1", "@I < 3", "@I = @I + 1"), "Load");
    Port feeds = flow.source("Feeds", "select region from feed where size = ?", "region");
    flow.destination(feeds.with("ParameterMapping", "\"0\",{I};"), "log", "region=note");
    checkAndRun(0);
    assertThat(logged(), is("east west"));
  }

  @Test
  void aForLoopThatWaitsForTheClockIsMarked() throws Exception {
    log(forLoop("", "DATEPART(\"hh\", GETDATE()) < @Last", ""), "wait");
    assertThat(marks(), contains(containsString("it waits for the clock")));
  }

  @Test
  void aLoopGoesThroughItsListedItems() throws Exception {
    source.variable("Size", 3, "0");
    source.variable("Name", 8, "");
    Tag loop =
        TestPackage.itemLoop(
            root, List.of("3:9|8: a,\"b\"", "3:2|8:", "3:1|8:NULL"), "User::Size", "User::Name");
    sql(loop, "Log", "INSERT INTO log (note) VALUES ((? + 1) || ?)", "User::Size", "User::Name");
    checkAndRun(0);
    assertThat(logged(), is("10 a,\"b\" 3 2NULL"));
  }
}
