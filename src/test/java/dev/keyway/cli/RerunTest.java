package dev.keyway.cli;

import static java.util.Objects.requireNonNull;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.startsWith;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a run repeats, and what it does not, after an earlier one that did not finish. */
class RerunTest extends PipelineTestBase {
  private static final String LIST = "params: {day: 1}\nrun: [a.yaml, b.yaml]\n";
  private static final String LOOP = "for_each: {file: in/*.csv, move_to: done}\n";

  @BeforeEach
  void writeJob() {
    sql("CREATE TABLE t (n int); CREATE TABLE log (what varchar(999))");
    box.write("a.csv", "n\n1\n")
        .write("b.csv", "n\nx\n")
        .write("a.yaml", load("a.csv"))
        .write("b.yaml", load("b.csv"));
    box.write("file.yaml", load("${file}"));
  }

  private static String load(String file) {
    return "include: pipeline.yaml\nsteps: [read: {file: '%s'}, count: loaded, write: {connection: db, table: t}]\n"
        .formatted(file);
  }

  private List<String> loaded() {
    return sql("SELECT n FROM t ORDER BY n");
  }

  private List<String> list(String folder) {
    return List.of(requireNonNull(box.path(folder).toFile().list()));
  }

  private void mend() {
    box.write("b.csv", "n\n2\n");
  }

