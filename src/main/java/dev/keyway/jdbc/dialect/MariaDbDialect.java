package dev.keyway.jdbc.dialect;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.expression.syntax.SqlScanner;
import dev.keyway.jdbc.Catalog;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Drivers;
import dev.keyway.jdbc.Loader;
import dev.keyway.jdbc.ResultReader;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.TransactionMark;
import dev.keyway.jdbc.ValuesLoader;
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
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.StringJoiner;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** MariaDB and MySQL, through either of their drivers. */
public final class MariaDbDialect extends Dialect {
  private static final String MARIADB_DRIVER = "org.mariadb.jdbc.Driver";
  private static final String MYSQL_DRIVER = "com.mysql.cj.jdbc.Driver";
  private static final int DUPLICATE_ENTRY = 1062;
  private static final int FRACTION_DIGITS = 6;
  private static final int INDEXED_CHARACTERS = 700;
  private static final String DEFAULTS =
      """
      SELECT column_name, CASE WHEN VERSION() LIKE '%MariaDB%' OR data_type = 'bit' OR data_type LIKE '%binary' THEN column_default
        WHEN extra LIKE 'DEFAULT_GENERATED%' THEN REPLACE(column_default, CONCAT(CHAR(92 USING ascii), ''''), '''')
        ELSE CONCAT('_utf8mb4 X''', HEX(CONVERT(column_default USING utf8mb4)), '''') END
      FROM information_schema.columns""";
  private static final Map<String, String> CHARSETS =
      Map.of(
          "latin1",
          "windows-1252",
          "latin2",
          "ISO-8859-2",
          "cp1250",
          "windows-1250",
          "cp1251",
          "windows-1251",
          "ascii",
          "US-ASCII",
          "utf8",
          ColumnCoercion.BASIC_PLANE,
          "utf8mb3",
          ColumnCoercion.BASIC_PLANE,
          "ucs2",
          ColumnCoercion.BASIC_PLANE);

  public MariaDbDialect() {
    super(
        new SqlScanner(
            SqlScanner.Rule.BACKTICKS,
            SqlScanner.Rule.HASH_COMMENTS,
            SqlScanner.Rule.BACKSLASH_ESCAPES),
        DialectFeature.CODE_COMMENTS,
        DialectFeature.BEGIN_COMMITS,
        DialectFeature.TEMPORARY_DDL_KEEPS_TRANSACTION,
        DialectFeature.DDL_COMMITS,
        DialectFeature.LOCKS_BY_NAME,
        DialectFeature.CATALOGS_AS_SCHEMAS,
        DialectFeature.OUT_PARAMETERS,
        DialectFeature.SKIPS_IDENTITIES,
        DialectFeature.NESTED_LOOPS);
  }

  @Override
  protected boolean serves(String subprotocol) {
    return subprotocol.equals("mariadb") || subprotocol.equals("mysql");
  }

  /**
   * Each driver passes over the other's settings. A cached statement would describe a table as it
   * was before a change.
   */
  @Override
  public Map<String, String> defaults() {
    return Map.of(
        "useServerPrepStmts",
        "true",
        "cachePrepStmts",
        "false",
        "zeroDateTimeBehavior",
        "CONVERT_TO_NULL",
        "netTimeoutForStreamingResults",
        "0",
        "yearIsDateType",
        "false",
        "allowLocalInfile",
        "false");
  }

  @Override
  public Connection connect(String url, Properties properties) throws SQLException {
    boolean isMySql = url.startsWith("jdbc:mysql:");
    if (isMySql && (Drivers.isPresent(MYSQL_DRIVER) || !Drivers.isPresent(MARIADB_DRIVER))) {
      return Drivers.connect(MYSQL_DRIVER, "mysql-connector-j.jar", url, properties);
    }
    return Drivers.connect(
        MARIADB_DRIVER,
        "mariadb-java-client.jar",
        url.replaceFirst("^jdbc:mysql:", "jdbc:mariadb:"),
        properties);
  }

