package dev.keyway.jdbc.dialect.sqlserver;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.expression.syntax.SqlScanner;
import dev.keyway.jdbc.Catalog;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Drivers;
import dev.keyway.jdbc.Loader;
import dev.keyway.jdbc.ResultReader;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.SqlFailures;
import dev.keyway.jdbc.TransactionMark;
import dev.keyway.jdbc.UndescribedResult;
import dev.keyway.jdbc.sql.DialectFeature;
import dev.keyway.jdbc.sql.JoinedUpdate;
import dev.keyway.jdbc.sql.Sequence;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.SqlType;
import dev.keyway.jdbc.sql.Table;
import dev.keyway.jdbc.sql.TableName;
import dev.keyway.jdbc.sql.UserSql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** SQL Server 2016 and later, and Azure SQL. */
public class SqlServerDialect extends Dialect {
  private static final Set<Integer> DUPLICATE_KEY = Set.of(2601, 2627);
  private static final int NO_SUCH_OBJECT = 208;
  private static final int FIRST_UNDESCRIBED = 11_502;
  private static final int LAST_UNDESCRIBED = 11_599;

  public SqlServerDialect() {
    super(
        SqlScanner.T_SQL,
        DialectFeature.BATCHES,
        DialectFeature.LOCKS_BY_NAME,
        DialectFeature.OUT_PARAMETERS);
  }

  @Override
  protected boolean serves(String subprotocol) {
    return subprotocol.equals("sqlserver");
  }

  /** {@link SqlServerParameters} chooses which texts go as Unicode. */
  @Override
  public Map<String, String> defaults() {
    return Map.of(
        "applicationName",
        "Keyway",
        "sendTimeAsDatetime",
        "false",
        "sendStringParametersAsUnicode",
        "false");
  }

  @Override
  public Optional<String> advise(SQLException refusal) {
    return ConnectionAdvice.of(refusal);
  }

  @Override
  public Dialect forServer(Session session) throws SQLException {
    return session.text(Sql.of("SELECT @@VERSION")).startsWith("Babelfish")
        ? new BabelfishDialect()
        : this;
  }

  @Override
  public Connection connect(String url, Properties properties) throws SQLException {
    return Drivers.connect(
        "com.microsoft.sqlserver.jdbc.SQLServerDriver", "mssql-jdbc.jar", url, properties);
  }

  /** A server may be set to count no rows, and an upsert would then find none to update. */
  @Override
  public void initialize(Connection connection, String url) throws SQLException {
    Drivers.execute(connection, "SET NOCOUNT OFF");
  }

  @Override
  public String identify(Session session) throws SQLException {
    return session.text(Sql.of("SELECT CONCAT(@@SERVERNAME, '/', DB_NAME())"));
  }

  @Override
  public Catalog catalog(Session session) {
    return new SqlServerCatalog(session);
  }

  @Override
  public String quote(String name) {
    return '[' + name.replace("]", "]]") + ']';
  }

  @Override
  public SqlType type(int code, String name, int precision, int scale) {
    return SqlServerTypes.of(code, name, precision, scale);
  }

  @Override
  public String declare(Type type) {
    return SqlServerTypes.declare(type);
  }

  /** The driver's own description puts NULL for each parameter, and fails on WITH. */
  @Override
  public List<SqlColumn> describe(Session session, Sql query) throws SQLException {
    Sql typed = settle(session, query);
    List<SqlColumn> columns = describeTyped(session, typed);
    return !SqlServerParameters.hasOpenScale(typed)
        ? columns
        : columns.stream()
            .map(
                column ->
                    column.type().kind() == Type.Kind.DECIMAL
                        ? column.withType(column.type().as(Type.DECIMAL, SqlType.Form.PLAIN, 0))
                        : column)
            .toList();
  }

  List<SqlColumn> describeTyped(Session session, Sql query) throws SQLException {
    try {
      return session
          .texts(SqlServerParameters.ask("sp_describe_first_result_set", query, -1))
          .stream()
          .map(row -> new SqlColumn(row.get(2), SqlServerTypes.described(row.subList(5, 9))))
          .toList();
    } catch (SQLException e) {
      int code = e.getErrorCode();
      boolean needsRunning =
          (code >= FIRST_UNDESCRIBED && code <= LAST_UNDESCRIBED)
              || (code == NO_SUCH_OBJECT && String.valueOf(e.getMessage()).contains("#"));
      throw needsRunning ? new UndescribedResult(SqlFailures.describe(e)) : e;
    }
  }

