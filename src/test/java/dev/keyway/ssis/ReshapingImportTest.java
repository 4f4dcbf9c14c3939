package dev.keyway.ssis;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import dev.keyway.ssis.TestFlow.Port;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Imports and runs the components that make new rows: fuzzy ones, pivots, scripts and histories.
 */
class ReshapingImportTest extends ImportFixture {
  private final TestFlow flow = source.flow("Load");

  private static String id(Port port, String column) {
    return "#{" + port.columns.get(column) + "}";
  }

  private Port people() {
    execute(
        """
        CREATE TABLE person (id INT, name VARCHAR(30), land VARCHAR(2));
        INSERT INTO person VALUES (1, 'Marit Lindqvist', 'se'), (2, 'Marit Lindquist', 'SE'),
          (3, 'Otto Berg', 'SE'), (4, 'Marit Lindqvist', 'NO'), (5, NULL, 'SE');
        CREATE TABLE result (id INT, found VARCHAR(30), score VARCHAR(30));
        """);
    return flow.source("People", "select * from person order by id", "id:i4", "name", "land");
  }

  /** Writes each row's id and what was found for it, with its two scores as 0, ~ or 1. */
  private void scored(Port port) {
    String band = "($%1$s == 1 ? \"1\" : $%1$s == 0 ? \"0\" : \"~\")";
    Port banded =
        flow.derive(
            port,
            "Band",
            "",
            "score:wstr:9=" + band.formatted("all") + "+" + band.formatted("one"));
    flow.destination(banded, "result", "id", "found", "score");
  }

  private Port fuzzyLookup(String columnThreshold) {
    Port people = people();
    execute(
        """
        CREATE TABLE known (code VARCHAR(5), full_name VARCHAR(30), land VARCHAR(2));
        INSERT INTO known VALUES ('a', 'Marit Lindqvist', 'SE'), ('b', 'Marit Lindqvist', 'SE'), ('c', 'Ines Duarte', 'SE');
        """);
    Tag lookup =
        flow.component("FuzzyLookup", "Match", "dw")
            .with(
                "MatchIndexOptions", "1", "MinSimilarity", "0.5", "MaxOutputMatchesPerInput", "1");
    lookup
        .child("properties")
        .add("property", "name", "ReferenceTableName", "state", "escaped")
        .text("_x005B_known_x005D_");
    Tag input = flow.input(lookup, people);
    TestFlow.reads(input, people, "id").with("JoinType", "2");
    TestFlow.reads(input, people, "name")
        .with(
            "JoinToReferenceColumn",
            "full_name",
            "JoinType",
            "2",
            "MinSimilarity",
            columnThreshold);
    TestFlow.reads(input, people, "land")
        .with("JoinToReferenceColumn", "land", "JoinType", "1", "FuzzyComparisonFlags", "1");
    Port port = TestFlow.outputs(lookup, Map.of(), "Output");
    TestFlow.gives(port, "id:i4").with("SourceInputColumnLineageID", id(people, "id"));
    TestFlow.gives(port, "found").with("CopyFromReferenceColumn", "code");
    TestFlow.gives(port, "all:r4").with("ColumnType", "1");
    TestFlow.gives(port, "one:r4")
        .with("ColumnType", "3", "SourceInputColumnLineageID", id(people, "name"));
    scored(port);
    return port;
  }

  @ParameterizedTest
  @CsvSource({"1, 1:a:11 2:a:~~", "2, 1:a:11 1:b:11 2:a:~~ 2:b:~~"})
  void aFuzzyLookupKeepsItsMissesWithScoresOfZero(String most, String matches) throws Exception {
    fuzzyLookup("0").with("MaxOutputMatchesPerInput", most);
    importAndRun();
    assertThat(rows("result"), is(matches + " 3:null:00 4:null:00 5:null:00"));
  }

  @Test
  void aThresholdForOneColumnIsMarked() throws Exception {
    fuzzyLookup("0.9");
    assertThat(onlyMark(), containsString("threshold for a single column"));
  }

  @Test
  void aFuzzyGroupingGivesKeysCanonicalValuesAndScores() throws Exception {
    Port people = people();
    Tag grouping = flow.component("FuzzyGrouping", "Group", "dw").with("MinSimilarity", "0.7");
    Tag input = flow.input(grouping, people);
    TestFlow.reads(input, people, "name").with("ToBeCleaned", "true", "ExactFuzzy", "2");
    TestFlow.reads(input, people, "land")
        .with("ToBeCleaned", "true", "ExactFuzzy", "1", "FuzzyComparisonFlags", "1");
    Port port = TestFlow.outputs(grouping, Map.of(), "Output");
    TestFlow.gives(port, "id:i4").with("ColumnType", "2");
    TestFlow.gives(port, "all:r4").with("ColumnType", "3");
    TestFlow.gives(port, "one:r4").with("ColumnType", "4", "InputId", id(people, "name"));
    TestFlow.gives(port, "found").with("ColumnType", "6", "InputId", id(people, "name"));
    scored(port);
    importAndRun();
    assertThat(
        rows("result"),
        is(
            "1:Marit Lindqvist:11 1:Marit Lindqvist:~~ 3:Otto Berg:11 4:Marit Lindqvist:11 5:null:11"));
  }

