package dev.keyway.jdbc.dialect;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.expression.syntax.SqlScanner;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Drivers;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.TransactionMark;
import dev.keyway.jdbc.sql.ColumnCoercion;
import dev.keyway.jdbc.sql.DialectFeature;
import dev.keyway.jdbc.sql.Sequence;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.SqlType;
import dev.keyway.jdbc.sql.TableName;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** H2, embedded or as a server. */
public final class H2Dialect extends Dialect {
  private static final Pattern FILE =
      Pattern.compile("jdbc:h2:(?:file:)?+(?!~|[a-zA-Z]{2,}:)([^;]+)(.*)", Pattern.DOTALL);
  private static final int FILE_IN_USE = 90_020;
  private static final Duration FILE_WAIT = Duration.ofMinutes(10);

  public H2Dialect() {
    super(
        new SqlScanner(
            SqlScanner.Rule.BACKTICKS,
            SqlScanner.Rule.NESTED_COMMENTS,
            SqlScanner.Rule.DOLLAR_QUOTES),
        DialectFeature.DDL_COMMITS,
        DialectFeature.DESCRIBES_PARAMETERS,
        DialectFeature.NESTED_LOOPS);
  }

  @Override
  protected boolean serves(String subprotocol) {
    return subprotocol.equals("h2");
  }

  @Override
  public String locate(String url, String folder) {
    if (url.matches("jdbc:h2:mem:(;.*)?")) {
      throw KeywayException.invalid(
          "an H2 database in memory needs a name, as in jdbc:h2:mem:work");
    }
    Matcher file = FILE.matcher(url);
    return file.matches()
        ? "jdbc:h2:" + Drivers.locate(file.group(1), folder) + file.group(2)
        : url;
  }

  @Override
  public String withoutCreating(String url) {
    String home = Matcher.quoteReplacement(System.getProperty("user.home", "~"));
    Matcher file = FILE.matcher(url.replaceFirst("^jdbc:h2:(?:file:)?~", "jdbc:h2:" + home));
    if (!file.matches() || !Files.notExists(Path.of(file.group(1) + ".mv.db"))) {
      return url;
    }
    return "jdbc:h2:mem:"
        + Database.digest(file.group(1))
        + file.group(2).replaceAll("(?i);(?:AUTO_SERVER\\w*|FILE_LOCK)=[^;]*", "");
  }

  @Override
  public boolean isEmbedded(String url) {
    return !url.startsWith("jdbc:h2:tcp:") && !url.startsWith("jdbc:h2:ssl:");
  }

  /** One process at a time can open a file, so runs wait for each other here. */
  @Override
  public Connection connect(String url, Properties properties) throws SQLException {
    long deadline = System.nanoTime() + FILE_WAIT.toNanos();
    for (int attempt = 0; ; attempt++) {
      try {
        return Drivers.connect("org.h2.Driver", "h2.jar", url, properties);
      } catch (SQLException e) {
        if (e.getErrorCode() != FILE_IN_USE || System.nanoTime() - deadline > 0) {
          throw e;
        }
        if (attempt == 0) {
          LoggerFactory.getLogger(H2Dialect.class)
              .warn("Waiting for another process to close {}", url.split(";", 2)[0]);
        }
        Drivers.pause();
      }
    }
  }

  @Override
  public void initialize(Connection connection, String url) throws SQLException {
    String settings = url.toUpperCase(Locale.ROOT);
    if (!settings.contains(";TIME ZONE=")) {
      Drivers.execute(connection, "SET TIME ZONE 'UTC'");
    }
    if (!settings.contains(";LOCK_TIMEOUT=")) {
      Drivers.execute(connection, "SET LOCK_TIMEOUT " + LOCK_WAIT.toMillis());
    }
  }

  @Override
  public String identify(Session session) throws SQLException {
    return super.identify(session).split(";", 2)[0];
  }

  @Override
  public SqlType type(int code, String name, int precision, int scale) {
    SqlType type = super.type(code, name, precision, scale);
    if (code != Types.ARRAY && (name.startsWith("enum") || name.startsWith("interval"))) {
      return type.as(Type.TEXT, SqlType.Form.OPAQUE, 0);
    }
    return switch (name) {
      case "uuid" -> type.as(Type.UUID, SqlType.Form.PLAIN, 0);
      case "real" -> type.as(Type.DOUBLE, SqlType.Form.SINGLE, 0);
      case "decfloat" -> type.as(Type.DECIMAL, SqlType.Form.PLAIN, 0);
      case "json" -> type.as(Type.TEXT, SqlType.Form.OPAQUE, 0);
      default -> type.isText() ? type.withCharset(ColumnCoercion.UTF_16) : type;
    };
  }

