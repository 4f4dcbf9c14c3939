package dev.keyway.jdbc;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.startsWith;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.data.Variables;
import dev.keyway.jdbc.publish.StagedWrite;
import dev.keyway.jdbc.publish.Transaction;
import dev.keyway.jdbc.read.DatabaseSource;
import dev.keyway.jdbc.write.StatementWrite;
import dev.keyway.jdbc.write.TableSettings;
import dev.keyway.jdbc.write.TableWrite;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What every database must do: all of {@link ChangeConformance}, and this as a destination. */
abstract class Conformance extends ChangeConformance {
  @Test
  void rejectsRowsThatDoNotFit() {
    scratch.run("CREATE TABLE t (n INT NOT NULL, code " + text(3) + ", x DECIMAL(4,1))");
    Map<String, Long> counts =
        write(
            append("t"),
            input(
                "n|code|x|extra",
                "1|äöü|1.50|a",
                "x|a|1|b",
                "null|a|1|c",
                "4|abcd|1|d",
                "5|a|1.25|e",
                "6|abc  |null|f"));
    assertThat(counts, is(Map.of("inserted", 2L)));
    assertThat(read(table("t")), contains("1|äöü|1.5", "6|abc|null"));
    assertThat(
        rejected,
        contains(
            "1: column \"n\": \"x\" is not a number",
            "2: column \"n\": the value is null, which this not null column cannot be; give it a value, or filter such rows out",
            "3: column \"code\": \"abcd\" has 4 characters, and the column takes 3; widen the column, or shorten the value",
            "4: column \"x\": \"1.25\" does not fit decimal(4,1) without losing digits; use a wider type, or round it first"));
  }

  @Test
  void mapsColumnsAndRefusesToForgetOne() {
    scratch.run(
        "CREATE TABLE t (id " + identity() + ", n INT, ended DATE, kind INT DEFAULT 7, batch INT)");
    Input rows = input("m", "5");
    variables = variables.with("batch", new Value(Type.INT, 3L));
    Write write = append("t").with(settings -> settings.columns.put("n", "m"));
    assertThat(
        invalid(() -> plan(write, rows)),
        is(
            "the column \"ended\" of t gets no value and has no default; map one with columns: {ended: name}, or leave it null with columns: {ended: null}. known: m."));
    write.columns.put("ended", null);
    write.columns.put("batch", null);
    write(write, rows);
    write.onInsert.put("batch", ":batch + 1");
    write(write, rows);
    write(write, input("id|m", "10|6"));
    assertThat(read(table("t")), contains("1|5|null|7|null", "2|5|null|7|4", "10|6|null|7|4"));
  }

  @Test
  void leavesIdentitiesAndNullsToTheTableIfToldTo() {
    scratch.run(
        "CREATE TABLE t (id "
            + identity()
            + ", n INT DEFAULT 7 NOT NULL, code "
            + text(5)
            + " DEFAULT 'it''s', other INT)");
    Write write =
        append("t")
            .with(settings -> settings.insert = new TableSettings.Insert(false, false, false));
    write(write, input("id|n|code|other", "50|null|null|null", "null|1|a|2"));
    assertThat(read(table("t")), contains("1|7|it's|null", "2|1|a|2"));
  }

  @Test
  void restartsAnIdentityWithTheLoadOrRefusesTo() {
    scratch.run("CREATE TABLE t (id " + identity() + ", n INT UNIQUE)");
    write(append("t"), input("n", "1", "2", "5"));
    Write write =
        replace("t").with(settings -> settings.insert = new TableSettings.Insert(true, true, true));
    if (!scratch.url().matches("jdbc:(postgresql|sqlserver):.*")) {
      assertThat(
          invalid(() -> plan(write, input("n"))), containsString("cannot restart an identity"));
      return;
    }
    failed(() -> write(write, input("n", "3", "3")));
    write(append("t"), input("n", "9"));
    assertThat(read(table("t")), containsInAnyOrder("1|1", "2|2", "3|5", "4|9"));
    assertThat(write(write, input("n", "4")), is(Map.of("deleted", 4L, "inserted", 1L)));
    assertThat(read(table("t")), contains("1|4"));
  }

