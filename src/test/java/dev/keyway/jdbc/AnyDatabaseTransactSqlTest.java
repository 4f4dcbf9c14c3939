package dev.keyway.jdbc;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.matchesRegex;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.data.convert.Conversions;
import dev.keyway.jdbc.publish.Transaction;
import dev.keyway.jdbc.read.DatabaseSource;
import dev.keyway.jdbc.read.QueryColumns;
import dev.keyway.jdbc.read.RowQuery;
import dev.keyway.testing.ScratchDatabase;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What SQL Server and Babelfish must both do, if {@link AnyDatabase} is one of them. */
@EnabledIfEnvironmentVariable(named = "KEYWAY_TEST_URL", matches = "jdbc:sqlserver:.+")
class AnyDatabaseTransactSqlTest extends DatabaseFixture {
  private final List<String> cleanUp = new ArrayList<>();

  @RegisterExtension final AnyDatabase any = new AnyDatabase();

  @Override
  ScratchDatabase newDatabase() {
    return any.open();
  }

  @AfterEach
  void dropOtherObjects() {
    ConnectionPool.closeAll();
    scratch.run(cleanUp.toArray(String[]::new));
  }

  private void procedure(String name, String definition) {
    scratch.run("CREATE PROCEDURE " + name + " " + definition);
    cleanUp.add("DROP PROCEDURE " + name);
  }

  private String loadThen(String after) {
    try (Transaction transaction = begin(stage(append("t"), input("n", "1")))) {
      return failed(
          () -> {
            transaction.run(new Script("after", db, after, null), variables);
            transaction.commit();
          });
    }
  }

  @Test
  void aParameterHasItsTypeAndAllItsDigits() {
    scratch.run("CREATE TABLE t (qty INT, x DECIMAL(6,5))", "INSERT INTO t VALUES (3, 0.12345)");
    variables =
        variables
            .with("rate", new Value(Type.DECIMAL, new BigDecimal("2.50")))
            .with("share", new Value(Type.DECIMAL, new BigDecimal("0.12345")));
    assertThat(
        query("SELECT qty * :rate AS amount, x * :share AS part FROM t"),
        contains(matchesRegex("7\\.50+\\|0\\.0152399025")));
    Input rates = input("r decimal", "2.5", "0.125");
    RowQuery own = RowQuery.of(db, "SELECT qty * :r AS amount FROM t", rates.schema(), variables);
    BatchBuilder answers = new BatchBuilder(own.schema());
    own.ask(rates.batch(), Rejects.FAIL, answers);
    assertThat(lines(answers.build()).stream().map(Double::valueOf).toList(), contains(7.5, 0.375));
  }

  @Test
  void readsACommonTableExpressionAfterAQueryThatFailed() {
    scratch.run("CREATE TABLE t (n INT)", "INSERT INTO t VALUES (1), (2)");
    variables = variables.with("least", new Value(Type.INT, 2L));
    assertThat(invalid(() -> query("SELECT absent FROM t")), containsString("absent"));
    for (String start : List.of("", ";")) {
      assertThat(
          query(
              start + "WITH a AS (SELECT n FROM t WHERE n >= :least) SELECT n FROM a ORDER BY n;"),
          contains("2"));
    }
  }

  @Test
  void readsAProcedureWithATemporaryTableAndACheckNeverRunsIt() {
    scratch.run(
        "CREATE TABLE t (n INT)",
        "CREATE TABLE calls (id INT IDENTITY, n INT)",
        "INSERT INTO t VALUES (1), (2)");
    procedure(
        "report",
        "@least INT AS BEGIN INSERT INTO calls (n) VALUES (@least); SELECT n INTO #work FROM t WHERE n >= @least;"
            + " UPDATE #work SET n = n * 10; SELECT n, CAST(n / 8.0 AS DECIMAL(5,2)) AS share FROM #work; END");
    variables = variables.with("least", new Value(Type.INT, 2L));
    assertThrows(
        QueryColumns.NotRun.class,
        () -> DatabaseSource.query(db, "EXEC report :least", null, variables, false));
    // A rollback does not give an identity's number back.
    scratch.run("INSERT INTO calls (n) VALUES (0)");
    assertThat(query("EXEC report @least = :least"), contains("20|2.50"));
    assertThat(scratch.rows("SELECT id, n FROM calls"), contains("1,0"));
  }

