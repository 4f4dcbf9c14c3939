package dev.keyway.jdbc.dialect;

import dev.keyway.data.Column;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.expression.syntax.SqlScanner;
import dev.keyway.jdbc.Catalog;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Drivers;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.TransactionMark;
import dev.keyway.jdbc.sql.DialectFeature;
import dev.keyway.jdbc.sql.Sequence;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.SqlType;
import dev.keyway.jdbc.sql.TableName;
import dev.keyway.jdbc.sql.Values;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** Db2 11.1 and later, for Linux, Unix and Windows. Upserts need a user temporary table space. */
public final class Db2Dialect extends Dialect {
  public Db2Dialect() {
    super(new SqlScanner(), DialectFeature.OUT_PARAMETERS, DialectFeature.NESTED_LOOPS);
  }

  @Override
  protected boolean serves(String subprotocol) {
    return subprotocol.equals("db2");
  }

  /** The driver otherwise gives only an error's codes. */
  @Override
  public Map<String, String> defaults() {
    return Map.of("retrieveMessagesFromServerOnGetMessage", "true");
  }

  @Override
  public Connection connect(String url, Properties properties) throws SQLException {
    return Drivers.connect("com.ibm.db2.jcc.DB2Driver", "jcc.jar", url, properties);
  }

  /** The driver may pad the current schema's name with spaces. */
  @Override
  public Catalog catalog(Session session) {
    return new Catalog(session) {
      @Override
      public String currentSchema() throws SQLException {
        return super.currentSchema().stripTrailing();
      }
    };
  }

  @Override
  public SqlType type(int code, String name, int precision, int scale) {
    return name.equals("decfloat")
        ? super.type(Types.DECIMAL, name, 0, 0)
        : super.type(code, name, precision, scale);
  }

  @Override
  public String declare(Type type) {
    return switch (type.kind()) {
      case DECIMAL -> type.precision() > 0 ? type.toString() : "DECFLOAT(34)";
      case TIMESTAMP, TIMESTAMPTZ -> "TIMESTAMP(9)";
      default -> super.declare(type);
    };
  }

  /** Not every version of the driver knows {@code java.time}, so dates and times go as text. */
  @Override
  public Values.Reader reader(SqlType type) {
    return Values.isTemporal(type.kind()) ? Values::parse : super.reader(type);
  }

  @Override
  public void bind(PreparedStatement statement, int index, Column column, int row)
      throws SQLException {
    if (Values.isTemporal(column.type().kind())) {
      statement.setString(index, Values.spell(column, row));
    } else {
      super.bind(statement, index, column, row);
    }
  }

  @Override
  public String byteLength(String value, SqlType type) {
    return "CAST(" + super.byteLength(value, type) + " AS BIGINT)";
  }

  /** Db2 pads the shorter of two texts before it compares them. */
  @Override
  public String exactly(String text) {
    return "(" + text + " || '.')";
  }

  /** Large objects take no comparison operator. */
  @Override
  public String differ(String left, String right, SqlType type) {
    if (type.name().matches("blob|clob")) {
      return "(LENGTH(%1$s) <> LENGTH(%2$s) OR DBMS_LOB.COMPARE(%1$s, %2$s) <> 0)"
          .formatted(left, right);
    }
    return super.differ(left, right, type);
  }

  @Override
  public String createTemporary(Session session, String name, String selectList, String from)
      throws SQLException {
    String table = "SESSION." + name;
    session.execute(
        "DECLARE GLOBAL TEMPORARY TABLE "
            + table
            + " AS (SELECT "
            + selectList
            + " FROM "
            + from
            + ") WITH NO DATA ON COMMIT PRESERVE ROWS NOT LOGGED");
    return table;
  }

  @Override
  public void limitLockWait(Session session, Duration limit) throws SQLException {
    session.execute("SET CURRENT LOCK TIMEOUT " + limit.toSeconds());
  }

  @Override
  public boolean isLockTimeout(SQLException e) {
    return e.getErrorCode() == -911;
  }

  /**
   * The catalog tells only where the next cache of numbers starts, so this goes by the one in use.
   */
  @Override
  public @Nullable Sequence sequence(Session session, TableName table, SqlColumn column)
      throws SQLException {
    return Sequence.of(
        session.texts(
            Sql.of(
                "SELECT COALESCE(NEXTCACHEFIRSTVALUE, START) - CACHE * INCREMENT, INCREMENT FROM SYSCAT.COLIDENTATTRIBUTES WHERE TABSCHEMA = ",
                Value.text(table.schema()),
                " AND TABNAME = ",
                Value.text(table.name()),
                " AND COLNAME = ",
                Value.text(column.name()))),
        next ->
            "ALTER TABLE %s ALTER COLUMN %s RESTART WITH %s"
                .formatted(table.sql(this), quote(column.name()), next));
  }

  @Override
  public TransactionMark mark(Session session) throws SQLException {
    String table = "SESSION." + session.newTemporaryName();
    return TransactionMark.row(
        session,
        table,
        "DECLARE GLOBAL TEMPORARY TABLE " + table + " (n INT) ON COMMIT PRESERVE ROWS");
  }

  @Override
  public void createStaging(Session session, String name, String selectList, String from)
      throws SQLException {
    session.execute(
        "CREATE TABLE " + name + " AS (SELECT " + selectList + " FROM " + from + ") WITH NO DATA");
  }
}