  /** Outside strict mode a bad value is cut with a warning, and a key of 0 gets another number. */
  @Override
  public void initialize(Connection connection, String url) throws SQLException {
    Drivers.execute(
        connection,
        ("SET time_zone = '+00:00', innodb_lock_wait_timeout = %1$s, net_write_timeout = %1$s,"
                + " sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES', 'NO_AUTO_VALUE_ON_ZERO')")
            .formatted(LOCK_WAIT.toSeconds()));
  }

  @Override
  public String identify(Session session) throws SQLException {
    return session.text(Sql.of("SELECT CONCAT_WS(' ', @@hostname, @@port, @@datadir)"));
  }

  /** MySQL's driver calls a column computed if its default is, and an empty default none. */
  @Override
  public Table refine(Session session, Table table) throws SQLException {
    Map<String, List<String>> facts = new HashMap<>();
    session
        .texts(
            Sql.of(
                "SELECT column_name, character_set_name, collation_name, data_type,",
                " extra LIKE 'DEFAULT_GENERATED%' OR column_default = '' FROM information_schema.columns",
                about(table.name())))
        .forEach(row -> facts.put(row.get(0), row));
    return table.map(
        column -> {
          List<String> fact = facts.get(column.name());
          if (fact == null) {
            return column;
          }
          SqlColumn filled =
              fact.get(4).equals("1") ? column.withFill(SqlColumn.Fill.DEFAULT) : column;
          return column.type().isText()
              ? refineText(filled, fact.get(1), fact.get(2), fact.get(3))
              : filled;
        });
  }

  private static SqlColumn refineText(
      SqlColumn column, String charset, String collation, String typeName) {
    // The size of a TEXT is in bytes, which only the server can count.
    SqlType type =
        typeName.endsWith("char")
            ? column.type()
            : column.type().as(Type.TEXT, column.type().form(), 0);
    return new SqlColumn(
        column.name(),
        type.withCharset(CHARSETS.get(charset)),
        column.nullable(),
        column.fill(),
        collation.matches(".*_(nopad|0900)_bin"));
  }

  private static Sql about(TableName table) {
    return Sql.of(
        " WHERE table_schema = ",
        Value.text(table.schema()),
        " AND table_name = ",
        Value.text(table.name()));
  }

  @Override
  public void requireTransactional(Session session, Table table) throws SQLException {
    List<List<String>> engines =
        session.texts(
            Sql.of(
                "SELECT engine FROM information_schema.tables JOIN information_schema.engines USING (engine)",
                about(table.name()),
                " AND transactions = 'NO'"));
    if (!engines.isEmpty()) {
      throw KeywayException.invalid(
          "the table %s uses %s, which cannot roll back, so a failed run would leave rows behind; change its engine to InnoDB"
              .formatted(table.name().name(), engines.get(0).get(0)));
    }
  }

  @Override
  public String quote(String name) {
    return '`' + name.replace("`", "``") + '`';
  }

  @Override
  public SqlType type(int code, String name, int precision, int scale) {
    SqlType type = super.type(code, name, precision, scale);
    boolean unsigned = name.contains("unsigned");
    SqlType.Form whole = unsigned ? SqlType.Form.UNSIGNED : SqlType.Form.PLAIN;
    return switch (type.kind() == Type.Kind.BOOLEAN && precision <= 1
        ? ""
        : name.split(" ", 2)[0]) {
      case "tinyint" -> type.as(Type.INT, whole, 8);
      case "smallint", "year" -> type.as(Type.INT, whole, 16);
      case "mediumint" -> type.as(Type.INT, whole, 24);
      case "int", "integer" -> type.as(Type.INT, whole, 32);
      case "bigint" -> unsigned ? type.as(Type.decimal(20, 0), SqlType.Form.PLAIN, 0) : type;
      case "bit" ->
          precision <= 1
              ? type.as(Type.BOOLEAN, SqlType.Form.PLAIN, 0)
              : type.as(Type.BYTES, SqlType.Form.PLAIN, 0);
      // MySQL's driver tells the digits of a second only by the width of the whole value.
      case "time" -> withFraction(type, precision - "-838:59:59.".length());
      case "datetime", "timestamp" ->
          withFraction(type, precision - "9999-12-31 23:59:59.".length());
      // MySQL never holds it equal to text.
      case "json" -> type.as(Type.TEXT, SqlType.Form.OPAQUE, 0);
      case "uuid" -> type.as(Type.UUID, SqlType.Form.PLAIN, 0);
      default -> type;
    };
  }

