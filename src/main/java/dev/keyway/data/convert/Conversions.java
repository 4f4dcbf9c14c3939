package dev.keyway.data.convert;

import static dev.keyway.data.Durations.SECONDS_A_DAY;

import dev.keyway.data.BareText;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Decimals;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.TextPrinter;
import dev.keyway.data.Type;
import dev.keyway.data.Type.Kind;
import java.math.BigDecimal;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Converts columns between types. A value that would lose something is rejected, except that a
 * double takes the nearest value. A timestamp without a zone counts as UTC beside one that has a
 * zone. Blank text is NULL in every type but text.
 */
public final class Conversions {
  private static final Pattern NO_VALUE =
      Pattern.compile(
          "(?i)#?n[./]?a\\.?|\\(?null\\)?|none|nil|nan|[-.?\u2013\u2014]{1,3}|0000-00-00( 00:00:00)?");
  private static final Pattern TOTAL = Pattern.compile("(?i)(grand )?totals?\\b");

  private Conversions() {}

  /** Whether any value of one type could become the other. */
  public static boolean isPossible(Type from, Type to) {
    Kind source = from.kind();
    Kind target = to.kind();
    return source == target
        || source == Kind.TEXT
        || target == Kind.TEXT
        || (source.isDated() && target.isDated())
        || ((source.isNumber() || source == Kind.BOOLEAN)
            && (target.isNumber() || target == Kind.BOOLEAN));
  }

  /** Converts a column, for which {@link #isPossible} holds. A rejected value becomes NULL. */
  public static Column convert(Column column, Type to, Rejects rejects) {
    Type from = column.type();
    if (!isPossible(from, to)) {
      throw KeywayException.invalid("a " + from + " cannot be converted to " + to);
    }
    if (from.kind() == to.kind()
        && (to.precision() == 0
            || (from.precision() == to.precision() && from.scale() == to.scale()))) {
      return column.retype(to);
    }
    ColumnBuilder out = new ColumnBuilder(to, column.size());
    if (to.kind() == Kind.TEXT) {
      print(column, out);
      return out.build().knownAs(BareText.PRINTED);
    }
    if (from.kind() == Kind.TEXT) {
      parse(column, out, rejects);
    } else {
      for (int row = 0; row < column.size(); row++) {
        if (column.isNull(row)) {
          out.appendNull();
        } else if (!append(column, row, out)) {
          out.appendNull();
          rejects.reject(row, KeywayException.quote(column.text(row)) + " " + misfit(to));
        }
      }
    }
    return out.build();
  }

  /** Like {@link #convert}, but also rejects an exact number that a double would change. */
  public static Column convertExactly(Column column, Type to, Rejects rejects) {
    Column converted = convert(column, to, rejects);
    boolean wasExact = column.type().kind() == Kind.INT || column.type().kind() == Kind.DECIMAL;
    for (int row = 0; wasExact && to.kind() == Kind.DOUBLE && row < column.size(); row++) {
      boolean isShort =
          !column.isWide(row) && Math.abs(column.getLong(row) / 10) < Decimals.powerOfTen(14);
      if (!isShort
          && TextPrinter.shortest(converted.getDouble(row)).compareTo(column.getDecimal(row))
              != 0) {
        rejects.reject(row, KeywayException.quote(column.text(row)) + " " + misfit(to));
      }
    }
    return converted;
  }

  /** Reads one text as a type, giving its object form. Throws {@code invalid} if it is not one. */
  public static @Nullable Object parse(@Nullable String text, Type type) {
    Rejects refuse =
        (row, problem) -> {
          throw KeywayException.invalid(problem);
        };
    return convert(Column.of(Type.TEXT, text), type, refuse).get(0);
  }

  private static void print(Column column, ColumnBuilder out) {
    for (int row = 0; row < column.size(); row++) {
      if (column.isNull(row)) {
        out.appendNull();
      } else {
        int start = out.bytes().size();
        TextPrinter.print(column, row, out.bytes());
        out.appendWritten(out.bytes().size() - start);
      }
    }
  }

  private static void parse(Column column, ColumnBuilder out, Rejects rejects) {
    TextParser parser = TextParser.of(out.type(), column.type());
    byte[] bytes = column.bytes();
    for (int row = 0; row < column.size(); row++) {
      int from = column.offset(row);
      int to = from + column.length(row);
      while (from < to && bytes[from] == ' ') {
        from++;
      }
      while (from < to && bytes[to - 1] == ' ') {
        to--;
      }
      String problem = from == to ? null : parser.parse(bytes, from, to, out);
      if (from == to || problem != null) {
        out.appendNull();
      }
      if (problem != null) {
        rejects.reject(
            row, KeywayException.quote(column.getString(row)) + " " + problem + hint(column, row));
      }
    }
  }

  /** Names the setting for a file's value that is no mistake, but a mark or a label. */
  private static String hint(Column column, int row) {
    String text = column.type().isUndeclared() ? column.getString(row).strip() : "";
    if (NO_VALUE.matcher(text).matches()) {
      return "; if it stands for NULL, list it in the file's null_values";
    }
    return TOTAL.matcher(text).lookingAt()
        ? "; to leave out a total, set the file's footer_rows"
        : "";
  }

  private static boolean append(Column column, int row, ColumnBuilder out) {
    Kind from = column.type().kind();
    if (from == Kind.DATE) {
      return appendMoment(column.getLong(row) * SECONDS_A_DAY, 0, out);
    }
    if (from.isDated()) {
      return appendMoment(column.getLong(row), column.nanos(row), out);
    }
    if (from == Kind.DOUBLE && !Double.isFinite(column.getDouble(row))) {
      return false;
    }
    boolean narrow = from != Kind.DOUBLE && !column.isWide(row);
    if (narrow && out.type().kind() != Kind.BOOLEAN) {
      return Decimals.append(column.getLong(row), column.scale(row), out);
    }
    BigDecimal value =
        from == Kind.DOUBLE ? TextPrinter.shortest(column.getDouble(row)) : column.getDecimal(row);
    if (out.type().kind() != Kind.BOOLEAN) {
      return Decimals.append(value, out);
    }
    boolean isFlag = value.signum() == 0 || value.compareTo(BigDecimal.ONE) == 0;
    if (isFlag) {
      out.appendBoolean(value.signum() != 0);
    }
    return isFlag;
  }

  /**
   * Appends to a dated column and returns true, or returns false if a time of day would be lost.
   */
  static boolean appendMoment(long seconds, int nanos, ColumnBuilder out) {
    if (out.type().kind() != Kind.DATE) {
      out.appendTimestamp(seconds, nanos);
    } else if (nanos == 0 && seconds % SECONDS_A_DAY == 0) {
      out.appendLong(seconds / SECONDS_A_DAY);
    } else {
      return false;
    }
    return true;
  }

  /** Why a well-formed value cannot have a type, to follow the quoted value. */
  static String misfit(Type type) {
    return switch (type.kind()) {
      case DATE -> "has a time of day, which a date would lose; use a timestamp";
      case BOOLEAN -> "is neither 0 nor 1, so it is not a boolean";
      default ->
          "does not fit " + type + " without losing digits; use a wider type, or ROUND it first";
    };
  }
}
