package dev.keyway.ssis.expression;

import dev.keyway.data.Type.Kind;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.FlowColumn;
import dev.keyway.ssis.model.Unsupported;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A Keyway expression.
 *
 * @param binding how tightly its outermost operator binds, which decides on parentheses
 * @param nullable false only if it can never be NULL
 */
public record SqlExpression(String text, DataType type, int binding, boolean nullable) {
  static final int OR = 1;
  static final int AND = 2;
  static final int NOT = 3;
  public static final int COMPARISON = 4;
  public static final int SUM = 5;
  public static final int PRODUCT = 6;
  public static final int SIGN = 7;
  public static final int ATOM = 8;

  private static final int LONGEST = 50_000;
  private static final Pattern WORD = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");
  private static final Pattern KEYWORD =
      Pattern.compile(
          "(?i)null|true|false|unknown|not|case|when|from|select|distinct|both|leading|trailing"
              + "|interval|(current_|local|sys)\\w*");

  public SqlExpression {
    if (text.length() > LONGEST) {
      throw new Unsupported("an expression grows beyond " + LONGEST + " characters");
    }
  }

  public static SqlExpression constant(String text, DataType type) {
    return new SqlExpression(text, type, ATOM, false);
  }

  public static SqlExpression integer(long value) {
    return constant(Long.toString(value), DataType.INT);
  }

  public static SqlExpression string(String value) {
    return constant("'" + value.replace("'", "''") + "'", DataType.text(value.length()));
  }

  public static SqlExpression nullOf(DataType type) {
    String name = type.is(Kind.TEXT) ? "VARCHAR" : type.sqlName();
    return new SqlExpression("CAST(NULL AS " + name + ")", type, ATOM, true);
  }

  public static SqlExpression column(FlowColumn column) {
    return new SqlExpression(identifier(column.name()), column.type(), ATOM, true);
  }

  /** A function that is NULL only where an argument is. */
  public static SqlExpression call(String function, DataType type, SqlExpression... arguments) {
    return new SqlExpression(
        Arrays.stream(arguments)
            .map(SqlExpression::text)
            .collect(Collectors.joining(", ", function + "(", ")")),
        type,
        ATOM,
        Arrays.stream(arguments).anyMatch(SqlExpression::nullable));
  }

  public static SqlExpression coalesce(SqlExpression value, SqlExpression fallback) {
    SqlExpression call =
        call("COALESCE", DataType.wider(value.type, fallback.type), value, fallback);
    return new SqlExpression(call.text, call.type, ATOM, value.nullable && fallback.nullable);
  }

  /** {@code ?:}, which unlike a CASE with an ELSE is NULL where its condition is. */
  public static SqlExpression choice(
      SqlExpression condition, SqlExpression whenTrue, SqlExpression whenFalse) {
    boolean chained = whenFalse.binding() == ATOM && whenFalse.text().startsWith("CASE WHEN ");
    String otherwise =
        chained
            ? whenFalse.text().substring("CASE ".length())
            : "ELSE " + whenFalse.text() + " END";
    String text =
        condition.nullable()
            ? "CASE %s WHEN TRUE THEN %s WHEN FALSE THEN %s END"
                .formatted(condition.within(SUM), whenTrue.text(), whenFalse.text())
            : "CASE WHEN %s THEN %s %s".formatted(condition.text(), whenTrue.text(), otherwise);
    return new SqlExpression(
        text,
        DataType.wider(whenTrue.type(), whenFalse.type()),
        ATOM,
        condition.nullable() || whenTrue.nullable() || whenFalse.nullable());
  }

  /** A column's name, quoted only where it has to be. */
  public static String identifier(String name) {
    boolean bare = isWord(name) && !KEYWORD.matcher(name).matches();
    return bare ? name : '"' + name.replace("\"", "\"\"") + '"';
  }

  public static boolean isWord(String name) {
    return WORD.matcher(name).matches();
  }

  public SqlExpression infix(String operator, int level, SqlExpression right, DataType result) {
    String left = within(level == COMPARISON ? level + 1 : level);
    return new SqlExpression(
        left + " " + operator + " " + right.within(level + 1),
        result,
        level,
        nullable || right.nullable);
  }

  /** {@code IS NULL} and its like, which are never NULL. */
  public SqlExpression test(String predicate) {
    return new SqlExpression(within(SUM) + " " + predicate, DataType.BOOLEAN, COMPARISON, false);
  }

  public SqlExpression and(SqlExpression other) {
    return infix("AND", AND, other, DataType.BOOLEAN);
  }

  public SqlExpression or(SqlExpression other) {
    return infix("OR", OR, other, DataType.BOOLEAN);
  }

  public SqlExpression not() {
    if (binding == COMPARISON && text.endsWith(" IS NULL")) {
      return new SqlExpression(text.replaceFirst("NULL$", "NOT NULL"), type, binding, false);
    }
    return new SqlExpression("NOT " + within(SUM), DataType.BOOLEAN, NOT, nullable);
  }

  /** The text with every match of a regular expression, in any case, replaced. */
  public SqlExpression replaced(String pattern, String now) {
    return call("REGEXP_REPLACE", DataType.TEXT, this, string(pattern), string(now), string("gi"));
  }

  public SqlExpression as(DataType other) {
    return new SqlExpression(text, other, binding, nullable);
  }

  /** The text, in parentheses if it binds less tightly than the level. */
  public String within(int level) {
    return binding < level ? "(" + text + ")" : text;
  }
}
