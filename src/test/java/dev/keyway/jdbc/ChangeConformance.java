package dev.keyway.jdbc;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.matchesPattern;
import static org.hamcrest.Matchers.startsWith;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.keyway.jdbc.publish.Reservation;
import dev.keyway.jdbc.publish.StagedWrite;
import dev.keyway.jdbc.publish.Transaction;
import dev.keyway.jdbc.write.TableSettings;
import dev.keyway.match.Order;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What every database must do with change feeds, snapshots and rows that bring their own ids. */
abstract class ChangeConformance extends ReadConformance {
  private static final String FEED = "seq int|op|k|v";

  private static Write feed(String table) {
    return upsert(table, "k")
        .with(
            write -> {
              write.orderBy = List.of(new Order(0, false, true));
              write.deleteWhen = "op = 'D'";
            });
  }

  private static Write snapshot(String table) {
    return upsert(table, "k").with(write -> write.deletes = TableSettings.Deletes.DELETE);
  }

  @Test
  void theLastChangeOfAKeyDecides() {
    scratch.run(
        "CREATE TABLE t (k INT NOT NULL PRIMARY KEY, v INT NOT NULL UNIQUE)",
        "INSERT INTO t VALUES (1, 10), (2, 20), (3, 30), (4, 40)");
    Input changes =
        input(
            FEED,
            "10|U|1|12",
            "9|U|1|11",
            "null|U|1|13",
            "1|I|6|60",
            "2|D|6|null",
            "3|D|2|not a number",
            "4|I|2|21",
            "5|D|3|null",
            "6|I|7|70",
            "6|U|7|30",
            "7|null|4|40",
            "8|I|8|null");
    assertThat(
        write(feed("t"), changes),
        is(Map.of("inserted", 1L, "updated", 2L, "deleted", 1L, "unchanged", 1L)));
    assertThat(rejected, contains(startsWith("11: column \"v\": the value is null")));
    assertThat(
        write(feed("t"), changes),
        is(Map.of("inserted", 0L, "updated", 0L, "deleted", 0L, "unchanged", 4L)));
    assertThat(query("SELECT * FROM t ORDER BY k"), contains("1|12", "2|21", "4|40", "7|30"));
  }

  @Test
  void aDeletionBesideAWriteNeedsAnOrder() {
    scratch.run("CREATE TABLE t (k INT, v INT)");
    Write unordered = feed("t").with(write -> write.orderBy = List.of());
    assertThat(
        failed(() -> write(unordered, input(FEED, "1|U|1|null", "2|D|1|null"))),
        containsString("order_by"));
  }

  @Test
  void deletesByKeywaysRuleWithinWhere() {
    scratch.run("CREATE TABLE t (k " + text(8) + ", part INT NOT NULL)");
    write(append("t"), input("k|part", "a|1", "a |1", "A|1", "a|2", "b|1", "null|1"));
    Write delete =
        new Write("t", TableSettings.Mode.DELETE, "k").with(write -> write.where = "part = 1");
    assertThat(
        write(delete, input("k|part", "a|x", "a|y", "c|z", "null|z")),
        is(Map.of("deleted", 2L, "unmatched", 2L)));
    assertThat(read(table("t")), containsInAnyOrder("A|1", "a|2", "b|1", "null|1"));
  }

  @Test
  void aSnapshotDeletesOnlyWhatItSurelyLacks() {
    scratch.run("CREATE TABLE t (k " + text(3) + ", v INT, seen INT)");
    write(append("t"), input("k|v|seen", "a |1|1", "b|2|1", "B|3|1", "c|4|1", "null|5|1"));
    Write write = snapshot("t").with(settings -> settings.insertOnly = List.of("seen"));
    String columns = "k|v|seen";
    assertThat(
        failed(() -> write(write, input(columns, "a|1|2", "too long|2|2"))),
        is(
            "step \"t\": this step rejected 1 of 2 rows, not all of whose keys are known, so deletes: delete could delete a key that still exists; mend those rows, or accept that by giving the step max_errors"));
    assertThat(
        failed(() -> write(write, input(columns))),
        is(
            "step \"t\": the input is empty, and deletes: delete would delete 4 rows of t; set allow_empty: true if that is meant"));
    assertThat(
        write(write, input(columns, "a|9|2", "b|n/a|2", "d |6|2")),
        is(Map.of("inserted", 1L, "updated", 1L, "deleted", 2L, "unchanged", 0L)));
    assertThat(read(table("t")), containsInAnyOrder("a |9|1", "b|2|1", "d |6|2", "null|5|1"));
  }

