package dev.keyway.jdbc;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Decimals;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.expression.syntax.SqlScanner;
import dev.keyway.jdbc.sql.DialectFeature;
import dev.keyway.jdbc.sql.JoinedUpdate;
import dev.keyway.jdbc.sql.Sequence;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.SqlSyntax;
import dev.keyway.jdbc.sql.SqlType;
import dev.keyway.jdbc.sql.Table;
import dev.keyway.jdbc.sql.TableName;
import dev.keyway.jdbc.sql.UserSql;
import dev.keyway.jdbc.sql.Values;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What differs between databases. This class speaks standard SQL, for a database that has no class
 * of its own. Dialects hold no state.
 *
 * <p>To add a database, extend this class, override {@link #serves} and whatever differs, and name
 * the class in {@code META-INF/services/dev.keyway.jdbc.Dialect}.
 */
public class Dialect implements SqlSyntax {
  /** How long a run waits for its turn, where the database would not wait for ever. */
  public static final Duration LOCK_WAIT = Duration.ofHours(1);

  private static final Map<String, Dialect> BY_SUBPROTOCOL = new ConcurrentHashMap<>();

  private final SqlScanner scanner;
  private final Set<DialectFeature> features;

  protected Dialect(SqlScanner scanner, DialectFeature... features) {
    this.scanner = scanner;
    this.features = Set.of(features);
  }

  /** The registered dialect that serves a JDBC URL, or else the standard one. */
  public static Dialect of(String url) {
    String[] parts = url.split(":", 3);
    if (parts.length < 3 || !parts[0].equals("jdbc")) {
      throw KeywayException.invalid(
          "its url is not a JDBC URL, such as jdbc:postgresql://host/database or jdbc:h2:./warehouse");
    }
    return BY_SUBPROTOCOL.computeIfAbsent(parts[1], Dialect::find);
  }

  private static Dialect find(String subprotocol) {
    for (Dialect dialect : ServiceLoader.load(Dialect.class, Dialect.class.getClassLoader())) {
      if (dialect.serves(subprotocol)) {
        return dialect;
      }
    }
    return new Dialect(
        new SqlScanner(SqlScanner.Rule.BACKTICKS),
        DialectFeature.DDL_COMMITS,
        DialectFeature.OUT_PARAMETERS);
  }

  /** Whether this is the dialect for URLs that have this word after {@code jdbc:}. */
  protected boolean serves(String subprotocol) {
    return false;
  }

  @Override
  public final boolean has(DialectFeature feature) {
    return features.contains(feature);
  }

  @Override
  public final SqlScanner scanner() {
    return scanner;
  }

  // Connecting

  /** The driver's settings that apply unless the user sets them. */
  public Map<String, String> defaults() {
    return Map.of();
  }

  /** The URL, with a relative path resolved against a folder. */
  public String locate(String url, String folder) {
    return url;
  }

  /** A located URL, or that of an empty database in memory if opening it would create a file. */
  public String withoutCreating(String url) {
    return url;
  }

  public boolean isEmbedded(String url) {
    return false;
  }

  /** The file of a located URL, if it takes one writer at a time. */
  public Optional<Path> singleWriterFile(String url) {
    return Optional.empty();
  }

  public Connection connect(String url, Properties properties) throws SQLException {
    return Drivers.connectAny(url, properties);
  }

  /** What to do about a failure to connect, if the database has a usual cause of it. */
  public Optional<String> advise(SQLException refusal) {
    return Optional.empty();
  }

  /** The dialect of the server that answers, where several kinds share one form of URL. */
  public Dialect forServer(Session session) throws SQLException {
    return this;
  }

  /** Ends, from another thread, whatever a connection is doing. Its transaction rolls back. */
  public void abort(Connection connection) throws SQLException {
    connection.abort(Runnable::run);
  }

  /** Sets up a new connection, which still commits each statement. */
  public void initialize(Connection connection, String url) throws SQLException {}

  /** Text that is equal for all connections to one database. */
  public String identify(Session session) throws SQLException {
    return session.connection().getMetaData().getURL();
  }

  // Names and types

  public Catalog catalog(Session session) {
    return new Catalog(session);
  }

  /** Adds what JDBC's metadata leaves out. */
  public Table refine(Session session, Table table) throws SQLException {
    return table;
  }

  @Override
  public String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  public final String list(List<SqlColumn> columns) {
    return columns.stream().map(column -> quote(column.name())).collect(Collectors.joining(", "));
  }

  /** What the driver's description of a type means. The name is in lower case. */
  public SqlType type(int code, String name, int precision, int scale) {
    return SqlType.standard(code, name, precision, scale);
  }

  /** The type that a new table's column gets. */
  public String declare(Type type) {
    return switch (type.kind()) {
      case TEXT -> "VARCHAR(4000)";
      case INT -> "BIGINT";
      case DOUBLE -> "DOUBLE PRECISION";
      case DECIMAL -> type.precision() > 0 ? type.toString() : "DECIMAL(38,10)";
      case TIMESTAMPTZ -> "TIMESTAMP WITH TIME ZONE";
      case UUID -> "CHAR(36)";
      case BYTES -> "BLOB";
      case BOOLEAN, DATE, TIME, TIMESTAMP -> type.kind().name();
    };
  }

  /**
   * The columns of a query, which is not run if the driver can avoid it.
   *
   * @throws UndescribedResult if only running a procedure would tell
   */
  public List<SqlColumn> describe(Session session, Sql query) throws SQLException {
    try (PreparedStatement statement = session.prepare(query)) {
      ResultSetMetaData described = statement.getMetaData();
      return described == null ? List.of() : columns(described);
    }
  }

  public List<SqlColumn> columns(ResultSetMetaData result) throws SQLException {
    List<SqlColumn> columns = new ArrayList<>();
    for (int i = 1; i <= result.getColumnCount(); i++) {
      String name = result.getColumnTypeName(i).toLowerCase(Locale.ROOT);
      columns.add(
          new SqlColumn(
              result.getColumnLabel(i),
              type(result.getColumnType(i), name, result.getPrecision(i), result.getScale(i))));
    }
    return columns;
  }

  // Values

  public Values.Reader reader(SqlType type) {
    return Values.reader(type);
  }

  public void bind(PreparedStatement statement, int index, Column column, int row)
      throws SQLException {
    Values.bind(statement, index, column, row);
  }

  /** Binds a row's values to the parameters that follow the first {@code before}. */
  public final void bindRow(PreparedStatement statement, int before, Batch batch, int row)
      throws SQLException {
    for (int column = 0; column < batch.width(); column++) {
      bind(statement, before + column + 1, batch.column(column), row);
    }
  }

  /**
   * Whether a value may come back other than it went in: JSON respelled, a number or a time
   * rounded, the empty string as NULL.
   */
  public boolean mayAlter(SqlType type) {
    return switch (type.form()) {
      case SINGLE, FLOATING, OPAQUE -> true;
      default -> false;
    };
  }

  /** How an INSERT marks a value of this type. */
  public String placeholder(SqlType type) {
    return "?";
  }

  /** Binds an argument of a procedure. */
  public void bindArgument(PreparedStatement call, int index, Column column, int row)
      throws SQLException {
    bind(call, index, column, row);
  }

  /** The same SQL, with a type for each parameter whose type the database cannot infer. */
  public Sql settle(Session session, Sql sql) throws SQLException {
    return sql;
  }

  // Reading

  /** Streams a query's rows. Origins are row numbers. */
  public void read(Session session, Sql query, ResultReader reader, Consumer<Batch> consumer)
      throws SQLException {
    try (PreparedStatement statement = session.prepare(query)) {
      statement.setFetchSize(firstFetchSize(session.connection()));
      reader.stream(statement, consumer);
    }
  }

  /** The fetch size that makes the driver stream a result. */
  protected int firstFetchSize(Connection connection) {
    return ResultReader.FIRST_FETCH;
  }

  /**
   * Starts a transaction, and names its snapshot, which others can share while it stays open.
   *
   * @param query reads the tables that the snapshot must cover
   * @return null if the database cannot share one of those
   */
  public @Nullable String exportSnapshot(Session session, Sql query) throws SQLException {
    return null;
  }

  /** Starts a transaction that sees what an {@link #exportSnapshot} does. */
  public void importSnapshot(Session session, String snapshot) throws SQLException {
    throw new SQLFeatureNotSupportedException("this database cannot share a snapshot");
  }

  /** Whether a query may stand in a FROM clause. */
  public boolean canNest(UserSql query) {
    return query.startsWith("SELECT", "WITH", "VALUES", "TABLE", "(")
        && !query.hasClause("INSERT", "UPDATE", "DELETE", "MERGE", ";");
  }

  /** A way to read a share of a large table, or null to read all of it. */
  public Estimate.@Nullable Sample sample(Session session, TableName table) throws SQLException {
    return null;
  }

  /** The bytes in a text or a binary value. */
  public String byteLength(String value, SqlType type) {
    return "OCTET_LENGTH(" + value + ")";
  }

  /** A condition that holds for at least those texts that end in a space or are not ASCII. */
  public String isUnusual(String text) {
    return byteLength(text, SqlType.TEXT) + " <> CHAR_LENGTH(RTRIM(" + text + "))";
  }

  /** An expression that is equal for two texts only if they are identical. */
  public String exactly(String text) {
    return text;
  }

  /** Holds for two values of a column that are spelled alike, whatever its collation. */
  public final String identical(SqlColumn column, String left, String right) {
    String equal = left + " = " + right;
    return column.mayFold()
        ? equal + " AND " + exactly(column.unpadded(left)) + " = " + exactly(column.unpadded(right))
        : equal;
  }

  /** A key column, as it must be written to equal a bound value. */
  public String searched(SqlColumn column) {
    return quote(column.name());
  }

  /** A value to search a key column for, written so that an index on the column is used. */
  public Sql key(SqlColumn column, Value value) {
    return Sql.of(value);
  }

  /** A condition that holds for the rows with one of these keys, where NULL equals NULL. */
  public Sql among(List<SqlColumn> columns, Batch keys) {
    return KeyConditions.listed(this, columns, keys);
  }

  /** A condition for two values of one type, neither NULL, that differ by Keyway's rule. */
  public String differ(String left, String right, SqlType type) {
    return type.kind() == Type.Kind.TEXT
        ? exactly("RTRIM(" + left + ")") + " <> " + exactly("RTRIM(" + right + ")")
        : left + " <> " + right;
  }

  // Writing

  /**
   * Starts a transaction that writes, and waits until no other run is writing these tables. It
   * comes before the transaction's first read, and the locks last until the session is closed or
   * commits.
   */
  public void lock(Session session, List<TableName> tables) throws SQLException {
    for (TableName table : tables) {
      session.execute("LOCK TABLE " + table.sql(this) + " IN EXCLUSIVE MODE");
    }
  }

  /** What ends a query so that it sees the latest rows, and not its transaction's snapshot. */
  public String latestRows() {
    return "";
  }

  /**
   * Whether {@link #lock} takes names that are no table's, and holds up only those who lock them.
   */
  public boolean hasNamedLocks() {
    return has(DialectFeature.LOCKS_BY_NAME);
  }

  /** Keeps the server from ending a transaction that only holds locks. */
  public void allowIdling(Session session) throws SQLException {}

  /**
   * What numbers a column's new rows. Null if nothing does, or if the database itself moves it past
   * the numbers that rows bring with them.
   */
  public @Nullable Sequence sequence(Session session, TableName table, SqlColumn column)
      throws SQLException {
    return null;
  }

  /** The first group of a pattern that a column's whole default matches, or null. */
  protected final @Nullable String inDefault(
      Session session, TableName table, SqlColumn column, String pattern) throws SQLException {
    Matcher found =
        Pattern.compile(pattern, Pattern.CASE_INSENSITIVE)
            .matcher(catalog(session).defaults(table).getOrDefault(column.name(), ""));
    return found.matches() ? found.group(1) : null;
  }

  /** The least time between two values of a timestamp column. */
  public Duration tick(SqlType timestamp) {
    return Duration.ofNanos(Decimals.powerOfTen(9 - timestamp.size()));
  }

  /** Makes a session's statements fail after waiting this long for a lock, if the database can. */
  public void limitLockWait(Session session, Duration limit) throws SQLException {}

  /** Whether a statement failed because of {@link #limitLockWait}. */
  public boolean isLockTimeout(SQLException e) {
    return SqlFailures.hasState(e, "55P03", "HYT00");
  }

  /** Refuses a table whose changes could not be rolled back. */
  public void requireTransactional(Session session, Table table) throws SQLException {}

  /** The quickest way to fill a plain table. */
  public Loader loader(List<SqlColumn> columns) {
    return new Loader(columns);
  }

  /**
   * The quickest way to fill some of a table's columns that leaves the others to their defaults.
   */
  public Loader loader(Table table, List<SqlColumn> columns) {
    return table.takesBulkLoads() ? loader(columns) : new Loader(columns);
  }

  /** An INSERT of some VALUES or of a query, which may give values to an identity column. */
  public Sql insert(String table, List<SqlColumn> columns, Sql rows) {
    return Sql.of(
        "INSERT INTO ",
        table,
        " (",
        list(columns),
        ") ",
        hasIdentity(columns) ? overridingIdentity() : "",
        rows);
  }

  public static boolean hasIdentity(List<SqlColumn> columns) {
    return columns.stream().anyMatch(column -> column.fill() == SqlColumn.Fill.IDENTITY);
  }

  /**
   * The statement that numbers an emptied table's rows from the start again, if a rollback takes
   * that back.
   */
  public Optional<String> restartIdentity(TableName table, SqlColumn column) {
    return Optional.empty();
  }

  /** A column's value, or in place of a NULL the SQL of its default. */
  public String orElse(String value, String fallback) {
    return "COALESCE(" + value + ", " + fallback + ")";
  }

  public String overridingIdentity() {
    return "";
  }

  /** Makes a table that only this session sees, shaped like an empty query, and gives its name. */
  public String createTemporary(Session session, String name, String selectList, String from)
      throws SQLException {
    session.execute(
        "CREATE TEMPORARY TABLE " + name + " AS SELECT " + selectList + " FROM " + from);
    return name;
  }

  /**
   * Makes a table that all sessions see, shaped like an empty query. It need not survive a crash.
   */
  public void createStaging(Session session, String name, String selectList, String from)
      throws SQLException {
    session.execute("CREATE TABLE " + name + " AS SELECT " + selectList + " FROM " + from);
  }

  /** An expression that gives a temporary table a column for numbers of 64 bits. */
  public String bigint() {
    return "CAST(0 AS " + declare(Type.INT) + ")";
  }

  /** Indexes a temporary table that is still empty. */
  public void index(Session session, String table, List<SqlColumn> columns) throws SQLException {
    session.execute("CREATE INDEX " + table + "_key ON " + table + " (" + list(columns) + ")");
  }

  /** Tells the planner what a temporary table now holds. */
  public void analyze(Session session, String table) throws SQLException {}

  public Sql update(JoinedUpdate update) {
    return update.withSubqueries();
  }

  /**
   * Runs an UPDATE or a DELETE that joins a table to nothing but a temporary one, and returns how
   * many rows it changed.
   *
   * @param key the first column that it joins by
   */
  public long changeByKey(Session session, Table table, String key, Sql statement)
      throws SQLException {
    return session.update(statement);
  }

  /** Marks the open transaction, before a user's code runs in it. It commits nothing. */
  public TransactionMark mark(Session session) throws SQLException {
    return TransactionMark.savepoint(session);
  }

  /**
   * Checks that the transaction is alive, just before its commit.
   *
   * @return what {@link #wasCommitted} needs
   */
  public String transactionId(Session session) throws SQLException {
    if (!session.connection().isValid(0)) {
      throw new SQLException("the connection was lost", "08006");
    }
    return "";
  }

  /** Whether a transaction whose commit got no answer took effect, if the database can tell. */
  public Optional<Boolean> wasCommitted(Database database, String transactionId) {
    return Optional.empty();
  }

  /** Whether an error of a commit means that the database rolled back. */
  public boolean isRefusal(SQLException e) {
    return SqlFailures.hasState(e, "23", "40", "P0", "22") && !SqlFailures.hasState(e, "40003");
  }

  public boolean isDuplicateKey(SQLException e) {
    return SqlFailures.hasState(e, "23505");
  }
}
