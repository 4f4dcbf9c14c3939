package dev.keyway.pipeline;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import dev.keyway.testing.Sandbox;
import dev.keyway.testing.ScratchDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code mode: history} as a pipeline file spells it. */
class HistoryPipelineTest {
  private static final String DATES =
      "mode: history, key: code, track: city, valid_from: f, valid_to: t";

  @TempDir Path folder;
  private final ScratchDatabase database = ScratchDatabase.h2();
  private Sandbox sandbox;

  @BeforeEach
  void setUp() {
    database.run(
        "CREATE TABLE d (id INT, code VARCHAR, city VARCHAR, f DATE, t DATE, cur CHAR(1), inferred INT)",
        "INSERT INTO d VALUES (1, 'a', NULL, NULL, NULL, 'Y', 1), (2, 'gone', 'Bern', '2020-01-01', '9999-12-31', 'Y', 0)");
    sandbox = new Sandbox(folder).write("in.csv", "code,city,at\na,Oslo,2024-02-01\nb,Rome,\n");
  }

  private String pipeline(String settings) {
    return """
        params: {day: {type: date, default: 2024-05-01}}
        connections: {db: {url: "%s"}}
        steps:
          - read: {file: in.csv}
          - name: members
            write: {connection: db, table: d, %s}
        """
        .formatted(database.url(), settings);
  }

  @Test
  void readsEverySetting() {
    String out =
        sandbox
            .run(
                pipeline(
                    DATES
                        + ", effective: ':day', current: cur, inferred: inferred, deletes: close, first_valid_from: 1900-01-01, open_end: 9999-12-31, generate: id"))
            .succeeded()
            .out();
    assertThat(
        out, containsString("d: 1 opened, 1 closed, 0 overwritten, 1 completed, 0 unchanged"));
    assertThat(
        database.rows("SELECT * FROM d ORDER BY id"),
        contains(
            "1,a,Oslo,null,null,Y,0",
            "2,gone,Bern,2020-01-01,2024-05-01,N,0",
            "3,b,Rome,1900-01-01,9999-12-31,Y,0"));
  }

  @Test
  void aRowWithoutATimeFailsTheRun() {
    String message =
        sandbox
            .run(
                pipeline(DATES + ", effective: at, current: cur, inferred: inferred, generate: id"))
            .failedWith(1);
    assertThat(
        message,
        containsString(
            "column \"at\": the row with code = \"b\" has no effective time; give it one, or filter such rows out"));
    assertThat(database.rows("SELECT city FROM d ORDER BY id"), contains("null", "Bern"));
  }

  @Test
  void refusesSettingsThatDoNotGoTogether() {
    assertThat(
        sandbox.run(pipeline("mode: upsert, key: code, track: city")).failedWith(2),
        is(
            "pipeline.yaml, line 6: track does not apply to a table without mode: history; remove it"));
    assertThat(
        sandbox.run(pipeline("mode: history, key: code")).failedWith(2),
        is(
            "pipeline.yaml, line 6: mode: history needs track: the columns in which a change opens a new version"));
  }

  @Test
  void aFeedMakesItsTableAndCarriesValuesOverWithoutDates() {
    String pipeline =
        """
        connections: {db: {url: "%s"}}
        steps:
          - read: {file: in.csv, types: {seq: int}}
          - write: {connection: db, table: made, create: true, mode: history, key: code, track: {except: [seq, op]}, current: cur,
                    generate: id, order_by: seq, delete_when: "op = 'D'"}
        """
            .formatted(database.url());
    sandbox
        .write("in.csv", "seq,op,code,city\n2,U,a,Oslo\n1,I,a,Bern\n3,I,b,Rome\n")
        .run(pipeline)
        .succeeded();
    database.run("ALTER TABLE made ADD credit INT DEFAULT 0", "UPDATE made SET credit = 5");
    sandbox.write("in.csv", "seq,op,code,city\n4,U,a,Lima\n5,D,b,\n").run(pipeline).succeeded();
    database.run("UPDATE made SET credit = 6 WHERE cur");
    sandbox.write("in.csv", "seq,op,code,city\n6,D,a,\n").run(pipeline).succeeded();
    sandbox.write("in.csv", "seq,op,code,city\n7,I,a,Riga\n").run(pipeline).succeeded();
    assertThat(
        database.rows("SELECT code, city, credit, cur FROM made ORDER BY id"),
        contains("a,Oslo,5,FALSE", "b,Rome,5,FALSE", "a,Lima,6,FALSE", "a,Riga,6,TRUE"));
  }
}