  private void pivot(String lines, boolean ignoresOthers) throws Exception {
    execute(
        "CREATE TABLE result (shop VARCHAR(5), owner VARCHAR(5), jan VARCHAR(5), feb VARCHAR(5))");
    Path file = Files.writeString(folder.resolve("in.csv"), "shop,owner,month,sold\n" + lines);
    source.flatFile("in", file.toString(), "shop", "owner", "month", "sold");
    Port sales = flow.flatFile("in", "", "shop", "owner", "month:i4", "sold");
    Tag pivot =
        flow.component("Pivot", "Months", "")
            .with("PassThroughUnmatchedPivotKeys", String.valueOf(ignoresOthers));
    Tag input = flow.input(pivot, sales);
    List<String> usages = List.of("owner", "shop", "month", "sold");
    usages.forEach(
        name -> TestFlow.reads(input, sales, name).with("PivotUsage", "" + usages.indexOf(name)));
    Port port = TestFlow.outputs(pivot, Map.of(), "Output", "Error");
    TestFlow.gives(port, "shop").with("SourceColumn", id(sales, "shop"));
    TestFlow.gives(port, "owner").with("SourceColumn", id(sales, "owner"));
    TestFlow.gives(port, "jan").with("SourceColumn", id(sales, "sold"), "PivotKeyValue", "1");
    TestFlow.gives(port, "feb").with("SourceColumn", id(sales, "sold"), "PivotKeyValue", "2");
    flow.destination(port, "result", "shop", "owner", "jan", "feb");
    importWhole();
  }

  @Test
  void aPivotTakesOtherColumnsFromTheFirstRowOfASet() throws Exception {
    pivot("a,Zoe,1,5\na,Al,2,6\nb,Bo,2,7\nb,Bo,3,8\nb,Bo,3,9\n", true);
    run(0);
    assertThat(rows("result"), is("a:Zoe:5:6 b:Bo:null:7"));
  }

  @ParameterizedTest
  @CsvSource({"1, a set has each pivot key once", "3, the pivot key has a column"})
  void aPivotFailsOnARowThatItCannotPlace(int month, String message) throws Exception {
    pivot("a,Al,1,5\na,Al," + month + ",6\n", false);
    assertThat(run(1), containsString(message));
  }

  @ParameterizedTest
  @CsvSource({"false, 1:1:5:null 2:2:7:null", "true, 1:1:5:x 1:2:null:y 2:2:7:null"})
  void anUnpivotLeavesOutTheKeysWithoutAValue(boolean notes, String expected) throws Exception {
    execute(
        """
        CREATE TABLE wide (id INT, q1 INT, q2 INT, n1 VARCHAR(5), n2 VARCHAR(5));
        INSERT INTO wide VALUES (1, 5, NULL, 'x', 'y'), (2, NULL, 7, NULL, NULL);
        CREATE TABLE result (id INT, part INT, qty INT, note VARCHAR(5));
        """);
    Port wide = flow.source("Wide", "select * from wide", "id:i4", "q1:i4", "q2:i4", "n1", "n2");
    Tag unpivot = flow.component("UnPivot", "Parts", "");
    Tag input = flow.input(unpivot, wide);
    Port port = TestFlow.outputs(unpivot, Map.of(), "Output");
    List.of("id:i4", "qty:i4", "note").forEach(column -> TestFlow.gives(port, column));
    TestFlow.gives(port, "part:i4").with("PivotKey", "true");
    TestFlow.reads(input, wide, "id").with("DestinationColumn", id(port, "id"));
    for (String column : notes ? List.of("q1", "q2", "n1", "n2") : List.of("q1", "q2")) {
      String target = id(port, column.startsWith("q") ? "qty" : "note");
      TestFlow.reads(input, wide, column)
          .with("DestinationColumn", target, "PivotKeyValue", column.substring(1));
    }
    flow.destination(port, "result", "id", "part", "qty", notes ? "note" : "=note");
    importAndRun();
    assertThat(rows("result"), is(expected));
  }