  @Test
  void aPlainRerunIsRefusedAndResumeGoesOn() {
    assertThat(run(LIST).failedWith(3), endsWith("To go on from there, rerun with --resume."));
    mend();
    box.write("a.csv", "n\n1\n");
    assertThat(
        run(LIST, "-pday=1").failedWith(2),
        allOf(
            containsString("rows of a.csv"),
            containsString("--resume"),
            containsString("--restart")));
    assertThat(
        run(LIST, "--resume").succeeded().out(), startsWith("a.yaml: done by an earlier run"));
    assertThat(loaded(), contains("1", "2"));
    assertThat(list(".state"), is(empty()));
    run(LIST, "--resume").succeeded();
    assertThat(loaded(), contains("1", "1", "2", "2"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"--restart", "-pday=2", "--resume -pday=2"})
  void restartAndOtherParametersStartAtTheTop(String options) {
    run(LIST).failedWith(3);
    mend();
    run(LIST, options.split(" ", 0)).succeeded();
    assertThat(loaded(), contains("1", "1", "2"));
  }

  @Test
  void aRerunThatDoublesNothingStartsAtTheTop() {
    run(LIST).failedWith(3);
    box.write("a.csv", "n\n5\n")
        .write("a.yaml", load("a.csv").replace("table: t", "table: t, mode: replace"));
    run(LIST).failedWith(3);
    mend();
    run(LIST).succeeded();
    assertThat(loaded(), contains("2", "5"));
  }

  @Test
  void aNewPasswordAndAnEditedListStillResume() {
    run(LIST.replace("day: 1", "db_password: "), "-pdb_password=old-quince").failedWith(3);
    assertThat(box.read(".state/" + list(".state").get(0)), not(containsString("quince")));
    mend();
    run(
            "params: {db_password: }\nrun: [{delete: x}, {file: a.yaml}, b.yaml]\n",
            "--resume",
            "-pdb_password=new-quince")
        .succeeded();
    assertThat(loaded(), contains("1", "2"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "7",
        "CAST(1.50 AS DECIMAL(9,2))",
        "CAST(0.1 AS DOUBLE)",
        "CAST('NaN' AS DOUBLE)",
        "TRUE",
        "' é, '",
        "''",
        "CAST(NULL AS INT)",
        "X'00ff'",
        "DATE '0099-02-03'",
        "TIME '01:02:03'",
        "TIMESTAMP '2024-01-02 03:04:05.123456'",
        "RANDOM_UUID()",
        "TIMESTAMP WITH TIME ZONE '2024-01-02 03:04:05+02'"
      })
  void aResumedRunHasItsVariables(String value) {
    String command =
        "{command: [sh, -c, 'printf \"%s\\n\" \"$1\" >> seen', sh, '${v} ${run_started}']}";
    String job =
        "before: {connection: db, sql: \"SELECT %1$s\", set: v}\nrun: [%2$s, {wait_for: go, timeout: 0s}, %2$s]\n"
            .formatted(value, command);
    run(job).failedWith(1);
    box.write("go", "");
    run(job, "--resume").succeeded();
    List<String> seen = box.read("seen").lines().toList();
    assertThat(seen, contains(seen.get(0), seen.get(0)));
  }

  @Test
  void whatCameAfterTheLastPublicationRunsAgain() {
    String job =
        """
        before: {connection: db, sql: INSERT INTO log VALUES ('before')}
        run:
          - a.yaml
          - {connection: db, sql: SELECT COUNT(*) FROM t WHERE n = 9, set: ready}
          - {command: ["false"], when: ":ready = 0"}
          - {connection: db, sql: "INSERT INTO log VALUES (:loaded)"}
        """;
    run(job).failedWith(3);
    sql("INSERT INTO t VALUES (9)");
    run(job, "--resume").succeeded();
    assertThat(sql("SELECT what FROM log"), contains("before", "1"));
  }

  @Test
  void beforeRunsAgainIfNothingWasPublished() {
    String job = "before: {connection: db, sql: INSERT INTO log VALUES ('before')}\nrun: b.yaml\n";
    run(job).failedWith(1);
    assertThat(list(".state"), is(empty()));
    mend();
    run(job, "--resume").succeeded();
    assertThat(sql("SELECT what FROM log"), contains("before", "before"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"{file: in/*.csv}", "{file: in/*.csv, move_to: done}"})
  void aResumedLoopTotalsAllItsPasses(String loop) {
    box.write("in/1.csv", "n\n1\n2\n")
        .write("in/2.csv", "n\nx\n")
        .write("each.yaml", "for_each: " + loop + "\n" + load("${file}"));
    String job = "run: [each.yaml, {connection: db, sql: 'INSERT INTO log VALUES (:loaded)'}]\n";
    run(job).failedWith(3);
    box.write("in/2.csv", "n\n3\n");
    run(job, "--resume").succeeded();
    assertThat(loaded(), contains("1", "2", "3"));
    assertThat(sql("SELECT what FROM log"), contains("3"));
  }

  @Test
  void aLoopThatMovesNothingIsRefusedAsAListIs() {
    box.write("in/1.csv", "n\n1\n").write("in/2.csv", "n\nx\n");
    String job = "for_each: {file: in/*.csv}\nrun: file.yaml\n";
    run(job).failedWith(3);
    assertThat(run(job).failedWith(2), containsString("rows of in/1.csv"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"--refresh", "--resume", "--restart"})
  void aPassGoesOnByItselfWhateverTheOptions(String option) {
    box.write("in/1.csv", "n\n1\n");
    String job = LOOP + "run: [file.yaml, b.yaml]\n";
    run(job).failedWith(3);
    mend();
    run(job, option).succeeded();
    assertThat(loaded(), contains("1", "2"));
    assertThat(list("done"), contains("1.csv"));
  }

  @ParameterizedTest
  @CsvSource({"loaded, 1", "not-loaded, 1 5"})
  void aFileThatChangedAfterItsLoadStaysUntilTheUserDecides(String answer, String rows) {
    box.write("in/1.csv", "n\n1\n").write("next.csv", "n\n5\n");
    String job = LOOP + "run: [file.yaml, {command: [sh, -c, 'mv next.csv in/1.csv || true']}]\n";
    assertThat(
        run(job).failedWith(3), startsWith("in/1.csv has changed since rows of it were published"));
    assertThat(run(job, "--resume").failedWith(3), startsWith("in/1.csv has changed since"));
    assertThat(box.read("in/1.csv"), is("n\n5\n"));
    run(job, "--assume", answer).succeeded();
    assertThat(loaded(), contains(rows.split(" ", 0)));
    assertThat(list("done"), contains("1.csv"));
  }

  @Test
  void aFileThatChangesBeforeItsCommitIsNotPublished() {
    box.write("in/1.csv", "n\n1\n");
    String extend =
        "after: {connection: db, sql: \"SELECT FILE_WRITE(STRINGTOUTF8(STRINGDECODE('n\\\\n1\\\\n2\\\\n')), :file)\"}\n";
    String job = LOOP + load("${file}");
    assertThat(
        run(job + extend).failedWith(1),
        containsString("in/1.csv changed while it was being loaded"));
    run(job).succeeded();
    assertThat(loaded(), contains("1", "2"));
  }

  @ParameterizedTest
  @CsvSource({"loaded, 1", "not-loaded, 1 1"})
  void anOutcomeThatCannotBeKnownStopsEveryRerun(String answer, String rows) {
    box.write("in/1.csv", "n\n1\n");
    String job = LOOP + load("${file}");
    run(job + "after: {connection: db, sql: COMMIT; SELECT 1 / 0}\n").failedWith(3);
    assertThat(
        run(job, "--restart").failedWith(3),
        startsWith(
            "an earlier run ended while it was publishing pipeline.yaml for 1.csv. Keyway cannot tell whether connection \"db\" committed"));
    run(job, "--assume", answer).succeeded();
    assertThat(loaded(), contains(rows.split(" ", 0)));
  }

  @Test
  void aFileThatCouldNotFollowItsCommitIsNotLost() throws IOException {
    box.write("in/1.csv", "n\n1\n");
    String job = LOOP + load("${file}").replace("]\n", ", write: {file: out.csv}]\n");
    // The statement puts a folder in the way, once the draft is ready.
    sql(
        "CREATE ALIAS block AS 'void block(String path) { new java.io.File(path, \"x\").mkdirs(); }'");
    run(job + "after: {connection: db, sql: \"CALL block('" + box.path("out.csv") + "')\"}\n")
        .failedWith(3);
    FileUtils.deleteDirectory(box.path("out.csv").toFile());
    assertThat(
        run(job).failedWith(3),
        containsString("It published to connection \"db\", but not to out.csv"));
    run(job, "--assume=loaded").succeeded();
    assertThat(box.rows("out.csv.unpublished"), is(loaded()));
    assertThat(loaded(), contains("1"));
  }

  @Test
  void overlappingLoopsShareTheFiles() {
    IntStream.range(10, 22).forEach(n -> box.write("in/" + n + ".csv", "n\n" + n + "\n"));
    box.write("pipeline.yaml", connected(LOOP + load("${file}")));
    Stream.generate(
            () ->
                CompletableFuture.supplyAsync(
                    () -> box.keyway("run", "pipeline.yaml"), work -> new Thread(work).start()))
        .limit(3)
        .toList()
        .forEach(outcome -> outcome.join().succeeded());
    assertThat(
        sql("SELECT n FROM t ORDER BY _ROWID_"),
        is(IntStream.range(10, 22).mapToObj(String::valueOf).toList()));
    assertThat(list("done"), hasSize(12));
  }

  @Test
  void aRecordIsReadWholeOrRefused() {
    run(LIST).failedWith(3);
    mend();
    String name = ".state/" + list(".state").get(0);
    String record = box.read(name);
    box.write(name, record.replace("\"version\":1", "\"version\":2"));
    assertThat(
        run(LIST, "--resume").failedWith(3),
        containsString("it has version 2, and this Keyway reads version 1"));
    for (String line : List.of("junk", "{}", "null")) {
      box.write(name, record + line + "\n");
      assertThat(run(LIST, "--resume").failedWith(3), containsString("it is damaged"));
    }
    box.write(name, record + "{\"position\":\"half a li");
    run(LIST, "--resume").succeeded();
    assertThat(loaded(), contains("1", "2"));
  }

  @Test
  void aStateFolderThatCannotBeUsedStopsTheRunAtOnce() {
    box.write(".state", "");
    assertThat(run(LIST).failedWith(2), endsWith("choose another folder with --state-dir"));
    assertThat(loaded(), is(empty()));
  }
}
