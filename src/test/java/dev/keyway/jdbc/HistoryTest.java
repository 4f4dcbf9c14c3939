package dev.keyway.jdbc;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.startsWith;

import dev.keyway.data.Rejects;
import dev.keyway.data.Value;
import dev.keyway.jdbc.history.HistoryLoad;
import dev.keyway.jdbc.history.HistoryPlan;
import dev.keyway.jdbc.sql.Table;
import dev.keyway.jdbc.write.Rejections;
import dev.keyway.jdbc.write.StagedRows;
import dev.keyway.spill.Batches;
import dev.keyway.testing.MariaDb;
import dev.keyway.testing.MySql;
import dev.keyway.testing.Postgres;
import dev.keyway.testing.ScratchDatabase;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HistoryTest {
  @Nested
  class OnH2 extends HistoryRules {
    @Override
    ScratchDatabase newDatabase() {
      return ScratchDatabase.h2();
    }

    @Test
    void wrongSettingsAreRefusedBeforeAnyRow() {
      createTable(", moment TIMESTAMP DEFAULT NULL");
      write.columns.put("moment", null);
      assertThat(
          refusal("track", "code"),
          is(
              "track names \"code\", which is a key or a stamp and never counts as a change; remove it from track"));
      assertThat(
          refusal("current", "city"),
          is(
              "the history fills \"city\" itself, and another setting names it too; keep one of them"));
      assertThat(refusal("open_end", "never"), startsWith("open_end: \"never\" is not a date"));
      assertThat(
          refusal("valid_to", null),
          is(
              "mode: history needs effective, valid_from and valid_to; for a table without dates, it needs current and none of those"));
      variables = variables.with("day", Value.text(null));
      assertThat(refusal("effective", ":day"), is("effective: the value is null; give it a time"));
      write.columns.clear();
      assertThat(
          refusal("current", "moment"),
          is("current needs a boolean, 1/0 or y/n column, and \"moment\" is timestamp"));
      write.columns.put("t", null);
      assertThat(
          refusal("valid_to", "moment"),
          is(
              "\"f\" and \"moment\" differ in type or precision, so one version could not end where the next starts; give them one type"));
    }

    private String refusal(String setting, @Nullable String value) {
      String before = settings.put(setting, value);
      String message = invalid(this::load);
      settings.put(setting, before);
      return message;
    }
  }

  @Nested
  class OnPostgres extends HistoryRules {
    @Override
    ScratchDatabase newDatabase() {
      return Postgres.newDatabase();
    }

    @Test
    void aDocumentThatTheDatabaseRespellsIsNoChange() {
      scratch.run(
          "CREATE TABLE d (code text, city jsonb, f timestamptz, t timestamptz)",
          "INSERT INTO d VALUES ('a', '{\"n\":1}', '-infinity', 'infinity')");
      assertThat(load("a|{\"n\":1}|1|2024-01-01"), is("{unchanged=1}"));
      load("a|{\"n\":2}|1|2024-01-01");
      assertThat(
          query("SELECT city, f::text, t::text FROM d ORDER BY d.f"),
          contains(
              "{\"n\": 1}|-infinity|2024-01-01 00:00:00+00",
              "{\"n\": 2}|2024-01-01 00:00:00+00|infinity"));
    }

    @Test
    void concurrentRunsTakeTurns() throws Exception {
      createTable("");
      assertThat(
          atOnce(3, () -> load("a|Oslo|1|2024-01-01", "a|Lima|1|2024-02-01")),
          containsInAnyOrder("{opened=2}", "{unchanged=1}", "{unchanged=1}"));
    }

    @Test
    void aFailedInsertTakesTheUpdatesBack() {
      createTable(", CHECK (city <> 'Lima')");
      load("a|Oslo|1|2024-01-01");
      failed(() -> load("a|Lima|2|2024-02-01"));
      assertThat(rows("*"), contains("1|a|Oslo|1|2024-01-01|null"));
    }

    @Test
    void sharesThatAreTooLargeAreDealtAgain() throws SQLException {
      createTable("");
      load(numbered(40_000, i -> i + "|Oslo|1|2024-01-01"));
      Map<String, Long> counts =
          loadWithin(
              50_000,
              numbered(40_000, i -> i + (i % 20 == 0 ? "|Lima" : "|Oslo") + "|1|2024-02-01"));
      assertThat(
          counts.toString(),
          is("{opened=2000, closed=2000, overwritten=0, completed=0, unchanged=38000}"));
      assertThat(
          failed(
              () ->
                  loadWithin(
                      50_000,
                      numbered(2000, i -> "hot|Oslo|1|" + HistoryModel.DAY_ZERO.plusDays(i)))),
          is(
              "the rows and versions with code = \"hot\" take more than 48 kb, which is too much of the heap for one key; check key, or raise -xmx in keyway_java_opts"));
    }

    private Map<String, Long> loadWithin(long bytes, String... changes) throws SQLException {
      Input input = input(CHANGES, changes);
      try (Session session = db.open()) {
        Catalog catalog = session.dialect().catalog(session);
        Table table = catalog.describe(catalog.require("d", ""));
        HistoryPlan plan =
            new HistoryPlan(
                session, table, write.settings(), historySettings(), input.schema(), variables);
        HistoryLoad load =
            new HistoryLoad(
                plan,
                new StagedRows(List.of(), Rejections.NONE, folder),
                Batches.of(plan.sink().convert(input.batch(), Rejects.FAIL)),
                bytes);
        load.prepare(session);
        load.load(session);
        return load.counts();
      }
    }
  }

  @Nested
  class OnSqlite extends HistoryRules {
    @Override
    ScratchDatabase newDatabase() {
      return ScratchDatabase.sqlite(folder);
    }

    @ParameterizedTest
    @ValueSource(strings = {"TEXT", "DATETIME"})
    void boundsMayBeSpelledInAnyWay(String type) {
      scratch.run(
          "CREATE TABLE d (code TEXT, city TEXT, f %1$s, t %1$s)".formatted(type),
          "INSERT INTO d VALUES ('a', 'Oslo', '2024-01-01T10:00', NULL)");
      load(input("code|city|at", "a|Lima|2024-01-01 11:00:00"));
      assertThat(
          scratch.rows("SELECT * FROM d ORDER BY city"),
          contains(
              "a,Lima,2024-01-01 11:00:00,null", "a,Oslo,2024-01-01T10:00,2024-01-01 11:00:00"));
    }
  }

  @Nested
  class OnMariaDb extends HistoryRules {
    @Override
    ScratchDatabase newDatabase() {
      return MariaDb.newDatabase();
    }
  }

  @Nested
  class OnMySql extends HistoryRules {
    @Override
    ScratchDatabase newDatabase() {
      return MySql.newDatabase();
    }
  }
}
