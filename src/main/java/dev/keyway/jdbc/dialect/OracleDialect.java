package dev.keyway.jdbc.dialect;

import dev.keyway.data.Column;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.expression.syntax.SqlScanner;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Drivers;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.TransactionMark;
import dev.keyway.jdbc.sql.DialectFeature;
import dev.keyway.jdbc.sql.JoinedUpdate;
import dev.keyway.jdbc.sql.Sequence;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.SqlType;
import dev.keyway.jdbc.sql.TableName;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** Oracle 18c and later. Its DATE has a time of day, and it stores empty text as NULL. */
public final class OracleDialect extends Dialect {
  private static final int BINARY_FLOAT = 100;
  private static final int BINARY_DOUBLE = 101;
  private static final int TIMESTAMP_WITH_ZONE = -101;
  private static final int TIMESTAMP_WITH_LOCAL_ZONE = -102;
  private static final int UNIQUE_CONSTRAINT = 1;
  private static final int MOST_DRAWN = 10_000_000;

  public OracleDialect() {
    super(
        new SqlScanner(SqlScanner.Rule.Q_QUOTES),
        DialectFeature.SLASH_ENDS_BLOCKS,
        DialectFeature.FIXED_JOIN_COLUMNS,
        DialectFeature.DDL_COMMITS,
        DialectFeature.OUT_PARAMETERS);
  }

  @Override
  protected boolean serves(String subprotocol) {
    return subprotocol.equals("oracle");
  }

  /** The driver otherwise sends a double as a NUMBER, which has no NaN and a smaller range. */
  @Override
  public Map<String, String> defaults() {
    return Map.of("SetFloatAndDoubleUseBinary", "true");
  }

  @Override
  public Connection connect(String url, Properties properties) throws SQLException {
    return Drivers.connect("oracle.jdbc.OracleDriver", "ojdbc11.jar", url, properties);
  }

  @Override
  public void initialize(Connection connection, String url) throws SQLException {
    Drivers.execute(connection, "ALTER SESSION SET TIME_ZONE = 'UTC'");
  }

  @Override
  public String identify(Session session) throws SQLException {
    return session.text(
        Sql.of(
            "SELECT SYS_CONTEXT('USERENV', 'DB_UNIQUE_NAME') || '/' || SYS_CONTEXT('USERENV', 'CON_NAME') FROM dual"));
  }

  @Override
  public SqlType type(int code, String name, int precision, int scale) {
    int standard =
        switch (code) {
          case BINARY_FLOAT -> Types.REAL;
          case BINARY_DOUBLE -> Types.DOUBLE;
          case TIMESTAMP_WITH_ZONE, TIMESTAMP_WITH_LOCAL_ZONE -> Types.TIMESTAMP_WITH_TIMEZONE;
          case Types.DATE -> Types.TIMESTAMP;
          default -> name.startsWith("interval") || name.equals("rowid") ? Types.CLOB : code;
        };
    return super.type(standard, name, precision, scale);
  }

  @Override
  public String declare(Type type) {
    return switch (type.kind()) {
      case TEXT -> "VARCHAR2(4000 CHAR)";
      case BOOLEAN -> "NUMBER(1)";
      case INT -> "NUMBER(19)";
      case DOUBLE -> "BINARY_DOUBLE";
      case DECIMAL -> type.precision() > 0 ? type.toString() : "NUMBER";
      case TIME -> "VARCHAR2(18)";
      case TIMESTAMP -> "TIMESTAMP(9)";
      case TIMESTAMPTZ -> "TIMESTAMP(9) WITH TIME ZONE";
      default -> super.declare(type);
    };
  }

  /** Not every version of the driver takes a NULL of JDBC's BOOLEAN. */
  @Override
  public void bind(PreparedStatement statement, int index, Column column, int row)
      throws SQLException {
    if (column.type().kind() == Type.Kind.BOOLEAN && column.isNull(row)) {
      statement.setNull(index, Types.NUMERIC);
    } else {
      super.bind(statement, index, column, row);
    }
  }

  @Override
  public boolean mayAlter(SqlType type) {
    return type.kind().isBytes() || super.mayAlter(type);
  }

  /** Beside a TIMESTAMP, which is what the driver binds, a DATE column is converted row by row. */
  @Override
  public Sql key(SqlColumn column, Value value) {
    return column.type().name().equals("date")
        ? Sql.of("CAST(", value, " AS DATE)")
        : super.key(column, value);
  }

  @Override
  public String byteLength(String value, SqlType type) {
    return (isLob(type) ? "DBMS_LOB.GETLENGTH(" : "LENGTHB(") + value + ")";
  }

  private static boolean isLob(SqlType type) {
    return type.name().endsWith("lob");
  }

  @Override
  public String isUnusual(String text) {
    return "(%1$s LIKE '%% ' OR ASCIISTR(%1$s) <> %1$s)".formatted(text);
  }

  /** A bound value is a VARCHAR2, beside which a CHAR keeps its padding. */
  @Override
  public String searched(SqlColumn column) {
    return column.unpadded(super.searched(column));
  }

  /** Text that is all spaces is NULL once it is trimmed, so a mark is put after it. */
  @Override
  public String differ(String left, String right, SqlType type) {
    if (isLob(type)) {
      return "DBMS_LOB.COMPARE(" + left + ", " + right + ") <> 0";
    }
    return type.isText()
        ? "RTRIM(%s) || '.' <> RTRIM(%s) || '.'".formatted(left, right)
        : left + " <> " + right;
  }

  @Override
  public String createTemporary(Session session, String name, String selectList, String from)
      throws SQLException {
    String table = "ORA$PTT_" + name;
    session.execute(
        "CREATE PRIVATE TEMPORARY TABLE "
            + table
            + " ON COMMIT PRESERVE DEFINITION AS SELECT "
            + selectList
            + " FROM "
            + from);
    return table;
  }

  @Override
  public Sql update(JoinedUpdate update) {
    return update.withMerge();
  }

  @Override
  public boolean isDuplicateKey(SQLException e) {
    return e.getErrorCode() == UNIQUE_CONSTRAINT;
  }

  /** ALTER would commit, so the numbers that are in the way are drawn. */
  @Override
  public @Nullable Sequence sequence(Session session, TableName table, SqlColumn column)
      throws SQLException {
    String draw = inDefault(session, table, column, "(\".*\"\\.\"?nextval\"?)");
    if (draw == null) {
      return null;
    }
    BigDecimal first = new BigDecimal(session.text(Sql.of("SELECT " + draw + " FROM dual")));
    BigDecimal second = new BigDecimal(session.text(Sql.of("SELECT " + draw + " FROM dual")));
    BigDecimal step = second.subtract(first);
    return new Sequence(
        second.add(step),
        step,
        next ->
            ("BEGIN FOR i IN 1 .. %s LOOP IF (%s - %s) / %s <= 1 THEN RETURN; END IF; END LOOP;"
                    + " RAISE_APPLICATION_ERROR(-20000, 'it is too far behind; use START WITH LIMIT VALUE'); END;")
                .formatted(MOST_DRAWN, next, draw, step.toPlainString()));
  }

  @Override
  public TransactionMark mark(Session session) throws SQLException {
    String table = "ORA$PTT_" + session.newTemporaryName();
    return TransactionMark.row(
        session,
        table,
        "CREATE PRIVATE TEMPORARY TABLE " + table + " (n INT) ON COMMIT PRESERVE DEFINITION");
  }
}