  @Override
  public String declare(Type type) {
    return switch (type.kind()) {
      case TEXT -> "VARCHAR";
      case DECIMAL -> type.precision() > 0 ? type.toString() : "DECFLOAT";
      case TIME -> "TIME(9)";
      case TIMESTAMP -> "TIMESTAMP(9)";
      case TIMESTAMPTZ -> "TIMESTAMP(9) WITH TIME ZONE";
      case UUID -> "UUID";
      case BYTES -> "VARBINARY";
      default -> super.declare(type);
    };
  }

  /** Without FORMAT JSON, H2 would store a document as one JSON string. */
  @Override
  public String placeholder(SqlType type) {
    return type.name().equals("json") ? "? FORMAT JSON" : "?";
  }

  @Override
  public String exactly(String text) {
    return "STRINGTOUTF8(" + text + ")";
  }

  /** H2 has no named locks, so runs lock rows of a table that lasts until the database closes. */
  @Override
  public void lock(Session session, List<TableName> tables) throws SQLException {
    if (!tables.isEmpty()) {
      synchronized (H2Dialect.class) {
        session.execute(
            "CREATE GLOBAL TEMPORARY TABLE IF NOT EXISTS PUBLIC.KEYWAY_LOCKS (NAME VARCHAR PRIMARY KEY)");
      }
    }
    for (TableName table : tables) {
      session.update(
          Sql.of(
              "MERGE INTO PUBLIC.KEYWAY_LOCKS KEY (NAME) VALUES (",
              Value.text(table.lockName()),
              ")"));
    }
  }

  @Override
  public String overridingIdentity() {
    return "OVERRIDING SYSTEM VALUE ";
  }

  @Override
  public String createTemporary(Session session, String name, String selectList, String from)
      throws SQLException {
    session.execute(
        "CREATE CACHED LOCAL TEMPORARY TABLE "
            + name
            + " AS SELECT "
            + selectList
            + " FROM "
            + from);
    return name;
  }

  @Override
  public void limitLockWait(Session session, Duration limit) throws SQLException {
    session.execute("SET LOCK_TIMEOUT " + limit.toMillis());
  }

  @Override
  public boolean hasNamedLocks() {
    return true;
  }

  /** Unlike H2's other DDL, these statements do not commit. */
  @Override
  public @Nullable Sequence sequence(Session session, TableName table, SqlColumn column)
      throws SQLException {
    if (column.fill() == SqlColumn.Fill.IDENTITY) {
      return Sequence.of(
          session.texts(
              Sql.of(
                  "SELECT IDENTITY_BASE, IDENTITY_INCREMENT FROM INFORMATION_SCHEMA.COLUMNS WHERE IDENTITY_BASE IS NOT NULL AND TABLE_SCHEMA = ",
                  Value.text(table.schema()),
                  " AND TABLE_NAME = ",
                  Value.text(table.name()),
                  " AND COLUMN_NAME = ",
                  Value.text(column.name()))),
          next ->
              "ALTER TABLE %s ALTER COLUMN %s RESTART WITH %s"
                  .formatted(table.sql(this), quote(column.name()), next));
    }
    String name = inDefault(session, table, column, "NEXT VALUE FOR (\".*\")");
    return name == null
        ? null
        : Sequence.of(
            session.texts(
                Sql.of(
                    "SELECT BASE_VALUE, INCREMENT FROM INFORMATION_SCHEMA.SEQUENCES WHERE BASE_VALUE IS NOT NULL",
                    " AND QUOTE_IDENT(SEQUENCE_SCHEMA) || '.' || QUOTE_IDENT(SEQUENCE_NAME) = ",
                    Value.text(name))),
            next -> "ALTER SEQUENCE " + name + " RESTART WITH " + next);
  }

  @Override
  public TransactionMark mark(Session session) throws SQLException {
    String table = session.newTemporaryName();
    return TransactionMark.row(
        session, table, "CREATE LOCAL TEMPORARY TABLE " + table + " (n INT) TRANSACTIONAL");
  }
}
