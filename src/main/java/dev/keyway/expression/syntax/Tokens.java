package dev.keyway.expression.syntax;

import dev.keyway.data.KeywayException;
import dev.keyway.expression.syntax.Token.Sort;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** An expression cut into tokens, with a cursor. Drops spaces and comments. */
final class Tokens {
  private static final int LONGEST_EXPRESSION = 65_536;
  private static final Set<String> PAIRS = Set.of("<=", ">=", "<>", "!=", "||", "::");
  private static final SqlScanner SCANNER = new SqlScanner(SqlScanner.Rule.BRACKETS);

  private final String sql;
  private final List<Token> tokens = new ArrayList<>();
  private int cursor;

  Tokens(String sql) {
    this.sql = sql;
    if (sql.length() > LONGEST_EXPRESSION) {
      throw Syntax.mistake(
          sql,
          LONGEST_EXPRESSION,
          "an expression may have 65,536 characters; put long lists in a reference and look them up");
    }
    for (int at = 0; at < sql.length(); ) {
      at = scan(at);
    }
    tokens.add(new Token(Sort.END, "", sql.length()));
  }

  /** The next token, which stays the next. */
  Token peek() {
    return peek(0);
  }

  Token peek(int ahead) {
    return tokens.get(Math.min(cursor + ahead, tokens.size() - 1));
  }

  Token take() {
    Token token = peek();
    cursor++;
    return token;
  }

  /** Takes these words or symbols, if they all come next. */
  boolean skip(String... keys) {
    for (int i = 0; i < keys.length; i++) {
      if (!peek(i).is(keys[i])) {
        return false;
      }
    }
    cursor += keys.length;
    return true;
  }

  /** The text from a token up to the next one. */
  String textSince(Token first) {
    return sql.substring(first.position(), peek().position()).strip();
  }

  KeywayException mistake(Token token, String problem) {
    return Syntax.mistake(sql, token.position(), problem);
  }

  /** Says that a token is out of place, and what should be there. */
  KeywayException expected(String what, Token token) {
    String found = token.sort() == Sort.END ? "the end" : KeywayException.quote(token.text());
    return mistake(token, "expected " + what + " but found " + found);
  }

  /** Reads what starts at a position, and returns where it ends. */
  private int scan(int at) {
    char first = sql.charAt(at);
    if (Character.isWhitespace(first) || Character.isSpaceChar(first)) {
      return at + 1;
    }
    SqlScanner.Span span =
        SCANNER.spanAt(sql, sql.regionMatches(true, at, "N'", 0, 2) ? at + 1 : at);
    if (span != null) {
      return add(span);
    }
    if (sql.startsWith("${", at) || first == '@') {
      throw Syntax.mistake(
          sql, at, "in an expression a parameter is written :name, not ${name} or @name");
    }
    if (isDigit(at) || (first == '.' && isDigit(at + 1))) {
      return add(Sort.NUMBER, at, at, numberEnd(at));
    }
    if (wordEnd(at) > at) {
      return add(Sort.WORD, at, at, wordEnd(at));
    }
    if (first == ':' && wordEnd(at + 1) > at + 1) {
      return add(Sort.VARIABLE, at, at + 1, wordEnd(at + 1));
    }
    boolean isPair = at + 1 < sql.length() && PAIRS.contains(sql.substring(at, at + 2));
    return add(Sort.SYMBOL, at, at, isPair ? at + 2 : sql.offsetByCodePoints(at, 1));
  }

  private int add(Sort sort, int position, int from, int to) {
    tokens.add(new Token(sort, sql.substring(from, to), position));
    return to;
  }

  private int add(SqlScanner.Span span) {
    boolean isComment = span.kind() == SqlScanner.Kind.COMMENT;
    if (!span.isClosed()) {
      String opened = isComment ? "comment" : String.valueOf(sql.charAt(span.start()));
      throw Syntax.mistake(sql, span.start(), "this " + opened + " is never closed");
    }
    if (!isComment) {
      String close = sql.substring(span.end() - 1, span.end());
      String text = sql.substring(span.start() + 1, span.end() - 1).replace(close + close, close);
      Sort sort = span.kind() == SqlScanner.Kind.STRING ? Sort.STRING : Sort.QUOTED_NAME;
      tokens.add(new Token(sort, text, span.start()));
    }
    return span.end();
  }

  private int numberEnd(int start) {
    int at = digitsEnd(start);
    if (charAt(at) == '.') {
      at = digitsEnd(at + 1);
    }
    if (charAt(at) == 'e' || charAt(at) == 'E') {
      int exponent = charAt(at + 1) == '-' || charAt(at + 1) == '+' ? at + 2 : at + 1;
      return isDigit(exponent) ? digitsEnd(exponent) : at;
    }
    return at;
  }

  private int digitsEnd(int start) {
    int at = start;
    while (isDigit(at)) {
      at++;
    }
    return at;
  }

  private int wordEnd(int start) {
    int at = start;
    while (at < sql.length() && Character.isUnicodeIdentifierPart(sql.codePointAt(at))) {
      at = sql.offsetByCodePoints(at, 1);
    }
    return at;
  }

  private boolean isDigit(int at) {
    return charAt(at) >= '0' && charAt(at) <= '9';
  }

  private char charAt(int at) {
    return at < sql.length() ? sql.charAt(at) : ' ';
  }
}
