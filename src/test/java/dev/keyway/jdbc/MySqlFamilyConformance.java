package dev.keyway.jdbc;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import dev.keyway.data.Schema;
import dev.keyway.jdbc.publish.StagedWrite;
import dev.keyway.jdbc.publish.Transaction;
import dev.keyway.jdbc.sql.UserSql;
import dev.keyway.jdbc.write.StatementWrite;
import dev.keyway.testing.ScratchDatabase;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What MariaDB and MySQL must both do, each through its own driver. */
abstract class MySqlFamilyConformance extends Conformance {
  @Override
  String identity() {
    return "INT AUTO_INCREMENT PRIMARY KEY";
  }

  @Test
  void collationChangesNoResult() {
    checkACollationThatIgnoresCase("VARCHAR(10)");
  }

  @Test
  void aStampOfNullAsksForTheNextNumber() {
    scratch.run("CREATE TABLE t (id INT NOT NULL AUTO_INCREMENT PRIMARY KEY, code VARCHAR(9))");
    write(upsert("t", "code").with(write -> write.onInsert.put("id", "NULL")), input("code", "a"));
    assertThat(read(table("t")), contains("1|a"));
  }

  @Test
  void seesTheCodeInACommentAndNoneInAClosingLine() {
    List<UserSql> statements =
        UserSql.all("/*!40000 ALTER TABLE t ENABLE KEYS */; SELECT 1;\n--done", db.dialect());
    assertThat(statements.stream().map(UserSql::commits).toList(), contains(true, false));
  }

  @Test
  void knowsItsOwnTypes() {
    scratch.run(
        "CREATE TABLE t (a TINYINT UNSIGNED, b MEDIUMINT, c BIGINT UNSIGNED, d YEAR, e ENUM('x', 'y'), f BIT(1), g FLOAT, h DATETIME, i JSON, j SET('x', 'y'), k INT AS (a + 1))");
    String row =
        "255|-8388608|18446744073709551615|2024|y|true|1234567.9|2024-03-10T02:30:01|[1]|x,y";
    write(
        upsert("t", "e", "j"),
        input("a|b|c|d|e|f|g|h|i|j", row.replace(":01|", ":00.6|"), row.replace("255|", "256|")));
    assertThat(read(table("t")), contains(row + "|256"));
    assertThat(
        rejected,
        contains(
            "1: column \"a\": \"256\" is outside the column's range of 0 to 255; widen the column"));
  }

  @Test
  void keepsAsManyDigitsOfASecondAsAColumnHas() {
    scratch.run("CREATE TABLE t (a TIME, b TIME(1), c DATETIME(3), d TIMESTAMP(5) NULL)");
    String time = "02:30:00.654321";
    write(
        append("t"), input("a|b|c|d", "%1$s|%1$s|2024-03-10 %1$s|2024-03-10 %1$s".formatted(time)));
    assertThat(
        read(table("t")),
        contains("02:30:01|02:30:00.7|2024-03-10T02:30:00.654|2024-03-10T02:30:00.65432"));
  }

  @Test
  void aColumnWithAnyDefaultTakesAValueAndNeedsNone() {
    scratch.run(
        "CREATE TABLE t (k INT, a DATETIME DEFAULT CURRENT_TIMESTAMP, b INT DEFAULT (1 + 1), c VARCHAR(5) NOT NULL DEFAULT '')");
    write(append("t"), input("k|a|b|c", "1|2020-01-02 03:04:05|7|x"));
    write(append("t"), input("k|a", "2|null"));
    assertThat(read(table("t")), contains("1|2020-01-02T03:04:05|7|x", "2|null|2|"));
  }

  @Test
  void aZeroDateIsNullAndHalfOfOneIsRefused() {
    scratch.run(
        "SET sql_mode = 'ALLOW_INVALID_DATES'",
        "CREATE TABLE t (a DATE, b DATETIME, c DATE, d DATETIME, e DATE)",
        "INSERT INTO t VALUES ('0000-00-00', '0000-00-00', '2024-00-00', '2024-03-00', '2023-02-31')");
    assertThat(read(table("t"), 0, 1), contains("null|null"));
    for (String column : List.of("c", "d", "e")) {
      assertThat(
          failed(() -> query("SELECT " + column + " FROM t")),
          is(
              "column \"%s\": a value is not a day of the calendar; mend it, or cast it to text in a query"
                  .formatted(column)));
    }
  }

