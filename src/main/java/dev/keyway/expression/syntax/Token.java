package dev.keyway.expression.syntax;

import java.util.Locale;

/**
 * One word, literal or symbol of an expression.
 *
 * @param text without its quotes
 */
record Token(Sort sort, String text, int position) {
  /** What a token is. */
  enum Sort {
    WORD,
    QUOTED_NAME,
    STRING,
    NUMBER,
    VARIABLE,
    SYMBOL,
    END
  }

  /** A symbol, or a word in upper case; empty for the other sorts. */
  String key() {
    return sort == Sort.WORD || sort == Sort.SYMBOL ? text.toUpperCase(Locale.ROOT) : "";
  }

  boolean is(String key) {
    return key().equals(key);
  }
}
