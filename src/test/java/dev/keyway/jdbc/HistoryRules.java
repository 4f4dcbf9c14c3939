package dev.keyway.jdbc;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.is;

import dev.keyway.data.Type;
import dev.keyway.data.Value;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a history write does on every database. */
abstract class HistoryRules extends HistoryFeedRules {
  private static final String SNAPSHOT = "code|city|phone";

  private void insert(String columns, String... rows) {
    write(
        append("d").with(append -> append.onInsert.putAll(leftOut(columns))), input(columns, rows));
  }

  private static Map<String, String> leftOut(String columns) {
    return Stream.of("city", "phone", "f", "t")
        .filter(column -> !List.of(columns.split("\\|")).contains(column))
        .collect(Collectors.toMap(column -> column, column -> "NULL"));
  }

  @Test
  void changesOpenVersionsInOrderOfKeyAndTime() {
    createTable("");
    load("b|Oslo|1|2024-01-01");
    assertThat(
        load(
            "c|Rome|9|2024-02-15",
            "b|Oslo|3|2024-03-01",
            "a|Bern|7|2024-04-01",
            "b|Lima|2|2024-02-01",
            "b|Lima|2|2024-02-01"),
        is("{opened=4, closed=1, overwritten=1}"));
    assertThat(
        rows("*"),
        contains(
            "1|b|Oslo|3|2024-01-01|2024-02-01",
            "2|a|Bern|7|2024-04-01|null",
            "3|b|Lima|3|2024-02-01|2024-03-01",
            "4|b|Oslo|3|2024-03-01|null",
            "5|c|Rome|9|2024-02-15|null"));
  }

  @Test
  void aBackDatedRowSplitsAVersionAndOverwritesNothing() {
    createTable("");
    load("a|Oslo|1|2024-02-01", "a|Rome|2|2024-06-01");
    assertThat(load("a|Lima|0|2024-03-01", "a|Bern|0|2024-01-01"), is("{opened=2, closed=1}"));
    assertThat(
        rows("city, phone, f, t"),
        contains(
            "Oslo|2|2024-02-01|2024-03-01",
            "Rome|2|2024-06-01|null",
            "Bern|2|2024-01-01|2024-02-01",
            "Lima|2|2024-03-01|2024-06-01"));
    assertThat(load("a|Oslo|1|2024-02-01"), is("{unchanged=1}"));
  }

  @Test
  void keysAndValuesFollowTheOneRule() {
    createTable("");
    insert("code|city|f", "e\u0301 |Zoe\u0308|2024-01-01", "a|Oslo|2024-01-01");
    assertThat(
        load("é|Zoë |null|2024-02-01", "A|Oslo|null|2024-02-01", "a|OSLO|null|2024-02-01"),
        is("{opened=2, closed=1, unchanged=1}"));
    load("é|Rome|null|2024-03-01");
    assertThat(
        rows("code, city, t"),
        contains(
            "e\u0301 |Zoe\u0308|2024-03-01",
            "a|Oslo|2024-02-01",
            "A|Oslo|null",
            "a|OSLO|null",
            "e\u0301 |Rome|null"));
  }

  @Test
  void anInferredMemberKeepsItsKeyAndBounds() {
    createTable(", cur BOOLEAN, inferred BOOLEAN");
    settings.putAll(Map.of("current", "cur", "inferred", "inferred"));
    insert(
        "code|f|cur|inferred",
        "a|null|null|true",
        "b|2024-03-01|true|true",
        "c|2024-03-01|true|true");
    String[] changes = {
      "a|Oslo|1|2024-01-01",
      "a|Lima|2|2024-02-01",
      "b|Rome|3|2024-01-01",
      "c|Bern|4|2024-01-01",
      "c|Riga|5|2024-02-01"
    };
    assertThat(load(changes), is("{opened=3, closed=1, completed=3}"));
    assertThat(load(changes), is("{unchanged=3}"));
    assertThat(
        rows("*"),
        contains(
            "1|a|Oslo|2|null|2024-02-01|false|false",
            "2|b|Rome|3|2024-03-01|null|true|false",
            "3|c|Riga|5|2024-03-01|null|true|false",
            "4|a|Lima|2|2024-02-01|null|true|false",
            "5|c|Bern|5|2024-01-01|2024-02-01|false|false",
            "6|c|Riga|5|2024-02-01|2024-03-01|false|false"));
  }

