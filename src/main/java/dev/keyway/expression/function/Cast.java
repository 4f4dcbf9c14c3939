package dev.keyway.expression.function;

import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Type;
import dev.keyway.data.Type.Kind;
import dev.keyway.data.convert.Conversions;
import dev.keyway.expression.eval.Coercions;
import dev.keyway.expression.eval.Moments;
import dev.keyway.expression.eval.Node;
import dev.keyway.expression.eval.Texts;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * CAST to one SQL type. It loses nothing, except that a timestamp gives its date or its time.
 *
 * @param least with {@code most}, the range of an int or the length of a text
 */
record Cast(String name, Type type, long least, long most) {
  private static final Pattern SPELLING =
      Pattern.compile("([a-z][a-z0-9 ]*)(?:\\((max|\\d{1,9})(,\\d{1,9})?\\))?");

  static Cast to(String name) {
    Matcher parts = SPELLING.matcher(name);
    String base = parts.matches() ? parts.group(1) : name;
    String size = parts.matches() ? parts.group(2) : null;
    return switch (base) {
      case "varchar",
          "nvarchar",
          "char",
          "nchar",
          "character",
          "character varying",
          "string",
          "text" ->
          new Cast(
              name,
              Type.TEXT,
              0,
              size == null || size.equals("max") ? Long.MAX_VALUE : Long.parseLong(size));
      case "smallint", "int2" -> new Cast(name, Type.INT, Short.MIN_VALUE, Short.MAX_VALUE);
      case "tinyint" -> new Cast(name, Type.INT, 0, 255);
      default -> new Cast(name, unbounded(base, name), Long.MIN_VALUE, Long.MAX_VALUE);
    };
  }

  private static Type unbounded(String base, String name) {
    return switch (base) {
      case "integer", "bigint", "int4", "int8" -> Type.INT;
      case "decimal", "numeric", "dec" -> Type.parse("decimal" + name.substring(base.length()));
      case "money" -> Type.decimal(19, 4);
      case "double precision", "float", "float4", "float8", "real" -> Type.DOUBLE;
      case "bool", "bit" -> Type.BOOLEAN;
      case "datetime", "datetime2", "smalldatetime" -> Type.TIMESTAMP;
      case "datetimeoffset" -> Type.TIMESTAMPTZ;
      case "uniqueidentifier" -> Type.UUID;
      case "bytea", "binary", "varbinary" -> Type.BYTES;
      default -> Type.parse(base);
    };
  }

  /** The cast of a value. With {@code tries}, what does not fit gives NULL. */
  Node bind(Node value, boolean tries) {
    if (!Conversions.isPossible(value.type(), type) && !takesPartOf(value.kind())) {
      throw KeywayException.invalid(
          "%s is %s, which cannot be cast to %s"
              .formatted(Coercions.describe(value), value.type(), name));
    }
    return Coercions.convertRows(
        value, type, (column, rejects) -> convert(column, tries ? (row, problem) -> {} : rejects));
  }

  private boolean takesPartOf(Kind from) {
    return type.kind() == Kind.DATE
        ? from.isDated() || from == Kind.TEXT
        : type.kind() == Kind.TIME && from.isDated();
  }

  private Column convert(Column column, Rejects rejects) {
    if (takesPartOf(column.type().kind())) {
      boolean isText = column.type().kind() == Kind.TEXT;
      return part(isText ? Conversions.convert(column, Type.TIMESTAMP, rejects) : column);
    }
    Column converted = Conversions.convert(column, type, rejects);
    return most == Long.MAX_VALUE ? converted : limit(converted, rejects);
  }

  private Column part(Column moments) {
    ColumnBuilder out = new ColumnBuilder(type, moments.size());
    for (int row = 0; row < moments.size(); row++) {
      if (moments.isNull(row)) {
        out.appendNull();
      } else {
        out.appendLong(
            type.kind() == Kind.DATE ? Moments.day(moments, row) : Moments.nanoOfDay(moments, row));
      }
    }
    return out.build();
  }

  private Column limit(Column values, Rejects rejects) {
    boolean isText = type.kind() == Kind.TEXT;
    int[] kept = new int[values.size()];
    for (int row = 0; row < kept.length; row++) {
      long measure = isText ? Texts.length(values, row) : values.getLong(row);
      kept[row] = measure >= least && measure <= most ? row : -1;
      if (kept[row] < 0) {
        rejects.reject(
            row,
            "%s does not fit %s; use a wider type%s"
                .formatted(
                    KeywayException.quote(values.text(row)),
                    name,
                    isText ? ", or cut it with LEFT" : ""));
      }
    }
    return values.gather(kept, kept.length);
  }
}
