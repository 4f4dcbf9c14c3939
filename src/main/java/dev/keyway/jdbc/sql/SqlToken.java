package dev.keyway.jdbc.sql;

import dev.keyway.jdbc.Dialect;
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
  private static final Pattern DOLLAR_TAG = Pattern.compile("\\$(?:[\\p{L}_][\\p{L}\\d_]*)?\\$");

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
  static List<SqlToken> scan(String sql, Dialect dialect) {
    List<SqlToken> tokens = new ArrayList<>();
    boolean isAtStart = true;
    for (int at = 0; at < sql.length(); ) {
      SqlToken token = next(sql, at, isAtStart, dialect);
      tokens.add(token);
      at += token.text.length();
      isAtStart = token.is(";") || (isAtStart && token.isBlank());
    }
    return tokens;
  }

  /** What the server takes it for: nothing, itself, or the code inside one of MySQL's comments. */
  Stream<SqlToken> words(Dialect dialect) {
    Matcher code = CODE_COMMENT.matcher(text);
    if (kind == Kind.LITERAL && code.matches()) {
      return scan(code.group(1), dialect).stream()
          .filter(token -> !token.isBlank() && token.kind != Kind.PARAMETER);
    }
    return isBlank() ? Stream.empty() : Stream.of(this);
  }

  private static SqlToken next(String sql, int at, boolean startsStatement, Dialect dialect) {
    char first = sql.charAt(at);
    boolean mysql = dialect.has(DialectFeature.MYSQL_SYNTAX);
    if (isSpace(first)) {
      return cut(Kind.SPACE, sql, at, skip(sql, at, SqlToken::isSpace));
    }
    if (startsLineComment(sql, at, mysql) || (startsStatement && sql.startsWith("--", at))) {
      return cut(Kind.COMMENT, sql, at, skip(sql, at, next -> next != '\n' && next != '\r'));
    }
    if (sql.startsWith("/*", at)) {
      // MySQL runs what such a comment holds.
      boolean isCode = mysql && (sql.startsWith("/*!", at) || sql.startsWith("/*M!", at));
      int end = commentEnd(sql, at, dialect.has(DialectFeature.NESTED_COMMENTS));
      return cut(isCode ? Kind.LITERAL : Kind.COMMENT, sql, at, end);
    }
    int literalEnd = literalEnd(sql, at, dialect);
    if (literalEnd > at) {
      return cut(Kind.LITERAL, sql, at, literalEnd);
    }
    if (first == '"' || first == '`' || (first == '[' && dialect.has(DialectFeature.BRACKETS))) {
      return cut(
          Kind.QUOTED_NAME,
          sql,
          at,
          quoteEnd(sql, at, first == '[' ? ']' : first, mysql && first == '"'));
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

  /** In MySQL, two minus signs without a space after them are arithmetic. */
  private static boolean startsLineComment(String sql, int at, boolean mysql) {
    return sql.startsWith("--", at)
        ? !mysql || at + 2 == sql.length() || sql.charAt(at + 2) <= ' '
        : mysql && sql.charAt(at) == '#';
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

  /** Where the string that starts here ends, or the same position if none starts. */
  private static int literalEnd(String sql, int at, Dialect dialect) {
    if (sql.charAt(at) == '\'') {
      return quoteEnd(sql, at, '\'', dialect.has(DialectFeature.MYSQL_SYNTAX));
    }
    if (dialect.has(DialectFeature.POSTGRES_SYNTAX) && sql.regionMatches(true, at, "e'", 0, 2)) {
      return quoteEnd(sql, at + 1, '\'', true);
    }
    if (dialect.has(DialectFeature.ORACLE_SYNTAX)
        && sql.regionMatches(true, at, "q'", 0, 2)
        && at + 2 < sql.length()) {
      int bracket = "[{(<".indexOf(sql.charAt(at + 2));
      return after(sql, (bracket < 0 ? sql.charAt(at + 2) : "]})>".charAt(bracket)) + "'", at + 3);
    }
    if (dialect.has(DialectFeature.DOLLAR_QUOTES) && sql.charAt(at) == '$') {
      Matcher tag = DOLLAR_TAG.matcher(sql).region(at, sql.length());
      return tag.lookingAt() ? after(sql, tag.group(), tag.end()) : at;
    }
    return at;
  }

  private static int after(String sql, String mark, int from) {
    int found = sql.indexOf(mark, from);
    return found < 0 ? sql.length() : found + mark.length();
  }

  private static int quoteEnd(String sql, int start, char close, boolean escapes) {
    int at = start + 1;
    while (at < sql.length()) {
      char next = sql.charAt(at);
      boolean doubled = next == close && at + 1 < sql.length() && sql.charAt(at + 1) == close;
      if (next == close && !doubled) {
        return at + 1;
      }
      at += doubled || (escapes && next == '\\') ? 2 : 1;
    }
    return sql.length();
  }

  private static int commentEnd(String sql, int start, boolean nests) {
    int depth = 1;
    int at = start + 2;
    while (at < sql.length() && depth > 0) {
      int change = sql.startsWith("*/", at) ? -1 : nests && sql.startsWith("/*", at) ? 1 : 0;
      depth += change;
      at += change == 0 ? 1 : 2;
    }
    return at;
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