  @Test
  void aSnapshotClosesWhatItLacksAndAnOldOneDoesNot() {
    createTable("");
    settings.putAll(Map.of("first_valid_from", "1900-01-01", "open_end", "9999-12-31"));
    insert("code", "null");
    snapshotOf("2024-01-01");
    Input first = input(SNAPSHOT, "a|Oslo|1", "b|Rome|2");
    load(first);
    snapshotOf("2024-01-02");
    assertThat(
        load(input(SNAPSHOT, "a|Oslo|1", "c|Lima|3")), is("{opened=1, closed=1, unchanged=1}"));
    snapshotOf("2024-01-01");
    assertThat(load(first), is("{unchanged=2}"));
    snapshotOf("2024-01-03");
    load(first);
    assertThat(
        rows("code, f, t"),
        contains(
            "null|null|null",
            "a|1900-01-01|9999-12-31",
            "b|1900-01-01|2024-01-02",
            "c|1900-01-01|2024-01-03",
            "b|2024-01-03|9999-12-31"));
  }

  @Test
  void aCorrectedSnapshotOfTheSameDayKeepsTheSurrogateKeys() {
    createTable(", cur CHAR(1), UNIQUE (code, f)");
    settings.put("current", "cur");
    snapshotOf("2024-01-01");
    load(input(SNAPSHOT, "a|Oslo|1", "b|Rome|2"));
    assertThat(load(input(SNAPSHOT, "a|Lima|1")), is("{closed=1, overwritten=1}"));
    assertThat(rows("id, city, t, cur"), contains("1|Lima|null|Y", "2|Rome|2024-01-01|N"));
    assertThat(load(input(SNAPSHOT, "a|Lima|1", "b|Bern|3")), is("{opened=1, unchanged=1}"));
    assertThat(rows("id, city, phone, t, cur"), contains("1|Lima|1|null|Y", "2|Bern|3|null|Y"));
  }

  @Test
  void anEmptySnapshotMustBeMeant() {
    createTable("");
    load("a|Oslo|1|2024-01-01");
    settings.put("deletes", "close");
    String empty =
        "step \"d\": the input is empty, and deletes: close would close every member of d";
    assertThat(
        failed(this::load),
        is(
            empty
                + ", with no row to say when; if that is meant, make effective a :parameter and set allow_empty: true"));
    assertThat(load("b|Rome|2|2024-01-05", "c|Lima|3|2024-01-03"), is("{opened=2, closed=1}"));
    snapshotOf("2024-02-01");
    assertThat(failed(this::load), is(empty + "; set allow_empty: true if that is meant"));
    write.allowEmpty = true;
    load();
    assertThat(rows("t"), contains("2024-01-05", "2024-02-01", "2024-02-01"));
  }

  @Test
  void aTableWithoutAPrimaryKeyGetsGeneratedKeysAndStamps() {
    scratch.run(
        "CREATE TABLE d (id INT, code VARCHAR(5), town VARCHAR(9), phone VARCHAR(9), f DATE, t DATE, cur CHAR(1), made INT, edits INT)",
        "INSERT INTO d VALUES (7, 'a', 'Oslo', '1', NULL, NULL, '1', 0, 0), (3, 'A', 'Oslo', '1', NULL, NULL, '1', 0, 0)");
    settings.putAll(Map.of("generate", "id", "current", "cur"));
    variables = variables.with("run", new Value(Type.INT, 5L));
    write.columns.put("town", "city");
    write.onInsert.putAll(Map.of("made", ":run", "edits", "0"));
    write.onUpdate.put("edits", "edits + 1");
    load(input("id|" + CHANGES, "1|b|Rome|3|2024-01-01", "2|a|Lima|2|2024-02-01"));
    assertThat(
        rows("*"),
        contains(
            "3|A|Oslo|1|null|null|1|0|0",
            "7|a|Oslo|2|null|2024-02-01|0|0|1",
            "8|a|Lima|2|2024-02-01|null|1|5|0",
            "9|b|Rome|3|2024-01-01|null|1|5|0"));
  }

