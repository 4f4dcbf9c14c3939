package dev.keyway.jdbc;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;

import dev.keyway.match.Order;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What a history does on every database with deletions, inclusive ends and unfed columns. */
abstract class HistoryFeedRules extends HistoryFixture {
  private static final String FEED = "seq int|op|code|city|phone|at date";

  private void readAsFeed() {
    write.orderBy = List.of(new Order(0, false, true));
    write.deleteWhen = "op = 'D'";
  }

  @Test
  void aDeletionClosesTheVersionOfItsTime() {
    createTable(", cur CHAR(1)");
    settings.putAll(Map.of("current", "cur", "first_valid_from", "1900-01-01"));
    readAsFeed();
    Input feed =
        input(
            FEED,
            "1|I|a|Oslo|1|2024-01-01",
            "3|U|a|Rome|2|2024-02-01",
            "2|U|a|Lima|3|2024-02-01",
            "4|D|a|far too long for it|null|2024-03-01",
            "5|I|a|Rome|4|2024-04-01",
            "6|D|a|null|null|2024-05-01",
            "7|D|b|null|null|2024-01-01",
            "8|I|b|Bern|5|2024-02-01",
            "9|D|c|null|null|2024-01-01");
    assertThat(load(feed), is("{opened=4, unchanged=1}"));
    assertThat(load(feed), is("{unchanged=3}"));
    assertThat(load(input(FEED, "1|D|b|null|null|2024-02-01")), is("{closed=1}"));
    assertThat(
        rows("code, city, phone, f, t, cur"),
        contains(
            "a|Oslo|4|1900-01-01|2024-02-01|N",
            "a|Rome|4|2024-02-01|2024-03-01|N",
            "a|Rome|4|2024-04-01|2024-05-01|N",
            "b|Bern|5|2024-02-01|2024-02-01|N"));
    assertThat(rejected, hasSize(0));
  }

  @Test
  void aDeletedPlaceholderIsClosedAndNotCompleted() {
    createTable(", inferred INT");
    scratch.run("INSERT INTO d (code, inferred) VALUES ('a', 1)");
    settings.put("inferred", "inferred");
    readAsFeed();
    assertThat(load(input(FEED, "1|D|a|null|null|2024-03-01")), is("{closed=1}"));
    assertThat(rows("f, t, inferred"), contains("null|2024-03-01|1"));
  }

  @Test
  void tracksAllButSomeAndLeavesInsertOnlyAlone() {
    createTable(", batch INT");
    settings.put("except", "phone");
    write.insertOnly = List.of("batch");
    String columns = CHANGES + "|batch";
    load(input(columns, "a|Oslo|1|2024-01-01|1"));
    assertThat(load(input(columns, "a|Oslo|1|2024-02-01|2")), is("{unchanged=1}"));
    load(input(columns, "a|Lima|2|2024-03-01|3"));
    assertThat(rows("city, phone, batch"), contains("Oslo|2|1", "Lima|2|3"));
  }

  @Test
  void aPlaceholderTakesInsertOnlyValuesOnce() {
    createTable(", batch INT, inferred INT");
    scratch.run("INSERT INTO d (code, inferred) VALUES ('a', 1)");
    settings.put("inferred", "inferred");
    write.insertOnly = List.of("batch");
    String columns = CHANGES + "|batch";
    assertThat(load(input(columns, "a|Oslo|1|2024-01-01|1")), is("{completed=1}"));
    assertThat(load(input(columns, "a|Oslo|1|2024-02-01|2")), is("{unchanged=1}"));
    assertThat(rows("city, batch, inferred"), contains("Oslo|1|0"));
  }

  @Test
  void aRejectedRowKeepsItsKeyOpen() {
    createTable(", price REAL");
    String columns = "code|city|phone|price";
    snapshotOf("2024-01-01");
    load(input(columns, "a|Oslo|1|1", "b|Oslo|1|2", "c|Oslo|1|3"));
    snapshotOf("2024-02-01");
    assertThat(
        failed(() -> load(input(columns, "a|Oslo|1|1", "null|Oslo|1|2"))),
        containsString("so deletes: close could close a key that still exists"));
    assertThat(load(input(columns, "a|Oslo|1|1", "b|Oslo|1|n/a")), is("{closed=1, unchanged=1}"));
    assertThat(rows("code, t"), contains("a|null", "b|null", "c|2024-02-01"));
  }

