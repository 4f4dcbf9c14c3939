package dev.keyway.jdbc.dialect.postgres;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.expression.syntax.SqlScanner;
import dev.keyway.jdbc.Catalog;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Drivers;
import dev.keyway.jdbc.Estimate;
import dev.keyway.jdbc.KeyConditions;
import dev.keyway.jdbc.Loader;
import dev.keyway.jdbc.ResultReader;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.SqlFailures;
import dev.keyway.jdbc.TransactionMark;
import dev.keyway.jdbc.sql.ColumnCoercion;
import dev.keyway.jdbc.sql.DialectFeature;
import dev.keyway.jdbc.sql.JoinedUpdate;
import dev.keyway.jdbc.sql.Sequence;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.SqlType;
import dev.keyway.jdbc.sql.Table;
import dev.keyway.jdbc.sql.TableName;
import dev.keyway.jdbc.sql.Values;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Types;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.PGStatement;

/** PostgreSQL 13 and later. Rows travel by COPY, and keys as arrays. */
public final class PostgresDialect extends Dialect {
  /** The driver logs a URL that it cannot parse, with its password. */
  private static final Logger DRIVER_LOG = Logger.getLogger("org.postgresql");

  private static final Pattern PARAMETER_NUMBER = Pattern.compile("\\$(\\d+)");
  private static final String UNKNOWN_PARAMETER_TYPE = "42P18";
  private static final String REPEATABLE_READ = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ";
  private static final long SAMPLED_BYTES = 4 << 20;
  private static final int OUTCOME_ATTEMPTS = 50;

  public PostgresDialect() {
    super(
        new SqlScanner(
            SqlScanner.Rule.NESTED_COMMENTS,
            SqlScanner.Rule.DOLLAR_QUOTES,
            SqlScanner.Rule.ESCAPE_STRINGS),
        DialectFeature.QUESTION_MARK_OPERATORS,
        DialectFeature.LOCKS_BY_NAME,
        DialectFeature.DESCRIBES_PARAMETERS,
        DialectFeature.ARRAYS);
  }

  @Override
  protected boolean serves(String subprotocol) {
    return subprotocol.equals("postgresql");
  }

  @Override
  public Map<String, String> defaults() {
    return Map.of("ApplicationName", "Keyway", "tcpKeepAlive", "true");
  }

  @Override
  public Connection connect(String url, Properties properties) throws SQLException {
    DRIVER_LOG.setLevel(Level.OFF);
    return Drivers.connect("org.postgresql.Driver", "postgresql.jar", url, properties);
  }

  @Override
  public void abort(Connection connection) throws SQLException {
    try {
      // A server that waits for a lock does not notice that its client has gone.
      connection.unwrap(PGConnection.class).cancelQuery();
    } finally {
      super.abort(connection);
    }
  }

