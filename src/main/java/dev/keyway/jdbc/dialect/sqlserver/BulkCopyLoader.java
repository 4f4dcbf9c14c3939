package dev.keyway.jdbc.dialect.sqlserver;

import com.microsoft.sqlserver.jdbc.ISQLServerBulkData;
import com.microsoft.sqlserver.jdbc.SQLServerBulkCopy;
import com.microsoft.sqlserver.jdbc.SQLServerBulkCopyOptions;
import dev.keyway.data.Batch;
import dev.keyway.data.Type;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Loader;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.SqlType;
import dev.keyway.jdbc.sql.Values;
import dev.keyway.spill.Batches;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Loads SQL Server by bulk copy, with the constraints, triggers and NULLs of an INSERT. */
public final class BulkCopyLoader extends Loader {
  private static final long serialVersionUID = 1L;

  public BulkCopyLoader(List<SqlColumn> columns) {
    super(columns);
  }

  /**
   * By default the driver skips constraints and triggers, replaces NULLs and gives up in a minute.
   */
  public SQLServerBulkCopyOptions options() throws SQLException {
    SQLServerBulkCopyOptions options = new SQLServerBulkCopyOptions();
    options.setCheckConstraints(true);
    options.setFireTriggers(true);
    options.setKeepNulls(true);
    options.setKeepIdentity(Dialect.hasIdentity(columns));
    options.setBulkCopyTimeout(0);
    return options;
  }

  @Override
  public void load(Session session, String table, Batches rows) throws SQLException {
    rows.forEach(
        batch -> {
          try (SQLServerBulkCopy copy = new SQLServerBulkCopy(session.connection())) {
            copy.setBulkCopyOptions(options());
            copy.setDestinationTableName(table);
            for (int i = 0; i < columns.size(); i++) {
              copy.addColumnMapping(i + 1, columns.get(i).name());
            }
            copy.writeToServer(new Data(columns, batch));
          }
        });
  }

  /** A batch as the driver reads it. Dates and times go as ISO 8601 text, which no zone shifts. */
  @SuppressWarnings("serial") // The driver's interface is Serializable, but this never travels.
  public static final class Data implements ISQLServerBulkData {
    private static final int LONGEST_SIZED_TEXT = 4000;
    private static final int LONGEST_SPELLED_VALUE = 40;

    private final List<SqlColumn> columns;
    private final Batch batch;
    private int row = -1;

    public Data(List<SqlColumn> columns, Batch batch) {
      this.columns = columns;
      this.batch = batch;
    }

    @Override
    public Set<Integer> getColumnOrdinals() {
      return IntStream.rangeClosed(1, columns.size())
          .boxed()
          .collect(Collectors.toCollection(TreeSet::new));
    }

    @Override
    public String getColumnName(int column) {
      return columns.get(column - 1).name();
    }

    @Override
    public int getColumnType(int column) {
      Type type = columns.get(column - 1).type().type();
      return switch (type.kind()) {
        case BOOLEAN -> Types.BIT;
        case INT, DOUBLE, DECIMAL, BYTES -> Values.code(type);
        case TEXT, UUID, DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> Types.NVARCHAR;
      };
    }

    @Override
    public int getPrecision(int column) {
      SqlType type = columns.get(column - 1).type();
      return switch (type.kind()) {
        case TEXT, BYTES ->
            type.size() == 0 || type.size() > LONGEST_SIZED_TEXT ? Integer.MAX_VALUE : type.size();
        case UUID, DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> LONGEST_SPELLED_VALUE;
        case BOOLEAN, INT, DOUBLE, DECIMAL -> type.type().precision();
      };
    }

    @Override
    public int getScale(int column) {
      return columns.get(column - 1).type().type().scale();
    }

    @Override
    public @Nullable Object[] getRowData() {
      @Nullable Object[] values = new Object[columns.size()];
      for (int i = 0; i < values.length; i++) {
        values[i] =
            getColumnType(i + 1) == Types.NVARCHAR
                ? batch.column(i).text(row)
                : batch.column(i).get(row);
      }
      return values;
    }

    @Override
    public boolean next() {
      return ++row < batch.size();
    }
  }
}
