package dev.keyway.ssis;

import static dev.keyway.ssis.TestPackage.expression;
import static dev.keyway.ssis.TestPackage.inTurn;
import static dev.keyway.ssis.TestPackage.itemLoop;
import static dev.keyway.ssis.TestPackage.returning;
import static dev.keyway.ssis.TestPackage.sql;
import static dev.keyway.ssis.TestPackage.task;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;

import dev.keyway.ssis.TestFlow.Port;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** SQL that an expression builds, and the variables that SQL sets. */
class SqlImportTest extends LoggingFixture {
  /**
   * Runs the SQL that the expression builds, once a query has set {@code Name} and {@code Size}.
   */
  private void built(String expression) {
    source.variable("Name", 8, "");
    source.variable("Size", 3, "0");
    inTurn(
        root,
        returning(sql(root, "Read", "SELECT 'O''Hara', 7"), "User::Name", "User::Size"),
        expression(sql(root, "Built", ""), "SqlStatementSource", expression));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          N'It''s " + @Name + ": " + (DT_WSTR, 9) @Size + "' | It's O'Hara: 7
          '" + UPPER(@Name) + "'                             | O'HARA
          '" + REPLACE(@Name, "'", "''") + "'                | O'Hara
          '" + (@Size > 5 ? "large" : "small") + "'          | large
          1 + " + (DT_WSTR, 9) (@Size * 2) + "               | 15
          SUBSTRING('Keyway_7' FROM " + (DT_WSTR, 9) @Size + ") | _7
          """)
  void valuesAreBoundWhereverAStringOrANumberHoldsThem(String value, String expected)
      throws Exception {
    built("\"INSERT INTO log (note) VALUES (" + value + ")\"");
    checkAndRun(0);
    assertThat(logged(), is(expected));
  }

  /** Imports SQL that is built once a query has set {@code Text} to the parameter {@code given}. */
  private void importWithGivenText(String expression) throws Exception {
    source.variable("Text", 8, "");
    source.variable("Given", 8, "");
    inTurn(
        root,
        returning(sql(root, "Read", "SELECT CAST(? AS VARCHAR)", "User::Given"), "User::Text"),
        expression(sql(root, "Built", ""), "SqlStatementSource", expression));
    importWhole();
  }

  /** A loop that gives {@code Region} the values east and west. */
  private Tag eachRegion() {
    source.variable("Region", 8, "");
    return itemLoop(root, List.of("8:east", "8:west"), "User::Region");
  }

  @Test
  void aLoopNamesTheTablesOfStatementsSourcesAndCommands() throws Exception {
    execute(
        """
        CREATE TABLE in_east AS SELECT 'e' AS note; CREATE TABLE in_west AS SELECT 'w' AS note;
        CREATE TABLE east_copy AS SELECT 'old' AS note; CREATE TABLE west_copy AS SELECT 'old' AS note
        """);
    Tag loop = eachRegion();
    Tag clear =
        expression(
            sql(loop, "Clear", ""),
            "SqlStatementSource",
            "\"TRUNCATE TABLE public.\" + @Region + \"_copy\"");
    TestFlow flow = new TestFlow(loop, "Copy");
    flow.command(flow.source("In", "", "note"), "Save", "", "note");
    expression(
        flow.task, "[In].[SqlCommand]", "\"SELECT note FROM [IN_\" + UPPER(@Region) + \"] i\"");
    expression(
        flow.task, "[Save].[SqlCommand]", "\"INSERT INTO \" + @Region + \"_copy VALUES (?)\"");
    inTurn(loop, clear, flow.task);
    checkAndRun(0);
    assertThat(rows("east_copy, west_copy"), is("e:w"));
  }

  @Test
  void aNameFromARunNeverBecomesMoreSql() throws Exception {
    importWithGivenText("\"DELETE FROM \" + @Text + \" WHERE size = 1\"");
    assertThat(run(1, "-p", "given=feed --"), containsString("\"feed --\" not found"));
    run(0, "-p", "given=feed");
    assertThat(rows("feed"), is("west:2"));
  }

  @Test
  void aVariableThatStoresMoreThanANameIsMarked() throws Exception {
    source.variable("From", 8, "feed WHERE size = 1");
    inTurn(
        root,
        returning(sql(root, "Read", "SELECT 'feed'"), "User::From"),
        expression(sql(root, "Built", ""), "SqlStatementSource", "\"DELETE FROM \" + @From"));
    assertThat(marks(), contains(containsString("its SQL is built at run time")));
  }

  @Test
  void aTableIsEmptiedBeforeAQueryThatMayNameIt() throws Exception {
    source.variable("Table", 8, "");
    TestFlow flow = source.flow("Load");
    flow.destination(flow.source("In", "", "region"), "feed", "region");
    expression(flow.task, "[In].[SqlCommand]", "\"SELECT region FROM \" + @Table");
    inTurn(
        root,
        returning(sql(root, "Read", "SELECT 'feed'"), "User::Table"),
        sql(root, "Clear", "TRUNCATE TABLE feed"),
        flow.task);
    importAndRun();
    assertThat(rows("feed"), is(""));
  }

  @Test
  void sqlInAFileSetsVariables() throws Exception {
    Path file = Files.writeString(folder.resolve("q.sql"), "SELECT MAX(size), 0 FROM feed");
    source.manager("query", "FILE", file.toString());
    source.variable("Size", 3, "0");
    Tag select = returning(sql(root, "Read", "query"), "User::Size");
    select
        .child("DTS:ObjectData")
        .child("SQLTask:SqlTaskData")
        .set("SQLTask:SqlStmtSourceType", "FileConnection");
    inTurn(root, select, log(root, "size", "User::Size"));
    checkAndRun(0);
    assertThat(logged(), is("size2"));
  }

  @Test
  void aPasswordIsNotCopiedWithTheStringThatHoldsIt() throws Exception {
    built("\"ALTER LOGIN etl WITH PASSWORD = 'hunter2\" + @Name + \"'\"");
    assertThat(marks(), contains(containsString("password")));
    assertThat(text("nightly.yaml"), not(containsString("hunter2")));
  }

  @Test
  void textWhereANumberIsComparedMustBeOne() throws Exception {
    importWithGivenText("\"DELETE FROM feed WHERE size < \" + @Text");
    run(1, "-p", "given=1 OR TRUE");
    run(0, "-p", "given=2");
    assertThat(rows("feed"), is("west:2"));
  }

  @ParameterizedTest
  @CsvSource({"true, east west read2", "false, west read1"})
  void aConditionChoosesTheSqlOfASource(String full, String expected) throws Exception {
    source.variable("Full", 11, "0");
    source.variable("Read", 3, "0");
    source
        .variable("Query", 8, "")
        .set("DTS:EvaluateAsExpression", "True")
        .set(
            "DTS:Expression",
            "\"SELECT region FROM feed\" + (@Full ? \"\" : \" WHERE size > 1\") + \" ORDER BY 1\"");
    TestFlow flow = source.flow("Load");
    Port feeds =
        flow.source("Feeds", "", "region")
            .with("AccessMode", "3", "SqlCommandVariable", "User::Query");
    flow.destination(flow.count(feeds, "User::Read"), "log", "region=note");
    inTurn(root, flow.task, log(root, "read", "User::Read"));
    checkAndRun(0, "-p", "full=" + full);
    assertThat(logged(), is(expected));
  }

  @ParameterizedTest
  @CsvSource({"true, null", "false, stored"})
  void aBranchMayReplaceTheSqlInAVariable(String skips, String expected) throws Exception {
    source.variable("Skip", 11, "0");
    source.variable("Statement", 8, "INSERT INTO log (note) VALUES ('stored')");
    Tag change =
        expression(assign(root, "Change", "@Statement = \"DELETE FROM log\""), "Disable", "!@Skip");
    inTurn(root, change, expression(sql(root, "Built", ""), "SqlStatementSource", "@Statement"));
    checkAndRun(0, "-p", "skip=" + skips);
    assertThat(logged(), is(expected));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "@Name",
        "\"DELETE FROM log \" + @Name",
        "\"DELETE FROM far.dw.dbo.\" + @Name",
        "\"EXEC ('DELETE FROM \" + @Name + \"')\"",
        "\"BULK INSERT log FROM '\" + @Name + \"'\""
      })
  void aValueThatWouldBecomeSqlIsMarked(String expression) throws Exception {
    built(expression);
    assertThat(marks(), contains(containsString("its SQL is built at run time")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT size, 0 AS spare, region FROM feed WHERE size = 2",
        "DELETE FROM feed WHERE size = 1; SELECT * FROM (SELECT size, region FROM feed)"
      })
  void oneRowSetsVariablesByNumberAndByName(String sql) throws Exception {
    source.variable("Name", 8, "");
    source.variable("Size", 3, "0");
    Tag select = returning(sql(root, "Read", sql), "User::Size");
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
    checkAndRun(0);
    assertThat(logged(), is(":west2"));
  }

  @Test
  void aVariableWhoseExpressionIsItselfKeepsItsValue() throws Exception {
    source
        .variable("Name", 8, "west")
        .set("DTS:EvaluateAsExpression", "True", "DTS:Expression", "@[User::Name]");
    log(root, ":", "User::Name");
    checkAndRun(0);
    assertThat(logged(), is(":west"));
  }

  @Test
  void aVariableThatBuildsOnItselfIsMarked() throws Exception {
    source
        .variable("Name", 8, "")
        .set("DTS:EvaluateAsExpression", "True", "DTS:Expression", "@Name + \"x\"");
    log(root, ":", "User::Name");
    assertThat(marks(), contains(containsString("a variable that uses itself")));
  }

  private Tag bulkInsert() {
    task(root, "Microsoft.BulkInsertTask", "Load")
        .add("DTS:ObjectData")
        .add("BulkInsertTaskData", "SourceConnectionName", "{in}", "FirstRow", "2")
        .set("DestinationConnectionName", "{dw}", "DestinationTableName", "[dbo].[feed]")
        .set("FieldTerminator", "Comma {,}", "KeepNulls", "True");
    return source.manager("in", "FLATFILE", "D:\\it's.csv");
  }

  @Test
  void aBulkInsertIsLeftToTheServer() throws Exception {
    bulkInsert();
    importWhole();
    assertThat(
        text("nightly.yaml"),
        containsString(
            "BULK INSERT [dbo].[feed] FROM 'D:\\it''s.csv' WITH (FIELDTERMINATOR = ',', ROWTERMINATOR = '0x0d0a',"
                + " CODEPAGE = 'RAW', MAXERRORS = 0, FIRSTROW = 2, CHECK_CONSTRAINTS, KEEPNULLS)"));
  }

  @Test
  void theServerQuotesTheComputedPathOfABulkInsert() throws Exception {
    source.variable("File", 8, "");
    expression(bulkInsert(), "ConnectionString", "@File");
    importWhole();
    assertThat(
        text("nightly.yaml"),
        containsString(
            "FROM ''' + REPLACE(:file_2, '''', '''''') + N''' WITH (FIELDTERMINATOR = '','',"));
  }

  @Test
  void anAgentJobIsStarted() throws Exception {
    task(root, "Microsoft.DbMaintenanceExecuteAgentJobTask", "Start")
        .add("DTS:ObjectData")
        .add("SQLTask:SqlTaskData", "SQLTask:Connection", "{dw}", "SQLTask:AgentJobID", "Reports");
    importWhole();
    assertThat(
        text("nightly.yaml"), containsString("EXEC msdb.dbo.sp_start_job @job_name = N'Reports'"));
  }
}
