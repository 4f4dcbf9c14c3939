package dev.keyway.jdbc.sql;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.startsWith;

import dev.keyway.data.Value;
import dev.keyway.data.Variables;
import dev.keyway.jdbc.DatabaseFixture;
import dev.keyway.jdbc.Dialect;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UserSqlTest {
  private static final Variables VARIABLES = Variables.NONE.with("a", Value.text("x"));

  private static Dialect dialect(String name) {
    return Dialect.of("jdbc:" + name + ":x");
  }

  private static List<String> statements(String dialect, String sql) {
    return UserSql.all(sql, dialect(dialect)).stream()
        .map(statement -> statement.bind(VARIABLES).text().strip())
        .toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      postgresql | :a::int + :A                          | ?::int + ?
      postgresql | 'it''s :a' = "b:a" /* /* */ :a */ + :a | 'it''s :a' = "b:a" /* /* */ :a */ + ?
      postgresql | $$:a$$ + $t$ $$ :a $t$ + list[lo:a]    | $$:a$$ + $t$ $$ :a $t$ + list[lo:a]
      postgresql | '\\' + :a + e'\\' :a'                  | '\\' + ? + e'\\' :a'
      postgresql | $${"b":1}$$ ? '${b}'                   | $${"b":1}$$ ?? '${b}'
      mariadb    | '\\' :a' + `:a` + @b := :a # :a        | '\\' :a' + `:a` + @b := ?
      mariadb    | b = 5--:a -- :a                        | b = 5--?
      mariadb    | /*!40101 SET b = 1 */; /* c */         | /*!40101 SET b = 1 */
      sqlserver  | [b]]:a] = :a;                          | [b]]:a] = ?
      oracle     | q'[it's :a]' + :new.b + :a             | q'[it's :a]' + :new.b + ?
      """)
  void bindsOnlyParameters(String dialect, String sql, String expected) {
    assertThat(statements(dialect, sql), contains(expected));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"b = ${a}", "b = ${other}", "b = '${a}'", "FROM t_${a}", "b = '${env.HOME}'"})
  void refusesSplicing(String sql) {
    assertThat(
        DatabaseFixture.invalid(() -> statements("h2", sql)),
        is(
            "${...} is not filled in inside sql; write :name, without quotes, and the value is bound"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      postgresql | stage.Sale_2         | stage.Sale_2
      postgresql | [stage].[Sale 2]     | "stage"."Sale 2"
      postgresql | t; DROP TABLE u --"  | "t; DROP TABLE u --\"""
      mariadb    | t #`                 | `t #```
      sqlserver  | #t] WHERE :a = 1     | [#t]] WHERE :a = 1]
      """)
  void aVariableGivesOnlyAName(String dialect, String name, String expected) {
    Variables variables = VARIABLES.with("t", Value.text(name));
    UserSql sql = UserSql.one("sql", "DELETE FROM identifier( :t )WHERE b = :a", dialect(dialect));
    assertThat(
        sql.withNames(variables).bind(variables).text(),
        is("DELETE FROM " + expected + " WHERE b = ?"));
    assertThat(sql.withNames(variables).target(), is(expected));
  }

  @Test
  void aNameMayNotBeNull() {
    UserSql sql = UserSql.one("sql", "DELETE FROM IDENTIFIER(:t)", dialect("h2"));
    assertThat(
        DatabaseFixture.invalid(() -> sql.withNames(VARIABLES.with("t", Value.text(null)))),
        is("identifier(:t) needs a name, and t is empty"));
  }

  @Test
  void splitsScripts() {
    assertThat(
        statements("sqlserver", "\uFEFFDECLARE @go int; SELECT 'a\nGO\n' go\r\n go\r\nMERGE t;"),
        contains("DECLARE @go int; SELECT 'a\nGO\n' go", "MERGE t;"));
    assertThat(
        statements(
            "oracle", "DROP TABLE t;\nDECLARE n INT; BEGIN n := 4 / 2; END;\n/\nDROP TABLE u"),
        contains("DROP TABLE t", "DECLARE n INT; BEGIN n := 4 / 2; END;", "DROP TABLE u"));
    assertThat(
        statements(
            "postgresql",
            "BEGIN; CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT 1; END;; CREATE TABLE event (begin int); SELECT 2"),
        contains(
            "BEGIN",
            "CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT 1; END",
            "CREATE TABLE event (begin int)",
            "SELECT 2"));
    assertThat(
        DatabaseFixture.invalid(() -> UserSql.one("query", "SELECT 1; SELECT 2", dialect("h2"))),
        is("query holds 2 statements; keep one, and move the others to before or after"));
  }

  @Test
  void findsTheTablesOfAStatement() {
    assertThat(
        UserSql.one(
                "query",
                "SELECT customer, x FROM a x, s.\"B\" JOIN (SELECT y, z FROM c) q ON f(m, n) WHERE k IN (SELECT 1 FROM d) ORDER BY u, v",
                dialect("h2"))
            .tables(),
        contains("a", "s.\"B\"", "c", "d"));
    assertThat(
        UserSql.one("sql", "INSERT INTO s.t (a) VALUES (1)", dialect("h2")).target(), is("s.t"));
  }

  @Test
  void readsTableNames() {
    assertThat(
        TableName.parse("[a]].b] . \"c\"\"\".Order Details"),
        contains(
            new TableName.Part("a].b", true),
            new TableName.Part("c\"", true),
            new TableName.Part("Order Details", false)));
    assertThat(
        DatabaseFixture.invalid(() -> TableName.parse("a..b")),
        startsWith("\"a..b\" is not a table's name"));
  }
}
