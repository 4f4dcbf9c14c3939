package dev.keyway.jdbc.dialect.sqlserver;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.instanceOf;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.startsWith;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.microsoft.sqlserver.jdbc.SQLServerBulkCopyOptions;
import dev.keyway.data.Batch;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.jdbc.Catalog;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.RecordedSession;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.UndescribedResult;
import dev.keyway.jdbc.sql.Sequence;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.Table;
import dev.keyway.jdbc.sql.TableName;
import dev.keyway.spill.Batches;
import java.math.BigDecimal;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Pins what is sent to SQL Server and Babelfish, of which no test can start one. The answers have
 * the shapes that Microsoft documents.
 */
class SqlServerStatementsTest {
  private static final TableName FAR = new TableName("Other", "dbo", "Far");
  private static final String FAR_ID = "OBJECT_ID(String<[Other].[dbo].[Far]>)";
  private static final Value TICK =
      new Value(Type.TIMESTAMP, LocalDateTime.parse("2024-01-01T10:00:00.003"));

  private final RecordedSession server = new RecordedSession("jdbc:sqlserver:");
  private final Session session = server.session;
  private final Dialect dialect = session.dialect();
  private final Dialect babelfish = new BabelfishDialect();

  private static Value decimal(String digits) {
    return new Value(Type.DECIMAL, new BigDecimal(digits));
  }

  private static SqlColumn column(String name, String type, SqlColumn.Fill fill) {
    return new SqlColumn(name, SqlServerTypes.described(List.of(type.split("\\|")))).withFill(fill);
  }

  private static SqlColumn column(String type) {
    return column("k", type, SqlColumn.Fill.NOTHING);
  }

  @Test
  void theVersionTellsBabelfishApart() throws SQLException {
    assertThat(
        dialect.forServer(server.answer("SELECT @@VERSION", "Microsoft SQL Server 2022").session),
        is(dialect));
    assertThat(
        dialect.forServer(server.answer("SELECT @@VERSION", "Babelfish for PostgreSQL").session),
        instanceOf(BabelfishDialect.class));
  }

  @Test
  void aQueryIsDescribedWithTypedParameters() throws SQLException {
    server.answer(
        "sp_describe_first_result_set",
        "0|1|amount|1|106|decimal(14,2)|9|14|2",
        "0|2|who|1|231|nvarchar(max)|-1|0|0",
        "0|3||1|240||-1|0|0");
    List<SqlColumn> columns =
        dialect.describe(
            session,
            Sql.of(
                "WITH a AS (SELECT qty *",
                decimal("2.50"),
                "AS amount) SELECT *,",
                Value.text("x"),
                "FROM a"));
    assertThat(
        server.sent,
        contains(
            "DECLARE @sql nvarchar(max) = String<WITH a AS (SELECT qty * CAST( @P0  AS decimal(3,2))AS amount) SELECT *, @P1 FROM a>,"
                + " @parameters nvarchar(max) = String<@P0 DECIMAL(38,2), @P1 NVARCHAR(MAX)>; EXEC sys.sp_describe_first_result_set @sql, @parameters"));
    assertThat(
        columns.stream()
            .map(found -> found.name() + " " + found.type().type() + " " + found.type().form())
            .toList(),
        contains("amount decimal(14,2) PLAIN", "who text PLAIN", " text UNSUPPORTED"));
    assertThat(
        dialect
            .describe(session, Sql.of("SELECT qty * ", new Value(Type.DECIMAL, null)))
            .get(0)
            .type()
            .type(),
        is(Type.DECIMAL));
  }