  @Test
  void aParentIsDeletedOnceItsChildrenPointElsewhere() {
    scratch.run(
        "CREATE TABLE parent (k INT NOT NULL PRIMARY KEY)",
        "CREATE TABLE child (k INT, v INT, FOREIGN KEY (v) REFERENCES parent (k))",
        "INSERT INTO parent VALUES (1), (2)",
        "INSERT INTO child VALUES (10, 1), (20, 2)");
    publish(
        stage(snapshot("parent"), input("k", "3")), stage(snapshot("child"), input("k|v", "10|3")));
    assertThat(read(table("parent")), contains("3"));
    assertThat(read(table("child")), contains("10|3"));
    publish(
        stage(new Write("parent", TableSettings.Mode.DELETE, "k"), input("k", "3")),
        stage(new Write("child", TableSettings.Mode.DELETE, "v"), input("v", "3")),
        stage(append("parent"), input("k", "3")));
    assertThat(read(table("parent")), contains("3"));
    assertThat(read(table("child")), hasSize(0));
  }

  @Test
  void anIdentityMovesPastLoadedIds() {
    scratch.run("CREATE TABLE t (id " + identity() + ", n INT)");
    write(append("t"), input("id|n", "1|1", "2|2"));
    write(append("t"), input("n", "3"));
    write(upsert("t", "id"), input("id|n", "50|4"));
    write(append("t"), input("id|n", "7|5"));
    write(append("t"), input("n", "6"));
    assertThat(query("SELECT id FROM t ORDER BY n"), contains("1", "2", "3", "50", "7", "51"));
    // Moving it commits nothing.
    begin(stage(append("t"), input("id|n", "90|7"))).close();
    assertThat(read(table("t")), hasSize(6));
  }

  @Test
  void anIdentityMovesPastMembersThatBringTheirIds() {
    scratch.run("CREATE TABLE t (id " + identity() + ", n INT DEFAULT 0)");
    resolve(table("t"), input("id int", "1", "8"));
    write(append("t"), input("n", "5"));
    assertThat(query("SELECT id FROM t ORDER BY id"), contains("1", "8", "9"));
  }

  @Test
  void aViewsOwnColumnsAreLeftToItsTable() {
    assumeFalse(scratch.url().matches("jdbc:(h2|sqlite):.*"), "its views cannot be written");
    scratch.run(
        "CREATE TABLE t (id " + identity() + ", n INT, note INT)",
        "CREATE VIEW a_view AS SELECT * FROM t");
    Write write = append("a_view");
    assertThat(
        invalid(() -> plan(write, input("n", "5"))),
        matchesPattern(
            ".*or leave it to the view's table with on_insert: \\{(id|note): default}.*"));
    write.onInsert.putAll(Map.of("id", "DEFAULT", "note", "DEFAULT"));
    write(write, input("n", "5"));
    assertThat(read(table("t")), contains("1|5|null"));
  }

  @Test
  void aStarLeavesEveryColumnThatIsNotMappedToTheTable() {
    scratch.run("CREATE TABLE t (n INT, namesake INT DEFAULT 7, forgotten INT)");
    Write write = append("t");
    write.columns.put("n", "n");
    write.onInsert.put("*", "DEFAULT");
    write(write, input("n|namesake", "5|6"));
    assertThat(read(table("t")), contains("5|7|null"));
  }

  @Test
  void aReservationKeepsOthersWaitingButNotItsOwnRun() {
    scratch.run("CREATE TABLE t (n INT)");
    StagedWrite staged = stage(append("t"), input("n", "1"));
    CompletableFuture<List<String>> seenByTheNext;
    try (Reservation first = reserve("t")) {
      seenByTheNext =
          CompletableFuture.supplyAsync(
              () -> {
                Reservation second = reserve("t");
                try (second) {
                  return read(table("t"));
                }
              });
      try (Transaction transaction = Transaction.begin(db, List.of(staged), List.of(db), first)) {
        transaction.commit();
      }
      assertThat(seenByTheNext.isDone(), is(false));
    }
    assertThat(seenByTheNext.join(), contains("1"));
  }

  private Reservation reserve(String table) {
    Reservation reservation = new Reservation();
    reservation.add(List.of(Reservation.Destination.named(db, table)), () -> {});
    return reservation;
  }
}
