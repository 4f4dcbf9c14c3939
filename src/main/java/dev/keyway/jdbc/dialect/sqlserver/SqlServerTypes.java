package dev.keyway.jdbc.dialect.sqlserver;

import dev.keyway.data.Type;
import dev.keyway.jdbc.sql.ColumnCoercion;
import dev.keyway.jdbc.sql.SqlType;
import java.sql.Types;
import java.util.List;
import java.util.Locale;
import java.util.UUID;

/** SQL Server's types, as its driver, its catalog and its descriptions of results name them. */
final class SqlServerTypes {
  /** The most UTF-16 units in an NVARCHAR that is not MAX. */
  static final int LONGEST_SIZED_TEXT = 4000;

  /** The most bytes in a VARCHAR or a VARBINARY that is not MAX. */
  static final int LONGEST_SIZED_BYTES = 8000;

  private SqlServerTypes() {}

  /**
   * A type as the driver describes it.
   *
   * @param code decides if the name is not a built-in one
   * @param precision digits, characters or bytes
   */
  static SqlType of(int code, String name, int precision, int scale) {
    SqlType type =
        SqlType.standard(
            standardCode(name, code), name, precision > LONGEST_SIZED_BYTES ? 0 : precision, scale);
    return switch (name) {
      case "tinyint" -> type.as(Type.INT, SqlType.Form.UNSIGNED, Byte.SIZE);
      case "uniqueidentifier" -> type.as(Type.UUID, SqlType.Form.PLAIN, 0);
      case "nchar", "nvarchar", "sysname" -> type.withCharset(ColumnCoercion.UTF_16);
      case "image" -> type.as(Type.BYTES, SqlType.Form.PLAIN, 0);
      case "sql_variant" ->
          type.as(Type.TEXT, SqlType.Form.OPAQUE, LONGEST_SIZED_TEXT)
              .withCharset(ColumnCoercion.UTF_16);
      default -> type;
    };
  }

  /**
   * A type as the server describes it.
   *
   * @param facts its name, with or without a size; its bytes, or -1 for MAX; its precision; its
   *     scale
   */
  static SqlType described(List<String> facts) {
    String name = facts.get(0).split("\\(", 2)[0].toLowerCase(Locale.ROOT);
    int bytes = Math.max(0, Integer.parseInt(facts.get(1)));
    int size =
        switch (name) {
          case "nchar", "nvarchar", "sysname" -> bytes / 2;
          case "decimal", "numeric", "money", "smallmoney" -> Integer.parseInt(facts.get(2));
          default -> bytes;
        };
    return of(Types.OTHER, name, size, Integer.parseInt(facts.get(3)));
  }

  private static int standardCode(String name, int otherwise) {
    return switch (name) {
      case "bit" -> Types.BIT;
      case "tinyint" -> Types.TINYINT;
      case "smallint" -> Types.SMALLINT;
      case "int" -> Types.INTEGER;
      case "bigint" -> Types.BIGINT;
      case "decimal", "numeric", "money", "smallmoney" -> Types.DECIMAL;
      case "real" -> Types.REAL;
      case "float" -> Types.DOUBLE;
      case "date" -> Types.DATE;
      case "time" -> Types.TIME;
      case "datetime", "datetime2", "smalldatetime" -> Types.TIMESTAMP;
      case "datetimeoffset" -> Types.TIMESTAMP_WITH_TIMEZONE;
      case "char", "nchar" -> Types.CHAR;
      case "varchar", "nvarchar", "sysname" -> Types.VARCHAR;
      case "text", "ntext", "xml", "json" -> Types.CLOB;
      case "binary", "varbinary", "timestamp", "rowversion", "hierarchyid" -> Types.VARBINARY;
      default -> otherwise;
    };
  }

  /** The type that a new table's column gets. */
  static String declare(Type type) {
    return switch (type.kind()) {
      case TEXT -> "NVARCHAR(MAX)";
      case BOOLEAN -> "BIT";
      case INT -> "BIGINT";
      case DOUBLE -> "FLOAT";
      case DECIMAL -> type.precision() > 0 ? type.toString() : "DECIMAL(38,10)";
      case DATE -> "DATE";
      case TIME -> "TIME";
      case TIMESTAMP -> "DATETIME2";
      case TIMESTAMPTZ -> "DATETIMEOFFSET";
      case UUID -> "UNIQUEIDENTIFIER";
      case BYTES -> "VARBINARY(MAX)";
    };
  }
}
