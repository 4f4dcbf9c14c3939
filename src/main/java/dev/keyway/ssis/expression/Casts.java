package dev.keyway.ssis.expression;

import dev.keyway.data.Type.Kind;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.Disposition;
import dev.keyway.ssis.model.Remarks;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.WindowsLocale;
import dev.keyway.ssis.model.Xml;
import java.util.UUID;

/**
 * Converts values as SSIS does: to a whole number by rounding half to even, to a decimal by cutting
 * digits, TRUE to -1, a date to the days since 30 December 1899. A cast that changes nothing is
 * left out.
 *
 * @param onError what becomes of a row with a value that does not convert
 * @param truncationIgnored whether text that is too long is cut
 * @param locale how text spells numbers and dates
 */
public record Casts(
    Disposition onError, boolean truncationIgnored, WindowsLocale locale, Remarks remarks) {
  private static final SqlExpression DAY_ZERO =
      SqlExpression.constant("TIMESTAMP '1899-12-30 00:00:00'", DataType.TIMESTAMP);
  private static final SqlExpression SECOND = SqlExpression.constant("second", DataType.TEXT);
  private static final SqlExpression SECONDS_A_DAY =
      SqlExpression.constant("86400E0", DataType.DOUBLE);

  /** The casts of a column or output, by what it is set to do on an error and a truncation. */
  public static Casts of(Xml column, WindowsLocale locale, Remarks remarks) {
    return new Casts(
        Disposition.onError(column),
        Disposition.onTruncation(column) == Disposition.IGNORE,
        column.flag("FastParse") ? WindowsLocale.NONE : locale,
        remarks);
  }

  /** The casts of a file's field, where a blank is a missing value and never a bad row. */
  public static Casts ofField(Xml column, WindowsLocale locale, Remarks remarks) {
    Casts casts = of(column, locale, remarks);
    return casts.errorsIgnored()
        ? casts
        : new Casts(Disposition.FAIL, casts.truncationIgnored, casts.locale, remarks);
  }

  public static Casts strict(Remarks remarks) {
    return strict(WindowsLocale.NONE, remarks);
  }

  public static Casts strict(WindowsLocale locale, Remarks remarks) {
    return new Casts(Disposition.FAIL, false, locale, remarks);
  }

  /** Whether a value that does not convert becomes NULL. */
  public boolean errorsIgnored() {
    return onError == Disposition.IGNORE;
  }

  /**
   * Blank text is NULL to Keyway's casts, and an error to those of SSIS. So where errors are
   * redirected, it is replaced with a word that fails too.
   */
  public SqlExpression convert(SqlExpression value, DataType target) {
    if (onError != Disposition.REDIRECT || !value.type().is(Kind.TEXT) || target.is(Kind.TEXT)) {
      return converted(value, target);
    }
    String spelled = "CASE TRIM(%1$s) WHEN '' THEN '(blank)' ELSE %1$s END".formatted(value.text());
    return converted(
        new SqlExpression(spelled, value.type(), SqlExpression.ATOM, value.nullable()), target);
  }

  private SqlExpression converted(SqlExpression value, DataType target) {
    DataType source = value.type();
    if (target.is(Kind.TEXT)) {
      return limited(text(value), target);
    }
    if (target.isNumber()) {
      return number(source.is(Kind.TEXT) ? numberText(value) : value, target);
    }
    if (source.kind() == target.kind()) {
      return value;
    }
    if (target.is(Kind.BOOLEAN) && source.isNumber()) {
      return value.infix("<>", SqlExpression.COMPARISON, SqlExpression.integer(0), target);
    }
    if (source.isNumber() && target.hasDate()) {
      SqlExpression seconds =
          number(
              value.infix("*", SqlExpression.PRODUCT, SECONDS_A_DAY, DataType.DOUBLE),
              DataType.INT);
      return convert(
          SqlExpression.call("DATEADD", DataType.TIMESTAMP, SECOND, seconds, DAY_ZERO), target);
    }
    if (source.is(Kind.TEXT) && target.hasDate()) {
      return cast(dateText(value), target);
    }
    boolean temporal = source.hasDate() && (target.hasDate() || target.is(Kind.TIME));
    if (temporal || (source.is(Kind.TEXT) && !target.is(Kind.BYTES))) {
      return cast(value, target);
    }
    throw refusal(source, target);
  }

  private SqlExpression dateText(SqlExpression text) {
    remarks.note(Remarks.ISO_DATES);
    return locale
        .dateFormat()
        .map(
            pattern ->
                SqlExpression.call(
                    "WITH_DATE_FORMAT",
                    text.type(),
                    text,
                    SqlExpression.string(pattern),
                    SqlExpression.integer(WindowsLocale.FIRST_YEAR)))
        .orElse(text);
  }

  private SqlExpression numberText(SqlExpression text) {
    return locale.equals(WindowsLocale.NONE)
        ? text
        : SqlExpression.call(
            "WITH_DECIMAL_SEPARATOR",
            text.type(),
            text,
            SqlExpression.string(locale.decimalSeparator()));
  }

  private SqlExpression text(SqlExpression value) {
    return switch (value.type().kind()) {
      case TEXT -> value;
      case BOOLEAN ->
          SqlExpression.choice(value, SqlExpression.string("True"), SqlExpression.string("False"))
              .as(DataType.text(5));
      case UUID ->
          SqlExpression.string("{")
              .infix(
                  "||",
                  SqlExpression.SUM,
                  SqlExpression.call("UPPER", DataType.TEXT, plainText(value)),
                  DataType.TEXT)
              .infix("||", SqlExpression.SUM, SqlExpression.string("}"), DataType.text(38));
      case TIMESTAMP, TIMESTAMPTZ ->
          SqlExpression.call(
              "REPLACE",
              DataType.text(36),
              plainText(value),
              SqlExpression.string("T"),
              SqlExpression.string(" "));
      case DATE -> plainText(value).as(DataType.text(10));
      case DECIMAL, DOUBLE ->
          locale.hasDecimalComma()
              ? SqlExpression.call(
                  "REPLACE",
                  DataType.TEXT,
                  plainText(value),
                  SqlExpression.string("."),
                  SqlExpression.string(","))
              : plainText(value);
      case BYTES -> throw refusal(value.type(), DataType.TEXT);
      default -> plainText(value);
    };
  }

  private SqlExpression plainText(SqlExpression value) {
    return strict(remarks).cast(value, DataType.TEXT);
  }

  private SqlExpression limited(SqlExpression value, DataType target) {
    if (value.type().size() <= target.size()) {
      return value;
    }
    if (truncationIgnored) {
      return SqlExpression.call("LEFT", target, value, SqlExpression.integer(target.size()));
    }
    String unlimited = " AS VARCHAR)";
    if (value.binding() == SqlExpression.ATOM && value.text().endsWith(unlimited)) {
      String head = value.text().substring(0, value.text().length() - unlimited.length());
      return new SqlExpression(
          head + " AS " + target.sqlName() + ")", target, SqlExpression.ATOM, value.nullable());
    }
    return strict(remarks).cast(value, target);
  }

  private SqlExpression number(SqlExpression value, DataType target) {
    DataType source = value.type();
    if (source.is(Kind.BOOLEAN)) {
      return number(
          SqlExpression.choice(value, SqlExpression.integer(-1), SqlExpression.integer(0)), target);
    }
    if (source.hasDate()) {
      SqlExpression seconds = SqlExpression.call("DATEDIFF", DataType.INT, SECOND, DAY_ZERO, value);
      return number(
          seconds.infix("/", SqlExpression.PRODUCT, SECONDS_A_DAY, DataType.DOUBLE), target);
    }
    if (!source.isNumber() && !source.is(Kind.TEXT)) {
      throw refusal(source, target);
    }
    if (source.equals(target)) {
      return value;
    }
    if (target.is(Kind.INT) && source.isFractional()) {
      return cast(
          SqlExpression.call("ROUND_EVEN", source, value, SqlExpression.integer(0)), target);
    }
    if (target.is(Kind.DECIMAL) && !source.is(Kind.INT) && source.scale() > target.scale()) {
      SqlExpression digits = source.is(Kind.TEXT) ? cast(value, DataType.of(Kind.DECIMAL)) : value;
      return cast(toScale(digits, target), target);
    }
    return cast(value, target);
  }

  /** The number with no more digits after the point than the decimal type has. */
  public static SqlExpression toScale(SqlExpression number, DataType target) {
    String function = target.equals(DataType.CURRENCY) ? "ROUND_EVEN" : "TRUNCATE";
    return SqlExpression.call(
        function, number.type(), number, SqlExpression.integer(target.scale()));
  }

  private SqlExpression cast(SqlExpression value, DataType target) {
    return new SqlExpression(
        (errorsIgnored() ? "TRY_CAST(" : "CAST(") + value.text() + " AS " + target.sqlName() + ")",
        target,
        SqlExpression.ATOM,
        errorsIgnored() || value.nullable());
  }

  private static Unsupported refusal(DataType source, DataType target) {
    return new Unsupported(
        "a cast from " + source.keywayName() + " to " + target.keywayName() + " has no equivalent");
  }
}
