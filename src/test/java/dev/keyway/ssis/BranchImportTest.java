package dev.keyway.ssis;

import static dev.keyway.ssis.TestPackage.expression;
import static dev.keyway.ssis.TestPackage.inTurn;
import static dev.keyway.ssis.TestPackage.returning;
import static dev.keyway.ssis.TestPackage.sql;
import static dev.keyway.ssis.TestPackage.task;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.containsStringIgnoringCase;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.startsWith;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Constraints, event handlers and loops, by the tasks that they let run. */
class BranchImportTest extends ImportFixture {
  private final Tag root = source.root;

  @BeforeEach
  void createTables() {
    execute(
        """
        CREATE TABLE log (id INT AUTO_INCREMENT, note VARCHAR(2000));
        CREATE TABLE feed (region VARCHAR(9), size INT);
        INSERT INTO feed VALUES ('west', 2), ('east', 1);
        """);
  }

  private static Tag log(Tag container, String name, String... variables) {
    String values = "'" + name + "'" + ", ?".repeat(variables.length);
    return sql(
        container, name, "INSERT INTO log (note) VALUES (CONCAT(" + values + ", ''))", variables);
  }

  private static Tag failing(Tag container, String name) {
    return sql(container, name, "DELETE FROM absent");
  }

  private static Tag assign(Tag container, String name, String assignment) {
    Tag task = task(container, "Microsoft.ExpressionTask", name);
    task.add("DTS:ObjectData").add("ExpressionTask", "Expression", assignment);
    return task;
  }

  private static Tag onlyIf(Tag constraint, String expression) {
    return constraint.set("DTS:EvalOp", "3", "DTS:Expression", expression);
  }

  private static Tag handler(Tag owner, String event) {
    return owner.item(
        "DTS:EventHandler", "DTS:refId", owner.get("DTS:refId") + event, "DTS:EventName", event);
  }

  private String logged() throws SQLException {
    return rows("(SELECT LISTAGG(note, ' ') WITHIN GROUP (ORDER BY id) FROM log)");
  }

  private List<String> marks() throws IOException {
    return importPackage().packages().get(0).unsupported();
  }

  @ParameterizedTest
  @CsvSource({"1, some3 more end3", "5, none end-1"})
  void expressionsChooseABranchAndTheBranchesJoin(String least, String expected) throws Exception {
    source.variable("Least", 3, "0");
    source.variable("Any", 11, "0");
    source.variable("Total", 3, "-1");
    Tag count =
        returning(
            sql(root, "Count", "SELECT SIGN(COUNT(*)) FROM feed WHERE size > ?", "User::Least"),
            "User::Any");
    Tag sum = returning(sql(root, "Sum", "SELECT SUM(size) FROM feed"), "User::Total");
    Tag more = log(root, "more");
    Tag none = log(root, "none");
    Tag end = log(root, "end", "User::Total");
    onlyIf(inTurn(root, count, sum), "@Any");
    onlyIf(inTurn(root, sum, log(root, "some", "User::Total"), more), "@Total > 2");
    onlyIf(inTurn(root, count, none), "!@[User::Any]");
    inTurn(root, more, end).set("DTS:LogicalAnd", "False");
    inTurn(root, none, end).set("DTS:LogicalAnd", "False");
    importAndRun("-p", "least=" + least);
    keyway(0, "check", out().resolve("nightly.yaml").toString());
    assertThat(logged(), is(expected));
  }

  @Test
  void aConstraintSeesVariablesAsItsTaskLeftThem() throws Exception {
    source.variable("Step", 3, "1");
    Tag start = log(root, "start");
    inTurn(root, start, assign(root, "Change", "@Step = 2"));
    onlyIf(inTurn(root, start, log(root, "first")), "@Step == 1");
    importAndRun();
    assertThat(logged(), is("start first"));
  }

  @Test
  void aTaskThatAnExpressionDisablesIsPassedOver() throws Exception {
    source.variable("Skip", 11, "-1");
    inTurn(root, expression(log(root, "skipped"), "Disable", "@Skip"), log(root, "next"));
    importAndRun();
    assertThat(logged(), is("next"));
  }

  @Test
  void onlyTheBranchOfTheTaskThatFailedRuns() throws Exception {
    Tag first = log(root, "first");
    Tag second = failing(root, "Second");
    Tag undo = log(root, "undo");
    Tag end = log(root, "end");
    inTurn(root, first, second, log(root, "third"), end).set("DTS:LogicalAnd", "False");
    inTurn(root, first, log(root, "wrong")).set("DTS:Value", "1");
    inTurn(root, second, undo).set("DTS:Value", "1");
    inTurn(root, undo, end).set("DTS:LogicalAnd", "False");
    importWhole();
    run(1);
    assertThat(logged(), is("first undo end"));
  }

  @Test
  void aTaskThatNeedsTwoFailuresIsMarked() throws Exception {
    Tag both = log(root, "Both");
    inTurn(root, log(root, "a"), both).set("DTS:Value", "1");
    inTurn(root, log(root, "b"), both).set("DTS:Value", "1");
    assertThat(marks(), contains(containsString("\"Both\": it runs only after several failures")));
  }

  @Test
  void aPackagesOnErrorIsItsOnFailure() throws Exception {
    inTurn(root, log(root, "first"), failing(root, "Second"));
    log(handler(root, "OnError"), "error", "System::ErrorCode", "System::ErrorDescription");
    importWhole();
    run(1);
    assertThat(logged(), allOf(startsWith("first error0"), containsStringIgnoringCase("absent")));
    assertThat(text("nightly.yaml"), containsString("on_failure:"));
  }