  @Test
  void replacesOnlyWhatMeetsWhere() {
    scratch.run("CREATE TABLE t (d INT, n INT)");
    write(append("t"), input("d|n", "1|1", "2|2"));
    variables = variables.with("d", new Value(Type.INT, 2L));
    Write second = replace("t").with(write -> write.where = "d = :d");
    assertThat(
        write(second, input("d|n", "2|3", "2|4")), is(Map.of("deleted", 1L, "inserted", 2L)));
    assertThat(
        failed(() -> write(second, input("d|n", "2|5", "null|6"))),
        is(
            "step \"t\": 1 of the 2 new rows of t is outside where (d = :d), such as d = null, so a rerun would not replace it; filter the input, or widen where"));
    assertThat(
        failed(() -> write(second, input("d|n"))),
        is(
            "step \"t\": the input is empty, and replace would delete 2 rows of t; set allow_empty: true if that is meant"));
    assertThat(read(table("t")), containsInAnyOrder("1|1", "2|3", "2|4"));
    write(second.with(write -> write.allowEmpty = true), input("d|n"));
    assertThat(read(table("t")), contains("1|1"));
  }

  @Test
  void deletesChildrenFirstAndLoadsParentsFirst() {
    scratch.run(
        "CREATE TABLE parent (id INT NOT NULL PRIMARY KEY)",
        "CREATE TABLE child (id INT, FOREIGN KEY (id) REFERENCES parent (id))");
    publish(stage(replace("parent"), input("id", "1")), stage(replace("child"), input("id", "1")));
    publish(stage(replace("child"), input("id", "2")), stage(replace("parent"), input("id", "2")));
    publish(stage(replace("parent"), input("id", "3")), stage(replace("child"), input("id", "3")));
    assertThat(
        scratch.rows("SELECT p.id FROM parent p JOIN child c ON c.id = p.id"), contains("3"));
  }

  @Test
  void writesToOneTableApplyInTheFilesOrder() {
    scratch.run("CREATE TABLE t (n INT)");
    Input seven = input("m int", "7");
    StagedWrite doubling =
        stage(
            "double",
            StatementWrite.plan(db, "UPDATE t SET n = n * :m", seven.schema(), variables),
            seven);
    publish(
        stage(append("t"), input("n", "1")),
        stage(replace("t"), input("n", "2")),
        doubling,
        stage(append("t"), input("n", "3")));
    assertThat(read(table("t")), containsInAnyOrder("14", "3"));
    assertThat(
        table("t").tables().include(doubling.write().target(), doubling.write().tableId()),
        is(true));
  }

  @Test
  void aFailedWriteTakesTheOthersBack() {
    scratch.run(
        "CREATE TABLE a (k INT, n INT)",
        "CREATE TABLE b (n INT NOT NULL PRIMARY KEY)",
        "CREATE TABLE c (k INT, n INT)");
    Input row = input("k|n", "1|1");
    assertThat(
        failed(
            () ->
                publish(
                    stage(append("a"), row),
                    stage(upsert("c", "k"), row),
                    stage(append("b"), input("n", "1", "1")))),
        startsWith("step \"b\": cannot write to b on connection \"db\": "));
    assertThat(
        scratch.rows("SELECT n FROM a UNION ALL SELECT n FROM b UNION ALL SELECT n FROM c"),
        hasSize(0));
  }

  @Test
  void concurrentReplacesLeaveOneCopy() throws Exception {
    Write write = replace("t").with(settings -> settings.create = true);
    StagedWrite staged = stage(write, input("n int", numbered(3000, Integer::toString)));
    atOnce(3, () -> publish(staged));
    assertThat(scratch.rows("SELECT COUNT(*) FROM t"), contains("3000"));
  }

