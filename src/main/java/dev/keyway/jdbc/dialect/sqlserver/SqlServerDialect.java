package dev.keyway.jdbc.dialect.sqlserver;

import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.expression.syntax.SqlScanner;
import dev.keyway.jdbc.Catalog;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Drivers;
import dev.keyway.jdbc.Loader;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.sql.ColumnCoercion;
import dev.keyway.jdbc.sql.DialectFeature;
import dev.keyway.jdbc.sql.JoinedUpdate;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.SqlType;
import dev.keyway.jdbc.sql.Table;
import dev.keyway.jdbc.sql.TableName;
import dev.keyway.jdbc.sql.UserSql;
import java.nio.charset.Charset;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;

/** SQL Server 2016 and later, and Azure SQL. */
public final class SqlServerDialect extends Dialect {
  private static final int DATETIMEOFFSET = -155;
  private static final int LONGEST_SIZED = 8000;
  private static final Set<Integer> DUPLICATE_KEY = Set.of(2601, 2627);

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

  @Override
  public Map<String, String> defaults() {
    return Map.of("applicationName", "Keyway", "sendTimeAsDatetime", "false");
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

  /** A name without a schema is looked for in the user's own, and then in dbo. */
  @Override
  public Catalog catalog(Session session) {
    return new Catalog(session) {
      @Override
      public List<TableName> unqualified(TableName place) throws SQLException {
        Map<String, TableName> tables = new LinkedHashMap<>();
        for (String schema : new LinkedHashSet<>(List.of(place.schema(), "dbo"))) {
          tables("", schema)
              .forEach(table -> tables.putIfAbsent(table.name().toLowerCase(Locale.ROOT), table));
        }
        return List.copyOf(tables.values());
      }
    };
  }

  /** A VARCHAR would silently store a question mark for a character outside its code page. */
  @Override
  public Table refine(Session session, Table table) throws SQLException {
    String catalog = table.name().catalog().isEmpty() ? "" : quote(table.name().catalog()) + ".";
    Map<String, String> pages = new HashMap<>();
    session
        .texts(
            Sql.of(
                "SELECT name, CAST(COLLATIONPROPERTY(collation_name, 'CodePage') AS int) FROM ",
                catalog,
                "sys.columns WHERE object_id = OBJECT_ID(",
                Value.text(table.name().sql(this)),
                ")"))
        .forEach(row -> pages.put(row.get(0), charset(row.get(1))));
    return table.map(
        column -> {
          String charset = pages.get(column.name());
          if (column.type().name().matches("char|varchar|text")
              && charset != null
              && Charset.isSupported(charset)) {
            return column.withType(column.type().withCharset(charset));
          }
          return column.type().name().matches("timestamp|rowversion")
              ? column.withFill(SqlColumn.Fill.COMPUTED)
              : column;
        });
  }

  private static String charset(String codePage) {
    return codePage.equals("850") ? "IBM850" : "windows-" + codePage;
  }

  @Override
  public String quote(String name) {
    return '[' + name.replace("]", "]]") + ']';
  }

  @Override
  public SqlType type(int code, String name, int precision, int scale) {
    SqlType type =
        super.type(
            code == DATETIMEOFFSET ? Types.TIMESTAMP_WITH_TIMEZONE : code,
            name,
            precision > LONGEST_SIZED ? 0 : precision,
            scale);
    return switch (name) {
      case "tinyint" -> type.as(Type.INT, SqlType.Form.UNSIGNED, Byte.SIZE);
      case "uniqueidentifier" -> type.as(Type.UUID, SqlType.Form.PLAIN, 0);
      case "nchar", "nvarchar" -> type.withCharset(ColumnCoercion.UTF_16);
      case "text", "ntext", "xml", "sql_variant" -> type.as(Type.TEXT, SqlType.Form.OPAQUE, 0);
      default -> type;
    };
  }

  @Override
  public String declare(Type type) {
    return switch (type.kind()) {
      case TEXT -> "NVARCHAR(MAX)";
      case BOOLEAN -> "BIT";
      case TIMESTAMP -> "DATETIME2";
      case TIMESTAMPTZ -> "DATETIMEOFFSET";
      case UUID -> "UNIQUEIDENTIFIER";
      case BYTES -> "VARBINARY(MAX)";
      default -> super.declare(type);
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

  private static String unicode(String text) {
    return "CAST(" + text + " AS NVARCHAR(MAX))";
  }

  @Override
  public String exactly(String text) {
    return "CAST(" + unicode(text) + " AS VARBINARY(MAX))";
  }

  /** A DATETIME counts in 300ths of a second, and equals no bound value until it is rounded. */
  @Override
  public String searched(SqlColumn column) {
    return column.type().name().equals("datetime")
        ? "CAST(" + quote(column.name()) + " AS DATETIME2(3))"
        : super.searched(column);
  }

  /** An IMAGE cannot be compared, and zeros at the end of bytes count only before a mark. */
  @Override
  public String differ(String left, String right, SqlType type) {
    if (type.kind() == Type.Kind.BYTES) {
      String marked = "CAST(%s AS VARBINARY(MAX)) + 0x01";
      return super.differ(marked.formatted(left), marked.formatted(right), type);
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
          ("DECLARE @result int; EXEC @result = sp_getapplock @Resource = '%s', @LockMode = 'Exclusive', @LockOwner = 'Session', @LockTimeout = %s;"
                  + " IF @result < 0 THROW 50000, 'another run has been writing to the table for too long', 1;")
              .formatted(table.lockName(), LOCK_WAIT.toMillis()));
    }
  }

  @Override
  public Loader loader(List<SqlColumn> columns) {
    return new BulkCopyLoader(columns);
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
}
