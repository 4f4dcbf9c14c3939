package dev.keyway.jdbc;

import static java.util.Objects.requireNonNull;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import dev.keyway.io.Part;
import dev.keyway.jdbc.publish.StagedWrite;
import dev.keyway.jdbc.write.EarlyLoad;
import dev.keyway.jdbc.write.Rejections;
import dev.keyway.jdbc.write.StagedRows;
import dev.keyway.jdbc.write.TableWrite;
import dev.keyway.testing.Postgres;
import dev.keyway.testing.ScratchDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Loading a write's first parts early changes none of its rows. */
@Timeout(120)
class EarlyLoadTest extends DatabaseFixture {
  private static final String LOADERS =
      "SELECT count(*) FROM pg_locks WHERE relation = 't'::regclass AND mode = 'RowExclusiveLock'"
          + " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";

  @Override
  ScratchDatabase newDatabase() {
    return Postgres.newDatabase()
        .run("CREATE TABLE t (n int PRIMARY KEY); INSERT INTO t VALUES (0), (100)");
  }

  /** Stages each number as a part, and loads the first early. */
  private StagedWrite start(Write settings, String... numbers) {
    TableWrite write = plan(settings, input("n"));
    List<Part> parts =
        Arrays.stream(numbers)
            .map(number -> stage("t", write, input("n", number)).rows().parts().get(0))
            .toList();
    EarlyLoad early = requireNonNull(write.early());
    early.load(parts.subList(0, 1));
    early.giveWay();
    return new StagedWrite("t", write, new StagedRows(parts, Rejections.NONE, folder), early);
  }

  @Test
  void itsRowsStayHiddenUntilTheRestArePublished() {
    scratch.run("ALTER TABLE t ADD source text DEFAULT 'file'");
    StagedWrite write = start(replace("t").with(settings -> settings.where = "n < 50"), "1", "2");
    assertThat(scratch.rows(LOADERS), contains("1"));
    assertThat(scratch.rows("SELECT n FROM t ORDER BY n"), contains("0", "100"));
    assertThat(publish(write), is(Map.of("deleted", 1L, "inserted", 2L)));
    assertThat(
        "one COPY a part",
        scratch.rows("SELECT count(DISTINCT cmin::text) FROM t WHERE n < 50"),
        contains("2"));
    assertThat(scratch.rows("SELECT n FROM t ORDER BY n"), contains("1", "2", "100"));
  }

  @Test
  void aRowOutsideWhereStillFails() {
    StagedWrite write = start(replace("t").with(settings -> settings.where = "n < 50"), "70", "2");
    assertThat(
        failed(() -> publish(write)),
        containsString("1 of the 2 new rows of t is outside where (n < 50), such as n = \"70\""));
    assertThat(scratch.rows("SELECT n FROM t ORDER BY n"), contains("0", "100"));
  }

  @Test
  void aRowThatArrivesMeanwhileIsReplacedToo() {
    StagedWrite write = start(replace("t").with(settings -> settings.where = "n < 50"), "1", "2");
    scratch.run("INSERT INTO t VALUES (7)");
    assertThat(publish(write), is(Map.of("deleted", 2L, "inserted", 2L)));
    assertThat(scratch.rows("SELECT n FROM t ORDER BY n"), contains("1", "2", "100"));
  }

  @Test
  void itGivesUpItsConnectionToATaskThatCannotGetOne() {
    String role = "single_" + System.nanoTime();
    scratch.run(
        "CREATE ROLE %1$s LOGIN CONNECTION LIMIT 1; GRANT ALL ON t TO %1$s".formatted(role));
    db = new ScratchDatabase(scratch.url().replace("=postgres", "=" + role)).database();
    StagedWrite write = start(append("t"), "1", "2");
    assertThat(scratch.rows(LOADERS), contains("1"));
    assertThat(query("SELECT n FROM t ORDER BY n"), contains("0", "100"));
    publish(write);
    assertThat(scratch.rows("SELECT n FROM t ORDER BY n"), contains("0", "1", "2", "100"));
  }

  @Test
  void itsErrorIsMetAgainOnPublishing() {
    StagedWrite write = start(append("t"), "100", "2");
    assertThat(failed(() -> publish(write)), containsString("duplicate key"));
    assertThat(scratch.rows("SELECT n FROM t ORDER BY n"), contains("0", "100"));
  }

  @Test
  void itGivesWayToARunThatWaitsForTheTable() throws InterruptedException {
    StagedWrite write = start(append("t"), "1", "2");
    CompletableFuture<?> other =
        CompletableFuture.runAsync(() -> write(replace("t"), input("n", "7")));
    while (!other.isDone()) {
      write.early().giveWay();
      Thread.sleep(20);
    }
    other.join();
    assertThat(publish(write), is(Map.of("inserted", 2L)));
    assertThat(scratch.rows("SELECT n FROM t ORDER BY n"), contains("1", "2", "7"));
  }

  @Test
  void itWaitsForNoLock() throws SQLException {
    StagedWrite write;
    try (Connection holder = scratch.connect();
        Statement statement = holder.createStatement()) {
      statement.execute("BEGIN; LOCK TABLE t IN SHARE MODE");
      write = start(append("t"), "1", "2");
    }
    publish(write);
    assertThat(scratch.rows("SELECT n FROM t ORDER BY n"), contains("0", "1", "2", "100"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ALTER TABLE t ADD id serial",
        "ALTER TABLE t ADD id int GENERATED ALWAYS AS IDENTITY"
      })
  void rowsAreNumberedInTheirOrder(String change) {
    scratch.run(change);
    StagedWrite write = start(append("t"), "1", "2", "3");
    assertThat(scratch.rows(LOADERS), contains("1"));
    write.early().loadInAnyOrder(write.rows().parts().subList(2, 3));
    publish(write);
    assertThat(
        scratch.rows("SELECT id, n FROM t WHERE id > 2 ORDER BY id"),
        contains("3,1", "4,2", "5,3"));
  }

  @Test
  void whatItDeletedIsCountedEvenIfItLoadsNothing() {
    scratch.run("ALTER TABLE t ADD id serial");
    TableWrite write = plan(replace("t"), input("n"));
    StagedRows rows = stage("t", write, input("n", "1")).rows();
    EarlyLoad early = requireNonNull(write.early());
    early.loadInAnyOrder(rows.parts());
    assertThat(
        publish(new StagedWrite("t", write, rows, early)),
        is(Map.of("deleted", 2L, "inserted", 1L)));
  }

  @Test
  void aPlainTableTakesPartsInAnyOrder() {
    StagedWrite write = start(replace("t"), "1", "2", "3");
    write.early().loadInAnyOrder(write.rows().parts().subList(2, 3));
    assertThat(publish(write), is(Map.of("deleted", 2L, "inserted", 3L)));
    assertThat(scratch.rows("SELECT n FROM t ORDER BY ctid"), contains("1", "3", "2"));
  }

  @Test
  void itPassesOverATableWithATrigger() {
    scratch.run(
        "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'; CREATE TRIGGER f AFTER INSERT ON t EXECUTE FUNCTION f()");
    StagedWrite write = start(append("t"), "1", "2");
    assertThat(scratch.rows(LOADERS), contains("0"));
    publish(write);
    assertThat(scratch.rows("SELECT n FROM t ORDER BY n"), contains("0", "1", "2", "100"));
  }
}
