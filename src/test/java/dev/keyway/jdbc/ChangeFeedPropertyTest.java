package dev.keyway.jdbc;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.matchesPattern;

import dev.keyway.jdbc.write.TableSettings;
import dev.keyway.match.Order;
import dev.keyway.testing.MariaDb;
import dev.keyway.testing.MySql;
import dev.keyway.testing.Postgres;
import dev.keyway.testing.ScratchDatabase;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** Random change feeds leave each database as PostgreSQL's own SQL says that they should. */
class ChangeFeedPropertyTest {
  private static final int SEEDS = Integer.getInteger("feed.seeds", 4);
  private static final int RUNS = 4;
  private static final int DAYS_A_RUN = 4;
  private static final String COLUMNS = "seq int|op|code|city|phone|at date";
  private static final LocalDate DAY_ZERO = LocalDate.of(2024, 2, 22);

  /** The last change of each key, or of each key and day. Of equals, the later line counts. */
  private static final String LATEST =
      "(SELECT DISTINCT ON (%1$s) * FROM feed WHERE run %2$s ORDER BY %1$s, seq DESC NULLS LAST, line DESC) f";

  private static final String MERGE =
      """
      MERGE INTO expected e USING %s ON e.code = f.code
      WHEN MATCHED AND op = 'D' THEN DELETE
      WHEN MATCHED THEN UPDATE SET city = f.city
      WHEN NOT MATCHED AND op <> 'D' THEN INSERT VALUES (f.code, f.city, f.phone)""";

  private static final String VERSIONS =
      """
      WITH states AS (SELECT *, CASE WHEN op <> 'D' THEN coalesce(city, '') END AS state FROM %s),
        changes AS (SELECT *, state IS DISTINCT FROM lag(state) OVER (PARTITION BY code ORDER BY at) AS changed FROM states),
        periods AS (SELECT *, lead(at) OVER (PARTITION BY code ORDER BY at) AS until FROM changes WHERE changed)
      SELECT code, city, (SELECT phone FROM states s WHERE s.code = p.code AND op <> 'D' ORDER BY at DESC LIMIT 1), at, until - %s
      FROM periods p WHERE op <> 'D'""";

  abstract static class Feeds extends HistoryFixture {
    private final ScratchDatabase oracle = Postgres.newDatabase();

    @Test
    void anUpsertAgreesWithMerge() {
      scratch.run("CREATE TABLE t (code VARCHAR(10), city VARCHAR(10), phone VARCHAR(10))");
      oracle.run("CREATE TABLE expected (code text, city text, phone text)");
      Write upsert = upsert("t", "code").with(Feeds::readAsFeed);
      upsert.insertOnly = List.of("phone");
      for (int seed = 1; seed <= SEEDS; seed++) {
        Random random = start(seed);
        for (int run = 0; run < RUNS; run++) {
          Input feed = feed(random, run);
          boolean isSnapshot = random.nextInt(3) == 0;
          upsert.deletes = isSnapshot ? TableSettings.Deletes.DELETE : TableSettings.Deletes.KEEP;
          write(upsert, feed);
          oracle.run(MERGE.formatted(LATEST.formatted("code", "= " + run)));
          if (isSnapshot) {
            oracle.run(
                "DELETE FROM expected WHERE code NOT IN (SELECT code FROM feed WHERE run = "
                    + run
                    + ")");
          }
          assertAgree(seed, read(table("t")), "TABLE expected");
        }
      }
    }

    @Test
    void aHistoryAgreesWithWindowFunctions() {
      createTable("");
      readAsFeed(write);
      for (int seed = 1; seed <= SEEDS; seed++) {
        scratch.run("DELETE FROM d");
        Random random = start(seed);
        int daysEarly = seed % 2;
        settings.put("inclusive_end", Boolean.toString(daysEarly == 1));
        for (int run = 0; run < RUNS; run++) {
          Input feed = feed(random, run);
          load(feed);
          assertAgree(
              seed,
              rows("code, city, phone, f, t"),
              VERSIONS.formatted(LATEST.formatted("code, at", "<= " + run), daysEarly));
          assertThat("seed " + seed, load(feed), matchesPattern("\\{unchanged=\\d+}"));
        }
      }
    }

    private static void readAsFeed(Write settings) {
      settings.orderBy = List.of(new Order(0, false, true));
      settings.deleteWhen = "op = 'D'";
    }

    private Random start(int seed) {
      oracle.run(
          "DROP TABLE IF EXISTS feed",
          "CREATE TABLE feed (line serial, run int, seq int, op text, code text, city text, phone text, at date)");
      return new Random(seed * 31L + getClass().getSimpleName().hashCode());
    }

    /** Changes on days that follow those of the runs before. The oracle gets them too. */
    private Input feed(Random random, int run) {
      String[] rows =
          numbered(
              1 + random.nextInt(40),
              line ->
                  String.join(
                      "|",
                      pick(random, "null", "1", "2", "9", "10", "11"),
                      pick(random, "I", "U", "U", "D"),
                      pick(random, "a", "A", "á", "b", "c", "d", "e", "f", "g"),
                      pick(random, "Oslo", "OSLO", "Lima", "null"),
                      pick(random, "1", "2", "null"),
                      DAY_ZERO.plusDays(run * DAYS_A_RUN + random.nextInt(DAYS_A_RUN)).toString()));
      oracle.run(
          Arrays.stream(rows)
              .map(
                  row ->
                      ("(" + run + ", '" + row.replace("|", "', '") + "')")
                          .replace("'null'", "NULL"))
              .collect(
                  Collectors.joining(
                      ", ", "INSERT INTO feed (run, seq, op, code, city, phone, at) VALUES ", "")));
      return input(COLUMNS, rows);
    }

    private static String pick(Random random, String... values) {
      return values[random.nextInt(values.length)];
    }

    private void assertAgree(int seed, List<String> actual, String query) {
      assertThat(
          "seed " + seed,
          actual.stream().sorted().toList(),
          is(oracle.rows(query).stream().map(row -> row.replace(',', '|')).sorted().toList()));
    }
  }

  @Nested
  class OnH2 extends Feeds {
    @Override
    ScratchDatabase newDatabase() {
      return ScratchDatabase.h2();
    }
  }

  @Nested
  class OnPostgres extends Feeds {
    @Override
    ScratchDatabase newDatabase() {
      return Postgres.newDatabase();
    }
  }

  @Nested
  class OnSqlite extends Feeds {
    @Override
    ScratchDatabase newDatabase() {
      return ScratchDatabase.sqlite(folder);
    }
  }

  @Nested
  class OnMariaDb extends Feeds {
    @Override
    ScratchDatabase newDatabase() {
      return MariaDb.newDatabase();
    }
  }

  @Nested
  class OnMySql extends Feeds {
    @Override
    ScratchDatabase newDatabase() {
      return MySql.newDatabase();
    }
  }
}
