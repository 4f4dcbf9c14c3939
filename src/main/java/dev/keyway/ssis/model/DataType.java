package dev.keyway.ssis.model;

import static dev.keyway.data.KeywayException.quote;

import dev.keyway.data.Type.Kind;
import java.util.Locale;

/**
 * An SSIS data type, reduced to what decides a translation.
 *
 * @param size a text's greatest length or a decimal's precision; {@link #UNKNOWN} without a limit
 * @param scale a decimal's digits after the point, or {@link #UNKNOWN}
 */
public record DataType(Kind kind, int size, int scale) {
  static final int UNKNOWN = Integer.MAX_VALUE;
  public static final DataType TEXT = of(Kind.TEXT);
  public static final DataType INT = of(Kind.INT);
  public static final DataType DOUBLE = of(Kind.DOUBLE);
  public static final DataType BOOLEAN = of(Kind.BOOLEAN);
  public static final DataType TIMESTAMP = of(Kind.TIMESTAMP);
  public static final DataType CURRENCY = new DataType(Kind.DECIMAL, 19, 4);

  public static DataType of(Kind kind) {
    return new DataType(kind, UNKNOWN, UNKNOWN);
  }

  public static DataType text(long length) {
    return new DataType(Kind.TEXT, (int) Math.min(length, UNKNOWN), UNKNOWN);
  }

  /** The type of a data flow's output column or external column. */
  public static DataType ofColumn(Xml column) {
    int size = Math.max(column.number("length"), column.number("precision"));
    return named(column.get("dataType"), size, column.number("scale"));
  }

  /** The type that SSIS calls {@code wstr} in a data flow and {@code DT_WSTR} in a cast. */
  public static DataType named(String name, int size, int scale) {
    return switch (name.toLowerCase(Locale.ROOT).replaceFirst("^dt_", "")) {
      case "str", "wstr" -> size > 0 ? text(size) : TEXT;
      case "text", "ntext", "empty", "null", "" -> TEXT;
      case "bool" -> BOOLEAN;
      case "i1", "i2", "i4", "i8", "ui1", "ui2", "ui4", "ui8" -> INT;
      case "r4", "r8" -> DOUBLE;
      case "cy" -> CURRENCY;
      case "numeric" -> new DataType(Kind.DECIMAL, size > 0 ? size : 38, scale);
      case "decimal" -> new DataType(Kind.DECIMAL, 29, scale);
      case "dbdate" -> of(Kind.DATE);
      case "dbtime", "dbtime2" -> of(Kind.TIME);
      case "date", "dbtimestamp", "dbtimestamp2", "filetime" -> TIMESTAMP;
      case "dbtimestampoffset" -> of(Kind.TIMESTAMPTZ);
      case "guid" -> of(Kind.UUID);
      case "bytes", "image" -> of(Kind.BYTES);
      default -> throw new Unsupported("the data type " + quote(name) + " is unknown");
    };
  }

  /** The type of a variable or a package parameter, which is stored as a COM variant's code. */
  public static DataType ofVariant(String code) {
    return switch (code) {
      case "2", "3", "16", "17", "18", "19", "20", "21" -> INT;
      case "4", "5" -> DOUBLE;
      case "6", "14" -> of(Kind.DECIMAL);
      case "7" -> TIMESTAMP;
      case "11" -> BOOLEAN;
      default -> TEXT;
    };
  }

  /** The type of a project parameter, which is stored as a .NET TypeCode. */
  public static DataType ofTypeCode(String code) {
    return switch (code) {
      case "3" -> BOOLEAN;
      case "5", "6", "7", "8", "9", "10", "11", "12" -> INT;
      case "13", "14" -> DOUBLE;
      case "15" -> of(Kind.DECIMAL);
      case "16" -> TIMESTAMP;
      default -> TEXT;
    };
  }

  /** A type that holds the values of both. */
  public static DataType wider(DataType a, DataType b) {
    if (a.kind() == b.kind()) {
      return new DataType(a.kind(), Math.max(a.size(), b.size()), Math.max(a.scale(), b.scale()));
    }
    return a.kind().compareTo(b.kind()) > 0 ? a : b;
  }

  public boolean is(Kind other) {
    return kind == other;
  }

  public boolean isNumber() {
    return kind == Kind.INT || isFractional();
  }

  public boolean isFractional() {
    return kind == Kind.DECIMAL || kind == Kind.DOUBLE;
  }

  public boolean hasDate() {
    return kind == Kind.DATE || kind == Kind.TIMESTAMP || kind == Kind.TIMESTAMPTZ;
  }

  /** The name in {@code types} and {@code params}. */
  public String keywayName() {
    return kind.name().toLowerCase(Locale.ROOT);
  }

  /** The name in a CAST. */
  public String sqlName() {
    return switch (kind) {
      case TEXT -> size == UNKNOWN ? "VARCHAR" : "VARCHAR(" + size + ")";
      case INT -> "BIGINT";
      case DECIMAL -> scale == UNKNOWN ? "DECIMAL" : "DECIMAL(" + size + ", " + scale + ")";
      case BYTES -> "VARBINARY";
      default -> kind.name();
    };
  }
}
