package dev.keyway.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.startsWith;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Loops over files and over a query: their variables, their totals and their outputs. */
class LoopsTest extends PipelineTestBase {
  private static final String EACH = "for_each: {file: in/*}\n";
  private static final String COPY = "steps: [read: {file: '${file}'}, write: {file: '%s'}]\n";

  @BeforeEach
  void writeInputs() {
    box.write("in/a.csv", "n\n1\n").write("in/b.csv", "n\n2\n3\n");
    sql("CREATE TABLE log (what varchar(99)); CREATE TABLE feed (name varchar(9), since date)");
    sql("INSERT INTO feed VALUES ('b', '2024-01-02'), ('a', NULL)");
  }

  @Test
  void aQuerysColumnsAreTheVariablesOfEachPass() {
    box.write(
            "copy.yaml",
            """
        params: {name: }
        steps:
          - read: {file: "in/${name}.csv"}
          - derive: {next: ":since + 1"}
          - count: copied
          - write: {file: "out/${name}.csv"}
        """)
        .write(
            "each.yaml",
            "include: pipeline.yaml\nfor_each: {connection: db, query: SELECT * FROM feed}\nrun: copy.yaml\n");
    run("run: [each.yaml, {connection: db, sql: 'INSERT INTO log VALUES (:copied)'}]\n")
        .succeeded();
    assertThat(box.rows("out/a.csv"), contains("1,"));
    assertThat(box.rows("out/b.csv"), contains("2,2024-01-03", "3,2024-01-03"));
    assertThat(sql("SELECT * FROM log"), contains("3"));
    assertThat(
        box.keyway("check", "pipeline.yaml").succeeded().out(),
        containsString("Not checked: step \"read_1\""));
    assertThat(
        box.keyway("check", "each.yaml", "-pname=a").succeeded().out(),
        not(containsString("Not checked")));
  }

  private static String log(String value) {
    return "{connection: db, sql: 'INSERT INTO log VALUES (" + value + ")'}";
  }

  private void writeLoop(String loop, String... entries) {
    box.write(
        "each.yaml",
        "include: pipeline.yaml\nfor_each: %s\nrun: %s\n".formatted(loop, List.of(entries)));
  }

  @Test
  void aWhileLoopCarriesItsVariablesToTheNextPassAndOn() {
    writeLoop(
        "{while: ':a < 5', carry: {a: {first: 1, next: ':b'}, b: {first: 2, next: ':a + :b'}}}",
        log(":a"));
    run("run: [each.yaml, %s]\n".formatted(log(":b"))).succeeded();
    assertThat(sql("SELECT * FROM log"), contains("1", "2", "3", "8"));
    box.keyway("check", "pipeline.yaml").succeeded();
  }

  @Test
  void aResumedWhileLoopGoesOnWithThePassThatFailed() {
    sql("ALTER TABLE log ADD CONSTRAINT small CHECK (what <> '3')");
    writeLoop("{while: ':i <= 4', carry: {i: {first: 1, next: ':i + 1'}}}", log(":i"));
    run("run: each.yaml\n").failedWith(3);
    sql("ALTER TABLE log DROP CONSTRAINT small");
    run("run: each.yaml\n", "--resume").succeeded();
    assertThat(sql("SELECT * FROM log"), contains("1", "2", "3", "4"));
  }

