package dev.keyway.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.not;

import dev.keyway.testing.Sandbox.Outcome;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The settings of a write to a table, and what keeps it from losing rows or columns. */
class TableWriteTest extends PipelineTestBase {
  @BeforeEach
  void createTable() {
    sql("CREATE TABLE t (id INT, amount INT DEFAULT 0, line1 VARCHAR DEFAULT '')");
    sql("INSERT INTO t (id, amount) VALUES (1, 1), (2, 2), (3, 3), (4, 4)");
  }

  private Outcome write(String csv, String settings) {
    box.write("in.csv", csv);
    return run(
        "steps: [{read: {file: in.csv}}, {name: w, write: {connection: db, table: t, "
            + settings
            + "}}]\n");
  }

  /** A step that converts ids, whose rejects go elsewhere, and then a write. */
  private Outcome writeAfterRejects(String limit, String settings) {
    return run(
        """
        steps:
          - read: {file: in.csv}
          - {name: typed, convert: {id: int}, errors: redirect%s}
          - {name: w, write: {connection: db, table: t, %s}}
          - {input: typed.errors, count: bad}
        """
            .formatted(limit, settings));
  }

  @Test
  void aSnapshotDoesNotDeleteWhatAnEarlierStepRejected() {
    String snapshot = "mode: upsert, key: id, deletes: delete";
    box.write("in.csv", "id,amount\n1,1\n2,2\n3,3\n4,4\nx,5\n");
    writeAfterRejects("", snapshot).succeeded();
    box.write("in.csv", "id,amount\n1,1\n2,2\n3x,3\n");
    assertThat(
        writeAfterRejects("", snapshot).failedWith(1),
        endsWith(
            "step \"typed\" rejected 1 of 3 rows, not all of whose keys are known, so deletes: delete could delete a key that still exists; mend those rows, or accept that by giving the step max_errors"));
    assertThat(sql("SELECT COUNT(*) FROM t"), contains("4"));
    writeAfterRejects(", max_errors: 1", snapshot).succeeded();
    assertThat(sql("SELECT id FROM t ORDER BY id"), contains("1", "2"));
  }

  @Test
  void aSnapshotDoesNotDeleteWhatALookupRedirected() {
    box.write("in.csv", "id,amount\n1,1\n2,2\n").write("known.csv", "id\n1\n");
    String pipeline =
        """
        references: {known: {file: known.csv}}
        steps:
          - read: {file: in.csv}
          - {name: l, lookup: {from: known, match: id, missing: redirect%s}}
          - write: {connection: db, table: t, mode: upsert, key: id, deletes: delete}
          - {input: l.missing, count: unknown}
        """;
    assertThat(
        run(pipeline.formatted("")).failedWith(1),
        allOf(containsString("found no match for 1 of 2"), endsWith("max_missing")));
    run(pipeline.formatted(", max_missing: 1")).succeeded();
    assertThat(sql("SELECT id FROM t"), contains("1"));
  }

  @Test
  void theKeysOfAFileWithOnlyRejectedRowsAreKept() {
    box.write("a.csv", "id,amount\n1,9\n").write("b.csv", "id,amount\n2,n/a\n");
    run("""
        steps:
          - read: {file: "?.csv"}
          - {name: w, errors: redirect, write: {connection: db, table: t, mode: upsert, key: id, deletes: delete}}
          - {input: w.errors, count: bad}
        """)
        .succeeded();
    assertThat(sql("SELECT id, amount FROM t ORDER BY id"), contains("1,9", "2,2"));
  }

  @Test
  void replaceRefusesAnInputThatWasMostlyRejected() {
    box.write("in.csv", "id\n7\nx\ny\n");
    assertThat(
        writeAfterRejects("", "mode: replace").failedWith(1),
        endsWith(
            "step \"typed\" rejected 2 of 3 rows, so replace would put only 1 in place of the 4 rows of t; mend the rejected rows, or say with max_errors how many may be lost"));
    writeAfterRejects(", max_errors: 100%", "mode: replace").succeeded();
    box.write("in.csv", "id\n8\nx\n");
    writeAfterRejects("", "mode: replace").succeeded();
    assertThat(sql("SELECT id FROM t"), contains("8"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"amout", "Amonut", "amounts", "_amount", "line 1"})
  void aMisspeltColumnIsRefused(String name) {
    for (String mode : List.of("mode: append", "mode: update, key: id")) {
      assertThat(
          write("id," + name + "\n1,5\n", mode).failedWith(2),
          containsString(
              "gets no value, while the input's \""
                  + name
                  + "\" goes unused; map it with columns"));
    }
  }

  @Test
  void checkAndTheSummaryNameWhatIsLeftOut() {
    String summary =
        write("id,line2,cashier,amount1\n5,a,b,c\n", "on_insert: {amount: DEFAULT}")
            .succeeded()
            .out();
    assertThat(
        summary,
        containsString(
            "w: ignored input columns: line2, cashier, amount1\nw: columns left to their defaults: line1\n"));
    assertThat(
        box.keyway("check", "pipeline.yaml").succeeded().out(),
        containsString(
            "  ignored input columns: line2, cashier, amount1\n  columns left to their defaults: line1\n"));
  }

  @Test
  void anOrderTakesTheTypeOfTheTablesColumn() {
    String feed = "id,amount,op\n1,10,U\n1,9,U\n2,1,D\n";
    String out =
        write(feed, "mode: upsert, key: id, order_by: amount, delete_when: \"op = 'D'\"")
            .succeeded()
            .out();
    assertThat(out, allOf(containsString("1 updated, 1 deleted"), not(containsString("ignored"))));
    write("id,amount\n3,10\n3,9\n", "mode: update, key: id, order_by: amount desc").succeeded();
    assertThat(sql("SELECT id, amount FROM t ORDER BY id"), contains("1,10", "3,9", "4,4"));
    assertThat(
        write(feed, "mode: upsert, key: id, order_by: op").failedWith(2),
        containsString("has no declared type"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "order_by: id | order_by does nothing with mode: append",
        "mode: update, key: id, delete_when: id = 1 | delete_when does nothing with mode: update",
        "mode: upsert, key: id, deletes: close | use mode: history, or mode: upsert with deletes: delete",
        "mode: upsert, key: id, delete_when: op = 1 | delete_when: ",
        "mode: upsert, key: id, insert_only: line1 | insert_only names \"line1\", which gets no value",
        "mode: delete | mode: delete needs a key",
        "mode: delete, key: line1 | key names \"line1\", which gets no value"
      })
  void settingsThatCannotWorkAreRefused(String settings, String message) {
    assertThat(write("id,amount\n1,1\n", settings).failedWith(2), containsString(message));
  }
}
