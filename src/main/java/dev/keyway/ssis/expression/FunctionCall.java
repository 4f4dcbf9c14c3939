package dev.keyway.ssis.expression;

import static dev.keyway.data.KeywayException.quote;

import dev.keyway.data.Type.Kind;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.Unsupported;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** One call of an SSIS function, with its arguments already translated. */
public record FunctionCall(String name, List<SqlExpression> arguments, Casts casts) {
  public SqlExpression translate() {
    return switch (name) {
      case "ISNULL" -> takes("*").get(0).test("IS NULL");
      case "REPLACENULL" -> replaceNull(takes("**").get(0), arguments.get(1));
      case "UPPER", "LOWER", "TRIM", "LTRIM", "RTRIM", "REVERSE" -> same(name, "t");
      case "LEFT", "RIGHT" -> part("ti");
      case "SUBSTRING" -> part("tii");
      case "REPLACE" -> call(name, "ttt", DataType.TEXT);
      case "REPLICATE" -> call("REPEAT", "ti", DataType.TEXT);
      case "LEN" -> call("CHAR_LENGTH", "t", DataType.INT);
      case "CODEPOINT" -> call("UNICODE", "t", DataType.INT);
      case "FINDSTRING" ->
          SqlExpression.call(
              "INSTR",
              DataType.INT,
              takes("tti").get(0),
              arguments.get(1),
              SqlExpression.integer(1),
              arguments.get(2));
      case "TOKEN" ->
          SqlExpression.call(
              "SPLIT_PART",
              takes("tti").get(0).type(),
              tokens(),
              SqlExpression.string(separator()),
              arguments.get(2));
      case "TOKENCOUNT" -> tokenCount();
      case "ABS", "FLOOR" -> same(name, "n");
      case "CEILING" -> same("CEIL", "n");
      case "ROUND" -> same(name, "ni");
      case "SIGN" -> call(name, "n", DataType.INT);
      case "SQRT", "EXP", "LN" -> call(name, "n", DataType.DOUBLE);
      case "LOG" -> call("LOG10", "n", DataType.DOUBLE);
      case "POWER" -> power(takes("nn").get(0), arguments.get(1));
      case "SQUARE" -> power(takes("n").get(0), SqlExpression.integer(2));
      case "GETUTCDATE" -> call(name, "", DataType.TIMESTAMP);
      case "YEAR", "MONTH", "DAY" ->
          SqlExpression.call(name, DataType.INT, date(takes("*").get(0)));
      case "DATEPART" -> SqlExpression.call(name, DataType.INT, unit("t*"), date(arguments.get(1)));
      case "DATEDIFF" ->
          SqlExpression.call(
              name, DataType.INT, unit("t**"), date(arguments.get(1)), date(arguments.get(2)));
      case "DATEADD" ->
          SqlExpression.call(
              name,
              DataType.TIMESTAMP,
              unit("ti*"),
              arguments.get(1),
              casts.convert(arguments.get(2), DataType.TIMESTAMP));
      default -> throw new Unsupported("the function " + quote(name) + " has no equivalent");
    };
  }

  /** The arguments, if they fit: one letter each, for text, int, number or anything. */
  private List<SqlExpression> takes(String signature) {
    boolean fits = arguments.size() == signature.length();
    for (int i = 0; fits && i < signature.length(); i++) {
      DataType type = arguments.get(i).type();
      fits =
          switch (signature.charAt(i)) {
            case 't' -> type.is(Kind.TEXT);
            case 'i' -> type.is(Kind.INT);
            case 'n' -> type.isNumber();
            default -> true;
          };
    }
    if (!fits) {
      throw new Unsupported("the function " + name + " is given arguments that it does not take");
    }
    return arguments;
  }

  private SqlExpression call(String function, String signature, DataType result) {
    return SqlExpression.call(function, result, takes(signature).toArray(SqlExpression[]::new));
  }

  /** A call whose result has the type of its first argument. */
  private SqlExpression same(String function, String signature) {
    return call(function, signature, takes(signature).get(0).type());
  }

