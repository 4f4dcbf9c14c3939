package dev.keyway.jdbc.dialect.sqlserver;

import com.microsoft.sqlserver.jdbc.SQLServerBulkCopy;
import com.microsoft.sqlserver.jdbc.SQLServerBulkCopyOptions;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Loader;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.spill.Batches;
import java.sql.SQLException;
import java.util.List;

/** Loads a table by one bulk copy, with the constraints and triggers of an INSERT. */
final class BulkCopyLoader extends Loader {
  private static final long serialVersionUID = 1L;

  BulkCopyLoader(List<SqlColumn> columns) {
    super(columns);
  }

  /** Whether a NULL among these columns would be replaced by a default, unless NULLs are kept. */
  static boolean hasDefault(List<SqlColumn> columns) {
    return columns.stream()
        .anyMatch(column -> column.fill() == SqlColumn.Fill.DEFAULT && column.nullable());
  }

  /** By default the driver skips constraints and triggers, and gives up in a minute. */
  SQLServerBulkCopyOptions options() throws SQLException {
    SQLServerBulkCopyOptions options = plainOptions();
    options.setCheckConstraints(true);
    options.setFireTriggers(true);
    options.setKeepNulls(hasDefault(columns));
    options.setKeepIdentity(Dialect.hasIdentity(columns));
    return options;
  }

  static SQLServerBulkCopyOptions plainOptions() throws SQLException {
    SQLServerBulkCopyOptions options = new SQLServerBulkCopyOptions();
    options.setBulkCopyTimeout(0);
    return options;
  }

  @Override
  public void load(Session session, String table, Batches rows) throws SQLException {
    try (BatchQueue batches = new BatchQueue(rows)) {
      if (batches.hasNext()) {
        copy(session, table, new BulkRows(columns, batches), options());
      }
    }
  }

  static void copy(Session session, String table, BulkRows rows, SQLServerBulkCopyOptions options)
      throws SQLException {
    try (SQLServerBulkCopy copy = new SQLServerBulkCopy(session.connection())) {
      copy.setBulkCopyOptions(options);
      copy.setDestinationTableName(table);
      for (int column : rows.getColumnOrdinals()) {
        copy.addColumnMapping(column, rows.getColumnName(column));
      }
      copy.writeToServer(rows);
    }
  }
}
