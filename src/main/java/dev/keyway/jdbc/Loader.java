package dev.keyway.jdbc;

import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.spill.Batches;
import java.io.Serializable;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;

/** A database's quickest way to insert rows, whose values already fit the columns. */
public class Loader implements Serializable {
  private static final long serialVersionUID = 1L;

  public final List<SqlColumn> columns;

  public Loader(List<SqlColumn> columns) {
    this.columns = List.copyOf(columns);
  }

  /**
   * Whether it has a quicker way than a {@link #statement} for each row, as every subclass does.
   */
  public final boolean isBulk() {
    return getClass() != Loader.class;
  }

  /** An INSERT of one row. */
  public final String statement(Dialect dialect, String table) {
    String values =
        columns.stream()
            .map(column -> dialect.placeholder(column.type()))
            .collect(Collectors.joining(", ", "VALUES (", ")"));
    return dialect.insert(table, columns, Sql.of(values)).text();
  }

  /** Loads a destination, whose constraints may be quicker to check for so many rows together. */
  public void loadDestination(Session session, String table, Batches rows, long count)
      throws SQLException {
    load(session, table, rows);
  }

  /** Inserts the rows in their order, within the session's transaction. */
  public void load(Session session, String table, Batches rows) throws SQLException {
    Dialect dialect = session.dialect();
    try (PreparedStatement insert =
        session.connection().prepareStatement(statement(dialect, table))) {
      rows.forEach(
          batch -> {
            for (int row = 0; row < batch.size(); row++) {
              dialect.bindRow(insert, 0, batch, row);
              insert.addBatch();
            }
            insert.executeBatch();
          });
    }
  }
}