  @ParameterizedTest
  @CsvSource({
    "11526, uses a temp table, true",
    "11514, dynamic SQL, true",
    "208, Invalid object name '#t', true",
    "208, Invalid object name 't', false",
    "2812, no such procedure, false"
  })
  void onlyWhatNeedsRunningIsUndescribed(int code, String message, boolean needsRunning) {
    server.fail("sp_describe_first_result_set", new SQLException(message, "S0001", code));
    assertThat(
        assertThrows(SQLException.class, () -> dialect.describe(session, Sql.of("EXEC report")))
            instanceof UndescribedResult,
        is(needsRunning));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "EXEC report",
        "report 1",
        "{call report}",
        "SELECT 1 AS n INTO #t; SELECT n FROM #t",
        "SELECT 1 EXECUTE report"
      })
  void babelfishRunsNothingButAQueryToDescribeIt(String sql) {
    assertThrows(UndescribedResult.class, () -> babelfish.describe(session, Sql.of(sql)));
    assertThat(server.sent, hasSize(0));
  }

  @Test
  void aTimestampIsCastOnlyBesideADatetimeThatItStandsFor() {
    Sql watermark =
        Sql.of("SELECT 1 FROM t WHERE n > ", new Value(Type.INT, 1L), " AND modified >", TICK);
    Sql cast = SqlServerParameters.cast(watermark, parameter -> true);
    assertThat(cast.text(), is("SELECT 1 FROM t WHERE n > ? AND modified > CAST(? AS DATETIME)"));
    assertThat(SqlServerParameters.mayCast(cast), is(false));
    assertThat(SqlServerParameters.cast(watermark, parameter -> false), is(watermark));
    assertThat(
        SqlServerParameters.mayCast(
            Sql.of(new Value(Type.TIMESTAMP, LocalDateTime.parse("2024-01-01T10:00:00.002")))),
        is(false));
  }

  @ParameterizedTest
  @CsvSource({
    "datetime, datetime2, true",
    "datetime2(3), datetime, false",
    "varchar(8000), datetime, true",
    "int, datetime2, false"
  })
  void theServerOrElseTheNamedColumnsTellWhatATimestampStandsFor(
      String deduced, String other, boolean isDatetime) throws SQLException {
    server
        .answer("sp_describe_undeclared_parameters", "1|@P1|61|" + deduced)
        .answer("sys.columns", "modified|datetime", "seen|" + other, "unnamed|datetime2");
    Sql watermark =
        Sql.of("SELECT seen FROM dbo.t WHERE n >", new Value(Type.INT, 1L), "AND modified >", TICK);
    assertThat(SqlServerParameters.standsForDatetime(session, watermark, 1), is(isDatetime));
    List<String> expected =
        List.of(
            "SET LOCK_TIMEOUT 5000; DECLARE @sql nvarchar(max) = String<SELECT seen FROM dbo.t WHERE n > @P0 AND modified > @P1 >,"
                + " @parameters nvarchar(max) = String<@P0 BIGINT>; EXEC sys.sp_describe_undeclared_parameters @sql, @parameters",
            "SET LOCK_TIMEOUT 5000; SELECT name, TYPE_NAME(system_type_id) FROM sys.columns WHERE object_id = OBJECT_ID(String<dbo.t>)");
    assertThat(server.sent, is(expected.subList(0, deduced.startsWith("date") ? 1 : 2)));
  }

  @Test
  void aProceduresArgumentsAreNeverCast() throws SQLException {
    Sql call = Sql.of("EXEC report ", TICK, ", ", decimal("1.5"));
    assertThat(dialect.settle(session, call), is(call));
  }

  @Test
  void valuesAreBoundSoThatIndexesAreUsedAndNoDayShifts() throws SQLException {
    session.texts(
        Sql.join(
            " ",
            List.of(
                "SELECT",
                Value.text("a"),
                Value.text("é"),
                new Value(Type.TEXT, null),
                new Value(Type.DATE, LocalDate.of(1582, 10, 10)),
                new Value(Type.DATE, LocalDate.of(1582, 10, 4)))));
    assertThat(
        server.sent,
        contains(
            "SELECT String<a> NString<é> NString<null> String<1582-10-10> Object<1582-10-04>"));
    assertThat(dialect.defaults().get("sendStringParametersAsUnicode"), is("false"));
    assertThat(
        dialect.among(List.of(column("datetime|8|23|3")), Batch.of(TICK.repeat(1))).text(),
        is("[k] IN (TRY_CAST(CAST(? AS DATETIME2) AS datetime))"));
  }

  @Test
  void aTableOfAnotherDatabaseIsReadFromItsOwnSysViews() throws SQLException {
    server
        .answer("FROM [Other].sys.schemas", "dbo")
        .answer("FROM [Other].sys.objects", "Far")
        .answer("FROM [Other].sys.indexes", "Id")
        .answer(
            "c.is_hidden",
            "Code|varchar|5|0|0|1|DEFAULT|1252",
            "Id|int|4|10|0|0|IDENTITY|",
            "Since|datetime2|8|27|7|0|COMPUTED|",
            "Version|timestamp|8|0|0|0|NOTHING|");
    Catalog catalog = dialect.catalog(session);
    Table table = catalog.describe(catalog.require("Other.DBO.far", ""));
    assertThat(table.name(), is(FAR));
    assertThat(table.primaryKey(), is(new int[] {1}));
    assertThat(
        table.columns().stream()
            .map(
                found ->
                    found.type().type()
                        + " "
                        + found.type().size()
                        + " "
                        + found.type().charset()
                        + " "
                        + found.fill())
            .toList(),
        contains(
            "text 5 windows-1252 DEFAULT",
            "int 32 null IDENTITY",
            "timestamp 7 null COMPUTED",
            "bytes 8 null COMPUTED"));
    catalog.parents(FAR);
    catalog.defaults(FAR);
    assertThat(
        server.sent.stream().distinct().toList(),
        contains(
            "SELECT name FROM [Other].sys.schemas ORDER BY name",
            "SELECT o.name FROM [Other].sys.objects o JOIN [Other].sys.schemas s ON s.schema_id = o.schema_id WHERE o.type IN ('U', 'V', 'SN') AND s.name = String<dbo> ORDER BY o.name",
            "SELECT c.name, COALESCE(TYPE_NAME(c.system_type_id), TYPE_NAME(c.user_type_id)), c.max_length, c.precision, c.scale, c.is_nullable,"
                + " CASE WHEN c.is_identity = 1 THEN 'IDENTITY' WHEN c.is_computed = 1 OR c.generated_always_type <> 0 THEN 'COMPUTED'"
                + " WHEN c.default_object_id <> 0 THEN 'DEFAULT' ELSE 'NOTHING' END, CAST(COLLATIONPROPERTY(c.collation_name, 'CodePage') AS int)"
                + " FROM [Other].sys.columns c WHERE c.is_hidden = 0 AND c.object_id = "
                + FAR_ID
                + " ORDER BY c.column_id",
            "SELECT c.name FROM [Other].sys.indexes i JOIN [Other].sys.index_columns k ON k.object_id = i.object_id AND k.index_id = i.index_id"
                + " JOIN [Other].sys.columns c ON c.object_id = k.object_id AND c.column_id = k.column_id WHERE i.object_id = "
                + FAR_ID
                + " AND i.is_primary_key = 1 AND k.key_ordinal > 0 ORDER BY k.key_ordinal",
            "SELECT name FROM [Other].sys.views WHERE object_id = " + FAR_ID,
            "SELECT s.name, o.name FROM [Other].sys.foreign_keys f JOIN [Other].sys.objects o ON o.object_id = f.referenced_object_id"
                + " JOIN [Other].sys.schemas s ON s.schema_id = o.schema_id WHERE f.parent_object_id = "
                + FAR_ID,
            "SELECT c.name, d.definition FROM [Other].sys.columns c JOIN [Other].sys.default_constraints d ON d.object_id = c.default_object_id WHERE c.object_id = "
                + FAR_ID));
  }

  @Test
  void aSequenceBehindADefaultIsRestarted() throws SQLException {
    server
        .answer("default_constraints", "k|(NEXT VALUE FOR [dbo].[keys])")
        .answer("sys.sequences", "7|1");
    Sequence sequence =
        dialect.sequence(
            session,
            new TableName("", "dbo", "t"),
            column("k", "int|4|10|0", SqlColumn.Fill.DEFAULT));
    assertThat(
        server.sent.get(1),
        is(
            "SELECT CAST(current_value AS decimal(38)), CAST(increment AS decimal(38)) FROM sys.sequences WHERE object_id = OBJECT_ID(String<[dbo].[keys]>)"));
    assertThat(
        dialect.restartIdentity(FAR, column("int|4|10|0")).orElseThrow(),
        is("TRUNCATE TABLE [Other].[dbo].[Far]"));
    assertThat(sequence.restart().apply("9"), is("ALTER SEQUENCE [dbo].[keys] RESTART WITH 9"));
  }

  @Test
  void aTableIsLockedInItsOwnDatabase() throws SQLException {
    dialect.lock(session, List.of(FAR));
    dialect.limitLockWait(session, Duration.ofSeconds(10));
    dialect.createTemporary(session, "work", "t.k AS a", "t");
    assertThat(
        server.sent,
        contains(
            "DECLARE @result int; EXEC @result = [Other].sys.sp_getapplock @Resource = '"
                + FAR.lockName()
                + "', @LockMode = 'Exclusive', @LockOwner = 'Session', @LockTimeout = 3600000;"
                + " IF @result < 0 THROW 50000, 'another run has been writing to the table for too long', 1;",
            "SET LOCK_TIMEOUT 10000",
            "SELECT t.k AS a INTO #work FROM t"));
  }

  @Test
  void aRollbackAndAnUnfinishedTransactionAreNoticed() throws SQLException {
    server
        .answer("OBJECT_ID", "")
        .answer("txid_current", "42")
        .answer("txid_status", "aborted")
        .answer("@@TRANCOUNT", "2");
    assertThat(dialect.mark(session).survives(), is(false));
    assertThat(babelfish.mark(session).survives(), is(false));
    assertThat(
        assertThrows(SQLException.class, session::commit).getMessage(),
        startsWith("a BEGIN TRANSACTION has no COMMIT"));
    assertThat(
        server.sent,
        contains(
            "CREATE TABLE #keyway_temporary_1 (n INT)",
            "SELECT OBJECT_ID('tempdb..#keyway_temporary_1')",
            "SELECT pg_catalog.txid_current()",
            "SELECT pg_catalog.txid_status(CAST(42 AS BIGINT))",
            "SELECT @@TRANCOUNT"));
  }

  @Test
  void textAndBytesAreComparedExactly() {
    assertThat(
        List.of(
            dialect.exactly("a"),
            dialect.isUnusual("a"),
            dialect.differ("a", "b", column("image|16|0|0").type()),
            babelfish.exactly("a"),
            babelfish.isUnusual("a")),
        contains(
            "CAST(CAST(a AS NVARCHAR(MAX)) AS VARBINARY(MAX))",
            "(DATALENGTH(CAST(a AS NVARCHAR(MAX))) <> 2 * LEN(CAST(a AS NVARCHAR(MAX))) OR CAST(a AS NVARCHAR(MAX)) COLLATE Latin1_General_BIN2 LIKE N'%[^ -~]%')",
            "(DATALENGTH(a) <> DATALENGTH(b) OR CAST(a AS VARBINARY(MAX)) <> CAST(b AS VARBINARY(MAX)))",
            "pg_catalog.convert_to(CAST(a AS NVARCHAR(MAX)), 'UTF8')",
            "pg_catalog.octet_length(CAST(a AS NVARCHAR(MAX))) <> LEN(CAST(a AS NVARCHAR(MAX)))"));
  }

  @Test
  void aBulkCopyGoesStraightInOnlyWhereItKeepsNullsAndDefaults() throws SQLException {
    SqlColumn plain = column("int|4|10|0");
    SqlColumn first = column("a", "int|4|10|0", SqlColumn.Fill.DEFAULT);
    SqlColumn second = column("b", "int|4|10|0", SqlColumn.Fill.DEFAULT);
    Table table = new Table(FAR, List.of(plain, first, second), new int[0], true);
    SQLServerBulkCopyOptions omitting =
        ((BulkCopyLoader) dialect.loader(table, List.of(plain))).options();
    assertThat(
        List.of(
            omitting.isCheckConstraints(),
            omitting.isFireTriggers(),
            omitting.isKeepNulls(),
            omitting.isKeepIdentity(),
            omitting.isUseInternalTransaction()),
        contains(true, true, false, false, false));
    assertThat(
        ((BulkCopyLoader) dialect.loader(table, table.columns())).options().isKeepNulls(),
        is(true));
    assertThat(dialect.loader(table, List.of(plain, first)), instanceOf(StagedCopyLoader.class));
    assertThat(babelfish.loader(table, table.columns()), instanceOf(StagedCopyLoader.class));
  }

  @Test
  void aStagedCopyHasTheTypesThatAreSent() {
    StagedCopyLoader loader =
        new StagedCopyLoader(
            List.of(
                column("id", "int|4|10|0", SqlColumn.Fill.IDENTITY),
                column("at", "datetime|8|23|3", SqlColumn.Fill.NOTHING),
                column("price", "money|8|19|4", SqlColumn.Fill.NOTHING),
                column("note", "varchar|8000|0|0", SqlColumn.Fill.NOTHING)));
    assertThat(
        StagedCopyLoader.create(
            "#s", new BulkRows(loader.stagedColumns(), Collections.emptyIterator())),
        is(
            "CREATE TABLE #s (c0 BIGINT NULL, c1 NVARCHAR(40) NULL, c2 decimal(19,4) NULL, c3 NVARCHAR(MAX) NULL, n BIGINT NULL)"));
    assertThat(
        loader.insert(dialect, "t", "#s"),
        is(
            "SET IDENTITY_INSERT t ON; INSERT INTO t ([id], [at], [price], [note]) SELECT c0, CAST(c1 AS datetime), c2, c3 FROM #s ORDER BY n; SET IDENTITY_INSERT t OFF"));
  }

  @Test
  void oneBulkCopyTakesAllBatchesWithDatesAsText() throws SQLException {
    List<Object> values = new ArrayList<>();
    try (BatchQueue batches =
        new BatchQueue(Batches.of(Batch.of(TICK.repeat(3 * Batch.ROWS + 1))))) {
      BulkRows rows = new BulkRows(List.of(column("datetime|8|23|3")), batches);
      while (rows.next()) {
        values.add(rows.getRowData()[0]);
      }
    }
    assertThat(values, is(Collections.nCopies(3 * Batch.ROWS + 1, "2024-01-01T10:00:00.003")));
  }

  @Test
  void rowsThatCannotBeReadFailTheCopyAndACopyThatFailsStopsTheRows() throws SQLException {
    BatchQueue failing =
        new BatchQueue(
            receiver -> {
              throw KeywayException.failed("unreadable");
            });
    assertThat(failing.hasNext(), is(false));
    assertThat(assertThrows(KeywayException.class, failing::close).getMessage(), is("unreadable"));
    BatchQueue endless =
        new BatchQueue(
            receiver -> {
              while (true) {
                receiver.accept(Batch.of(TICK.repeat(1)));
              }
            });
    endless.next();
    endless.close();
    assertThat(endless.hasNext(), is(false));
  }

  @Test
  void aFailureToConnectNamesTheChoices() {
    assertThat(
        dialect
            .advise(new SQLException("TLS", new SSLException(new CertificateException())))
            .orElseThrow(),
        containsString(";trustServerCertificate=true"));
    assertThat(
        dialect.advise(new SQLException("native", new UnsatisfiedLinkError())).orElseThrow(),
        containsString(";authenticationScheme=NTLM"));
    assertThat(
        dialect.advise(new SQLException("Failed to load MSAL4J Java library")).orElseThrow(),
        containsString("azure-identity"));
    assertThat(dialect.advise(new SQLException("Login failed")).isPresent(), is(false));
    assertThat(
        dialect.defaults().containsKey("encrypt")
            || dialect.defaults().containsKey("trustServerCertificate"),
        is(false));
  }
}