  @Test
  void whatALoopCarriesOutlastsTheFilesThatItMoved() {
    sql("ALTER TABLE log ADD CONSTRAINT early CHECK (what <> 'b')");
    writeLoop(
        "{file: in/*, move_to: done, carry: {seen: {first: \"'-'\", next: ':seen || :file_stem'}}}",
        log(":file_stem"));
    String job = "run: [each.yaml, %s]\n".formatted(log(":seen"));
    run(job).failedWith(3);
    sql("ALTER TABLE log DROP CONSTRAINT early");
    run(job, "--resume").succeeded();
    assertThat(sql("SELECT * FROM log"), contains("a", "b", "-ab"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "{read: {file: in/b.csv}} | 2 3",
        "{read: {connection: db, table: feed}, set: {n: name}} | b a",
        "{connection: db, query: 'SELECT 1 AS x, 7 AS x', set: {n: 2}} | 7",
        "{connection: db, sql: 'DELETE FROM feed WHERE since IS NULL; SELECT * FROM feed', set: {n: 1}} | b"
      })
  void rowsComeFromAnySource(String loop, String expected) {
    writeLoop(loop, log(":n"));
    run("run: each.yaml\n").succeeded();
    assertThat(String.join(" ", sql("SELECT * FROM log")), is(expected));
    assertThat(sql("SELECT COUNT(*) FROM feed"), contains(loop.contains("DELETE") ? "1" : "2"));
    box.keyway("check", "pipeline.yaml").succeeded();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "{while: 'TRUE'} | 2 | needs carry",
        "{connection: db, sql: CALL 1} | 2 | needs set",
        "{while: 'TRUE', file: in/*} | 2 | for_each needs one of file, query, sql, read, while",
        "{while: ':i < 2', carry: {i: {first: 1, next: ':j'}}} | 2 | j",
        "{read: {file: in/a.csv}, set: {n: 2}} | 1 | the result has no column"
      })
  void aWrongLoopRunsNoPass(String loop, int status, String message) {
    writeLoop(loop, log("1"));
    assertThat(run("run: each.yaml\n").failedWith(status), containsString(message));
    assertThat(sql("SELECT * FROM log"), is(empty()));
  }

  @Test
  void setPicksColumnsByNameOrNumber() {
    run("run: [{connection: db, sql: 'SELECT 1 AS a, 2 AS b, 3 AS c', set: {x: c, y: 1}}, %s]\n"
            .formatted(log("CONCAT(:x, :y)")))
        .succeeded();
    assertThat(sql("SELECT * FROM log"), contains("31"));
  }

  @Test
  void onFailureHasWhatTheFailedFileHadSet() {
    box.write("inner.yaml", "run: [{set: step, value: 7}, {move: absent.csv, to: done}]\n");
    run("run: inner.yaml\non_failure: %s\n".formatted(log(":step"))).failedWith(1);
    assertThat(sql("SELECT * FROM log"), contains("7"));
  }

  @Test
  void aTotalHasTheCountsOfFilesThatTheQueryNames() {
    for (String name : List.of("a", "b")) {
      box.write(name + ".yaml", "steps: [read: {file: in/" + name + ".csv}, count: n]\n");
    }
    box.write(
        "each.yaml",
        "include: pipeline.yaml\nfor_each: {connection: db, query: SELECT name FROM feed}\nrun: ${name}.yaml\n");
    run("run: [each.yaml, {connection: db, sql: 'INSERT INTO log VALUES (:n)'}]\n").succeeded();
    assertThat(sql("SELECT * FROM log"), contains("3"));
  }

  @Test
  void aFailureOfTheLoopItselfRunsOnFailure() {
    String rest =
        "run: {delete: x}\non_failure: {connection: db, sql: 'INSERT INTO log VALUES (%s)'}\n";
    box.write("done/a.csv", "");
    run("for_each: {file: in/*, move_to: done}\n" + rest.formatted(":file_name")).failedWith(1);
    run("for_each: {connection: db, query: SELECT * FROM absent}\n" + rest.formatted("7"))
        .failedWith(2);
    assertThat(sql("SELECT * FROM log"), contains("a.csv", "7"));
  }

  @Test
  void checkAndPreviewDoNotRunTheQuery() {
    sql("CREATE SEQUENCE s");
    box.write(
        "pipeline.yaml",
        connected(
            "for_each: {connection: db, query: SELECT NEXT VALUE FOR s AS id}\nsteps: [read: {file: in/a.csv}, derive: {m: ':id * 21'}, count: n]\n"));
    box.keyway("check", "pipeline.yaml").succeeded();
    assertThat(
        box.keyway("preview", "pipeline.yaml", "-pid=2").succeeded().out(), containsString("42"));
    assertThat(sql("SELECT NEXT VALUE FOR s"), contains("1"));
  }

  @Test
  void aTotalCountsEqualPassesAndIsZeroWithoutAny() {
    box.write("in/c.csv", "n\n4\n5\n")
        .write(
            "each.yaml",
            "params: {glob: }\nfor_each: {file: '${glob}'}\nsteps: [read: {file: '${file}'}, count: n]\n");
    String log = "{connection: db, sql: 'INSERT INTO log VALUES (:n)'}";
    run("run: [{file: each.yaml, params: {glob: in/*}}, %1$s, {file: each.yaml, params: {glob: no/*}}, %1$s]\n"
            .formatted(log))
        .succeeded();
    assertThat(sql("SELECT * FROM log"), contains("5", "0"));
  }

