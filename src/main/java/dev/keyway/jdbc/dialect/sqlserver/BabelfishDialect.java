package dev.keyway.jdbc.dialect.sqlserver;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Names;
import dev.keyway.data.Type;
import dev.keyway.jdbc.Loader;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.TransactionMark;
import dev.keyway.jdbc.UndescribedResult;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.SqlType;
import dev.keyway.jdbc.sql.Table;
import dev.keyway.jdbc.sql.UserSql;
import dev.keyway.jdbc.sql.Values;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;

/** Babelfish for PostgreSQL 4.3, where it differs from the SQL Server that it imitates. */
final class BabelfishDialect extends SqlServerDialect {
  private static final int FRACTION_DIGITS = 6;

  /** Names the type of a result's unsized VARCHAR or TEXT, which may really be Unicode. */
  private static final String NARROWED = "narrowed text";

  /**
   * Its catalog has names in lower case, and it keeps six digits of a second whatever is declared.
   */
  @Override
  public Table refine(Session session, Table table) throws SQLException {
    List<String> spelled =
        SqlColumn.schema(describe(session, Sql.of("SELECT TOP 0 * FROM ", table.name().sql(this))))
            .names();
    return table.map(
        column -> {
          int position = Names.indexOf(column.name(), spelled);
          SqlType type = column.type();
          return new SqlColumn(
              position < 0 ? column.name() : spelled.get(position),
              Values.isTemporal(type.kind())
                  ? type.as(type.type(), type.form(), Math.min(FRACTION_DIGITS, type.size()))
                  : type,
              column.nullable(),
              column.fill(),
              column.exact());
        });
  }

  /** It describes no statement with parameters, so a query is run as far as its first row. */
  @Override
  List<SqlColumn> describeTyped(Session session, Sql query) throws SQLException {
    if (!UserSql.all(query.text(), this).stream().allMatch(UserSql::onlyReads)) {
      throw new UndescribedResult("Babelfish cannot describe a procedure or a batch");
    }
    try (PreparedStatement statement = session.prepare(query)) {
      statement.setMaxRows(1);
      try (ResultSet result = statement.executeQuery()) {
        return columns(result.getMetaData());
      }
    }
  }

  @Override
  public List<SqlColumn> columns(ResultSetMetaData result) throws SQLException {
    return super.columns(result).stream()
        .map(
            column -> {
              SqlType type = column.type();
              return type.name().matches("varchar|text") && type.size() == 0
                  ? column.withType(new SqlType(Type.TEXT, type.form(), NARROWED, 0))
                  : column;
            })
        .toList();
  }

  /** It sends CASE, CONCAT and some other expressions of Unicode text in a code page. */
  @Override
  public Values.Reader reader(SqlType type) {
    return !type.name().equals(NARROWED)
        ? super.reader(type)
        : (result, column, out) -> {
          String text = result.getString(column);
          if (text != null && text.indexOf('?') >= 0) {
            throw KeywayException.failed(
                KeywayException.quote(text)
                    + " may have lost characters, which Babelfish turns into question marks; put CAST(... AS NVARCHAR(MAX)) round this column in the query");
          }
          out.append(text);
        };
  }

  /** Its DATETIME holds milliseconds exactly, so a timestamp needs no cast. */
  @Override
  boolean standsForDatetime(Session session, Sql sql, int parameter) {
    return false;
  }

  /** Its cast to VARBINARY turns the characters outside a code page into question marks. */
  @Override
  public String exactly(String text) {
    return "pg_catalog.convert_to(" + unicode(text) + ", 'UTF8')";
  }

  @Override
  public String isUnusual(String text) {
    return "pg_catalog.octet_length(%1$s) <> LEN(%1$s)".formatted(unicode(text));
  }

  /**
   * Its bulk copy converts no value, so a date that is sent as text is stored as garbage. It also
   * skips triggers and foreign keys.
   */
  @Override
  public Loader loader(List<SqlColumn> columns) {
    return new StagedCopyLoader(columns);
  }

  /** A temporary table outlives a rollback in a procedure, so PostgreSQL is asked. */
  @Override
  public TransactionMark mark(Session session) throws SQLException {
    long id = session.count(Sql.of("SELECT pg_catalog.txid_current()"));
    return () ->
        !session
            .text(Sql.of("SELECT pg_catalog.txid_status(CAST(" + id + " AS BIGINT))"))
            .equals("aborted");
  }
}