  @Override
  public void bind(PreparedStatement statement, int index, Column column, int row)
      throws SQLException {
    SqlServerParameters.bind(statement, index, column, row);
  }

  /** A procedure's arguments cannot be cast, and take the types that it declares. */
  @Override
  public Sql settle(Session session, Sql sql) {
    boolean casts =
        SqlServerParameters.mayCast(sql)
            && UserSql.all(sql.text(), this).stream().noneMatch(UserSql::callsProcedure);
    return casts
        ? SqlServerParameters.cast(sql, parameter -> standsForDatetime(session, sql, parameter))
        : sql;
  }

  /** It asks on another connection, because a failure to deduce can end a transaction. */
  boolean standsForDatetime(Session session, Sql sql, int parameter) {
    return session
        .database()
        .run(
            "find a parameter's type",
            other -> SqlServerParameters.standsForDatetime(other, sql, parameter));
  }

  /** A procedure may give an error after its rows. */
  @Override
  public void read(Session session, Sql query, ResultReader reader, Consumer<Batch> consumer)
      throws SQLException {
    try (PreparedStatement statement = session.prepare(query)) {
      reader.stream(statement, consumer);
      Session.drain(statement, statement.getMoreResults());
    }
  }

  @Override
  public Duration tick(SqlType timestamp) {
    return switch (timestamp.name()) {
      case "datetime" -> Duration.ofMillis(3);
      case "smalldatetime" -> Duration.ofMinutes(1);
      default -> super.tick(timestamp);
    };
  }

  @Override
  public boolean mayAlter(SqlType type) {
    return type.name().endsWith("datetime") || super.mayAlter(type);
  }

  @Override
  public boolean canNest(UserSql query) {
    return super.canNest(query)
        && !query.startsWith("WITH")
        && !query.hasClause("ORDER", "OPTION", "INTO");
  }

  @Override
  public String byteLength(String value, SqlType type) {
    return "CAST(DATALENGTH(" + value + ") AS BIGINT)";
  }

  /** LEN leaves trailing spaces out. */
  @Override
  public String isUnusual(String text) {
    return "(DATALENGTH(%1$s) <> 2 * LEN(%1$s) OR %1$s COLLATE Latin1_General_BIN2 LIKE N'%%[^ -~]%%')"
        .formatted(unicode(text));
  }

  static String unicode(String text) {
    return "CAST(" + text + " AS NVARCHAR(MAX))";
  }

  @Override
  public String exactly(String text) {
    return "CAST(" + unicode(text) + " AS VARBINARY(MAX))";
  }

  /** A key outside a DATETIME's range becomes NULL, and finds nothing. */
  @Override
  public Sql key(SqlColumn column, Value value) {
    return column.type().kind().isDated()
        ? Sql.of(
            "TRY_CAST(CAST(",
            value,
            " AS " + declare(value.type()) + ") AS " + column.type().name() + ")")
        : super.key(column, value);
  }

  /** An IMAGE cannot be compared, and a comparison passes over zeros at the end of bytes. */
  @Override
  public String differ(String left, String right, SqlType type) {
    if (type.kind() == Type.Kind.BYTES) {
      return "(DATALENGTH(%1$s) <> DATALENGTH(%2$s) OR CAST(%1$s AS VARBINARY(MAX)) <> CAST(%2$s AS VARBINARY(MAX)))"
          .formatted(left, right);
    }
    return type.form() == SqlType.Form.OPAQUE
        ? super.differ(unicode(left), unicode(right), type)
        : super.differ(left, right, type);
  }

  /** The connection owns these locks, as no transaction has begun, so it is closed afterwards. */
  @Override
  public void lock(Session session, List<TableName> tables) throws SQLException {
    for (TableName table : tables) {
      session.retire();
      session.execute(
          ("DECLARE @result int; EXEC @result = %ssp_getapplock @Resource = '%s', @LockMode = 'Exclusive', @LockOwner = 'Session', @LockTimeout = %s;"
                  + " IF @result < 0 THROW 50000, 'another run has been writing to the table for too long', 1;")
              .formatted(
                  SqlServerCatalog.sys(table.catalog(), this),
                  table.lockName(),
                  LOCK_WAIT.toMillis()));
    }
  }

