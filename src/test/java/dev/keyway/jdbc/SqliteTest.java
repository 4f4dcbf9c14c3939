package dev.keyway.jdbc;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Column;
import dev.keyway.data.Field;
import dev.keyway.data.Schema;
import dev.keyway.data.TextFormat;
import dev.keyway.data.Type;
import dev.keyway.io.Secret;
import dev.keyway.jdbc.read.DatabaseSource;
import dev.keyway.jdbc.read.RowQuery;
import dev.keyway.testing.ScratchDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SqliteTest extends Conformance {
  @Override
  ScratchDatabase newDatabase() {
    return new ScratchDatabase(
        ScratchDatabase.sqlite(folder).url() + "?foreign_keys=on&synchronous=off");
  }

  @Override
  String identity() {
    return "INTEGER PRIMARY KEY";
  }

  @Test
  void collationChangesNoResult() {
    checkACollationThatIgnoresCase("TEXT COLLATE NOCASE");
  }

  @Test
  void anUpsertsNewRowsMayReferToEachOtherInAnyOrder() {
    scratch.run("CREATE TABLE staff (id INTEGER PRIMARY KEY, boss INTEGER REFERENCES staff)");
    write(upsert("staff", "id"), input("id|boss", "1|3", "2|3", "3|null"));
    assertThat(read(table("staff")), contains("1|3", "2|3", "3|null"));
  }

  @Test
  void bindsNoTextThatOnlyItsFileReadsRight() {
    Type spelled = Type.undeclared(new TextFormat(',', "dd/MM/yyyy"));
    assertThat(
        echo(spelled, "03/04/2024", "1,5", "1.234", "12", "Oslo, N.", "2024-04-03", "20240403"),
        contains("12", "Oslo, N.", "2024-04-03", "20240403"));
    assertThat(echo(Type.TEXT, "03/04/2024", "1,5"), contains("03/04/2024", "1,5"));
    assertThat(
        echo(Type.undeclared(new TextFormat('.', "yyyy-MM-dd")), "2024-04-03", "1.5"),
        contains("2024-04-03", "1.5"));
    assertThat(
        rejected,
        contains(
            containsString("column \"v\": \"03/04/2024\" is a date by the file's date_format"),
            containsString("\"1,5\" is a number by the file's decimal_separator"),
            containsString("\"1.234\" is a number")));
  }

  private List<String> echo(Type type, String... values) {
    scratch.run("CREATE TABLE IF NOT EXISTS echo (v TEXT)", "DELETE FROM echo");
    for (String value : values) {
      scratch.run("INSERT INTO echo VALUES ('" + value + "')");
    }
    RowQuery query =
        RowQuery.of(
            db, "SELECT v FROM echo WHERE v = :v", Schema.of(new Field("v", type)), variables);
    BatchBuilder answers = new BatchBuilder(query.schema());
    query.ask(
        Batch.of(Column.of(type, (Object[]) values)),
        (row, problem) -> rejected.add(problem),
        answers);
    return lines(answers.build());
  }

  @Test
  void findsDatesInAnySpelling() {
    scratch.run(
        "CREATE TABLE t (at TIMESTAMP, n INT)",
        "INSERT INTO t VALUES ('2024-01-02T03:04', 1), ('2024-01-02 03:04:00.000', 2)");
    assertThat(
        fetch(table("t"), input("at timestamp", "2024-01-02 03:04:00"), false),
        contains("2024-01-02T03:04:00|1", "2024-01-02T03:04:00|2"));
    assertThat(
        write(upsert("t", "at"), input("at|n", "2024-01-02 03:04|2")),
        is(Map.of("inserted", 0L, "updated", 1L, "unchanged", 1L)));
  }

  @Test
  void guessesNoValueAndLosesNoDigit() {
    scratch.run(
        "CREATE TABLE t (n INT, x DECIMAL(30,10))", "INSERT INTO t VALUES ('seven', 0.1 + 0.2)");
    assertThat(failed(() -> read(table("t"))), is("column \"n\": \"seven\" is not a number"));
    assertThat(read(table("t"), 1), contains("0.3000000000"));
    write(append("t"), input("n|x", "1|12345678.123456789"));
    assertThat(rejected, contains(containsString("has more than the 15 digits")));
  }

  @Test
  void anExpressionGetsTheTypeOfAllItsValues() {
    DatabaseSource source =
        DatabaseSource.query(
            db, "SELECT NULL AS a, 1 AS b, 'x' AS c UNION ALL SELECT 2, 1.5, 3", null, variables);
    assertThat(source.schema().toString(), is("a int, b decimal, c text"));
    assertThat(read(source), contains("null|1|x", "2|1.5|3"));
  }

  @Test
  void aScriptMayHoldATrigger() {
    new Script(
            "before",
            db,
            """
        CREATE TABLE t (n INT); CREATE TABLE log (note TEXT);
        CREATE TRIGGER noting AFTER INSERT ON t BEGIN
          INSERT INTO log VALUES (CASE WHEN new.n > 1 THEN 'big' END); INSERT INTO log VALUES (';');
        END;
        INSERT INTO t VALUES (2)""",
            null)
        .run(variables);
    assertThat(read(table("log")), contains("big", ";"));
  }

  @Test
  void theFolderOfAFileUriIsCreated() {
    db = new ScratchDatabase("jdbc:sqlite:file:" + folder + "/new%20data/dw.db").database();
    new Script("before", db, "CREATE TABLE t (n INT)", null).run(variables);
    assertThat(Files.exists(folder.resolve("new data/dw.db")), is(true));
  }

  @Test
  void aRelativeFileLiesInTheFolder() throws IOException {
    db =
        new Database(
            "dw",
            Secret.setting("jdbc:sqlite:data/dw.db"),
            null,
            null,
            Map.of(),
            folder.toString());
    new Script("before", db, "CREATE TABLE t (n INT)", null).run(variables);
    assertThat(Files.size(folder.resolve("data/dw.db")) > 0, is(true));
  }
}