  @Test
  void aScriptRunsOnceItIsPortedAndItsMarkIsDeleted() throws Exception {
    Port people = people();
    Tag script =
        flow.component("ManagedComponentHost", "Shout", "")
            .with("UserComponentTypeName", "Microsoft.ScriptComponentHost");
    Tag code = script.child("properties").add("property", "name", "SourceCode");
    String main = "Row.found = Row.name.ToUpper();\nvar login = \"Pwd=hunter2\";";
    for (String item : List.of("BufferWrapper.cs", "UTF8", "generated", "main.cs", "UTF8", main)) {
      code.item("arrayElement").text(item);
    }
    TestFlow.reads(flow.input(script, people), people, "land");
    Port port = TestFlow.outputs(script, people.columns, "Swedish", "Other");
    TestFlow.gives(port, "found");
    flow.destination(port, "result", "id", "found", "=score");
    assertThat(onlyMark(), containsString("port it to nightly/scripts/ShoutScript.java"));
    assertThat(
        text("nightly/scripts/ShoutScript.cs"),
        is("Row.found = Row.name.ToUpper();\n// A line that may hold a password is left out.\n"));
    run(2);

    Files.writeString(
        out().resolve("nightly.yaml"),
        text("nightly.yaml")
            .replaceFirst("  - name: \\w+\n(    input: .*\n)?    unsupported: .*\n", ""));
    assertThat(run(1), containsString("not ported yet"));
    String ported =
        """
        row.set("output", row.get("land").equals("SE") ? "swedish" : "other").set("found", "x").emit();""";
    Files.writeString(
        out().resolve("nightly/scripts/ShoutScript.java"),
        text("nightly/scripts/ShoutScript.java").replaceFirst("throw .*", ported));
    run(0);
    assertThat(rows("result"), is("2:x:null 3:x:null 5:x:null"));
  }

  @ParameterizedTest
  @CsvSource({
    "true, dbTimeStamp, true, 9",
    "false, dbTimeStamp, false, 2",
    "true, dbDate, false, 9"
  })
  void theWizardsDimensionIsAHistoryWhereThatGivesTheSameRows(
      boolean all, String startType, boolean history, String oldPhone) throws Exception {
    execute(
        """
        CREATE TABLE staged (code VARCHAR(5), city VARCHAR(9), phone VARCHAR(9), batch INT, memo VARCHAR(9));
        INSERT INTO staged VALUES ('A', 'Oslo', '1', 2, 'no'), ('b', 'Lima', '9', 2, 'no'), ('c', 'Rome', '3', 2, 'no'), ('d', 'Riga', '4', 2, 'no');
        CREATE TABLE customer (id INT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY, code VARCHAR_IGNORECASE(5), city VARCHAR(9),
          phone VARCHAR(9), batch INT, memo VARCHAR(9), since TIMESTAMP(3), upto TIMESTAMP(3));
        INSERT INTO customer (code, city, phone, batch, memo, since, upto) VALUES
          ('a', 'Oslo', '1', 1, 'm', '2020-01-01', NULL), ('b', 'Kyiv', '2', 1, 'm', '2020-01-01', '2021-01-01'),
          ('b', 'Lima', '2', 1, 'm', '2021-01-01', NULL), ('c', 'Bern', '3', 1, 'm', '2020-01-01', NULL);
        """);
    List<String> columns = List.of("code", "city", "phone", "batch");
    Port staged =
        flow.source("Staged", "select * from staged", "code", "city", "phone", "batch:i4", "memo");
    Port changes =
        flow.dimension(
                staged,
                "SELECT [code], [city], [phone],[since],[upto] FROM [customer]",
                "[since] IS NOT NULL AND [upto] IS NULL",
                "code=1",
                "city=3",
                "phone=2")
            .with("UpdateChangingAttributeHistory", String.valueOf(all));
    String now = ":dbTimeStamp=(DT_DBTIMESTAMP)(@[System::StartTime])";
    Map<Port, List<String>> inputs = new LinkedHashMap<>();
    inputs.put(changes.other(1), columns);
    inputs.put(
        flow.command(
            flow.derive(changes.other(4), "End", "", "upto" + now),
            "Expire",
            "UPDATE [customer] SET [upto] = ? WHERE [code] = ? AND [upto] IS NULL",
            "upto",
            "code"),
        columns);
    Port united = flow.union(List.of("code", "city", "phone", "batch:i4"), inputs);
    flow.destination(
        flow.derive(united, "Start", "", "since" + now),
        "customer",
        "=id",
        "code",
        "city",
        "phone",
        "batch:i4",
        "=memo",
        "since:" + startType,
        "=upto");
    flow.command(
        changes.other(3),
        "Overwrite",
        "UPDATE [customer] SET [phone] = ? WHERE [code] = ?" + (all ? "" : " AND [upto] IS NULL"),
        "phone",
        "code");
    importWhole();
    assertThat(text("nightly.yaml").contains("mode: history"), is(history));
    // H2 does not read T-SQL's brackets.
    Files.writeString(
        out().resolve("nightly.yaml"),
        text("nightly.yaml").replaceAll("(?<!track: |insert_only: )\\[(\\w+)\\]", "$1"));
    run(0, "-p", "time_zone=UTC");
    assertThat(
        rows("(SELECT code, city, phone, batch, memo, upto IS NULL FROM customer)"),
        is(
            "a:Oslo:1:1:m:TRUE b:Kyiv:%s:1:m:FALSE b:Lima:9:1:m:TRUE c:Bern:3:1:m:FALSE c:Rome:3:2:null:TRUE d:Riga:4:2:null:TRUE"
                .formatted(oldPhone)));
  }
}