  @Override
  public Loader loader(List<SqlColumn> columns) {
    return new BulkCopyLoader(columns);
  }

  /**
   * A bulk copy keeps NULLs for all columns or for none, and Microsoft does not promise that one
   * which keeps them gives an omitted column its default.
   */
  @Override
  public Loader loader(Table table, List<SqlColumn> columns) {
    List<String> loaded = SqlColumn.schema(columns).names();
    boolean omitsDefault =
        table.columns().stream()
            .anyMatch(
                column ->
                    column.fill() == SqlColumn.Fill.DEFAULT && !loaded.contains(column.name()));
    return table.takesBulkLoads() && !(omitsDefault && BulkCopyLoader.hasDefault(columns))
        ? loader(columns)
        : new StagedCopyLoader(columns);
  }

  @Override
  public Optional<String> restartIdentity(TableName table, SqlColumn column) {
    return Optional.of("TRUNCATE TABLE " + table.sql(this));
  }

  /** COALESCE would turn a text column into a number if its default is one. */
  @Override
  public String orElse(String value, String fallback) {
    return "ISNULL(" + value + ", " + fallback + ")";
  }

  @Override
  public Sql insert(String table, List<SqlColumn> columns, Sql rows) {
    Sql insert = super.insert(table, columns, rows);
    String identity = "SET IDENTITY_INSERT " + table;
    return hasIdentity(columns)
        ? Sql.of(identity, " ON; ", insert, "; ", identity, " OFF")
        : insert;
  }

  @Override
  public String createTemporary(Session session, String name, String selectList, String from)
      throws SQLException {
    session.execute("SELECT " + selectList + " INTO #" + name + " FROM " + from);
    return "#" + name;
  }

  @Override
  public Sql update(JoinedUpdate update) {
    return update.withFrom();
  }

  /** An identity moves by itself. A sequence's current value may be its last or its first. */
  @Override
  public @Nullable Sequence sequence(Session session, TableName table, SqlColumn column)
      throws SQLException {
    String name =
        column.fill() == SqlColumn.Fill.DEFAULT && table.catalog().isEmpty()
            ? inDefault(session, table, column, "\\(*NEXT VALUE FOR (.*])\\)*")
            : null;
    return name == null
        ? null
        : Sequence.of(
            session.texts(
                Sql.of(
                    "SELECT CAST(current_value AS decimal(38)), CAST(increment AS decimal(38)) FROM sys.sequences WHERE object_id = OBJECT_ID(",
                    Value.text(name),
                    ")")),
            next -> "ALTER SEQUENCE " + name + " RESTART WITH " + next);
  }

  /** A rollback drops the temporary tables that its transaction made. */
  @Override
  public TransactionMark mark(Session session) throws SQLException {
    String table = "#" + session.newTemporaryName();
    session.execute("CREATE TABLE " + table + " (n INT)");
    return () -> !session.text(Sql.of("SELECT OBJECT_ID('tempdb.." + table + "')")).isEmpty();
  }

  /** The driver's commit ends only the innermost transaction, and the rest would be rolled back. */
  @Override
  public String transactionId(Session session) throws SQLException {
    if (session.count(Sql.of("SELECT @@TRANCOUNT")) > 1) {
      throw new SQLException(
          "a BEGIN TRANSACTION has no COMMIT, so nothing can be committed; add one, or remove the BEGIN");
    }
    return "";
  }

  @Override
  public boolean isDuplicateKey(SQLException e) {
    return DUPLICATE_KEY.contains(e.getErrorCode());
  }

  @Override
  public void limitLockWait(Session session, Duration limit) throws SQLException {
    session.execute("SET LOCK_TIMEOUT " + limit.toMillis());
  }

  @Override
  public boolean isLockTimeout(SQLException e) {
    return e.getErrorCode() == 1222;
  }

  @Override
  public void createStaging(Session session, String name, String selectList, String from)
      throws SQLException {
    session.execute("SELECT " + selectList + " INTO " + name + " FROM " + from);
  }
}