  @Test
  void aProcedureThatFailsAfterItsRowsFailsTheRead() {
    procedure("late", "AS BEGIN SELECT 1 AS n; RAISERROR('the totals differ', 16, 1); END");
    assertThat(failed(() -> query("EXEC late")), containsString("the totals differ"));
  }

  @Test
  void readsAndLoadsATableOfAnotherDatabase() {
    scratch.run("CREATE DATABASE keyway_test_other");
    cleanUp.add("DROP DATABASE keyway_test_other");
    scratch.run("USE keyway_test_other", "CREATE TABLE Far (Id INT PRIMARY KEY, Name VARCHAR(5))");
    write(append("keyway_test_other.dbo.Far"), input("id|name", "1|a", "2|b"));
    DatabaseSource far = table("[keyway_test_other].dbo.far");
    assertThat(far.schema().names(), contains("Id", "Name"));
    assertThat(far.order(), is(new int[] {0}));
    assertThat(read(far), contains("1|a", "2|b"));
    assertThat(fetch(far, input("name", "b"), false), contains("2|b"));
  }

  @Test
  void aLoadThatAProcedureRollsBackFailsTheRun() {
    scratch.run("CREATE TABLE t (n INT)");
    procedure(
        "swallow",
        "AS BEGIN BEGIN TRY BEGIN TRAN; SELECT 1 / 0; COMMIT; END TRY BEGIN CATCH IF @@TRANCOUNT > 0 ROLLBACK;  END CATCH; END");
    assertThat(loadThen("EXEC swallow"), containsString("it rolled the transaction back"));
    assertThat(
        loadThen("BEGIN TRAN; UPDATE t SET n = 2"),
        containsString("a begin transaction has no commit"));
    assertThat(read(table("t")), hasSize(0));
  }

