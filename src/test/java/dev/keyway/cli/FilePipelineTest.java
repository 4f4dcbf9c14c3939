package dev.keyway.cli;

import static dev.keyway.file.TestFiles.table;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.is;

import dev.keyway.file.TestFiles;
import dev.keyway.testing.Sandbox;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The settings of files, as pipeline files give them. */
class FilePipelineTest extends PipelineTestBase {
  @Test
  void theSummaryCountsTheLinesThatAreLeftOut() {
    box.write("in.txt", "H|x\nD|NULL\nD|2\nT|2\n");
    Sandbox.Outcome outcome =
        run("""
            steps:
              - read: {file: in.txt, lines: ^D, columns: [kind, n], null_values: NULL}
              - write: {file: out.csv}
            """)
            .succeeded();
    assertThat(outcome.out() + outcome.err(), containsString("in.txt: 2 skipped"));
    assertThat(box.read("out.csv"), is("kind,n\nD,\nD,2\n"));
  }

  @Test
  void stepsWriteTheSheetsOfOneWorkbook() {
    box.write("in.csv", "n\n1\n2\n");
    String pipeline =
        """
        steps:
          - read: {file: in.csv, types: {n: int}}
          - write: {file: out.xlsx, sheet: Rows}
          - aggregate: {compute: {total: SUM(n)}}
          - write: {file: out.xlsx, sheet: %s}
        """;
    assertThat(
        run(pipeline.formatted("rows")).failedWith(2),
        endsWith("or give each its own sheet, and all one mode"));
    run(pipeline.formatted("Total")).succeeded();
    assertThat(
        table(TestFiles.open(box.path("out.xlsx"), s -> s.sheet = "Rows")),
        contains("[n]", "2 [1]", "3 [2]"));
    assertThat(
        table(TestFiles.open(box.path("out.xlsx"), s -> s.sheet = "Total")),
        contains("[total]", "2 [3]"));
  }

  @Test
  void stepsAppendToTheSheetsOfOneWorkbook() {
    box.write("in.csv", "n\n1\n");
    String pipeline =
        """
        steps:
          - {name: rows, read: {file: in.csv, types: {n: int}}}
          - write: {file: out.xlsx, sheet: First, mode: append}
          - {input: rows, write: {file: out.xlsx, sheet: Second, mode: %s}}
        """;
    assertThat(run(pipeline.formatted("replace")).failedWith(2), endsWith("and all one mode"));
    run(pipeline.formatted("append")).succeeded();
    run(pipeline.formatted("append")).succeeded();
    for (String sheet : List.of("First", "Second")) {
      assertThat(
          table(TestFiles.open(box.path("out.xlsx"), s -> s.sheet = sheet)),
          contains("[n]", "2 [1]", "3 [1]"));
    }
  }

  @Test
  void aFailedAppendLeavesTheFileAsItWas() {
    String pipeline =
        """
        steps:
          - read: {file: in.csv, types: {n: int}}
          - write: {file: out.csv, mode: append}
        """;
    box.write("in.csv", "n\n1\n");
    run(pipeline).succeeded();
    box.write("in.csv", "n\n2\nx\n");
    run(pipeline).failedWith(1);
    box.write("in.csv", "n\n3\n");
    run(pipeline).succeeded();
    assertThat(box.read("out.csv"), is("n\n1\n3\n"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"side-input", "query"})
  void noBreakSpacesMakeNoSecondMember(String strategy) {
    sql("CREATE TABLE city (id int AUTO_INCREMENT PRIMARY KEY, name varchar(20))");
    sql("INSERT INTO city (name) VALUES ('New York'), ('Le\u00A0Mans')");
    box.write("in.csv", "name\nNew\u00A0York\n\u00A0New York\nLe Mans\n\"Le Mans\u00A0\"\n");
    run("""
        references:
          cities: {connection: db, table: city}
        steps:
          - read: {file: in.csv}
          - lookup: {from: cities, match: name, take: id, missing: insert, strategy: %s}
          - select: id
          - write: {file: out.csv}
        """
            .formatted(strategy))
        .succeeded();
    assertThat(box.rows("out.csv"), contains("1", "1", "2", "2"));
  }

  @Test
  void aMissShowsTheCharacterThatCannotBeSeen() {
    box.write("in.csv", "name\n\u200BArles\n").write("towns.csv", "name,id\nArles,1\n");
    assertThat(
        run("""
            references:
              towns: {file: towns.csv}
            steps:
              - read: {file: in.csv}
              - lookup: {from: towns, match: name, take: id}
              - write: {file: out.csv}
            """)
            .failedWith(1),
        containsString("\"<U+200B>Arles\""));
  }

  @Test
  void aCacheIsRebuiltForAnotherPartitionBy() {
    sql("CREATE TABLE t (id int, v int); INSERT INTO t VALUES (1, 1)");
    box.write("in.csv", "id\n1\n");
    String pipeline =
        """
        references:
          t: {connection: db, table: t, cache: {file: t.parquet, max_age: 1d}%s}
        steps:
          - read: {file: in.csv}
          - lookup: {from: t, match: id, take: v}
          - write: {file: out.csv}
        """;
    run(pipeline.formatted("")).succeeded();
    sql("UPDATE t SET v = 2");
    run(pipeline.formatted(", partition_by: id")).succeeded();
    assertThat(box.rows("out.csv"), contains("1,2"));
  }
}
