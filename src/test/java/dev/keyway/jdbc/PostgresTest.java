package dev.keyway.jdbc;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;
import static org.hamcrest.Matchers.startsWith;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Column;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.data.TextFormat;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.io.Split;
import dev.keyway.jdbc.publish.Transaction;
import dev.keyway.jdbc.read.DatabaseSource;
import dev.keyway.jdbc.read.RowQuery;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.testing.Postgres;
import dev.keyway.testing.ScratchDatabase;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class PostgresTest extends Conformance {
  @Override
  ScratchDatabase newDatabase() {
    return Postgres.newDatabase();
  }

  @Test
  void collationChangesNoResult() {
    scratch.run(
        "CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false)");
    checkACollationThatIgnoresCase("text COLLATE loose");
  }

  @Test
  void citextChangesNoResult() {
    scratch.run("CREATE EXTENSION citext");
    checkACollationThatIgnoresCase("citext");
  }

  @Test
  @Timeout(120)
  void aReadThatIsGivenUpLeavesNoOneWaitingOnTheServer() throws Exception {
    scratch.run(
        """
        CREATE VIEW held AS SELECT n FROM generate_series(1, 9000) n
          WHERE CASE WHEN n = 8000 THEN pg_advisory_xact_lock_shared(1) IS NOT NULL ELSE true END
        """);
    String waiting =
        "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
    Split split = table("held").splits(new int[] {0}, 1).get(0);
    try (Connection holder = scratch.connect();
        Statement statement = holder.createStatement()) {
      statement.execute("SELECT pg_advisory_lock(1)");
      assertThrows(
          CancellationException.class,
          () ->
              split.read(
                  batch -> {
                    while (scratch.rows(waiting).isEmpty()) {
                      Drivers.pause();
                    }
                    throw new CancellationException();
                  }));
      while (!scratch.rows(waiting).isEmpty()) {
        Thread.sleep(50);
      }
    }
  }

  /** Reads by COPY, and through a result set because there is a parameter. */
  private void assertHolds(String table, String... rows) {
    variables = variables.with("yes", new Value(Type.BOOLEAN, true));
    assertThat(read(table(table)), contains(rows));
    assertThat(read(DatabaseSource.table(db, table, ":yes", null, variables)), contains(rows));
  }

  @Test
  void numbersSurviveCopyBothWays() {
    scratch.run("CREATE TABLE t (x numeric)");
    Random random = new Random(7);
    String[] numbers =
        numbered(
            3000,
            i ->
                new BigDecimal(
                        new BigInteger(random.nextInt(80), random)
                            .multiply(BigInteger.TEN.pow(random.nextInt(9))),
                        random.nextInt(24))
                    .multiply(BigDecimal.valueOf(i % 2 * 2L - 1))
                    .toPlainString());
    write(append("t"), input("x decimal", numbers));
    List<String> stored = scratch.rows("SELECT x::text FROM t");
    assertThat(stored.stream().sorted().toList(), is(Arrays.stream(numbers).sorted().toList()));
    assertHolds("t", stored.toArray(String[]::new));
  }

  @Test
  void otherTypesTravelAsText() {
    scratch.run(
        "CREATE TYPE mood AS ENUM ('low', 'high')",
        "CREATE DOMAIN code AS varchar(3) NOT NULL",
        "CREATE DOMAIN amount AS numeric(5,2)",
        "CREATE TABLE t (c code, a amount, m mood, j json, l int[], ip inet, span interval, note text, b bytea, at timestamptz)");
    String columns = "c|a|m|j|l|ip|span|note|b|at";
    String row =
        "abc|1.50|low|{\"a\": 1}|{1,2}|10.0.0.1|1 day|tab\t\\N\r\n|\\x5c00|2024-01-01T00:00:00Z";
    write(append("t"), input(columns, row, row.replace("abc", "abcd")));
    assertThat(rejected, hasSize(1));
    assertHolds("t", row);
    assertThat(write(upsert("t", "m", "ip"), input(columns, row)).get("unchanged"), is(1L));
    assertThat(fetch(table("t"), input("m", "low", "no such mood"), false), contains(row));
    assertThat(table("t").estimate(table("t").schema().all()).rows(), is(1L));
  }

  @Test
  void infinityAndRemoteDatesSurvive() {
    scratch.run(
        "CREATE TABLE t (d date, s timestamp, z timestamptz)",
        "CREATE TABLE copy (LIKE t)",
        "CREATE TABLE spelled (LIKE t, j json DEFAULT '1')",
        "INSERT INTO t SELECT v::date, v::timestamp, (v || CASE WHEN v LIKE '%y' THEN '' ELSE ' UTC' END)::timestamptz FROM unnest(ARRAY['infinity', '-infinity', '0044-03-15 BC', '12000-01-01']) v");
    List<Batch> batches = new ArrayList<>();
    db.run(
        "read",
        session -> {
          session.read(
              Sql.of("TABLE t"),
              session.dialect().describe(session, Sql.of("TABLE t")),
              batches::add);
          return batches;
        });
    Input rows = new Input(table("t").schema(), batches.get(0));
    write(append("copy"), rows);
    write(
        append("spelled"),
        new Input(
            rows.schema().append(new Field("j", Type.TEXT)),
            rows.batch().with(3, Column.constant(Type.TEXT, "1", 4))));
    assertThat(scratch.rows("TABLE copy"), is(scratch.rows("TABLE t")));
    assertThat(scratch.rows("SELECT d, s, z FROM spelled"), is(scratch.rows("TABLE t")));
    assertHolds("t", lines(rows.batch()).toArray(String[]::new));
    assertThat(fetch(table("t"), rows, false), hasSize(4));
  }

  @Test
  void textParametersTakeTheTypeThatFits() {
    variables = variables.with("n", Value.text("2")).with("days", new Value(Type.INT, 1L));
    assertThat(
        query(
            "SELECT 1 + :n, concat(:n, '!'), :n IS NULL, DATE '2024-01-01' + :days, '{\"a\":1}'::jsonb ? 'a', $x$:no$x$, E'\\':no', (ARRAY[1,2])[1:1]::text"),
        contains("3|2!|false|2024-01-02|true|:no|':no|{1}"));
    assertThat(query("SELECT now()::text LIKE '%+00'"), contains("true"));
  }

  @Test
  void aFilesTextIsReadAsTheFileSpellsIt() {
    Schema schema = Schema.of(new Field("d", Type.undeclared(new TextFormat(',', "dd/MM/yyyy"))));
    RowQuery query =
        RowQuery.of(db, "SELECT 60 / (DATE '2024-04-05' - :d::date)", schema, variables);
    BatchBuilder answers = new BatchBuilder(query.schema());
    query.ask(
        Batch.of(Column.of(schema.type(0), "05/04/2024", "soon", "03/04/2024")),
        (row, problem) -> rejected.add(problem),
        answers);
    assertThat(lines(answers.build()), contains("30"));
    assertThat(
        rejected,
        contains(
            "column \"d\": \"soon\" is not a date in the date_format dd/MM/yyyy",
            "the query fails for d = \"2024-04-05\": division by zero"));
  }

  @Test
  void aResultThatCannotBeReadLeavesNoValueBehind() {
    scratch.run("CREATE TABLE t (n int, x numeric)", "INSERT INTO t VALUES (1, 'NaN'), (2, 0.5)");
    Input asked = input("n int", "1", "2");
    RowQuery query = RowQuery.of(db, "SELECT n, x FROM t WHERE n = :n", asked.schema(), variables);
    BatchBuilder answers = new BatchBuilder(query.schema());
    query.ask(asked.batch(), (row, problem) -> rejected.add("row " + row), answers);
    assertThat(lines(answers.build()), contains("2|0.5"));
    assertThat(rejected, contains("row 0"));
  }

  @Test
  void aScriptMayUseTheQuestionMarkOperator() {
    Script script = new Script("before", db, "SELECT '[\"a\"]'::jsonb ? 'a'", "found");
    assertThat(script.run(variables).require("found").asText(), is("true"));
  }

  @Test
  void addsMembersByAProcedure() {
    scratch.run(
        "CREATE SCHEMA \"Sales.2\"",
        "CREATE TABLE \"Sales.2\".d (id serial, code smallint)",
        "CREATE PROCEDURE add_member(new_code smallint, OUT new_id int) LANGUAGE sql AS 'INSERT INTO \"Sales.2\".d (code) VALUES (new_code) RETURNING id'");
    Input keys = input("code int", "7", "5");
    Input none = new Input(Schema.of(), keys.batch().select());
    assertThat(
        lines(
            resolve(table("[sales.2].D"), keys, none, null, "CALL add_member(:code, :taken_id)")
                .rows()),
        contains("1|7", "2|5"));
  }

  @Test
  void membersAreAddedWhileFactsThatPointAtThemArePublished() {
    scratch.run(
        "CREATE TABLE d (id serial PRIMARY KEY, code text)",
        "INSERT INTO d (code) VALUES ('a')",
        "CREATE TABLE fact (id int REFERENCES d)");
    try (Transaction transaction = begin(stage(append("fact"), input("id", "1")))) {
      assertThat(resolve(table("d"), input("code", "b")).inserted(), is(1L));
      transaction.commit();
    }
  }

  @Test
  void loadsAViewAndRejectsNul() {
    scratch.run("CREATE TABLE t (note text)", "CREATE VIEW v AS TABLE t");
    write(append("v"), input("note", "a", "b\0"));
    assertHolds("t", "a");
    assertThat(rejected, contains(containsString("has a nul character")));
  }

  @Test
  void aLargeTableIsEstimatedFromASample() {
    scratch.run(
        "CREATE UNLOGGED TABLE t AS SELECT repeat('x', 500) AS note FROM generate_series(1, 30000)");
    assertThat(
        table("t").estimate(new int[] {0}).rows(), allOf(greaterThan(27_000L), lessThan(40_000L)));
  }

  @Test
  void aRefusedCommitPublishesNothing() {
    scratch.run("CREATE TABLE t (n int UNIQUE DEFERRABLE INITIALLY DEFERRED)");
    assertThat(
        failed(() -> write(append("t"), input("n", "1", "1"))),
        startsWith("cannot commit on connection \"db\": duplicate key value"));
  }

  @Test
  void aConnectionCutBeforeOrInTheCommitPublishesNothing() {
    scratch.run("CREATE TABLE t (n int)");
    try (Transaction transaction = begin(stage(append("t"), input("n", "1")))) {
      scratch.run(
          "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE application_name = 'Keyway' AND datname = current_database()");
      assertThat(failed(transaction::commit), startsWith("cannot commit on connection \"db\": "));
    }
    scratch.run(
        "CREATE FUNCTION quit() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(9); RETURN NULL; END'",
        "CREATE CONSTRAINT TRIGGER quitting AFTER INSERT ON t INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION quit()");
    assertThat(
        failed(() -> write(append("t"), input("n", "1"))),
        startsWith("cannot commit on connection \"db\": "));
    assertThat(read(table("t")), hasSize(0));
  }

  @Test
  void tellsLaterWhetherATransactionCommitted() {
    scratch.run("CREATE TABLE t (n int)");
    String id =
        db.run(
            "write",
            session -> {
              session.execute("INSERT INTO t VALUES (1)");
              String open = session.dialect().transactionId(session);
              session.connection().commit();
              return open;
            });
    assertThat(db.dialect().wasCommitted(db, id), is(Optional.of(true)));
  }

  @Test
  void aSavepointCannotTellHowItsTransactionEnded() throws SQLException {
    try (Session session = db.open()) {
      TransactionMark.savepoint(session).check();
      TransactionMark mark = TransactionMark.savepoint(session);
      session.commit();
      assertThat(
          failure(KeywayException.Kind.PUBLISHED, mark::check),
          containsString("cannot tell whether it committed or rolled back"));
    }
  }
}
