package dev.keyway.ssis;

import static dev.keyway.ssis.TestPackage.inTurn;
import static dev.keyway.ssis.TestPackage.returning;
import static dev.keyway.ssis.TestPackage.sql;
import static dev.keyway.ssis.TestPackage.task;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;

import dev.keyway.ssis.TestFlow.Port;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ControlFlowImportTest extends ImportFixture {
  private final Tag root = source.root;

  @BeforeEach
  void createTables() throws Exception {
    execute(
        """
        CREATE TABLE sale (id INT);
        INSERT INTO sale VALUES (1), (2), (3);
        CREATE TABLE staged (id INT);
        CREATE TABLE fact (id INT);
        INSERT INTO fact VALUES (2);
        CREATE TABLE audit (number INT, note VARCHAR(200));
        """);
  }

  private static Tag copy(Tag container, String from, String to) {
    TestFlow flow = new TestFlow(container, "Load " + to);
    flow.destination(flow.source("Read", "select * from " + from, "id:i4"), to, "id");
    return flow.task;
  }

  @Test
  void tasksRunInTheOrderOfTheirConstraints() throws Exception {
    Tag second = copy(root, "staged", "fact");
    Tag first = task(root, "STOCK:SEQUENCE", "Stage");
    inTurn(
        first, sql(first, "Note", "INSERT INTO staged VALUES (9)"), copy(first, "sale", "staged"));
    Tag disabled = copy(root, "sale", "audit").set("DTS:Disabled", "True");
    inTurn(root, first, disabled, second);
    importAndRun();
    assertThat(rows("fact"), is("1 2 2 3 9"));
    assertThat(
        text("nightly.yaml"),
        is(
            """
            description: Imported from nightly.dtsx.

            run:
              - nightly/load_staged.yaml
              - nightly/load_fact.yaml
            """));
    assertThat(text("nightly/load_audit.yaml"), containsString("table: audit"));
  }

  @Test
  void truncateThenLoadIsReplace() throws Exception {
    inTurn(
        root,
        sql(
            root,
            "Empty",
            "-- start afresh\ntruncate table [staged];\nGO\nTRUNCATE TABLE dbo.fact"),
        copy(root, "sale", "staged"),
        copy(root, "staged", "fact"));
    importAndRun();
    assertThat(rows("fact"), is("1 2 3"));
    assertThat(
        text("nightly/load_fact.yaml"),
        is(
            """
            description: Load fact, imported from nightly.dtsx.

            include: ../connections.yaml

            steps:
              - name: read
                read: {connection: dw, table: staged}
              - name: load_fact
                write:
                  connection: dw
                  table: fact
                  mode: replace
                  allow_empty: true
                  restart_identity: true
                  columns: {id: id}
                  on_insert: {'*': DEFAULT}
            """));
  }

  @Test
  void aTruncateStaysWhereTheFlowLooksUpItsOwnDestination() throws Exception {
    TestFlow flow = source.flow("Load");
    Port known =
        flow.lookup(
            flow.source("Read", "select * from sale", "id:i4"),
            "Known",
            "select * from fact",
            "id");
    flow.destination(known.with("NoMatchBehavior", "1").other(1), "fact", "id");
    inTurn(root, sql(root, "Empty", "TRUNCATE TABLE fact"), flow.task);
    importAndRun();
    assertThat(rows("fact"), is("1 2 3"));
  }

  @Test
  void variablesCarryValuesBetweenTasks() throws Exception {
    source.variable("Low", 3, "0");
    source.variable("High", 3, "0");
    source.variable("Rows", 3, "0");
    source.variable("Source", 8, "till");
    source
        .variable("Query", 8, "")
        .set(
            "DTS:EvaluateAsExpression",
            "True",
            "DTS:Expression",
            "\"select id from sale where id > \" + (DT_WSTR, 9) @[User::Low] + \" and '\" + @[User::Source] + \"' <> ''\"");
    TestFlow flow = source.flow("Load");
    Port read =
        flow.source("Read", "", "id:i4")
            .with("AccessMode", "3", "SqlCommandVariable", "User::Query");
    flow.destination(flow.count(read, "User::Rows"), "staged", "id");
    TestFlow later = source.flow("Later");
    later.destination(
        later
            .source("Read", "select id from sale where id = ?", "id:i4")
            .with("ParameterMapping", "\"Parameter0:Input\",{High};"),
        "fact",
        "id");
    inTurn(
        root,
        returning(
            sql(root, "Bounds", "SELECT min(id), max(id) FROM sale"), "User::Low", "User::High"),
        flow.task,
        sql(
            root,
            "Audit",
            "INSERT INTO audit VALUES (?, concat(?, '?', ?))",
            "User::Rows",
            "System::PackageName",
            "User::Source"),
        later.task);
    importAndRun("-p", "source=web");
    keyway(0, "check", out().resolve("nightly.yaml").toString());
    assertThat(rows("staged"), is("2 3"));
    assertThat(rows("fact"), is("2 3"));
    assertThat(rows("audit"), is("2:Nightly?web"));
  }

  @Test
  void foreachFileLoadsAndMovesEachFile() throws Exception {
    Path in = Files.createDirectory(folder.resolve("in"));
    Files.writeString(in.resolve("a.csv"), "id\n7\n");
    Files.writeString(in.resolve("b.csv"), "id\n8\n");
    source.variable("Folder", 8, "C:\\drop\\");
    source.variable("Name", 8, "");
    source.variable("Done", 8, folder.resolve("done").toString());
    TestPackage.expression(
        source.flatFile("in", "C:\\drop\\a.csv", "id"),
        "ConnectionString",
        "@[User::Folder] + @[User::Name]");
    Tag loop = TestPackage.fileLoop(root, "", "*.csv", 1, "User::Name");
    TestPackage.expression(loop.child("DTS:ForEachEnumerator"), "Directory", "@[User::Folder]");
    TestFlow flow = new TestFlow(loop, "Load");
    Port named =
        flow.derive(flow.flatFile("in", "", "id:i4"), "Name", "", "note:wstr:50=@[User::Name]");
    flow.destination(named, "audit", "id=number", "note");
    Tag move = task(loop, "Microsoft.FileSystemTask", "Archive");
    move.add("DTS:ObjectData")
        .add(
            "FileSystemData",
            "TaskOperationType",
            "MoveFile",
            "TaskSourcePath",
            "{in}",
            "TaskDestinationPath",
            "User::Done",
            "TaskIsDestinationVariable",
            "True");
    inTurn(loop, flow.task, move);
    execute("INSERT INTO audit VALUES (0, 'old')");
    inTurn(root, sql(root, "Empty", "TRUNCATE TABLE audit"), loop);
    importAndRun("-p", "folder=" + in);
    assertThat(rows("audit"), is("7:a.csv 8:b.csv"));
    assertThat(Files.exists(folder.resolve("done/b.csv")), is(true));
  }

  @Test
  void anExpressionTaskAssignsFromThatPointOn() throws Exception {
    source.variable("Step", 3, "10");
    Tag assign = task(root, "Microsoft.ExpressionTask", "Double");
    assign
        .add("DTS:ObjectData")
        .add("ExpressionTask", "Expression", "@[User::Step] = @[User::Step] * 2");
    TestFlow flow = source.flow("Load");
    Port read = flow.source("Read", "select * from sale", "id:i4");
    flow.destination(flow.derive(read, "Add", "", "id=$id + @[User::Step]"), "staged", "id");
    inTurn(
        root, sql(root, "Note", "INSERT INTO staged VALUES (?)", "User::Step"), assign, flow.task);
    importAndRun();
    assertThat(rows("staged"), is("10 21 22 23"));
  }

  @Test
  void sqlAfterAFailureIsOnFailure() throws Exception {
    TestFlow flow = source.flow("Load");
    flow.destination(
        flow.lookup(
            flow.source("Read", "select * from sale", "id:i4"),
            "Known",
            "select * from fact",
            "id"),
        "staged",
        "id");
    inTurn(root, flow.task, sql(root, "Complain", "INSERT INTO audit VALUES (1, 'failed')"))
        .set("DTS:Value", "1");
    importWhole();
    run(1);
    assertThat(rows("audit"), is("1:failed"));
  }

  @Test
  void aTaskThatDoesNotConvertStopsThePackageButNotItsFlows() throws Exception {
    source.variable("Since", 3, "0");
    Tag script = task(root, "Microsoft.ScriptTask", "Work out");
    script.add("DTS:ObjectData").add("ScriptProject", "ReadWriteVariables", "User::Since");
    TestFlow flow = source.flow("Load");
    flow.destination(
        flow.source("Read", "select id from sale where id > ?", "id:i4")
            .with("ParameterMapping", "\"0\",{Since};"),
        "staged",
        "id");
    inTurn(root, script, flow.task).set("DTS:EvalOp", "3", "DTS:Expression", "@Since > 0");
    ImportReport report = importPackage();
    assertThat(
        report.packages().get(0).unsupported(),
        contains("Script Task \"Work out\": Keyway has no such task."));
    assertThat(
        report.flows().get(0).notes(),
        hasItem(
            "User::Since is set by a task that did not convert, or in a loop: pass its value with -p since=..."));
    assertThat(text("nightly/load.yaml"), not(containsString("default")));
    assertThat(run(2, "-p", "since=2"), containsString("Work out"));
    keyway(0, "run", out().resolve("nightly/load.yaml").toString(), "-p", "since=2");
    assertThat(rows("staged"), is("3"));
  }

  @Test
  void executePackageRunsTheOtherPackagesFile() throws Exception {
    TestPackage child = new TestPackage();
    copy(child.root, "sale", "staged");
    child.save(folder.resolve("Child One.dtsx"));
    Tag call = task(root, "Microsoft.ExecutePackageTask", "Call");
    call.add("DTS:ObjectData").add("ExecutePackageTask").add("PackageName").text("Child One.dtsx");
    inTurn(root, call, copy(root, "staged", "fact"));
    importAndRun();
    assertThat(rows("fact"), is("1 2 2 3"));
  }

  @Test
  void aPackageKeepsItsOwnValueOfAVariableThatItsCallerHasToo() throws Exception {
    TestPackage child = new TestPackage();
    child.variable("Step", 3, "2");
    sql(child.root, "Note", "INSERT INTO staged VALUES (?)", "User::Step");
    child.save(folder.resolve("child.dtsx"));
    source.variable("Step", 3, "1");
    Tag call = task(root, "Microsoft.ExecutePackageTask", "Call");
    call.add("DTS:ObjectData").add("ExecutePackageTask").add("PackageName").text("Child.dtsx");
    inTurn(root, sql(root, "Note", "INSERT INTO staged VALUES (?)", "User::Step"), call);
    importAndRun();
    assertThat(rows("staged"), is("1 2"));
  }

  @ParameterizedTest
  @CsvSource({"Child One, 2, true", "other, 3, false"})
  void anExpressionChoosesThePackage(String name, String expected, boolean byName)
      throws Exception {
    for (String each : List.of("Child One", "other")) {
      TestPackage child = new TestPackage();
      child.variable("Name", 3, each.equals("other") ? "3" : "2");
      sql(child.root, "Note", "INSERT INTO staged VALUES (?)", "User::Name");
      child.save(folder.resolve(each + ".dtsx"));
    }
    source.variable("Name", 8, "other");
    TestPackage.expression(
        source.manager("child", "FILE", "D:\\other.dtsx"),
        "ConnectionString",
        "\"D:\\\\\" + @Name + \".dtsx\"");
    Tag call = task(root, "Microsoft.ExecutePackageTask", "Call");
    call.add("DTS:ObjectData")
        .add("ExecutePackageTask")
        .add("Connection")
        .text(byName ? "" : "{child}");
    if (byName) {
      TestPackage.expression(call, "PackageName", "@Name + \".DTSX\"");
    }
    inTurn(root, returning(sql(root, "Pick", "SELECT '" + name + "'"), "User::Name"), call);
    importAndRun();
    assertThat(rows("staged"), is(expected));
  }

  @Test
  void executePackageBindsParameters() throws Exception {
    TestPackage child = new TestPackage();
    Tag call = task(root, "Microsoft.ExecutePackageTask", "Call");
    Tag data = call.add("DTS:ObjectData").add("ExecutePackageTask");
    data.add("PackageName").text("child.dtsx");
    for (String name : List.of("Batch", "Unread")) {
      child.root.item(
          "DTS:PackageParameter",
          "DTS:ObjectName",
          name,
          "DTS:DataType",
          "3",
          "DTS:ParameterValue",
          "0");
      Tag binding = data.add("ParameterAssignment");
      binding.add("ParameterName").text(name);
      binding.add("BindedVariableOrParameterName").text("User::Batch");
    }
    sql(child.root, "Note", "INSERT INTO staged VALUES (?)", "$Package::Batch");
    child.save(folder.resolve("child.dtsx"));
    source.variable("Batch", 3, "1");
    inTurn(root, returning(sql(root, "Next", "SELECT MAX(id) FROM sale"), "User::Batch"), call);
    importAndRun();
    assertThat(rows("staged"), is("3"));
  }
}
