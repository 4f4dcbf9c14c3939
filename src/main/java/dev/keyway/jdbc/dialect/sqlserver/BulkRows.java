package dev.keyway.jdbc.dialect.sqlserver;

import com.microsoft.sqlserver.jdbc.ISQLServerBulkData;
import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Type;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.SqlType;
import dev.keyway.jdbc.sql.Values;
import java.sql.Types;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Batches as the driver's bulk copy reads them. Dates and times go as ISO 8601 text, which no zone
 * shifts.
 */
@SuppressWarnings("serial") // The driver's interface is Serializable, but this never travels.
final class BulkRows implements ISQLServerBulkData {
  private static final int LONGEST_SPELLED_VALUE = 40;

  private final List<SqlColumn> columns;
  private final Iterator<Batch> batches;
  private final boolean[] goesAsText;
  private Batch batch;
  private int row;

  /** No batch may be empty. */
  BulkRows(List<SqlColumn> columns, Iterator<Batch> batches) {
    this.columns = columns;
    this.batches = batches;
    batch = new BatchBuilder(SqlColumn.schema(columns), 1).build();
    goesAsText = new boolean[columns.size()];
    for (int i = 0; i < goesAsText.length; i++) {
      goesAsText[i] = getColumnType(i + 1) == Types.NVARCHAR;
    }
  }

  /** The type, in SQL, that a column's values are sent as. */
  String sentType(int column) {
    String size =
        getPrecision(column) == Integer.MAX_VALUE ? "MAX" : Integer.toString(getPrecision(column));
    return switch (getColumnType(column)) {
      case Types.NVARCHAR -> "NVARCHAR(" + size + ")";
      case Types.VARBINARY -> "VARBINARY(" + size + ")";
      default -> SqlServerTypes.declare(columns.get(column - 1).type().type());
    };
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
    int longest =
        type.kind() == Type.Kind.TEXT
            ? SqlServerTypes.LONGEST_SIZED_TEXT
            : SqlServerTypes.LONGEST_SIZED_BYTES;
    return switch (type.kind()) {
      case TEXT, BYTES ->
          type.size() == 0 || type.size() > longest ? Integer.MAX_VALUE : type.size();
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
      values[i] = goesAsText[i] ? batch.column(i).text(row) : batch.column(i).get(row);
    }
    return values;
  }

  @Override
  public boolean next() {
    if (++row >= batch.size() && batches.hasNext()) {
      batch = batches.next();
      row = 0;
    }
    return row < batch.size();
  }
}
