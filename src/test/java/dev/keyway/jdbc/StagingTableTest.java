package dev.keyway.jdbc;

import static java.util.Objects.requireNonNull;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.notNullValue;
import static org.hamcrest.Matchers.nullValue;

import dev.keyway.io.Part;
import dev.keyway.jdbc.publish.StagedWrite;
import dev.keyway.jdbc.staging.StagingLoad;
import dev.keyway.jdbc.staging.StagingTable;
import dev.keyway.jdbc.staging.StagingTables;
import dev.keyway.jdbc.write.DatabaseWrite;
import dev.keyway.jdbc.write.Rejections;
import dev.keyway.jdbc.write.StagedRows;
import dev.keyway.testing.MariaDb;
import dev.keyway.testing.MySql;
import dev.keyway.testing.Postgres;
import dev.keyway.testing.ScratchDatabase;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.transforms.Create;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** Workers load a staging table, and the launcher publishes each row of the manifest once. */
class StagingTableTest {
  abstract static class Rules extends DatabaseFixture {
    private static final String COLUMNS = "n int|at timestamp|code";

    private DatabaseWrite write;
    private StagingTable table;

    @BeforeEach
    void planWrite() {
      String moment = scratch.url().matches("jdbc:m.*") ? "DATETIME(6)" : "TIMESTAMP(6)";
      scratch.run(
          "CREATE TABLE t (n INT NOT NULL, at "
              + moment
              + ", code VARCHAR(5), batch INT, note INT DEFAULT 3)");
      write =
          plan(append("t").with(settings -> settings.onInsert.put("batch", "7")), input(COLUMNS))
              .withStagingTable(false);
      table = requireNonNull(write.stagingTable());
    }

    private Part part(int from, int to) {
      Input rows =
          input(COLUMNS, numbered(to - from, i -> from + i + "|2024-03-10 02:30:00.123456|é "));
      return stage("t", write, rows).rows().parts().get(0);
    }

    private void loadOnWorkers(List<Part> manifest) {
      Pipeline pipeline = Pipeline.create();
      pipeline
          .apply(
              Create.of(List.of(manifest))
                  .withCoder(ListCoder.of(SerializableCoder.of(Part.class))))
          .apply(new StagingLoad(table, () -> () -> {}));
      pipeline.run().waitUntilFinish();
    }

    private Map<String, Long> publishParts(List<Part> manifest) {
      return publish(
          new StagedWrite("t", write, new StagedRows(manifest, Rejections.NONE, folder), null));
    }

    private List<String> tables() {
      return db.run(
          "list tables",
          session -> {
            Catalog catalog = session.dialect().catalog(session);
            return catalog.tables("", catalog.currentSchema()).stream()
                .map(name -> name.name().toLowerCase(Locale.ROOT))
                .toList();
          });
    }

    @Test
    void onlyTheManifestsRowsArePublishedInTheirOrder() {
      List<Part> manifest = List.of(part(0, 1200), part(1200, 1500));
      try (StagingTables made = new StagingTables(Map.of("t", table))) {
        assertThat(made.made().keySet(), contains("t"));
        // A job that was given up had loaded another attempt's part.
        loadOnWorkers(List.of(part(0, 10)));
        loadOnWorkers(manifest);
        assertThat(read(table("t")), hasSize(0));
        assertThat(
            publishParts(manifest), is(Map.of("inserted", 1500L, "staged by workers", 1500L)));
      }
      assertThat(
          read(table("t")),
          contains(numbered(1500, n -> n + "|2024-03-10T02:30:00.123456|é |7|3")));
      assertThat(tables(), contains("t"));
    }

    @Test
    void aRepeatedTaskOrAMissingTableLeavesTheLoadToTheLauncher() {
      List<Part> manifest = List.of(part(0, 3));
      StagingTables made = new StagingTables(Map.of("t", table));
      try (made) {
        loadOnWorkers(manifest);
        loadOnWorkers(manifest);
        assertThat(publishParts(manifest), is(Map.of("inserted", 3L)));
      }
      assertThat(publishParts(List.of(part(3, 4))), is(Map.of("inserted", 1L)));
      assertThat(query("SELECT n FROM t ORDER BY n"), contains("0", "1", "2", "3"));
    }

    @Test
    void aKilledRunsTablesAreDroppedAndALiveOnesKept() {
      scratch.run(
          "CREATE TABLE keyway_stage_0123456789ab (n INT)",
          "CREATE TABLE keyway_stage_0123456789ab_lock (n INT)",
          "CREATE TABLE keyway_stage_mine (n INT)");
      StagingTables live = new StagingTables(Map.of("t", table));
      try (live) {
        planAnother().close();
        String name = table.name().name().toLowerCase(Locale.ROOT);
        assertThat(tables(), containsInAnyOrder("t", "keyway_stage_mine", name, name + "_lock"));
      }
    }

    private StagingTables planAnother() {
      DatabaseWrite other = plan(append("t"), input(COLUMNS + "|batch")).withStagingTable(false);
      return new StagingTables(Map.of("t", requireNonNull(other.stagingTable())));
    }
  }

  /** Through JdbcIO. */
  @Nested
  class OnH2 extends Rules {
    @Override
    ScratchDatabase newDatabase() {
      return ScratchDatabase.h2();
    }
  }

  @Nested
  class OnPostgres extends Rules {
    @Override
    ScratchDatabase newDatabase() {
      return Postgres.newDatabase();
    }

    @Test
    void unaskedItIsUsedOnlyForStampedRows() {
      Write stamped = append("t").with(settings -> settings.onInsert.put("batch", "7"));
      assertThat(
          plan(stamped, input("n|at|code")).withStagingTable(true).stagingTable(),
          is(notNullValue()));
      assertThat(
          plan(append("t"), input("n|at|code|batch")).withStagingTable(true).stagingTable(),
          is(nullValue()));
    }

    @Test
    void aUserWhoMayNotCreateTablesLoadsWithoutOne() {
      String role = "writer_" + scratch.rows("SELECT current_database()").get(0);
      scratch.run(
          "CREATE TABLE u (n int)",
          "CREATE ROLE " + role + " LOGIN",
          "GRANT ALL ON u TO " + role,
          "REVOKE CREATE ON SCHEMA public FROM PUBLIC");
      db = new ScratchDatabase(scratch.url().replace("user=postgres", "user=" + role)).database();
      Input rows = input("n", "1");

      DatabaseWrite asked = plan(append("u"), rows).withStagingTable(false);
      try (StagingTables tables =
          new StagingTables(Map.of("u", requireNonNull(asked.stagingTable())))) {
        assertThat(tables.made(), is(Map.of()));
        assertThat(publish(stage("u", asked, rows)), is(Map.of("inserted", 1L)));
      }
    }
  }

  @Nested
  class OnMariaDb extends Rules {
    @Override
    ScratchDatabase newDatabase() {
      return MariaDb.newDatabase();
    }
  }

  @Nested
  class OnMySql extends Rules {
    @Override
    ScratchDatabase newDatabase() {
      return MySql.newDatabase();
    }
  }
}
