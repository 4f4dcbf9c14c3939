package dev.keyway.jdbc.sql;

import dev.keyway.data.Type;
import java.io.Serializable;
import java.sql.Types;
import org.jspecify.annotations.Nullable;

/**
 * A column's type in its database.
 *
 * @param type what Keyway reads it as, and converts values to
 * @param name the database's own name for it, in lower case
 * @param size the most characters or bytes, 0 for any number; an int's bits; or the digits of a
 *     fraction of a second
 * @param charset the characters that text may hold, as Java or {@link ColumnCoercion} names them;
 *     null for all
 */
public record SqlType(Type type, Form form, String name, int size, @Nullable String charset)
    implements Serializable {

  public static final SqlType TEXT = new SqlType(Type.TEXT, Form.PLAIN, "text", 0);
  public static final SqlType BIGINT = new SqlType(Type.INT, Form.PLAIN, "int8", Long.SIZE);

  /** How the database holds the values. */
  public enum Form {
    PLAIN,
    /** Text that is padded with spaces. */
    PADDED,
    /** An int that is never negative. */
    UNSIGNED,
    /** A double that is held in four bytes. */
    SINGLE,
    /** A decimal that is held as a double. */
    FLOATING,
    /** A value that is held as text, in any spelling. */
    SPELLED,
    /** A type that Keyway does not have, which is read and written as text. */
    OPAQUE,
    /** A type that cannot be read or written. */
    UNSUPPORTED
  }

  public SqlType(Type type, Form form, String name, int size) {
    this(type, form, name, size, null);
  }

  public SqlType as(Type newType, Form newForm, int newSize) {
    return new SqlType(newType, newForm, name, newSize, charset);
  }

  public SqlType withCharset(@Nullable String newCharset) {
    return new SqlType(type, form, name, size, newCharset);
  }

  public Type.Kind kind() {
    return type.kind();
  }

  /** Whether the database itself holds it as text. */
  public boolean isText() {
    return kind() == Type.Kind.TEXT && (form == Form.PLAIN || form == Form.PADDED);
  }

  /** A decimal of a declared size, or of any size if Keyway cannot have that one. */
  public static Type decimal(int precision, int scale) {
    boolean isFixed =
        precision >= 1 && precision <= Type.MAX_PRECISION && scale >= 0 && scale <= precision;
    return isFixed ? Type.decimal(precision, scale) : Type.DECIMAL;
  }

  /** What JDBC's own description of a type means. */
  public static SqlType standard(int code, String name, int precision, int scale) {
    int length = precision < 0 || precision >= 1_000_000_000 ? 0 : precision;
    int fraction = Math.max(0, Math.min(9, scale));
    SqlType text = new SqlType(Type.TEXT, Form.PLAIN, name, length);
    return switch (code) {
      case Types.CHAR, Types.NCHAR -> text.as(Type.TEXT, Form.PADDED, length);
      case Types.VARCHAR, Types.NVARCHAR, Types.LONGVARCHAR, Types.LONGNVARCHAR -> text;
      case Types.CLOB, Types.NCLOB, Types.SQLXML, Types.NULL, Types.TIME_WITH_TIMEZONE ->
          text.as(Type.TEXT, Form.OPAQUE, 0);
      case Types.BIT, Types.BOOLEAN -> text.as(Type.BOOLEAN, Form.PLAIN, 0);
      case Types.TINYINT -> text.as(Type.INT, Form.PLAIN, Byte.SIZE);
      case Types.SMALLINT -> text.as(Type.INT, Form.PLAIN, Short.SIZE);
      case Types.INTEGER -> text.as(Type.INT, Form.PLAIN, Integer.SIZE);
      case Types.BIGINT -> text.as(Type.INT, Form.PLAIN, Long.SIZE);
      case Types.NUMERIC, Types.DECIMAL -> text.as(decimal(precision, scale), Form.PLAIN, 0);
      case Types.REAL -> text.as(Type.DOUBLE, Form.SINGLE, 0);
      case Types.FLOAT, Types.DOUBLE -> text.as(Type.DOUBLE, Form.PLAIN, 0);
      case Types.DATE -> text.as(Type.DATE, Form.PLAIN, 0);
      case Types.TIME -> text.as(Type.TIME, Form.PLAIN, fraction);
      case Types.TIMESTAMP -> text.as(Type.TIMESTAMP, Form.PLAIN, fraction);
      case Types.TIMESTAMP_WITH_TIMEZONE -> text.as(Type.TIMESTAMPTZ, Form.PLAIN, fraction);
      case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB ->
          text.as(Type.BYTES, Form.PLAIN, length);
      default -> text.as(Type.TEXT, Form.UNSUPPORTED, 0);
    };
  }
}
