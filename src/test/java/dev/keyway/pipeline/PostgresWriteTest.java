package dev.keyway.pipeline;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasSize;

import dev.keyway.testing.PgBouncer;
import dev.keyway.testing.Postgres;
import dev.keyway.testing.Sandbox;
import dev.keyway.testing.ScratchDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes that meet what only PostgreSQL has: its sequences, its short names and its pools. */
class PostgresWriteTest {
  @TempDir Path folder;
  private final ScratchDatabase database = Postgres.newDatabase();

  private static String connected(ScratchDatabase through, String pipeline) {
    return "connections: {db: {url: \"" + through.url() + "\"}}\n" + pipeline;
  }

  private Sandbox.Outcome load(String csv, String settings) {
    return new Sandbox(folder)
        .write("in.csv", csv)
        .run(
            connected(
                database,
                "steps: [{read: {file: in.csv}}, {write: {connection: db, " + settings + "}}]"));
  }

  @Test
  void sequencesMovePastLoadedNumbersByWholeSteps() {
    database.run(
        "CREATE SEQUENCE \"odd's\" INCREMENT 2",
        "CREATE TABLE \"T\" (a serial, \"B\" int DEFAULT nextval('\"odd''s\"'), c int GENERATED ALWAYS AS IDENTITY (INCREMENT -1), d serial)",
        "ALTER SEQUENCE \"T_d_seq\" RESTART 1000");
    load("a,B,c,d\n1,10,-5,20\n", "table: T").succeeded();
    assertThat(
        database.rows("INSERT INTO \"T\" DEFAULT VALUES RETURNING *"), contains("2,11,-6,1000"));
  }

  @Test
  void aUserWhoMayOnlyInsertStillLoads() {
    String role = "loader_" + database.rows("SELECT current_database()").get(0);
    database.run(
        "CREATE TABLE t (id serial)",
        "CREATE ROLE " + role + " LOGIN",
        "GRANT INSERT ON t TO " + role);
    new Sandbox(folder)
        .write("in.csv", "id\n5\n")
        .run(
            connected(
                new ScratchDatabase(database.url().replace("user=postgres", "user=" + role)),
                "steps: [{read: {file: in.csv}}, {write: {connection: db, table: t}}]"))
        .succeeded();
    assertThat(database.rows("TABLE t"), contains("5"));
  }

  @Test
  void namesThatWereCutShortStillMatch() {
    String stem = "é".repeat(31);
    String settings = "table: t, create: true, mode: upsert, key: " + stem + "é_id";
    load(stem + "é_id,n\n1,a\n", settings).succeeded();
    load(stem + "é_id,n\n1,b\n", settings).succeeded();
    assertThat(database.rows("SELECT " + stem + ", n FROM t"), contains("1,b"));
    assertThat(
        load(stem + "é_1," + stem + "é_2,n\n1,2,c\n", "table: t").failedWith(2),
        containsString("the database cuts both"));
  }

  @Test
  void inclusiveEndsOfTimestampsAreOneUnitEarly() {
    database.run("CREATE TABLE d (code text, city text, f timestamp(3), t timestamp(3))");
    String settings =
        "table: d, mode: history, key: code, track: city, effective: at, valid_from: f, valid_to: t";
    load("code,city,at\na,Oslo,2024-01-01\na,Lima,2024-02-01\n", settings + ", inclusive_end: true")
        .succeeded();
    assertThat(
        database.rows("SELECT t FROM d ORDER BY f"), contains("2024-01-31 23:59:59.999", "null"));
    database.run("UPDATE d SET t = date_trunc('second', t)");
    assertThat(
        load("code,city,at\na,Rome,2024-03-01\n", settings).failedWith(1),
        containsString("set inclusive_end: true"));
  }

  @Test
  void runsThroughAPoolLeaveNothingInItsSessions() throws IOException {
    database.run("CREATE TABLE t (id serial PRIMARY KEY, v text)", "CREATE TABLE log (id int)");
    String pipeline =
        connected(
            PgBouncer.before(database),
            """
            params: {least: {type: int, default: 0}}
            references: {all: {connection: db, table: t, where: "id > :least"}}
            steps:
              - read: {file: in.csv, types: {id: int}}
              - lookup: {from: all, match: id, missing: keep}
              - lookup: {connection: db, query: "SELECT :id + 1 AS next", take: next}
              - write: {connection: db, table: t, mode: upsert, key: id}
              - write: {connection: db, sql: "INSERT INTO log VALUES (:next)"}
            """);
    Sandbox box = new Sandbox(folder);
    for (String value : List.of("a", "b", "c")) {
      box.write(
          "in.csv",
          IntStream.range(0, 20)
              .mapToObj(id -> id + "," + value + "\n")
              .collect(Collectors.joining("", "id,v\n", "")));
      box.run(pipeline).succeeded();
    }
    assertThat(
        database.rows("SELECT count(*), min(v), (SELECT count(*) FROM log) FROM t"),
        contains("20,c,60"));
    assertThat(
        database.rows("SELECT relname FROM pg_class WHERE relpersistence = 't'"), hasSize(0));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        """
        references: {t: {connection: db, table: t}}
        steps:
          - read: {connection: db, query: "SELECT generate_series(1, 3) AS id"}
          - {name: have, lookup: {from: t, match: id, missing: redirect}}
          - count: old
          - {input: have.missing, write: {connection: db, table: t}}
        """,
        """
        steps:
          - read: {connection: db, query: "SELECT id FROM generate_series(1, 3) id WHERE id NOT IN (SELECT id FROM t)"}
          - write: {connection: db, table: t}
        """,
        """
        before: {connection: db, sql: "SELECT coalesce(max(id), 0) FROM public.T", set: last}
        steps:
          - read: {connection: db, query: "SELECT id FROM generate_series(1, 3) id WHERE id > :last"}
          - write: {connection: db, table: t}
        """
      })
  @Timeout(120)
  void overlappingRunsThatReadTheirDestinationAddEachRowOnce(String steps) throws Exception {
    database.run("CREATE TABLE t (id int)");
    Sandbox box =
        new Sandbox(folder)
            .write(
                "p.yaml",
                connected(
                    database,
                    steps + "after: {connection: db, sql: SELECT pg_advisory_xact_lock(1)}"));
    List<CompletableFuture<Sandbox.Outcome>> runs = new ArrayList<>();
    try (Connection holder = database.connect();
        Statement statement = holder.createStatement()) {
      statement.execute("SELECT pg_advisory_lock(1)");
      while (runs.size() < 2) {
        runs.add(
            CompletableFuture.supplyAsync(
                () -> box.keyway("run", "p.yaml"), task -> new Thread(task).start()));
        while (database
                .rows(
                    "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
                .size()
            < runs.size()) {
          Thread.sleep(20);
        }
      }
    }
    runs.forEach(run -> run.join().succeeded());
    assertThat(database.rows("SELECT id FROM t ORDER BY id"), contains("1", "2", "3"));
  }
}
