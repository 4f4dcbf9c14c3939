package dev.keyway.jdbc;

import dev.keyway.data.Batch;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Type;
import dev.keyway.jdbc.sql.DialectFeature;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.SqlType;
import dev.keyway.jdbc.sql.TableName;
import dev.keyway.spill.Batches;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/**
 * A table that only one session sees, for rows on their way into another. Its columns have the
 * types and collations of that table's, allow NULL, and have names that no user's SQL means. A last
 * column holds a number.
 */
public final class TemporaryTable {
  private final Dialect dialect;
  private final String name;
  private final String alias;
  private final List<SqlColumn> columns;

  private TemporaryTable(String name, String alias, List<SqlColumn> columns, Dialect dialect) {
    this.dialect = dialect;
    this.name = name;
    this.alias = alias;
    this.columns = columns;
  }

  /** Makes one with some of a table's columns. It is DDL: see {@code TableLoad#prepare}. */
  public static TemporaryTable create(Session session, TableName like, List<SqlColumn> originals)
      throws SQLException {
    Dialect dialect = session.dialect();
    String alias = session.newTemporaryName();
    List<SqlColumn> columns = new ArrayList<>();
    originals.forEach(
        original -> columns.add(new SqlColumn(alias + "_" + columns.size(), original.type())));
    columns.add(new SqlColumn(alias + "_number", SqlType.BIGINT));
    String name =
        dialect.createTemporary(
            session, alias, selectList(dialect, originals, columns), noRows(dialect, like));
    return new TemporaryTable(name, alias, columns, dialect);
  }

  /**
   * Selects from {@link #noRows} some columns under new names, and a number for each name beyond.
   */
  public static String selectList(
      Dialect dialect, List<SqlColumn> originals, List<SqlColumn> named) {
    StringJoiner list = new StringJoiner(", ");
    for (int i = 0; i < named.size(); i++) {
      String value =
          i < originals.size() ? "t." + dialect.quote(originals.get(i).name()) : dialect.bigint();
      list.add(value + " AS " + dialect.quote(named.get(i).name()));
    }
    return list.toString();
  }

  /**
   * A table without its rows. The outer join sheds NOT NULL and identity, which some databases
   * would copy.
   */
  public static String noRows(Dialect dialect, TableName table) {
    return "%1$s d LEFT JOIN %1$s t ON 1 = 0 WHERE 1 = 0".formatted(table.sql(dialect));
  }

  String name() {
    return name;
  }

  /** The table with its alias, for a FROM clause. */
  public String from() {
    return name + " " + alias + "_t";
  }

  /** A column, as a query with {@link #from} calls it. */
  public String column(int position) {
    return alias + "_t." + dialect.quote(columns.get(position).name());
  }

  /** The columns from one position up to, but without, another. */
  public List<String> columns(int from, int to) {
    return IntStream.range(from, to).mapToObj(this::column).toList();
  }

  public String number() {
    return column(columns.size() - 1);
  }

  /** Indexes some columns, if the database needs that to join. It is DDL too. */
  public void index(Session session, int... positions) throws SQLException {
    if (dialect.has(DialectFeature.NESTED_LOOPS)) {
      dialect.index(session, name, SqlColumn.select(columns, positions));
    }
  }

  /** Loads rows that fit its columns, and have the number as their last. */
  public void load(Session session, Batches rows) throws SQLException {
    dialect.loader(columns).load(session, name, rows);
    dialect.analyze(session, name);
  }

  /** Adds the rows of a query that has all its columns, and returns how many they are. */
  public long insert(Session session, Sql query) throws SQLException {
    long rows = session.update(Sql.of("INSERT INTO ", name, " ", query));
    dialect.analyze(session, name);
    return rows;
  }

  /** The same rows with a last column that counts them from 0. */
  public static Batches numbered(Batches rows) {
    return rows.positioned().map(TemporaryTable::withNumbers);
  }

  /** The same rows with their origins as a last column. */
  public static Batch withNumbers(Batch batch) {
    ColumnBuilder numbers = new ColumnBuilder(Type.INT, batch.size());
    for (int row = 0; row < batch.size(); row++) {
      numbers.appendLong(batch.origin(row));
    }
    return batch.with(batch.width(), numbers.build());
  }
}
