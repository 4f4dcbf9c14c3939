package dev.keyway.ssis.project;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Type.Kind;
import dev.keyway.expression.syntax.SqlScanner;
import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.expression.SsisSyntax;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.Remarks;
import dev.keyway.ssis.model.Unsupported;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Turns an expression that builds SQL into SQL with {@code :name}. A value is bound, and never
 * becomes part of the text; a string that holds one is bound whole, and a table's name becomes
 * {@code IDENTIFIER(:name)}.
 */
final class SqlTemplate {
  /** Stands for a value while the strings are looked for. */
  private static final char VALUE = '_';

  /** What takes no parameter in place of a string. */
  private static final Pattern NEEDS_LITERALS =
      Pattern.compile(
          "(?i)\\b(openquery|openrowset|bulk\\s+insert|(create|alter)\\s+(view|proc|procedure|function|trigger))\\b");

  private static final Pattern RUNS_STRINGS =
      Pattern.compile("(?i)\\b(sp_executesql\\b|exec(ute)?\\s*\\()");

  /** The words after which the name of a table or a procedure stands. */
  private static final Pattern BEFORE_NAME =
      Pattern.compile(
          "(?i)\\b(from|join|into|update|table|table\\s+if\\s+exists|exec|execute)\\s++(?!if\\b)");

  private static final Pattern NAME = Pattern.compile("(?:\\[[^\\]]*+]|[\\p{L}\\d_$#.])++");

  private final TaskScope scope;
  private final String text;
  private final String code;

  /** The pieces other than literals, by their places in the text. */
  private final NavigableMap<Integer, TextPiece> values = new TreeMap<>();

  SqlTemplate(SsisSyntax syntax, TaskScope scope) {
    this.scope = scope;
    StringBuilder joined = new StringBuilder();
    for (TextPiece piece : TextPiece.of(syntax, scope)) {
      if (piece.isLiteral()) {
        joined.append(piece.text());
      } else {
        values.put(joined.length(), piece);
        joined.append(VALUE);
      }
    }
    text = joined.toString();
    code = SqlText.code(text);
  }

  /** The condition of the first piece that is one of two stretches of SQL. */
  Optional<Condition> choice() {
    return values.entrySet().stream()
        .filter(
            value -> code.charAt(value.getKey()) == VALUE && value.getValue().type().is(Kind.TEXT))
        .flatMap(value -> value.getValue().choice().stream())
        .findFirst();
  }

  String sql() {
    List<SqlScanner.Span> strings =
        SqlScanner.T_SQL.spans(text).stream()
            .filter(span -> span.kind() == SqlScanner.Kind.STRING && span.isClosed())
            .toList();
    StringBuilder sql = new StringBuilder();
    int copied = 0;
    for (int at : values.keySet()) {
      if (at < copied) {
        continue;
      }
      Optional<SqlScanner.Span> string =
          strings.stream()
              .filter(span -> span.start() < at && at < span.end())
              .findFirst()
              .filter(this::canBind);
      Optional<MatchResult> name = nameAround(at);
      if (string.isPresent()) {
        int start = string.get().start();
        boolean isNational = text.substring(0, start).matches("(?s)(.*\\W)?[Nn]");
        sql.append(text, copied, isNational ? start - 1 : start).append(':');
        copied = string.get().end();
        sql.append(bound(start + 1, copied - 1));
        sql.append(copied < text.length() && Character.isLetter(text.charAt(copied)) ? " " : "");
      } else if (name.isPresent()) {
        sql.append(text, copied, name.get().start()).append(identifier(name.get()));
        copied = name.get().end();
      } else {
        sql.append(text, copied, at).append(outsideStrings(at));
        copied = at + 1;
      }
    }
    return sql.append(text, copied, text.length()).toString();
  }

  /** A string that is itself run as SQL would make its values a part of the SQL again. */
  private boolean canBind(SqlScanner.Span string) {
    boolean isOneValue = string.end() - string.start() == 3;
    return !NEEDS_LITERALS.matcher(code).find()
        && (isOneValue
            || !(RUNS_STRINGS.matcher(code).find()
                || values.subMap(string.start(), string.end()).values().stream()
                    .allMatch(TextPiece::isStored)));
  }

  /** The name that a value is a part of, if only a run gives all of it. */
  private Optional<MatchResult> nameAround(int at) {
    return BEFORE_NAME
        .matcher(code)
        .results()
        .map(word -> NAME.matcher(text).region(word.end(), text.length()))
        .filter(Matcher::lookingAt)
        .map(Matcher::toMatchResult)
        .filter(name -> name.start() <= at && at < name.end())
        .findFirst()
        .filter(this::needsIdentifier);
  }