  @Test
  void upsertsATableWhoseDefaultIsAZeroDate() {
    scratch.run(
        "SET sql_mode = ''",
        "CREATE TABLE t (k INT, d DATETIME NOT NULL DEFAULT '0000-00-00 00:00:00')",
        "INSERT INTO t (k) VALUES (1)");
    write(upsert("t", "k"), input("k|d", "1|2024-01-01", "2|2024-01-02"));
    assertThat(read(table("t")), contains("1|2024-01-01T00:00:00", "2|2024-01-02T00:00:00"));
  }

  @Test
  void seesATableAsItIsAfterAChange() {
    scratch.run("CREATE TABLE t (a INT)", "INSERT INTO t VALUES (1)");
    assertThat(read(table("t")), contains("1"));
    scratch.run("ALTER TABLE t ADD b INT DEFAULT 2");
    assertThat(read(table("t")), contains("1|2"));
  }

  @Test
  void findsJsonByItsText() {
    scratch.run("CREATE TABLE t (k JSON)", "INSERT INTO t VALUES ('[1]')");
    assertThat(fetch(table("t"), input("k", "[1]", "[2]"), false), contains("[1]"));
  }

  @Test
  void readsNoWrongValue() {
    scratch.run(
        "CREATE TABLE t (flag TINYINT(1), span TIME)", "INSERT INTO t VALUES (2, '30:00:00')");
    assertThat(
        failed(() -> read(table("t"), 0)),
        is(
            "column \"flag\": 2 is not a boolean; add tinyint1isbit=false to the url to read tinyint(1) as a number"));
    assertThat(
        failed(() -> read(table("t"), 1)),
        is("column \"span\": \"30:00:00\" is not a time such as 13:45:00"));
  }

  @Test
  void aNarrowCharacterSetLacksSomeKeys() {
    scratch.run("CREATE TABLE t (k VARCHAR(5) CHARACTER SET latin1 PRIMARY KEY)");
    write(append("t"), input("k", "€", "新"));
    assertThat(
        rejected,
        contains(
            "1: column \"k\": \"新\" has a character that the column's character set lacks; make it a unicode column"));
    assertThat(fetch(table("t"), input("k", "€", "新"), false), contains("€"));
  }

  @Test
  void refusesATableThatCannotRollBack() {
    scratch.run("CREATE TABLE t (n INT) ENGINE = MyISAM");
    assertThat(
        invalid(() -> plan(append("t"), input("n"))),
        is(
            "the table t uses myisam, which cannot roll back, so a failed run would leave rows behind; change its engine to innodb"));
  }

  @Test
  void aProcedureThatRollsTheLoadBackFailsTheRunAndOneThatCommitsDoesNot() {
    scratch.run(
        "CREATE TABLE t (n INT)",
        "CREATE PROCEDURE undoing() ROLLBACK",
        "CREATE PROCEDURE keeping() COMMIT");
    Input row = input("n", "1");
    String lost =
        "it rolled the transaction back, with all that came before it, and reported no error";
    try (Transaction transaction = begin(stage(append("t"), row))) {
      assertThat(
          failed(() -> transaction.run(new Script("after", db, "CALL undoing()", null), variables)),
          containsString(lost));
    }
    StagedWrite calling =
        stage("call", StatementWrite.plan(db, "CALL undoing()", row.schema(), variables), row);
    assertThat(failed(() -> publish(stage(append("t"), row), calling)), containsString(lost));
    assertThat(
        failed(
            () ->
                new Script("before", db, "INSERT INTO t VALUES (2); CALL undoing()", null)
                    .run(variables)),
        containsString(lost));
    try (Transaction transaction = begin(stage(append("t"), row))) {
      transaction.run(new Script("after", db, "CALL keeping()", null), variables);
      transaction.commit();
    }
    assertThat(read(table("t")), contains("1"));
  }

  @Test
  void addsMembersByAProcedureThatAScriptMade() {
    db = new ScratchDatabase(scratch.url().replace("jdbc:mariadb:", "jdbc:mysql:")).database();
    new Script(
            "before",
            db,
            """
        CREATE TABLE d (id INT AUTO_INCREMENT PRIMARY KEY, code TEXT); # it's a comment
        CREATE PROCEDURE add_member(new_code TEXT, OUT new_id INT) BEGIN
          IF new_code <> '\\';' THEN INSERT INTO d (code) VALUES (new_code); END IF;
          SET new_id = LAST_INSERT_ID();
        END;""",
            null)
        .run(variables);
    Input keys = input("code", "a", "b");
    Input none = new Input(Schema.of(), keys.batch().select());
    assertThat(
        lines(resolve(table("d"), keys, none, null, "CALL add_member(:code, :id)").rows()),
        contains("1|a", "2|b"));
  }
}