  @Test
  void aFlagAloneMayTellVersionsApart() {
    createTable(", cur INT");
    scratch.run("ALTER TABLE d DROP COLUMN f", "ALTER TABLE d DROP COLUMN t");
    settings.clear();
    settings.putAll(Map.of("track", "city", "current", "cur", "deletes", "close"));
    load(input(SNAPSHOT, "a|Oslo|1", "b|Rome|2"));
    load(input(SNAPSHOT, "a|Lima|1"));
    load(input(SNAPSHOT, "a|Oslo|3", "b|Rome|2"));
    assertThat(load(input(SNAPSHOT, "a|Oslo|3", "b|Rome|2")), is("{unchanged=2}"));
    assertThat(
        rows("*"),
        contains("1|a|Oslo|3|0", "2|b|Rome|2|0", "3|a|Lima|3|0", "4|a|Oslo|3|1", "5|b|Rome|2|1"));
  }

  @Test
  void createMakesTheTable() {
    write.create = true;
    settings.putAll(Map.of("generate", "id", "current", "cur"));
    load("a|Oslo|1|2024-01-01");
    load("a|Lima|1|2024-02-01");
    assertThat(
        rows("*"),
        contains("1|a|Oslo|1|2024-01-01|2024-02-01|false", "2|a|Lima|1|2024-02-01|null|true"));
  }

  @Test
  void aValueThatTheDatabaseRoundsIsNoChange() {
    scratch.run("CREATE TABLE d (code INT, city FLOAT(10), f INT, t INT)");
    load(input("code|city double|at int", "007|0.123456789012|20240101"));
    assertThat(
        load(input("code|city double|at int", "7|0.123456789012|20240102")), is("{unchanged=1}"));
  }

  @Test
  void aBrokenTableFailsWithTheKeyAndStaysAsItWas() {
    createTable("");
    Map<List<String>, String> faults =
        Map.of(
            List.of("z|2024-01-01|null", "z |2024-02-01|null"),
                "\"z \" has two open versions (from \"2024-01-01\" and from \"2024-02-01\")",
            List.of("z|2024-02-01|null", "z|null|2024-02-02"),
                "\"z\" has overlapping versions (from null to \"2024-02-02\", and from \"2024-02-01\" to null)",
            List.of("z|2024-02-01|2024-01-01"),
                "\"z\" has a version that ends before it starts (from \"2024-02-01\" to \"2024-01-01\")");
    faults.forEach(
        (versions, fault) -> {
          scratch.run("DELETE FROM d");
          insert("code|f|t", versions.toArray(String[]::new));
          assertThat(
              failed(() -> load("a|Oslo|1|2024-01-01")),
              is(
                  "step \"d\": the history in d is broken: code = "
                      + fault
                      + "; mend those rows, then run again"));
          assertThat(rows("code, f, t"), is(versions));
        });
  }

  @Test
  void aMarkForNoEndMustBeNamed() {
    createTable("");
    insert("code|f|t", "a|2024-01-01|9999-12-31");
    assertThat(
        failed(() -> load("b|Oslo|1|2024-01-01")),
        is(
            "step \"d\": in d, the last version of code = \"a\" looks open, but ends at \"9999-12-31\"; if that marks open versions, name it in open_end, and otherwise mend the row"));
    settings.put("open_end", "9999-12-31");
    assertThat(
        failed(() -> load("b|Oslo|1|9999-12-31")),
        is(
            "step \"d\": the row with code = \"b\" takes effect at \"9999-12-31\", which is not before the open end; give it an earlier time"));
  }

  @Test
  void rowsThatCannotBePlacedAreRefused() {
    createTable("");
    assertThat(
        failed(() -> load("b|Rome|1|2024-01-01", "a|Oslo|1|2024-01-01", "a|Oslo|2|2024-01-01")),
        is(
            "step \"d\": two different rows have the key code = \"a\" and take effect at \"2024-01-01\"; if they are changes of one row, say with order_by which is the last (and with delete_when which delete it), and otherwise add to key"));
    assertThat(load("a|Oslo|1|null", "null|Oslo|1|2024-01-01"), is("{}"));
    assertThat(
        rejected,
        hasItem(
            "0: column \"at\": the row with code = \"a\" has no effective time; give it one, or filter such rows out"));
    assertThat(
        rejected,
        hasItem(
            "1: column \"code\": the value is null, which a key cannot be; give it a value, or filter such rows out"));
    assertThat(rows("id"), is(List.of()));
  }
}
