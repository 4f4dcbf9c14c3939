package dev.keyway.jdbc.sql;

import dev.keyway.expression.syntax.SqlScanner;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A piece of a user's SQL. The pieces of a text, joined, give that text again. */
record SqlToken(Kind kind, String text) {
  private static final Pattern CODE_COMMENT = Pattern.compile("(?s)/\\*M?!\\d*(.*)\\*/");

  /** What a piece is. */
  enum Kind {
    WORD,
    QUOTED_NAME,
    LITERAL,
    COMMENT,
    SPACE,
    PARAMETER,
    SYMBOL
  }

  boolean isBlank() {
    return kind == Kind.SPACE || kind == Kind.COMMENT;
  }

  boolean isName() {
    return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
  }

  /** Whether it is one of these keywords or symbols. */
  boolean is(String... words) {
    return (kind == Kind.WORD || kind == Kind.SYMBOL)
        && Arrays.stream(words).anyMatch(text::equalsIgnoreCase);
  }

  /** Cuts SQL into pieces. A quote or a comment that is not closed runs to the end. */
  static List<SqlToken> scan(String sql, SqlSyntax syntax) {
    List<SqlToken> tokens = new ArrayList<>();
    boolean isAtStart = true;
    for (int at = 0; at < sql.length(); ) {
      SqlToken token = next(sql, at, isAtStart, syntax);
      tokens.add(token);
      at += token.text.length();
      isAtStart = token.is(";") || (isAtStart && token.isBlank());
    }
    return tokens;
  }

  /** What the server takes it for: nothing, itself, or the code inside one of MySQL's comments. */
  Stream<SqlToken> words(SqlSyntax syntax) {
    Matcher code = CODE_COMMENT.matcher(text);
    if (kind == Kind.LITERAL && code.matches()) {
      return scan(code.group(1), syntax).stream()
          .filter(token -> !token.isBlank() && token.kind != Kind.PARAMETER);
    }
    return isBlank() ? Stream.empty() : Stream.of(this);
  }

  private static SqlToken next(String sql, int at, boolean startsStatement, SqlSyntax syntax) {
    char first = sql.charAt(at);

    if (isSpace(first)) {
      return cut(Kind.SPACE, sql, at, skip(sql, at, SqlToken::isSpace));
    }
    // Before a statement, two minus signs cannot be arithmetic.
    SqlScanner.Span span =
        startsStatement && sql.startsWith("--", at)
            ? SqlScanner.lineComment(sql, at)
            : syntax.scanner().spanAt(sql, at);
    if (span != null) {
      return of(span.kind(), sql.substring(at, span.end()), syntax);
    }
    if (sql.startsWith("::", at) || sql.startsWith("${", at)) {
      return cut(Kind.SYMBOL, sql, at, at + 2);
    }
    if (first == ':' && startsParameter(sql, at)) {
      return cut(Kind.PARAMETER, sql, at, skip(sql, at + 1, SqlToken::isWordPart));
    }
    return isWordPart(first)
        ? cut(Kind.WORD, sql, at, wordEnd(sql, at))
        : cut(Kind.SYMBOL, sql, at, at + 1);
  }

  private static SqlToken of(SqlScanner.Kind kind, String text, SqlSyntax syntax) {
    return new SqlToken(
        switch (kind) {
          case STRING -> Kind.LITERAL;
          case QUOTED_NAME -> Kind.QUOTED_NAME;
          case COMMENT ->
              syntax.has(DialectFeature.CODE_COMMENTS) && CODE_COMMENT.matcher(text).matches()
                  ? Kind.LITERAL
                  : Kind.COMMENT;
        },
        text);
  }

  /** Not so in an array's slice, after a label, or in a trigger's {@code :new.column}. */
  private static boolean startsParameter(String sql, int at) {
    return at + 1 < sql.length()
        && (Character.isLetter(sql.charAt(at + 1)) || sql.charAt(at + 1) == '_')
        && (at == 0 || !isWordPart(sql.charAt(at - 1)))
        && !sql.regionMatches(true, at, ":new.", 0, 5)
        && !sql.regionMatches(true, at, ":old.", 0, 5);
  }

  private static int wordEnd(String sql, int at) {
    int end = skip(sql, at, next -> isWordPart(next) || next == '$');
    return sql.startsWith("${", end - 1) ? end - 1 : end;
  }

  private static boolean isSpace(int character) {
    return Character.isWhitespace(character);
  }

  private static boolean isWordPart(int character) {
    return Character.isLetterOrDigit(character) || character == '_';
  }

  private static int skip(String sql, int from, IntPredicate test) {
    int at = from;
    while (at < sql.length() && test.test(sql.charAt(at))) {
      at++;
    }
    return at;
  }

  private static SqlToken cut(Kind kind, String sql, int from, int to) {
    return new SqlToken(kind, sql.substring(from, to));
  }
}