  /** The driver would use the machine's time zone, and a shared scan would start mid-table. */
  @Override
  public void initialize(Connection connection, String url) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet process =
            statement.executeQuery(
                "SELECT pg_backend_pid(), set_config('TimeZone', 'UTC', false), set_config('synchronize_seqscans', 'off', false)")) {
      // A pool such as PgBouncer makes up its process number. Its clients share the server's
      // sessions, in which their named statements would collide.
      PGConnection driver = connection.unwrap(PGConnection.class);
      if (process.next() && process.getInt(1) != driver.getBackendPID()) {
        driver.setPrepareThreshold(0);
      }
    }
  }

  /**
   * The driver names a statement that it describes, whatever it was told. Behind a pool that name
   * would stay in the server's session, where the next client's is the same.
   */
  @Override
  public List<SqlColumn> describe(Session session, Sql query) throws SQLException {
    if (session.connection().unwrap(PGConnection.class).getPrepareThreshold() != 0) {
      return super.describe(session, query);
    }
    session.execute("DEALLOCATE ALL");
    List<SqlColumn> columns = super.describe(session, query);
    session.execute("DEALLOCATE ALL");
    return columns;
  }

  @Override
  public String identify(Session session) throws SQLException {
    return session.text(Sql.of("SELECT pg_postmaster_start_time() || current_database()"));
  }

  @Override
  public Catalog catalog(Session session) {
    return new PostgresCatalog(session);
  }

  @Override
  public SqlType type(int code, String name, int precision, int scale) {
    int known =
        switch (name) {
          case "bool" -> Types.BOOLEAN;
          case "int2", "smallserial" -> Types.SMALLINT;
          case "int4", "serial" -> Types.INTEGER;
          case "int8", "bigserial" -> Types.BIGINT;
          case "float4" -> Types.REAL;
          case "float8" -> Types.DOUBLE;
          case "numeric" -> Types.NUMERIC;
          case "text", "varchar", "citext" -> Types.VARCHAR;
          case "bpchar" -> Types.CHAR;
          case "bytea" -> Types.VARBINARY;
          case "date" -> Types.DATE;
          case "time" -> Types.TIME;
          case "timestamp" -> Types.TIMESTAMP;
          case "timestamptz" -> Types.TIMESTAMP_WITH_TIMEZONE;
          default -> Types.CLOB;
        };
    SqlType type =
        super.type(known, name, precision, scale).withCharset(ColumnCoercion.WITHOUT_NUL);
    return name.equals("uuid") ? type.as(Type.UUID, SqlType.Form.PLAIN, 0) : type;
  }

  @Override
  public String declare(Type type) {
    return switch (type.kind()) {
      case TEXT, DECIMAL, UUID -> type.toString();
      case BYTES -> "bytea";
      default -> super.declare(type);
    };
  }

  @Override
  public Values.Reader reader(SqlType type) {
    if (type.isText()) {
      return (result, column, out) -> Values.appendText(result.getBytes(column), type, out);
    }
    return type.kind() == Type.Kind.TIMESTAMPTZ ? PostgresValues::readMoment : super.reader(type);
  }

  /** Text has no type until the server infers one, and an int is as wide as its literal. */
  @Override
  public void bind(PreparedStatement statement, int index, Column column, int row)
      throws SQLException {
    Type.Kind kind = column.type().kind();
    if (kind == Type.Kind.TEXT
        || kind == Type.Kind.UUID
        || PostgresValues.isInfinite(column, row)) {
      bindArgument(statement, index, column, row);
    } else if (kind == Type.Kind.INT && column.getLong(row) == (int) column.getLong(row)) {
      statement.setObject(
          index, column.isNull(row) ? null : (int) column.getLong(row), Types.INTEGER);
    } else {
      super.bind(statement, index, column, row);
    }
  }

  /** Untyped, so that the procedure's own types apply. */
  @Override
  public void bindArgument(PreparedStatement call, int index, Column column, int row)
      throws SQLException {
    call.setObject(index, PostgresValues.text(column, row), Types.OTHER);
  }

  /** Makes text of the parameters that could be anything, as in {@code :name IS NULL}. */
  @Override
  public Sql settle(Session session, Sql sql) throws SQLException {
    List<String> fragments = new ArrayList<>(sql.fragments());
    IntPredicate isOpen =
        i -> sql.values().get(i).type().kind().isBytes() && !fragments.get(i + 1).startsWith("::");
    while (IntStream.range(0, sql.values().size()).anyMatch(isOpen)) {
      int untyped = firstUntyped(session, new Sql(fragments, sql.values()));
      if (untyped < 0 || untyped >= sql.values().size() || !isOpen.test(untyped)) {
        break;
      }
      fragments.set(untyped + 1, "::text" + fragments.get(untyped + 1));
    }
    return new Sql(fragments, sql.values());
  }

  private int firstUntyped(Session session, Sql sql) throws SQLException {
    Connection connection = session.connection();
    Savepoint before = connection.setSavepoint();
    int untyped = -1;
    try (PreparedStatement statement = connection.prepareStatement(sql.text())) {
      for (int i = 0; i < sql.values().size(); i++) {
        bind(statement, i + 1, sql.values().get(i).repeat(1), 0);
      }
      statement.getParameterMetaData();
    } catch (SQLException e) {
      Matcher number = PARAMETER_NUMBER.matcher(String.valueOf(e.getMessage()));
      if (!SqlFailures.hasState(e, UNKNOWN_PARAMETER_TYPE) || !number.find()) {
        throw e;
      }
      connection.rollback(before);
      untyped = Integer.parseInt(number.group(1)) - 1;
    }
    connection.releaseSavepoint(before);
    return untyped;
  }

  @Override
  public void read(Session session, Sql query, ResultReader reader, Consumer<Batch> consumer)
      throws SQLException {
    if (CopyReader.canRead(query, reader, this)) {
      CopyReader.read(session, query, reader, consumer);
      return;
    }
    try (PreparedStatement statement = session.prepare(query)) {
      // A plan that is kept for any array of keys would search the array for each row.
      statement.unwrap(PGStatement.class).setPrepareThreshold(0);
      statement.setFetchSize(firstFetchSize(session.connection()));
      reader.stream(statement, consumer);
    }
  }

  /**
   * The query's locks hold off a TRUNCATE, which would empty the snapshot too. They also show any
   * foreign table, which no snapshot covers.
   */
  @Override
  public @Nullable String exportSnapshot(Session session, Sql query) throws SQLException {
    session.execute(REPEATABLE_READ + "; SET LOCAL idle_in_transaction_session_timeout = 0");
    session.texts(Sql.of(query, " LIMIT 0"));
    List<List<String>> exported =
        session.texts(
            Sql.of(
                """
        SELECT pg_export_snapshot() WHERE NOT EXISTS (SELECT FROM pg_locks JOIN pg_class c ON c.oid = relation
          WHERE pid = pg_backend_pid() AND relkind = 'f')"""));
    return exported.isEmpty() ? null : exported.get(0).get(0);
  }

  /** A part would otherwise wait for ever behind DDL that itself waits for the exporter. */
  @Override
  public void importSnapshot(Session session, String snapshot) throws SQLException {
    session.execute(
        REPEATABLE_READ
            + "; SET TRANSACTION SNAPSHOT '"
            + snapshot
            + "'; SET LOCAL lock_timeout = '1min'");
  }

  @Override
  public Estimate.@Nullable Sample sample(Session session, TableName table) throws SQLException {
    long bytes =
        session.count(
            Sql.of("SELECT pg_relation_size(", Value.text(table.sql(this)), "::text::regclass)"));
    double share = (double) SAMPLED_BYTES / Math.max(1, bytes);
    return share > 0.5
        ? null
        : new Estimate.Sample(" TABLESAMPLE SYSTEM (" + share * 100 + ") REPEATABLE (1)", share);
  }

  @Override
  public String byteLength(String value, SqlType type) {
    return super.byteLength(type.form() == SqlType.Form.OPAQUE ? value + "::text" : value, type);
  }

  /** The length of a bpchar leaves trailing spaces out, without the copy that RTRIM makes. */
  @Override
  public String isUnusual(String text) {
    return "octet_length(%1$s::text) <> length(%1$s::text::bpchar)".formatted(text);
  }

  @Override
  public String exactly(String text) {
    return "CAST(" + text + " AS text) COLLATE \"C\"";
  }

  @Override
  public Sql among(List<SqlColumn> columns, Batch keys) {
    return KeyConditions.byNulls(this, columns, keys, PostgresDialect::unnest);
  }

  /** An array has its column's very type, or the server would not hash it. */
  private static Sql unnest(List<String> names, List<SqlColumn> columns, Batch keys) {
    List<Sql> arrays = new ArrayList<>();
    for (int column = 0; column < keys.width(); column++) {
      SqlType type = columns.get(column).type();
      String element =
          type.kind() == Type.Kind.INT
              ? "int" + type.size() / Byte.SIZE
              : type.name().equals("varchar") ? "text" : type.name();
      arrays.add(
          Sql.of(Value.text(PostgresValues.array(keys.column(column))), "::" + element + "[]"));
    }
    return keys.width() == 1
        ? Sql.of(names.get(0), " = ANY(", arrays.get(0), ")")
        : Sql.of(
            "(",
            String.join(", ", names),
            ") IN (SELECT * FROM unnest(",
            Sql.join(", ", arrays),
            "))");
  }

  @Override
  public String differ(String left, String right, SqlType type) {
    if (type.kind() != Type.Kind.TEXT) {
      return super.differ(left, right, type);
    }
    // Most values are identical, or ASCII with no trailing space, and are told before any copy is
    // made.
    return ("CASE WHEN %1$s = %2$s THEN false"
            + " WHEN octet_length(%1$s) + octet_length(%2$s) = length(%1$s::bpchar) + length(%2$s::bpchar) THEN true"
            + " WHEN rtrim(%1$s) = rtrim(%2$s) THEN false"
            + " WHEN getdatabaseencoding() = 'UTF8' THEN normalize(rtrim(%1$s)) <> normalize(rtrim(%2$s)) ELSE true END")
        .formatted(exactly(left), exactly(right));
  }

  /** Advisory locks leave readers and the checks of foreign keys alone. */
  @Override
  public void lock(Session session, List<TableName> tables) throws SQLException {
    if (!tables.isEmpty()) {
      session.execute(
          "SET TRANSACTION ISOLATION LEVEL READ COMMITTED"
              + tables.stream()
                  .map(table -> "; SELECT pg_advisory_xact_lock(" + table.lock() + ")")
                  .collect(Collectors.joining()));
    }
  }

  @Override
  public Loader loader(List<SqlColumn> columns) {
    return new CopyLoader(columns);
  }

  @Override
  public Optional<String> restartIdentity(TableName table, SqlColumn column) {
    return Optional.of(
        "ALTER TABLE " + table.sql(this) + " ALTER COLUMN " + quote(column.name()) + " RESTART");
  }

  @Override
  public String overridingIdentity() {
    return "OVERRIDING SYSTEM VALUE ";
  }

  @Override
  public void analyze(Session session, String table) throws SQLException {
    session.execute("ANALYZE " + table);
  }

  /**
   * A large hash join runs in batches, each of which changes pages all over the table and its
   * indexes. A merge join goes through them once.
   */
  @Override
  public long changeByKey(Session session, Table table, String key, Sql statement)
      throws SQLException {
    if (!catalog(session).isIndexed(table, List.of(key))) {
      return session.update(statement);
    }
    session.execute("SET LOCAL enable_hashjoin = off; SET LOCAL jit = off");
    long changed = session.update(statement);
    session.execute("SET LOCAL enable_hashjoin TO DEFAULT; SET LOCAL jit TO DEFAULT");
    return changed;
  }

  @Override
  public Sql update(JoinedUpdate update) {
    return update.withFrom();
  }

  @Override
  public String transactionId(Session session) throws SQLException {
    return session.text(Sql.of("SELECT txid_current_if_assigned()"));
  }

  @Override
  public Optional<Boolean> wasCommitted(Database database, String transactionId) {
    if (transactionId.isEmpty()) {
      return Optional.of(true); // It wrote nothing, so nothing can have been lost.
    }
    for (int attempt = 0; attempt < OUTCOME_ATTEMPTS; attempt++) {
      String status = status(database, transactionId);
      if (status.equals("committed") || status.equals("aborted")) {
        return Optional.of(status.equals("committed"));
      }
      Drivers.pause();
    }
    return Optional.empty();
  }

  private static String status(Database database, String transactionId) {
    try {
      return database.run(
          "ask for the outcome",
          session ->
              session.text(Sql.of("SELECT txid_status(", Value.text(transactionId), "::bigint)")));
    } catch (KeywayException stillDown) {
      return "unknown";
    }
  }

  @Override
  public void limitLockWait(Session session, Duration limit) throws SQLException {
    session.execute("SET LOCAL lock_timeout = " + limit.toMillis());
  }

  @Override
  public void allowIdling(Session session) throws SQLException {
    session.execute("SET LOCAL idle_in_transaction_session_timeout = 0");
  }

  @Override
  public @Nullable Sequence sequence(Session session, TableName table, SqlColumn column)
      throws SQLException {
    String name =
        column.fill() == SqlColumn.Fill.IDENTITY
            ? session.text(
                Sql.of(
                    "SELECT quote_literal(pg_get_serial_sequence(",
                    Value.text(table.sql(this)),
                    "::text, ",
                    Value.text(column.name()),
                    "::text))"))
            : inDefault(session, table, column, "nextval\\(('.*')::regclass\\)");
    if (name == null || name.isEmpty()) {
      return null;
    }
    String identifier = session.text(Sql.of("SELECT " + name + "::regclass"));
    return Sequence.of(
        session.texts(
            Sql.of(
                "SELECT last_value + is_called::int * seqincrement::numeric, seqincrement FROM pg_sequence, ",
                identifier + " WHERE seqrelid = " + name + "::regclass")),
        next -> "SELECT setval(" + name + ", " + next + ", false)");
  }

  /** Behind a pool of connections, the session outlives the run. */
  @Override
  public String createTemporary(Session session, String name, String selectList, String from)
      throws SQLException {
    session.execute(
        "CREATE TEMPORARY TABLE "
            + name
            + " ON COMMIT DROP AS SELECT "
            + selectList
            + " FROM "
            + from);
    return name;
  }

  /** A procedure that tries to end its caller's transaction fails. */
  @Override
  public TransactionMark mark(Session session) {
    return TransactionMark.NEEDLESS;
  }

  @Override
  public void createStaging(Session session, String name, String selectList, String from)
      throws SQLException {
    session.execute("CREATE UNLOGGED TABLE " + name + " AS SELECT " + selectList + " FROM " + from);
  }
}
