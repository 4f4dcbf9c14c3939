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

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Constraints and event handlers, by the tasks that they let run. */
class BranchImportTest extends LoggingFixture {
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

  @ParameterizedTest
  @CsvSource({"First, 0", "Second, 1", "Third, 2"})
  void aFailureBranchSeesWhatTheFailedContainerHadSet(String broken, String step) throws Exception {
    source.variable("Step", 3, "0");
    Tag inner = task(root, "STOCK:SEQUENCE", "Inner");
    TestFlow flow = new TestFlow(inner, "Second");
    String table = broken.equals("Second") ? "absent" : "feed";
    flow.count(flow.source("Feeds", "select size from " + table, "size:i4"), "User::Step");
    inTurn(
        inner,
        returning(
            sql(inner, "First", broken.equals("First") ? "SELECT 1 / 0" : "SELECT 1"),
            "User::Step"),
        flow.task,
        failing(inner, "Third"));
    onFailure(inTurn(root, inner, log(root, "step", "User::Step")));
    importWhole();
    run(broken.equals("Second") ? 2 : 1);
    assertThat(logged(), is("step" + step));
  }

  @Test
  void aValueThatAnExpressionTaskSetBeforeAFailureIsMarked() throws Exception {
    source.variable("Step", 3, "0");
    Tag inner = task(root, "STOCK:SEQUENCE", "Inner");
    inTurn(inner, log(inner, "a"), assign(inner, "One", "@Step = 1"), log(inner, "b"));
    onFailure(inTurn(root, inner, log(root, "step", "User::Step")));
    assertThat(marks(), contains(containsString("what follows its failure reads User::Step")));
  }

  @Test
  void aHandlerHearsOfEachChangeOfAVariableThatRaisesIt() throws Exception {
    source.variable("Loud", 3, "0").set("DTS:RaiseChangedEvent", "True");
    source.variable("Quiet", 3, "0");
    inTurn(
        root,
        returning(sql(root, "Both", "SELECT 4, 5"), "User::Loud", "User::Quiet"),
        assign(root, "Same", "@Loud = 4"),
        assign(root, "More", "@Loud = @Loud + @Quiet"));
    log(
        handler(root, "OnVariableValueChanged"),
        ":",
        "System::VariableName",
        "System::VariableValue");
    checkAndRun(0);
    assertThat(logged(), is(":Loud4 :Loud9"));
  }

  @ParameterizedTest
  @CsvSource({"Disable, true, a", "Disable, false, + + a", "DisableEventHandlers, true, a"})
  void anExpressionDisablesHandlers(String property, String off, String expected) throws Exception {
    source.variable("Off", 11, "0");
    Tag handler = handler(root, "OnPreExecute");
    log(handler, "+");
    expression(property.equals("Disable") ? handler : root, property, "@Off");
    log(root, "a");
    checkAndRun(0, "-p", "off=" + off);
    assertThat(logged(), is(expected));
  }

  @Test
  void anExpressionTaskThatAssignsNothingOnlyJoinsBranches() throws Exception {
    inTurn(root, assign(root, "Anchor", "1 == 1"), log(root, "next"));
    checkAndRun(0);
    assertThat(logged(), is("next"));
  }

  @Test
  void tasksWhoseNamesDifferOnlyInCaseKeepTheirOrder() throws Exception {
    Tag last = log(root, "LOAD");
    inTurn(root, log(root, "load"), log(root, "check"), last);
    checkAndRun(0);
    assertThat(logged(), is("load check LOAD"));
  }

  @Test
  void theCreationDateIsThePackages() throws Exception {
    root.set("DTS:CreationDate", "1/30/2024 10:15:23 PM");
    log(root, "made ", "System::CreationDate");
    checkAndRun(0);
    assertThat(logged(), is("made 2024-01-30 22:15:23"));
  }
}
