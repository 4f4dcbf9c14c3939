package dev.keyway.expression.syntax;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the strings, quoted names and comments in SQL: in Keyway's own expressions, in statements
 * for a database, and in those of an imported package.
 */
public final class SqlScanner {
  /** The rules of SQL Server. */
  public static final SqlScanner T_SQL = new SqlScanner(Rule.BRACKETS, Rule.NESTED_COMMENTS);

  private static final Pattern DOLLAR_TAG = Pattern.compile("\\$(?:[\\p{L}_][\\p{L}\\d_]*)?\\$");

  private final Set<Rule> rules;

  /** A way to quote or to comment that goes beyond standard SQL. */
  public enum Rule {
    /** Names may be written in square brackets. */
    BRACKETS,
    /** Names may be written in backticks. */
    BACKTICKS,
    /** Block comments nest. */
    NESTED_COMMENTS,
    /** {@code #} starts a comment, and two minus signs do so only before a space. */
    HASH_COMMENTS,
    /** A backslash escapes the next character in single and double quotes. */
    BACKSLASH_ESCAPES,
    /** It does so in strings that are marked with an E. */
    ESCAPE_STRINGS,
    /** Strings may be written between {@code $tag$} marks. */
    DOLLAR_QUOTES,
    /** Strings may be written {@code q'[...]'}. */
    Q_QUOTES
  }

  /** What a span of SQL is. */
  public enum Kind {
    STRING,
    QUOTED_NAME,
    COMMENT
  }

  /** A string, a quoted name or a comment, with its marks. If not closed, it runs to the end. */
  public record Span(Kind kind, int start, int end, boolean isClosed) {}

  public SqlScanner(Rule... rules) {
    this.rules = Set.of(rules);
  }

  /** All the spans of some SQL, in order. */
  public List<Span> spans(String sql) {
    List<Span> spans = new ArrayList<>();
    int at = 0;
    while (at < sql.length()) {
      Span span = spanAt(sql, at);
      if (span != null) {
        spans.add(span);
      }
      at = span == null ? at + 1 : span.end();
    }
    return spans;
  }

  /** The span that starts at a position, or null if none does. */
  public @Nullable Span spanAt(String sql, int at) {
    boolean escapes = rules.contains(Rule.BACKSLASH_ESCAPES);
    return switch (sql.charAt(at)) {
      case '\'' -> quoted(Kind.STRING, sql, at, at + 1, '\'', escapes);
      case '"' -> quoted(Kind.QUOTED_NAME, sql, at, at + 1, '"', escapes);
      case '[' -> name(Rule.BRACKETS, sql, at, ']');
      case '`' -> name(Rule.BACKTICKS, sql, at, '`');
      case '-', '#' -> startsLineComment(sql, at) ? lineComment(sql, at) : null;
      case '/' -> sql.startsWith("/*", at) ? blockComment(sql, at) : null;
      case '$' -> rules.contains(Rule.DOLLAR_QUOTES) ? dollarQuoted(sql, at) : null;
      case 'e', 'E' ->
          rules.contains(Rule.ESCAPE_STRINGS) && isPrefix(sql, at)
              ? quoted(Kind.STRING, sql, at, at + 2, '\'', true)
              : null;
      case 'q', 'Q' -> rules.contains(Rule.Q_QUOTES) && isPrefix(sql, at) ? qQuoted(sql, at) : null;
      default -> null;
    };
  }

  /** The comment from a position to the end of its line. */
  public static Span lineComment(String sql, int start) {
    int end = start;
    while (end < sql.length() && sql.charAt(end) != '\n' && sql.charAt(end) != '\r') {
      end++;
    }
    return new Span(Kind.COMMENT, start, end, true);
  }

  private boolean startsLineComment(String sql, int at) {
    boolean hashes = rules.contains(Rule.HASH_COMMENTS);
    return sql.startsWith("--", at)
        ? !hashes || at + 2 == sql.length() || sql.charAt(at + 2) <= ' '
        : hashes && sql.charAt(at) == '#';
  }

  private Span blockComment(String sql, int start) {
    boolean nests = rules.contains(Rule.NESTED_COMMENTS);
    int depth = 1;
    int at = start + 2;
    while (at < sql.length() && depth > 0) {
      int change = sql.startsWith("*/", at) ? -1 : nests && sql.startsWith("/*", at) ? 1 : 0;
      depth += change;
      at += change == 0 ? 1 : 2;
    }
    return new Span(Kind.COMMENT, start, at, depth == 0);
  }

  /** Whether a letter stands alone before a string. */
  private static boolean isPrefix(String sql, int at) {
    return sql.startsWith("'", at + 1)
        && (at == 0 || !Character.isUnicodeIdentifierPart(sql.charAt(at - 1)));
  }

  private @Nullable Span name(Rule rule, String sql, int start, char close) {
    return rules.contains(rule)
        ? quoted(Kind.QUOTED_NAME, sql, start, start + 1, close, false)
        : null;
  }

  /** A closing mark that is doubled stands for itself. */
  private static Span quoted(
      Kind kind, String sql, int start, int content, char close, boolean escapes) {
    int at = content;
    while (at < sql.length()) {
      char next = sql.charAt(at);
      boolean doubled = next == close && at + 1 < sql.length() && sql.charAt(at + 1) == close;
      if (next == close && !doubled) {
        return new Span(kind, start, at + 1, true);
      }
      at += doubled || (escapes && next == '\\') ? 2 : 1;
    }
    return new Span(kind, start, sql.length(), false);
  }

  private static @Nullable Span dollarQuoted(String sql, int start) {
    Matcher tag = DOLLAR_TAG.matcher(sql).region(start, sql.length());
    return tag.lookingAt() ? stringUpTo(tag.group(), sql, start, tag.end()) : null;
  }

  private static @Nullable Span qQuoted(String sql, int start) {
    if (start + 2 == sql.length()) {
      return null;
    }
    char open = sql.charAt(start + 2);
    int bracket = "[{(<".indexOf(open);
    return stringUpTo((bracket < 0 ? open : "]})>".charAt(bracket)) + "'", sql, start, start + 3);
  }

  private static Span stringUpTo(String mark, String sql, int start, int content) {
    int found = sql.indexOf(mark, content);
    return new Span(
        Kind.STRING, start, found < 0 ? sql.length() : found + mark.length(), found >= 0);
  }
}
