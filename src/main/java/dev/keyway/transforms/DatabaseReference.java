package dev.keyway.transforms;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Variables;
import dev.keyway.io.Source;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.read.DatabaseSource;
import dev.keyway.transforms.row.Checks;
import org.jspecify.annotations.Nullable;

/** A table or a query, from {@link JdbcConnection#table} or {@link JdbcConnection#query}. */
public final class DatabaseReference extends StoredReference {
  private static final long serialVersionUID = 1L;

  private final Database database;
  private final @Nullable String table;
  private final @Nullable String sql;
  private final @Nullable String partitionBy;

  /** The SQL is a table's condition or, with no table, the query. */
  DatabaseReference(
      Database database,
      @Nullable String table,
      @Nullable String sql,
      @Nullable String partitionBy) {
    this.database = database;
    this.table = table;
    this.sql = sql;
    this.partitionBy = partitionBy;
  }

  /**
   * Keeps the table's rows that meet a SQL condition, in which {@code :name} binds a {@link
   * Lookup#withParameter parameter}.
   */
  public DatabaseReference withWhere(String condition) {
    Checks.that(table != null, "withWhere belongs with a table; put the condition in the query");
    return new DatabaseReference(
        database, table, Checks.text("a condition", condition), partitionBy);
  }

  /**
   * Checks the column, and still reads by one query.
   *
   * @deprecated parts must share a snapshot, or a row that changes is lost or doubled, and a
   *     transform cannot keep one open until its job runs. To read a table that nothing changes in
   *     parallel, look up in the rows of {@code JdbcIO.readWithPartitions}.
   */
  @Deprecated
  public DatabaseReference withPartitionBy(String column) {
    return new DatabaseReference(
        database, table, sql, Checks.text("a column to partition by", column));
  }

  @Override
  String name() {
    return table == null ? "the query" : table;
  }

  @Override
  Source open(Variables variables) {
    return table == null
        ? DatabaseSource.query(database, requireNonNull(sql), partitionBy, variables)
        : DatabaseSource.table(database, table, sql, partitionBy, variables);
  }
}