  @Test
  void upsertsByKeywaysRuleAndWastesNoIdentity() {
    scratch.run(
        "CREATE TABLE p (id "
            + identity()
            + ", sku "
            + text(8)
            + ", name "
            + text(8)
            + ", changes INT DEFAULT 0)");
    write(
        append("p"), input("sku|name", "a|old", "b  |stays", "e\u0301|null", "b|other", "f|full"));
    Write write =
        upsert("p", "sku").with(settings -> settings.onUpdate.put("changes", "changes + 1"));
    Input rows =
        input(
            "sku|name",
            "z|added",
            "a|Old",
            "b|stays ",
            "\u00e9|set",
            "c|null",
            "z |added",
            "f|null",
            "null|lost");
    assertThat(write(write, rows), is(Map.of("inserted", 2L, "updated", 4L, "unchanged", 1L)));
    assertThat(
        rejected,
        contains(
            "7: column \"sku\": the value is null, which a key cannot be; give it a value, or filter such rows out"));
    assertThat(write(write, rows), is(Map.of("inserted", 0L, "updated", 0L, "unchanged", 7L)));
    assertThat(
        query("SELECT * FROM p ORDER BY id"),
        contains(
            "1|a|Old|1",
            "2|b  |stays|0",
            "3|e\u0301|set|1",
            "4|b|stays |1",
            "5|f|null|1",
            "6|z|added|0",
            "7|c|null|0"));
    assertThat(
        failed(() -> write(write, input("sku|name", "a|1", "a |2"))),
        is(
            "step \"p\": two different rows have the key sku = \"a \"; if they are changes of one row, say with order_by which is the last (and with delete_when which delete it), and otherwise add to key"));
  }

  @Test
  void updatesOnlyRowsThatMeetWhere() {
    scratch.run("CREATE TABLE fact (n INT, code CHAR(6), d DATE, k INT)");
    write(
        append("fact"),
        input(
            "n|code|d|k",
            "1|a|2024-01-01|1",
            "2|late|2024-01-01|-1",
            "3|late|2024-01-01|-1",
            "4|late|2024-01-02|-1",
            "5|late|2024-01-01|99"));
    Write repair =
        new Write("fact", TableSettings.Mode.UPDATE, "code", "d")
            .with(write -> write.where = "k = -1");
    assertThat(
        write(
            repair,
            input(
                "code|d|k",
                "late|2024-01-01|2",
                "absent|2024-01-01|3",
                "null|null|4",
                "null|null|5")),
        is(Map.of("updated", 2L, "unchanged", 0L, "unmatched", 3L)));
    assertThat(scratch.rows("SELECT k FROM fact ORDER BY n"), contains("1", "2", "2", "-1", "99"));
  }

  @Test
  void upsertsStampNewRowsAndMayHaveOnlyAKey() {
    scratch.run("CREATE TABLE t (k INT NOT NULL PRIMARY KEY, batch INT, note INT)");
    Write write = upsert("t", "k").with(settings -> settings.columns.put("note", null));
    write.onInsert.put("batch", "NULL");
    write(write, input("k", "1", "1"));
    write.onInsert.put("batch", "7");
    assertThat(
        write(write, input("k", "2", "1", "2")),
        is(Map.of("inserted", 1L, "updated", 0L, "unchanged", 1L)));
    assertThat(query("SELECT * FROM t ORDER BY k"), contains("1|null|null", "2|7|null"));
  }