  @Test
  void aHandlerKnowsTheTaskThatFailedAndTheVariablesAsTheyStood() throws Exception {
    source.variable("Step", 3, "0");
    Tag inner = task(root, "STOCK:SEQUENCE", "Inner");
    inTurn(
        inner,
        returning(sql(inner, "One", "SELECT 1"), "User::Step"),
        failing(inner, "Load"),
        assign(inner, "Two", "@Step = 2"));
    log(handler(inner, "OnTaskFailed"), "inner");
    log(handler(root, "OnError"), "error", "System::SourceName", "User::Step");
    importWhole();
    run(1);
    assertThat(logged(), is("errorLoad1 inner"));
  }

  @Test
  void everyTaskAndContainerRaisesItsStartAndItsEnd() throws Exception {
    inTurn(root, log(root, "a"), failing(root, "b"));
    log(handler(root, "OnPreExecute"), "+", "System::SourceName");
    log(handler(root, "OnPostExecute"), "-", "System::SourceName");
    importWhole();
    run(3);
    assertThat(logged(), is("+Nightly +a a -a +b -b -Nightly"));
  }

  @Test
  void handlersThatCannotKeepTheirMeaningAreMarkedAndRanked() throws Exception {
    log(handler(root, "OnWarning"), "warn");
    handler(log(root, "Try"), "OnError")
        .item("DTS:Variable", "DTS:Namespace", "System", "DTS:ObjectName", "Propagate")
        .add("DTS:VariableValue", "DTS:DataType", "11")
        .text("0");
    task(root, "Microsoft.ScriptTask", "One");
    task(root, "Microsoft.ScriptTask", "Two");
    TestPackage other = new TestPackage();
    task(other.root, "Microsoft.ScriptTask", "Three");
    other.save(folder.resolve("other.dtsx"));
    assertThat(
        String.join("\n", importPackage().summary()),
        endsWith(
            """
        Left to do in 2 of 2 packages, by the packages that each item holds up:
            2  Script Task: Keyway has no such task.
            1  Execute SQL Task: its OnError handler lets the package go on after a failure.
            1  Package: it has a handler for OnWarning, an event that Keyway does not have."""));
  }

  private Tag rowLoop(String query, Tag between) {
    source.variable("Feeds", 13, "");
    source.variable("Name", 8, "");
    source.variable("Size", 3, "0");
    Tag select = returning(sql(root, "Feeds", query), "User::Feeds");
    select
        .child("DTS:ObjectData")
        .child("SQLTask:SqlTaskData")
        .set("SQLTask:ResultType", "ResultSetType_Rowset");
    Tag loop = task(root, "STOCK:FOREACHLOOP", "Each");
    loop.add("DTS:ForEachEnumerator").add("DTS:ObjectData").add("FEEADO", "VarName", "User::Feeds");
    loop.item(
        "DTS:ForEachVariableMapping", "DTS:VariableName", "User::Size", "DTS:ValueIndex", "1");
    loop.item(
        "DTS:ForEachVariableMapping", "DTS:VariableName", "User::Name", "DTS:ValueIndex", "0");
    log(loop, ":", "User::Name", "User::Size");
    inTurn(root, select, between, loop);
    return loop;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "SELECT f.region, size * 2 AS twice FROM feed f ORDER BY 1 | go :east2 :west4",
        "SELECT MAX(region), SUM(size) FROM feed | go :west3"
      })
  void aLoopGoesThroughAResultSet(String query, String expected) throws Exception {
    rowLoop(query, log(root, "go"));
    importAndRun();
    assertThat(logged(), is(expected));
  }

  @Test
  void aResultSetWhoseTableChangesBeforeItsLoopIsMarked() throws Exception {
    rowLoop("SELECT region, size FROM feed", sql(root, "Clear", "DELETE FROM feed"));
    assertThat(marks(), contains(containsString("may change between the query and the loop")));
  }

  @Test
  void aValueThatIsReadAfterItsLoopIsMarked() throws Exception {
    inTurn(
        root,
        rowLoop("SELECT region, size FROM feed", log(root, "go")),
        log(root, "last", "User::Name"));
    assertThat(marks(), contains(containsString("a task after it reads User::Name")));
  }

  @Test
  void oneRowSetsSeveralVariables() throws Exception {
    source.variable("Name", 8, "");
    source.variable("Size", 3, "0");
    Tag select =
        returning(
            sql(root, "Read", "SELECT size, 0 AS spare, region FROM feed WHERE size = 2"),
            "User::Size");
    select
        .child("DTS:ObjectData")
        .child("SQLTask:SqlTaskData")
        .add(
            "SQLTask:ResultBinding",
            "SQLTask:ResultName",
            "Region",
            "SQLTask:DtsVariableName",
            "User::Name");
    inTurn(root, select, log(root, ":", "User::Name", "User::Size"));
    importAndRun();
    assertThat(logged(), is(":west2"));
  }

  private Tag forLoop() {
    source.variable("I", 3, "0");
    source.variable("Last", 3, "5");
    Tag loop =
        task(root, "STOCK:FORLOOP", "Count")
            .set(
                "DTS:InitExpression",
                "@I = 1",
                "DTS:EvalExpression",
                "@I <= @[User::Last]",
                "DTS:AssignExpression",
                "@I = @I + 2");
    log(loop, "n", "User::I");
    return loop;
  }

  @Test
  void aForLoopCounts() throws Exception {
    forLoop();
    importAndRun();
    assertThat(logged(), is("n1 n3 n5"));
  }

  @Test
  void aForLoopWhoseBoundChangesIsMarked() throws Exception {
    assign(forLoop(), "Stop", "@Last = 0");
    assertThat(marks(), contains(containsString("whole numbers that are known before it runs")));
  }
}