  /** A variable that stores more than a name, such as a name and a condition, is taken for SQL. */
  private boolean needsIdentifier(MatchResult name) {
    Collection<TextPiece> pieces = values.subMap(name.start(), name.end()).values();
    boolean isNumber =
        name.group().length() == 1 && pieces.stream().allMatch(piece -> piece.type().isNumber());
    boolean storesNames =
        name.group().contains("[")
            || pieces.stream()
                .map(TextPiece::text)
                .allMatch(stored -> stored.isEmpty() || NAME.matcher(stored).matches());
    return !isNumber
        && storesNames
        && name.group().matches("[^.]++(\\.[^.]++){0,2}")
        && !pieces.stream().allMatch(TextPiece::isStored);
  }

  private String identifier(MatchResult name) {
    scope
        .remarks()
        .note(
            "Text that was joined into SQL as a table's name must be only a name, or the run fails.");
    return "IDENTIFIER(:" + variable("table", between(name.start(), name.end())) + ")";
  }

  /** The name of a variable with the content of the string that lies between two places. */
  private String bound(int start, int end) {
    List<TextPiece> pieces = between(start, end);
    if (pieces.stream().anyMatch(piece -> piece.slot() == null)) {
      // Once the string is in a variable, nothing shows that it is a password.
      Passwords.refuseInSql(text);
    }
    return variable("text", pieces);
  }

  private List<TextPiece> between(int start, int end) {
    List<TextPiece> pieces = new ArrayList<>();
    int copied = start;
    for (Map.Entry<Integer, TextPiece> value : values.subMap(start, end).entrySet()) {
      pieces.addAll(literal(copied, value.getKey()));
      pieces.add(unescaped(value.getValue()));
      copied = value.getKey() + 1;
    }
    pieces.addAll(literal(copied, end));
    return pieces;
  }

  private String variable(String label, List<TextPiece> pieces) {
    TextPiece first = pieces.get(0);
    return pieces.size() == 1 && (first.type().is(Kind.TEXT) || first.type().hasDate())
        ? first.name(label)
        : scope.compute(label, own -> TextPiece.joined(pieces, own)).name();
  }

  private List<TextPiece> literal(int start, int end) {
    return start == end
        ? List.of()
        : TextPiece.of(new SsisSyntax.Text(text.substring(start, end).replace("''", "'")), scope);
  }

  /** An expression that doubles apostrophes for the SQL's sake must not double them in a value. */
  private static TextPiece unescaped(TextPiece piece) {
    if (piece.slot() != null
        || !TextPiece.joined(List.of(piece), new Remarks()).text().contains("''''''")) {
      return piece;
    }
    SsisSyntax single =
        new SsisSyntax.Call(
            "REPLACE",
            List.of(piece.syntax(), new SsisSyntax.Text("''"), new SsisSyntax.Text("'")));
    return new TextPiece("", null, single, piece.scope(), piece.type());
  }

  private String outsideStrings(int at) {
    TextPiece piece = requireNonNull(values.get(at));
    if (piece.type().isNumber() && standsAlone(at)) {
      return ":" + piece.name("number");
    }
    if (isNumberAsText(piece, at)) {
      scope
          .remarks()
          .note(
              "Text that was joined into SQL after =, < or > must be a number, or the run fails.");
      return ":"
          + scope.compute("number", own -> asNumber(TextPiece.joined(List.of(piece), own))).name();
    }
    if (!piece.isStored()) {
      throw new Unsupported("its SQL is built at run time in a way that parameters cannot express");
    }
    scope
        .remarks()
        .note(
            "The stored value of %s is written into the SQL, where it cannot be bound."
                .formatted(piece.name("")));
    return piece.text();
  }

  /** Whether a text variable stands where a number would, and stores nothing else. */
  private boolean isNumberAsText(TextPiece piece, int at) {
    return piece.slot() != null
        && !piece.isStored()
        && piece.type().is(Kind.TEXT)
        && piece.text().matches("-?\\d*(\\.\\d+)?")
        && standsAlone(at)
        && code.substring(0, at).matches("(?s).*[=<>]\\s*");
  }

  private static SqlExpression asNumber(SqlExpression text) {
    return SqlExpression.constant(
        "CAST(" + text.text() + " AS DECIMAL)", DataType.of(Kind.DECIMAL));
  }

  private boolean standsAlone(int at) {
    String before = code.substring(0, at);
    return code.charAt(at) == VALUE
        && before.matches("(?s).*[\\s=<>(,+*/-]")
        && !before.matches("(?is).*\\btop\\s*")
        && (code.substring(at + 1) + " ").matches("(?s)[\\s),;+*/-].*");
  }
}
