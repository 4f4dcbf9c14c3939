package dev.keyway.jdbc.sql;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import java.io.Serializable;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A table or a view, as it stood when it was described.
 *
 * @param primaryKey positions among the columns
 */
public record Table(
    TableName name, List<SqlColumn> columns, int[] primaryKey, boolean takesBulkLoads)
    implements Serializable {
  public Schema schema() {
    return SqlColumn.schema(columns);
  }

  public Table map(UnaryOperator<SqlColumn> change) {
    return new Table(name, columns.stream().map(change).toList(), primaryKey, takesBulkLoads);
  }

  /** The column that a setting names. */
  public SqlColumn column(String column) {
    return columns.get(schema().require(column, "the table " + name.name()));
  }

  /** The same, for a column that is to be given values. */
  public SqlColumn writable(String column) {
    SqlColumn found = column(column);
    if (found.fill() == SqlColumn.Fill.COMPUTED) {
      throw KeywayException.invalid(
          "the database computes the column %s of %s, so it takes no value; leave it out"
              .formatted(KeywayException.quote(found.name()), name.name()));
    }
    return found;
  }
}