  private static SqlType withFraction(SqlType type, int digits) {
    return type.as(type.type(), type.form(), Math.max(0, Math.min(FRACTION_DIGITS, digits)));
  }

  @Override
  public String declare(Type type) {
    return switch (type.kind()) {
      case TEXT -> "LONGTEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin";
      case DECIMAL -> type.precision() > 0 ? type.toString() : "DECIMAL(65,30)";
      case TIME -> "TIME(6)";
      case TIMESTAMP, TIMESTAMPTZ -> "DATETIME(6)";
      case BYTES -> "LONGBLOB";
      default -> super.declare(type);
    };
  }

  /** A TINYINT(1) can hold more than a boolean, and a TIME more than a day. */
  @Override
  public Values.Reader reader(SqlType type) {
    return switch (type.kind()) {
      case BOOLEAN ->
          (result, column, out) -> {
            long value = result.getLong(column);
            if (value != 0 && value != 1) {
              throw KeywayException.failed(
                  value
                      + " is not a boolean; add tinyInt1isBit=false to the url to read TINYINT(1) as a number");
            }
            out.append(result.wasNull() ? null : value == 1);
          };
      case TIME -> Values::parse;
      case DATE -> refusingFalseDays(super.reader(type));
      case TIMESTAMP -> refusingFalseDays(timestampReader());
      default -> super.reader(type);
    };
  }

  /**
   * MySQL's driver streams only under this fetch size, or through a cursor. A cursor would turn a
   * day that does not exist into a zero date, and so into NULL.
   */
  @Override
  protected int firstFetchSize(Connection connection) {
    return connection.getClass().getName().startsWith("com.mysql.")
        ? Integer.MIN_VALUE
        : super.firstFetchSize(connection);
  }

  /** Either driver reads a result to its end before closing it. */
  @Override
  public void read(Session session, Sql query, ResultReader reader, Consumer<Batch> consumer)
      throws SQLException {
    super.read(
        session,
        query,
        reader,
        batch -> {
          try {
            consumer.accept(batch);
          } catch (RuntimeException e) {
            session.abort();
            throw e;
          }
        });
  }

  /** The server can hold 2024-03-00 or 2024-02-31. */
  private static Values.Reader refusingFalseDays(Values.Reader reader) {
    return (result, column, out) -> {
      try {
        reader.read(result, column, out);
      } catch (DateTimeException e) {
        throw KeywayException.failed(
            "a value is not a day of the calendar; mend it, or cast it to text in a query", e);
      }
    };
  }

  /**
   * Without a calendar, MariaDB's driver moves a time that the machine's zone skips. With one, it
   * moves a day that does not exist. So the value is checked without, and read with.
   */
  private static Values.Reader timestampReader() {
    Calendar utc = GregorianCalendar.from(Instant.EPOCH.atZone(ZoneOffset.UTC));
    return (result, column, out) -> {
      out.append(
          result.getObject(column, LocalDateTime.class) == null
              ? null
              : LocalDateTime.ofInstant(
                  result.getTimestamp(column, utc).toInstant(), ZoneOffset.UTC));
    };
  }

  /** As text, which no driver shifts by the machine's time zone. */
  @Override
  public void bind(PreparedStatement statement, int index, Column column, int row)
      throws SQLException {
    if (column.type().kind() == Type.Kind.TIMESTAMP
        || column.type().kind() == Type.Kind.TIMESTAMPTZ) {
      statement.setString(index, Values.spell(column, row));
    } else {
      super.bind(statement, index, column, row);
    }
  }

  @Override
  public String exactly(String text) {
    return "CAST(" + text + " AS BINARY)";
  }

  /** These locks belong to the connection, so it is closed afterwards. */
  @Override
  public void lock(Session session, List<TableName> tables) throws SQLException {
    for (TableName table : tables) {
      session.retire();
      if (!session
          .text(
              Sql.of(
                  "SELECT GET_LOCK(",
                  Value.text(table.lockName()),
                  ", " + LOCK_WAIT.toSeconds() + ")"))
          .equals("1")) {
        throw new SQLException(
            "another run has been writing to " + table.name() + " for too long", "HYT00");
      }
    }
  }