  @Test
  void upsertsCountEachRowOfTheTableThatMeetsWhere() {
    scratch.run(
        "CREATE TABLE t (k INT, part INT, n INT)",
        "INSERT INTO t VALUES (1, 1, 0), (1, 1, 5), (1, 2, 0), (2, 2, 0)");
    variables = variables.with("part", new Value(Type.INT, 1L));
    Write write = upsert("t", "k").with(settings -> settings.where = "part = :part");
    assertThat(
        write(write, input("k|part|n", "1|1|5", "2|1|6")),
        is(Map.of("inserted", 1L, "updated", 1L, "unchanged", 1L)));
    assertThat(
        failed(() -> write(write, input("k|part|n", "3|1|0", "4|2|0"))),
        is(
            "step \"t\": 1 of the 2 new rows of t would be outside where (part = :part), so a rerun would insert it again; filter the input, widen where, or use mode: update"));
    assertThat(
        query("SELECT * FROM t ORDER BY k, part"),
        contains("1|1|5", "1|1|5", "1|2|0", "2|1|6", "2|2|0"));
  }

  @Test
  void upsertsManyRowsWithoutAnIndex() {
    Write write = upsert("t", "k").with(settings -> settings.create = true);
    write(write, input("k text|n int", numbered(6000, i -> "k" + i + "|" + i)));
    assertThat(
        write(
            write,
            input(
                "k text|n int", numbered(6000, i -> "k" + (i + 3000) + "|" + (i + 3000 + i % 2)))),
        is(Map.of("inserted", 3000L, "updated", 1500L, "unchanged", 1500L)));
  }

  @Test
  void scriptsSetVariablesAndShareTheTransaction() {
    String sql =
        "CREATE TABLE t (n INT); INSERT INTO t VALUES (1)\nGO\nINSERT INTO t VALUES (2); -- ;\nSELECT MAX(n) FROM t;";
    variables = new Script("before", db, sql, "most").run(variables);
    assertThat(variables.require("most").asText(), is("2"));
    assertThat(
        failed(() -> new Script("before", db, "SELECT n FROM t", "n").run(variables)),
        is(
            "before: set: n needs one value, and the sql gave several rows; select one column of one row, as max or coalesce does"));
    try (Transaction transaction = begin(stage(append("t"), input("n", "5")))) {
      Variables after =
          transaction.run(
              new Script(
                  "after", db, "DELETE FROM t WHERE n = :most; SELECT SUM(n) FROM t", "total"),
              variables);
      assertThat(after.require("total").asText(), is("6"));
      assertThat(
          failed(
              () -> transaction.run(new Script("after 2", db, "DELETE FROM absent", null), after)),
          startsWith("after 2: cannot run the sql on connection \"db\": "));
    }
    assertThat(read(table("t")), containsInAnyOrder("1", "2"));
  }

  @Test
  void aFailureAfterDdlTellsWhetherTheRowsArePublished() {
    scratch.run("CREATE TABLE t (n INT)", "CREATE TABLE work (n INT)");
    KeywayException failure;
    try (Transaction transaction = begin(stage(append("t"), input("n", "5")))) {
      failure =
          assertThrows(
              KeywayException.class,
              () ->
                  transaction.run(
                      new Script("after", db, "DROP TABLE work; DELETE FROM absent", null),
                      variables));
    }
    assertThat(
        failure.kind(),
        is(
            read(table("t")).isEmpty()
                ? KeywayException.Kind.FAILED
                : KeywayException.Kind.PUBLISHED));
  }

  @Test
  void planningCreatesNothing() {
    TableWrite write = plan(append("t").with(settings -> settings.create = true), input("n", "1"));
    assertThat(
        invalid(() -> plan(append("t"), input("n"))),
        is("no table \"t\" on connection \"db\". there are none. to make it, set create: true."));
    publish(stage("t", write, input("n", "007")));
    assertThat(query("SELECT n FROM t"), contains("007"));
    assertThat(write.tableId(), is(table("T").tableId()));
    assertThat(
        DatabaseSource.query(db, "SELECT 1 AS one FROM (SELECT n FROM t) x", null, variables)
            .tables()
            .include(write.target(), write.tableId()),
        is(true));
  }
}