  /** A call whose last argument is the length of its result. */
  private SqlExpression part(String signature) {
    SqlExpression part = same(name, signature);
    String length = arguments.get(arguments.size() - 1).text();
    return length.matches("\\d{1,9}")
        ? part.as(DataType.text(Math.min(part.type().size(), Integer.parseInt(length))))
        : part;
  }

  /** The text's tokens with exactly one separator between each two, and none around them. */
  private SqlExpression tokens() {
    String separator = separator();
    String any =
        delimiters()
            .chars()
            .mapToObj(c -> (Character.isLetterOrDigit(c) || c == ' ' ? "" : "\\") + (char) c)
            .collect(Collectors.joining("", "[", "]+"));
    SqlExpression squeezed =
        SqlExpression.call(
            "REGEXP_REPLACE",
            DataType.TEXT,
            arguments.get(0),
            SqlExpression.string(any),
            SqlExpression.string(separator.replace("\\", "\\\\")),
            SqlExpression.string("g"));
    return SqlExpression.call("BTRIM", DataType.TEXT, squeezed, SqlExpression.string(separator));
  }

  private SqlExpression tokenCount() {
    takes("tt");
    SqlExpression joined =
        SqlExpression.call(
            "REPLACE",
            DataType.TEXT,
            tokens(),
            SqlExpression.string(separator()),
            SqlExpression.string(""));
    return SqlExpression.call("CHAR_LENGTH", DataType.INT, tokens())
        .infix(
            "-",
            SqlExpression.SUM,
            SqlExpression.call("CHAR_LENGTH", DataType.INT, joined),
            DataType.INT)
        .infix("+", SqlExpression.SUM, SqlExpression.integer(1), DataType.INT);
  }

  private String separator() {
    return delimiters().substring(0, 1);
  }

  private String delimiters() {
    String literal = arguments.get(1).text();
    if (!literal.matches("'[\\t -&(-~]+'")) {
      throw new Unsupported(
          "the function " + name + " converts only with plain, constant delimiters");
    }
    return literal.substring(1, literal.length() - 1);
  }

  private SqlExpression replaceNull(SqlExpression value, SqlExpression fallback) {
    DataType type = value.type();
    boolean alike =
        type.kind() == fallback.type().kind() || (type.isNumber() && fallback.type().isNumber());
    DataType target = type.is(Kind.TEXT) ? DataType.TEXT : type;
    return SqlExpression.coalesce(value, alike ? fallback : casts.convert(fallback, target));
  }

  private SqlExpression power(SqlExpression base, SqlExpression exponent) {
    return SqlExpression.call(
        "POWER", DataType.DOUBLE, casts.convert(base, DataType.DOUBLE), exponent);
  }

  private SqlExpression date(SqlExpression value) {
    return value.type().hasDate() ? value : casts.convert(value, DataType.TIMESTAMP);
  }

  private SqlExpression unit(String signature) {
    boolean part = name.equals("DATEPART");
    String unit =
        switch (takes(signature).get(0).text().toLowerCase(Locale.ROOT)) {
          case "'year'", "'yy'", "'yyyy'" -> "year";
          case "'quarter'", "'qq'", "'q'" -> "quarter";
          case "'month'", "'mm'", "'m'" -> "month";
          case "'dayofyear'", "'dy'", "'y'" -> part ? "dayofyear" : "day";
          case "'day'", "'dd'", "'d'" -> "day";
          case "'week'", "'wk'", "'ww'" -> "week";
          case "'weekday'", "'dw'", "'w'" -> part ? "weekday" : "day";
          case "'hour'", "'hh'" -> "hour";
          case "'minute'", "'mi'", "'n'" -> "minute";
          case "'second'", "'ss'", "'s'" -> "second";
          case "'millisecond'", "'ms'" -> "millisecond";
          default -> throw new Unsupported("the function " + name + " names no known date part");
        };
    return SqlExpression.constant(unit, DataType.TEXT);
  }
}