  @Test
  void aProcedureMayHaveATransactionOfItsOwn() {
    scratch.run("CREATE TABLE t (n INT)");
    procedure("twice", "AS BEGIN BEGIN TRAN; UPDATE t SET n = n * 2; COMMIT; END");
    try (Transaction transaction = begin(stage(append("t"), input("n", "1")))) {
      transaction.run(new Script("after", db, "EXEC twice", null), variables);
      transaction.commit();
    }
    new Script("before", db, "EXEC twice", null).run(variables);
    assertThat(read(table("t")), contains("4"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"DATETIME", "DATETIME2(3)"})
  void aWatermarkHoldsAndAKeyIsFound(String type) {
    scratch.run("CREATE TABLE t (modified " + type + " PRIMARY KEY)");
    write(append("t"), input("modified", "2024-03-10 02:30:00.003"));
    variables = new Script("before", db, "SELECT MAX(modified) FROM t", "last").run(variables);
    write(append("t"), input("modified", "2024-03-10 02:30:00.007"));
    assertThat(
        query("SELECT * FROM t WHERE modified > :last"), contains("2024-03-10T02:30:00.007"));
    assertThat(
        read(DatabaseSource.table(db, "t", "modified = :last", null, variables)),
        contains("2024-03-10T02:30:00.003"));
    assertThat(
        fetch(
            table("t"),
            input("modified timestamp", "2024-03-10 02:30:00.007", "0001-01-01 00:00:00"),
            false),
        contains("2024-03-10T02:30:00.007"));
  }

  @Test
  void textOutsideTheCodePageIsNeitherStoredNorMatchedAsQuestionMarks() {
    scratch.run("CREATE TABLE t (k VARCHAR(5), v NVARCHAR(5))");
    write(append("t"), input("k|v", "?|新", "é|a", "新|b"));
    assertThat(
        rejected,
        contains(containsString("has a character that the column's character set lacks")));
    variables = variables.with("k", Value.text("新"));
    assertThat(query("SELECT v FROM t WHERE k = :k"), hasSize(0));
    assertThat(
        write(upsert("t", "k"), input("k|v", "?|規", "é|a")),
        is(Map.of("inserted", 0L, "updated", 1L, "unchanged", 1L)));
  }

  @Test
  void unicodeTextInAnExpressionIsReadWholeOrRefused() {
    scratch.run(
        "CREATE TABLE t (v NVARCHAR(5), note VARCHAR(MAX))", "INSERT INTO t VALUES (N'新', 'why?')");
    assertThat(read(table("t")), contains("新|why?"));
    assertThat(query("SELECT CAST(CONCAT(v, 'a') AS NVARCHAR(MAX)) AS c FROM t"), contains("新a"));
    Supplier<List<String>> bare = () -> query("SELECT CONCAT(v, 'a') AS c FROM t");
    if (scratch.rows("SELECT @@VERSION").get(0).startsWith("Babelfish")) {
      assertThat(
          failed(bare::get), containsString("put cast(... as nvarchar(max)) round this column"));
    } else {
      assertThat(bare.get(), contains("新a"));
    }
  }

  @Test
  void aLoadKeepsNullsDefaultsTriggersAndForeignKeys() {
    scratch.run(
        "CREATE TABLE parent (id INT PRIMARY KEY)",
        "INSERT INTO parent VALUES (1)",
        "CREATE TABLE audit (n INT)",
        "CREATE TABLE child (id INT REFERENCES parent (id), given INT DEFAULT 5, omitted INT DEFAULT 7, twice AS id * 2)",
        "CREATE TRIGGER counting ON child AFTER INSERT AS INSERT INTO audit SELECT COUNT(*) FROM inserted");
    write(append("child"), input("id|given|twice", "1|null|9"));
    write(append("child"), input("id", "1"));
    assertThat(read(table("child")), containsInAnyOrder("1|null|7|2", "1|5|7|2"));
    assertThat(
        failed(() -> write(append("child"), input("id", "2"))), containsString("foreign key"));
    assertThat(scratch.rows("SELECT n FROM audit"), contains("1", "1"));
  }

  @Test
  void storesEachOfItsOwnTypes() {
    scratch.run(
        """
        CREATE TABLE t (k INT, a TINYINT, b MONEY, c SMALLMONEY, d REAL, e DATETIME, f SMALLDATETIME, g DATETIMEOFFSET(3), h NCHAR(4),
          i TEXT, j NTEXT, l XML, m BINARY(2), n IMAGE, o VARCHAR(MAX), p DATETIME2)""");
    String row =
        "1|255|-1.2345|7.5000|0.1|2024-03-10T02:30:00.997|2024-03-10T02:30:00|0001-01-01T00:00:00Z|新|é|規|<a>b</a>|\\x0100|\\x00|"
            + "x".repeat(9000)
            + "|1582-10-10T01:02:03";
    Input rows = input("k|a|b|c|d|e|f|g|h|i|j|l|m|n|o|p", row);
    write(upsert("t", "k"), rows);
    assertThat(read(table("t")), contains(row));
    assertThat(
        write(upsert("t", "k"), rows), is(Map.of("inserted", 0L, "updated", 0L, "unchanged", 1L)));
    variables =
        variables
            .with(
                "g",
                new Value(
                    Type.TIMESTAMPTZ, Conversions.parse("0001-01-01T00:00:00Z", Type.TIMESTAMPTZ)))
            .with("p", new Value(Type.TIMESTAMP, LocalDateTime.parse("1582-10-10T01:02:03")));
    assertThat(query("SELECT k FROM t WHERE g = :g AND p = :p"), contains("1"));
  }

  @Test
  void addsMembersByAProcedureWithAnOutputParameter() {
    scratch.run("CREATE TABLE d (id INT IDENTITY PRIMARY KEY, code NVARCHAR(9))");
    procedure(
        "add_member",
        "@code NVARCHAR(9), @id INT OUTPUT AS BEGIN INSERT INTO d (code) VALUES (@code); SET @id = SCOPE_IDENTITY(); END");
    int members = 0;
    for (String call :
        List.of(
            "EXEC add_member :code, :id OUTPUT",
            "EXEC add_member @code = :code, @id = :id OUT",
            "CALL add_member(:code, :id)")) {
      Input keys = input("code", "新" + ++members);
      Input none = new Input(Schema.of(), keys.batch().select());
      assertThat(
          lines(resolve(table("d"), keys, none, null, call).rows()),
          contains(members + "|新" + members));
    }
  }

  @Test
  void aCertificateThatCannotBeCheckedNamesTheChoices() {
    String url = scratch.url().replaceFirst("(?i);trustServerCertificate=true", "");
    assumeFalse(url.equals(scratch.url()), "the server's certificate is not self-signed");
    db = new ScratchDatabase(url).database();
    assertThat(
        failed(() -> table("t")),
        allOf(containsString(";truststore=file"), containsString(";trustservercertificate=true")));
  }
}
