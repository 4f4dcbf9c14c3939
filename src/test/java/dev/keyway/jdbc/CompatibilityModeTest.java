package dev.keyway.jdbc;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;

import dev.keyway.data.Type;
import dev.keyway.jdbc.sql.JoinedUpdate;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.SqlType;
import dev.keyway.testing.ScratchDatabase;
import java.sql.Types;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Runs what H2's compatibility modes understand of the SQL for SQL Server, Oracle and Db2. It says
 * nothing about their catalogs, locks, temporary tables or drivers.
 */
class CompatibilityModeTest extends DatabaseFixture {
  @Override
  ScratchDatabase newDatabase() {
    return ScratchDatabase.h2();
  }

  private Dialect imitate(String name, String mode) {
    scratch.run("SET MODE " + mode);
    return Dialect.of("jdbc:" + name + ":x");
  }

  @ParameterizedTest
  @CsvSource({"sqlserver, MSSQLServer", "oracle, Oracle", "db2, DB2"})
  void namesTypesAndKeyListsAreUnderstood(String name, String mode) {
    Dialect dialect = imitate(name, mode);
    List<SqlColumn> columns =
        List.of(
            new SqlColumn("Item \"Code\"", SqlType.TEXT), new SqlColumn("order", SqlType.BIGINT));
    String others =
        Stream.of(
                "boolean",
                "decimal",
                "decimal(9,2)",
                "double",
                "date",
                "time",
                "timestamp",
                "uuid",
                "bytes")
            .map(type -> dialect.quote(type) + " " + dialect.declare(Type.parse(type)))
            .collect(Collectors.joining(", "));
    scratch.run(
        "CREATE TABLE t (%s %s, %s %s, %s)"
            .formatted(
                dialect.quote(columns.get(0).name()),
                dialect.declare(Type.TEXT),
                dialect.quote("order"),
                dialect.declare(Type.INT),
                others),
        dialect.insert("t", columns, Sql.of("VALUES ('a', 1), ('a', NULL), ('b', 1)")).text());
    Sql among = dialect.among(columns, input("k text|n int", "a|1", "a|null", "b|2").batch());
    long found =
        db.run(
            "search", session -> session.count(Sql.of("SELECT COUNT(*) FROM t", Sql.where(among))));
    assertThat(found, is(2L));
  }

  /** H2 calls it _ROWID_. */
  @Test
  void oracleChangesAColumnThatItJoinsByThroughRowIds() {
    imitate("oracle", "Oracle");
    scratch.run(
        "CREATE TABLE t (k INT, stamp INT)",
        "INSERT INTO t VALUES (1, 0), (2, 0), (3, 0)",
        "CREATE TABLE changes (was INT, becomes INT, parts INT)",
        "INSERT INTO changes VALUES (1, 2, 1), (2, 5, 1), (3, 9, 2)");
    String merge =
        new JoinedUpdate(
                "t",
                "changes c",
                "t.k = c.was",
                Map.of("k", "c.becomes"),
                Map.of("stamp", Sql.of("1")),
                Sql.of("c.parts = 1"))
            .withMergeByRowId()
            .text();
    assertThat(
        merge,
        is(
            "MERGE INTO t USING (SELECT t.ROWID AS keyway_row, c.* FROM t JOIN changes c ON t.k = c.was WHERE c.parts = 1) c"
                + " ON (t.ROWID = c.keyway_row) WHEN MATCHED THEN UPDATE SET stamp = 1, k = c.becomes"));
    scratch.run(merge.replace("ROWID", "_ROWID_"));
    assertThat(scratch.rows("SELECT * FROM t ORDER BY k"), contains("2,1", "3,0", "5,1"));
  }

  @ParameterizedTest
  @CsvSource({"oracle, Oracle", "db2, DB2"})
  void updatesOnlyRowsThatDiffer(String name, String mode) {
    Dialect dialect = imitate(name, mode);
    scratch.run(
        "CREATE TABLE t (k INT, v VARCHAR(9), stamp INT)",
        "INSERT INTO t VALUES (1, 'a', 0), (2, 'b', 0)",
        "CREATE TABLE s (sk INT, sv VARCHAR(9))",
        "INSERT INTO s VALUES (1, 'a '), (2, 'B')");
    Sql update =
        dialect.update(
            new JoinedUpdate(
                "t",
                "s",
                "t.k = s.sk",
                Map.of("v", "s.sv"),
                Map.of("stamp", Sql.of("1")),
                Sql.of(dialect.differ("t.v", "s.sv", SqlType.TEXT))));
    scratch.run(update.text());
    assertThat(scratch.rows("SELECT * FROM t ORDER BY k"), contains("1,a,0", "2,B,1"));
  }

  @Test
  void oracleSearchesADateColumnForDates() {
    Dialect dialect = Dialect.of("jdbc:oracle:x");
    List<SqlColumn> day = List.of(new SqlColumn("D", dialect.type(Types.TIMESTAMP, "date", 7, 0)));
    assertThat(
        dialect.among(day, input("d timestamp", "2024-01-01 10:00:00").batch()).text(),
        is("\"D\" IN (CAST(? AS DATE))"));
  }
}