  @Test
  void aQueryOfTooManyRowsIsRefusedBeforeTheFirstPass() {
    assertThat(
        run("for_each: {connection: db, query: 'SELECT * FROM SYSTEM_RANGE(0, 100000)'}\nrun: {connection: db, sql: INSERT INTO log VALUES (1)}\n")
            .failedWith(1),
        startsWith(
            "pipeline.yaml, line 1, for_each: the query gives more than the limit of 100,000 rows"));
    assertThat(sql("SELECT * FROM log"), is(empty()));
  }

  @Test
  void noPassReplacesTheOutputOfAnother() {
    box.write("child.yaml", COPY.formatted("out.csv"));
    for (String body :
        List.of(
            COPY.formatted("out.csv"),
            COPY.formatted("out-${run_started}.csv"),
            "run: child.yaml\n",
            "run: [child.yaml, {command: [echo, hi]}]\n")) {
      assertThat(
          run(EACH + body).failedWith(2),
          containsString(
              "for a.csv and again for b.csv, which would replace the earlier rows; put ${file_stem}"));
      box.keyway("check", "pipeline.yaml").failedWith(2);
    }
    box.write("in/a.txt", "n\n9\n");
    assertThat(
        run(EACH + COPY.formatted("${file_stem}.csv")).failedWith(2),
        containsString("for a.csv and again for a.txt"));
    assertThat(
        Stream.of("out.csv", "a.csv").filter(name -> Files.exists(box.path(name))).toList(),
        is(empty()));
  }

  @Test
  void aNameThatOnlyRunningGivesIsCheckedAtItsPass() {
    assertThat(
        run(EACH
                + "before: {connection: db, sql: SELECT 7, set: batch}\n"
                + COPY.formatted("out-${batch}.csv"))
            .failedWith(3),
        containsString("writes out-7.csv for a.csv and again for b.csv"));
    assertThat(box.rows("out-7.csv"), contains("1"));
  }

  @Test
  void aResumedLoopKeepsWhatAnEarlierPassWrote() throws IOException {
    run(EACH
            + "before: {connection: db, sql: SELECT 7, set: batch}\n"
            + COPY.formatted("out-${batch}.csv"))
        .failedWith(3);
    assertThat(
        box.keyway("run", "pipeline.yaml", "--resume").failedWith(2),
        containsString("writes out-7.csv for a.csv and again for b.csv"));
    assertThat(box.rows("out-7.csv"), contains("1"));
    Files.delete(box.path("out-7.csv"));
    box.keyway("run", "pipeline.yaml", "--resume").succeeded();
    assertThat(box.rows("out-7.csv"), contains("2", "3"));
  }

  @Test
  void anInnerLoopKeepsWhatItWroteInAnEarlierOuterPass() {
    box.write("inner.yaml", EACH + COPY.formatted("out/${file_name}"));
    assertThat(
        run("for_each: {connection: db, query: SELECT name FROM feed ORDER BY name}\nrun: inner.yaml\n")
            .failedWith(3),
        containsString("for name \"a\" and again for name \"b\""));
  }

  @Test
  void aFileThatEachPassUsesUpMayHaveOneName() {
    box.write("child.yaml", COPY.formatted("scratch.csv"))
        .write(
            "load.yaml",
            "include: pipeline.yaml\nsteps: [read: {file: scratch.csv}, write: {connection: db, table: log, columns: {what: n}}]\n");
    run(EACH + "run: [child.yaml, load.yaml]\n").succeeded();
    assertThat(sql("SELECT * FROM log"), contains("1", "2", "3"));
    run(EACH + "run: [child.yaml, {move: scratch.csv, to: 'out/${file_name}'}]\n").succeeded();
    run(EACH + "run: [child.yaml, {command: [cp, scratch.csv, 'out/${file_stem}.txt']}]\n")
        .succeeded();
    assertThat(box.rows("out/a.csv"), is(box.rows("out/a.txt")));
  }
}