  @Override
  public String latestRows() {
    return " LOCK IN SHARE MODE";
  }

  @Override
  public Loader loader(List<SqlColumn> columns) {
    return new ValuesLoader(columns, Map.of());
  }

  /** The width of the literal decides the width of the column, and NULLIF lets it be NULL. */
  @Override
  public String bigint() {
    return "NULLIF(" + Long.MAX_VALUE + ", 0)";
  }

  @Override
  public void index(Session session, String table, List<SqlColumn> columns) throws SQLException {
    int most = INDEXED_CHARACTERS / columns.size();
    StringJoiner list = new StringJoiner(", ");
    for (SqlColumn column : columns) {
      SqlType type = column.type();
      boolean isLong =
          (type.kind() == Type.Kind.BYTES
                  || (type.kind() == Type.Kind.TEXT && type.form() != SqlType.Form.PADDED))
              && (type.size() == 0 || type.size() > most);
      list.add(quote(column.name()) + (isLong ? "(" + Math.min(most, 60) + ")" : ""));
    }
    define(session, "CREATE INDEX keyway_key ON " + table + " (" + list + ")");
  }

  @Override
  public String createTemporary(Session session, String name, String selectList, String from)
      throws SQLException {
    // MariaDB would reuse a subquery's result for "a" as that for "A", whatever it compares.
    session.execute("SET /*M! optimizer_switch = 'subquery_cache=off', */ @keyway_mode = NULL");
    define(session, "CREATE TEMPORARY TABLE " + name + " SELECT " + selectList + " FROM " + from);
    return name;
  }

  /** A temporary table inherits its table's defaults, of which strict mode refuses a zero date. */
  private static void define(Session session, String ddl) throws SQLException {
    session.execute("SET @keyway_mode = @@sql_mode, sql_mode = ''");
    try {
      session.execute(ddl);
    } finally {
      session.execute("SET sql_mode = @keyway_mode");
    }
  }

  @Override
  public Sql update(JoinedUpdate update) {
    return update.withJoin();
  }

  @Override
  public boolean isDuplicateKey(SQLException e) {
    return e.getErrorCode() == DUPLICATE_ENTRY;
  }

  @Override
  public void limitLockWait(Session session, Duration limit) throws SQLException {
    session.execute(
        "SET innodb_lock_wait_timeout = %1$s, lock_wait_timeout = %1$s"
            .formatted(limit.toSeconds()));
  }

  @Override
  public boolean isLockTimeout(SQLException e) {
    return e.getErrorCode() == 1205;
  }

  /**
   * MySQL shows a literal default without its quotes, and an expression with its quotes escaped.
   */
  @Override
  public Catalog catalog(Session session) {
    return new Catalog(session) {
      @Override
      public Map<String, String> defaults(TableName table) throws SQLException {
        return byName(
            session.texts(Sql.of(DEFAULTS, about(table), " AND column_default IS NOT NULL")));
      }
    };
  }

  /** AUTO_INCREMENT moves by itself. MariaDB's SETVAL never moves a sequence back. */
  @Override
  public @Nullable Sequence sequence(Session session, TableName table, SqlColumn column)
      throws SQLException {
    String name =
        column.fill() == SqlColumn.Fill.IDENTITY
            ? null
            : inDefault(session, table, column, "nextval\\((`.*`)\\)");
    return name == null
        ? null
        : Sequence.of(
            session.texts(
                Sql.of("SELECT start_value, IF(increment = 0, 1, increment) FROM " + name)),
            next -> "SELECT SETVAL(" + name + ", " + next + ", 0)");
  }

  @Override
  public TransactionMark mark(Session session) throws SQLException {
    String table = session.newTemporaryName();
    return TransactionMark.row(
        session, table, "CREATE TEMPORARY TABLE " + table + " (n INT) ENGINE = InnoDB");
  }

  @Override
  public void createStaging(Session session, String name, String selectList, String from)
      throws SQLException {
    define(session, "CREATE TABLE " + name + " SELECT " + selectList + " FROM " + from);
  }
}
