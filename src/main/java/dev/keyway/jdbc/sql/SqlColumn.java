package dev.keyway.jdbc.sql;

import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/**
 * A column of a table or a result.
 *
 * @param exact whether it is known that the database holds only identical texts equal
 */
public record SqlColumn(String name, SqlType type, boolean nullable, Fill fill, boolean exact)
    implements Serializable {
  /** What a new row gets here if it brings no value. */
  public enum Fill {
    NOTHING,
    DEFAULT,
    IDENTITY,
    /** The database always works the value out, and takes none. */
    COMPUTED
  }

  /** A column of which only the type is known. */
  public SqlColumn(String name, SqlType type) {
    this(name, type, true, Fill.NOTHING, false);
  }

  public SqlColumn withType(SqlType newType) {
    return new SqlColumn(name, newType, nullable, fill, exact);
  }

  public SqlColumn withFill(Fill newFill) {
    return new SqlColumn(name, type, nullable, newFill, exact);
  }

  public SqlColumn allowingNull() {
    return new SqlColumn(name, type, true, fill, exact);
  }

  /** Whether the database may hold different texts equal here, such as "a" and "A". */
  public boolean mayFold() {
    return type.isText() && !exact;
  }

  /** An expression of this column's type, without the padding that the type may add. */
  public String unpadded(String value) {
    return type.form() == SqlType.Form.PADDED ? "RTRIM(" + value + ")" : value;
  }

  /** The column as the database holds it: as text, if its values can have many spellings. */
  public SqlColumn asStored() {
    return type.form() == SqlType.Form.SPELLED ? withType(SqlType.TEXT) : this;
  }

  /** Refuses a column whose values Keyway cannot carry. */
  public void requireSupported() {
    if (type.form() == SqlType.Form.UNSUPPORTED) {
      throw KeywayException.invalid(
          "column %s has the type %s, which Keyway cannot read or write; leave it out, or cast it in a query"
              .formatted(KeywayException.quote(name), type.name()));
    }
  }

  public static Schema schema(List<SqlColumn> columns) {
    return new Schema(
        columns.stream().map(column -> new Field(column.name, column.type.type())).toList());
  }

  public static List<SqlColumn> select(List<SqlColumn> columns, int... positions) {
    return Arrays.stream(positions).mapToObj(columns::get).toList();
  }
}
