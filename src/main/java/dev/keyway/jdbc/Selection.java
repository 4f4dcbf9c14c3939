package dev.keyway.jdbc;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Batch;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.Table;
import dev.keyway.jdbc.sql.UserSql;
import java.io.Serializable;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a table that meet a condition, or those of a query.
 *
 * @param name what a message calls it
 * @param table null for a query
 * @param where for a table, if it has one
 * @param query null for a table
 * @param filterable whether SQL can be put round it
 */
public record Selection(
    Database database,
    String name,
    List<SqlColumn> columns,
    @Nullable Table table,
    @Nullable Sql where,
    @Nullable Sql query,
    boolean filterable)
    implements Serializable {
  /** Whether its rows come from a procedure, which should run no more often than it must. */
  public boolean callsProcedure() {
    return query != null
        && !filterable
        && UserSql.all(query.text(), database.dialect()).stream().anyMatch(UserSql::callsProcedure);
  }

  /** What follows FROM. */
  Sql from() {
    return table != null
        ? Sql.of(table.name().sql(database.dialect()))
        : Sql.of("(", requireNonNull(query), ") keyway_source");
  }

  /** A query of its rows that also meet a condition. It must be filterable. */
  public Sql select(String list, @Nullable Sql condition) {
    return Sql.of(
        "SELECT ", list.isEmpty() ? "1" : list, " FROM ", from(), Sql.where(where, condition));
  }

  public void read(
      Session session, int[] positions, @Nullable Sql condition, Consumer<Batch> consumer)
      throws SQLException {
    read(session, positions, SqlColumn.select(columns, positions), condition, consumer);
  }

  /**
   * Streams some columns of the rows that meet a condition. Origins are row numbers.
   *
   * @param as the columns at those positions, with the types to read them as
   */
  public void read(
      Session session,
      int[] positions,
      List<SqlColumn> as,
      @Nullable Sql condition,
      Consumer<Batch> consumer)
      throws SQLException {
    Dialect dialect = session.dialect();
    if (query != null && condition == null) {
      // As it was written, because a query round it need not keep its order.
      dialect.read(session, query, new ResultReader(dialect, as, positions), consumer);
    } else {
      session.read(select(dialect.list(as), condition), as, consumer);
    }
  }
}