  @Test
  void aNewVersionKeepsWhatTheInputLacks() {
    createTable(
        ", credit INT DEFAULT -1 NOT NULL, tier VARCHAR(20) DEFAULT 'it''s (new)?', note VARCHAR(9),"
            + " checked INT DEFAULT 0, stamp INT DEFAULT 0, made "
            + momentType()
            + " DEFAULT CURRENT_TIMESTAMP");
    write.columns.put("note", null);
    write.onInsert.putAll(Map.of("checked", "DEFAULT", "stamp", "7"));
    load("b|Oslo|1|2024-01-01", "b|Rome|1|2024-06-01");
    scratch.run(
        "UPDATE d SET credit = 100 * id, tier = NULL, note = city, checked = 1, stamp = 1, made = NULL");
    load(
        "a|Bern|1|2024-01-01",
        "b|Bern|1|2023-01-01",
        "b|Lima|1|2024-02-01",
        "b|Riga|1|2024-03-01",
        "b|Kyiv|1|2024-07-01",
        "c|Bern|1|2024-01-01");
    assertThat(
        query(
            "SELECT code, city, credit, tier, note, checked, stamp FROM d WHERE made IS NOT NULL ORDER BY id"),
        contains(
            "a|Bern|-1|it's (new)?|null|0|7",
            "b|Bern|-1|it's (new)?|null|0|7",
            "b|Lima|100|null|Oslo|0|7",
            "b|Riga|100|null|Oslo|0|7",
            "b|Kyiv|200|null|Rome|0|7",
            "c|Bern|-1|it's (new)?|null|0|7"));
  }

  private String momentType() {
    return scratch.url().matches("jdbc:(h2|postgresql|oracle|db2):.*") ? "TIMESTAMP" : "DATETIME";
  }

  @Test
  void aTableWithoutAPrimaryKeyCarriesValuesOverToo() {
    scratch.run(
        "CREATE TABLE d (code VARCHAR(10), city VARCHAR(10), credit INT DEFAULT 0, f DATE, t DATE)");
    load("a|Oslo|1|2024-01-01");
    scratch.run("UPDATE d SET credit = 5");
    load("a|Lima|1|2024-02-01");
    assertThat(query("SELECT city, credit FROM d ORDER BY f"), contains("Oslo|5", "Lima|5"));
  }

  @Test
  void inclusiveEndsAreNoticedAndKept() {
    createTable("");
    settings.putAll(Map.of("open_end", "9999-12-31", "inclusive_end", "true"));
    String[] changes = {"a|Oslo|1|2024-01-01", "a|Lima|1|2024-03-01", "a|Rome|1|2024-03-02"};
    load(changes);
    assertThat(load("a|Oslo|1|2024-02-29", "a|Lima|1|2024-03-01"), is("{unchanged=1}"));
    settings.remove("inclusive_end");
    assertThat(
        failed(() -> load("a|Bern|1|2024-06-01")),
        is(
            "step \"d\": the versions in d seem to end just before the next starts: code = \"a\" has one that ends at \"2024-02-29\" and the next from \"2024-03-01\"; set inclusive_end: true to keep to that, or inclusive_end: false if those are gaps"));
    settings.put("inclusive_end", "true");
    load("a|Bern|1|2024-02-01");
    snapshotOf("2025-01-01");
    load(input("code|city|phone", "b|Riga|2"));
    assertThat(
        rows("city, f, t"),
        contains(
            "Oslo|2024-01-01|2024-01-31",
            "Lima|2024-03-01|2024-03-01",
            "Rome|2024-03-02|2024-12-31",
            "Bern|2024-02-01|2024-02-29",
            "Riga|2025-01-01|9999-12-31"));
  }

  @Test
  void aDayAsANumberEndsOnADayOfTheCalendar() {
    scratch.run("CREATE TABLE d (code VARCHAR(10), city VARCHAR(10), f INT, t INT)");
    settings.put("inclusive_end", "true");
    Input changes = input("code|city|at int", "a|Oslo|20240101", "a|Lima|20240301");
    load(changes);
    assertThat(load(changes), is("{unchanged=1}"));
    assertThat(
        query("SELECT f, t FROM d ORDER BY f"), contains("20240101|20240229", "20240301|null"));
  }
}
