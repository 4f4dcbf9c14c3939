package dev.keyway.jdbc.dialect;

import dev.keyway.data.Column;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.expression.syntax.SqlScanner;
import dev.keyway.io.Storage;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Drivers;
import dev.keyway.jdbc.Loader;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.TransactionMark;
import dev.keyway.jdbc.ValuesLoader;
import dev.keyway.jdbc.sql.DialectFeature;
import dev.keyway.jdbc.sql.JoinedUpdate;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.SqlType;
import dev.keyway.jdbc.sql.Table;
import dev.keyway.jdbc.sql.TableName;
import dev.keyway.jdbc.sql.Values;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** SQLite. Dates and times are ISO 8601 text, and a moment is in UTC. */
public final class SqliteDialect extends Dialect {
  private static final Pattern FILE =
      Pattern.compile("(jdbc:sqlite:(?:file:)?+)([^?]*)(.*)", Pattern.DOTALL);

  public SqliteDialect() {
    super(
        new SqlScanner(SqlScanner.Rule.BACKTICKS, SqlScanner.Rule.BRACKETS),
        DialectFeature.LOCKS_BY_NAME,
        DialectFeature.READS_BLOCK_WRITES,
        DialectFeature.NESTED_LOOPS);
  }

  @Override
  protected boolean serves(String subprotocol) {
    return subprotocol.equals("sqlite");
  }

  @Override
  public Map<String, String> defaults() {
    return Map.of(
        "busy_timeout", Long.toString(LOCK_WAIT.toMillis()), "jdbc.get_generated_keys", "false");
  }

  @Override
  public String locate(String url, String folder) {
    Matcher file = FILE.matcher(url);
    if (!file.matches()
        || file.group(2).isEmpty()
        || file.group(2).startsWith(":")
        || url.contains("mode=memory")) {
      throw KeywayException.invalid(
          "SQLite needs a file here, as in jdbc:sqlite:warehouse.db, because each connection would get its own database in memory");
    }
    return file.group(1) + Drivers.locate(file.group(2), folder) + file.group(3);
  }

  /** The file of a located URL, with links followed if it exists. */
  private static Path file(String url) {
    String written = FILE.matcher(url).replaceFirst("$2");
    Path file =
        Path.of(
            url.startsWith("jdbc:sqlite:file:")
                ? URLDecoder.decode(
                    written.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"),
                    StandardCharsets.UTF_8)
                : written);
    try {
      return file.toRealPath();
    } catch (IOException absent) {
      return file;
    }
  }

  @Override
  public Optional<Path> singleWriterFile(String url) {
    return Optional.of(file(url));
  }

  @Override
  public String withoutCreating(String url) {
    return Files.notExists(file(url)) ? "jdbc:sqlite::memory:" : url;
  }

  @Override
  public boolean isEmbedded(String url) {
    return true;
  }

  @Override
  public Connection connect(String url, Properties properties) throws SQLException {
    try {
      Path folder = file(url).getParent();
      if (folder != null && !Files.isDirectory(folder)) {
        Files.createDirectories(folder);
      }
    } catch (IOException e) {
      throw new SQLException(Storage.explain(e), e);
    }
    return Drivers.connect("org.sqlite.JDBC", "sqlite-jdbc.jar", url, properties);
  }

  @Override
  public String identify(Session session) throws SQLException {
    String file = session.text(Sql.of("SELECT file FROM pragma_database_list WHERE name = 'main'"));
    return file.isEmpty() ? session.database().id() : file;
  }

  /** A lone INTEGER PRIMARY KEY is the row's id, which SQLite fills in. */
  @Override
  public Table refine(Session session, Table table) {
    if (table.primaryKey().length != 1) {
      return table;
    }
    SqlColumn key = table.columns().get(table.primaryKey()[0]);
    return table.map(
        column ->
            column.equals(key) && key.type().name().equals("integer")
                ? column.withFill(SqlColumn.Fill.IDENTITY)
                : column);
  }

  @Override
  public SqlType type(int code, String name, int precision, int scale) {
    return SqliteTypes.named(name, precision, scale);
  }

  @Override
  public String declare(Type type) {
    return switch (type.kind()) {
      case TEXT, DECIMAL, UUID -> type.toString();
      default -> super.declare(type);
    };
  }

  @Override
  public List<SqlColumn> describe(Session session, Sql query) throws SQLException {
    return SqliteTypes.describe(session, query);
  }

  @Override
  public Values.Reader reader(SqlType type) {
    return SqliteTypes.reader(type);
  }

  @Override
  public void bind(PreparedStatement statement, int index, Column column, int row)
      throws SQLException {
    Type.Kind kind = column.type().kind();
    if (Values.isTemporal(kind)) {
      statement.setString(index, Values.spell(column, row));
    } else if (kind == Type.Kind.DECIMAL && !column.isNull(row)) {
      BigDecimal value = column.getDecimal(row).stripTrailingZeros();
      if (value.scale() <= 0 && value.toBigInteger().bitLength() < Long.SIZE) {
        statement.setLong(index, value.longValue());
      } else {
        statement.setDouble(index, value.doubleValue());
      }
    } else if (kind == Type.Kind.DOUBLE && Double.isNaN(column.getDouble(row))) {
      throw KeywayException.failed(
          "SQLite would store NaN as NULL; filter such rows out, or make the value NULL first");
    } else {
      super.bind(statement, index, column, row);
    }
  }

  @Override
  public String byteLength(String value, SqlType type) {
    return "LENGTH(CAST(" + value + " AS BLOB))";
  }

  @Override
  public String isUnusual(String text) {
    return byteLength(text, SqlType.TEXT) + " <> LENGTH(RTRIM(" + text + "))";
  }

  @Override
  public String exactly(String text) {
    return text + " COLLATE BINARY";
  }

  /** There is one lock for the whole file. A transaction that has read could not wait for it. */
  @Override
  public void lock(Session session, List<TableName> tables) throws SQLException {
    session.execute("COMMIT");
    session.execute("BEGIN IMMEDIATE");
  }

  @Override
  public Loader loader(List<SqlColumn> columns) {
    return new ValuesLoader(columns, Map.of());
  }

  @Override
  public Sql update(JoinedUpdate update) {
    return update.withFrom();
  }

  @Override
  public boolean isRefusal(SQLException e) {
    return true;
  }

  @Override
  public boolean isDuplicateKey(SQLException e) {
    return String.valueOf(e.getMessage()).contains("UNIQUE constraint failed");
  }

  @Override
  public boolean hasNamedLocks() {
    return false;
  }

  /** It has no procedures, and a trigger that rolls back fails its statement. */
  @Override
  public TransactionMark mark(Session session) {
    return TransactionMark.NEEDLESS;
  }
}
