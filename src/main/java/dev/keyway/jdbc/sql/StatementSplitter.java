package dev.keyway.jdbc.sql;

import java.util.ArrayList;
import java.util.List;

/**
 * Cuts a script at its {@code GO} lines and its semicolons. A semicolon inside parentheses or in
 * the body of a routine ends nothing.
 */
final class StatementSplitter {
  private static final int WORDS_BEFORE_A_ROUTINE = 12;

  private final List<SqlToken> tokens;
  private final SqlSyntax syntax;
  private final List<List<SqlToken>> statements = new ArrayList<>();
  private int start;
  private int words;
  private int depth;
  private boolean mayBeRoutine;
  private boolean isRoutine;

  private StatementSplitter(List<SqlToken> tokens, SqlSyntax syntax) {
    this.tokens = tokens;
    this.syntax = syntax;
  }

  static List<List<SqlToken>> split(List<SqlToken> tokens, SqlSyntax syntax) {
    StatementSplitter splitter = new StatementSplitter(tokens, syntax);
    for (int at = 0; at < tokens.size(); at++) {
      if (splitter.isSeparator(at)) {
        splitter.end(at);
      } else if (!tokens.get(at).isBlank()) {
        splitter.follow(at);
      }
    }
    splitter.end(tokens.size());
    return splitter.statements;
  }

  private boolean isSeparator(int at) {
    SqlToken token = tokens.get(at);
    boolean slashEndsBlocks = syntax.has(DialectFeature.SLASH_ENDS_BLOCKS);
    if (!token.is(";")) {
      return (token.is("GO") || (slashEndsBlocks && token.is("/")))
          && endsLine(at, -1)
          && endsLine(at, 1);
    }
    if (syntax.has(DialectFeature.BATCHES)) {
      return words > 0 && neighbour(at, 1).text().isEmpty() && mayDropSemicolon();
    }
    return depth <= 0 && !(slashEndsBlocks && isRoutine);
  }

  /** A query may become a subquery, and loses its last semicolon; T-SQL's MERGE needs it. */
  private boolean mayDropSemicolon() {
    return tokens.subList(start, tokens.size()).stream().noneMatch(token -> token.is("MERGE"));
  }

  /** Whether the line has nothing more in one direction. */
  private boolean endsLine(int from, int step) {
    for (int at = from + step; at >= 0 && at < tokens.size(); at += step) {
      SqlToken token = tokens.get(at);
      if (!token.isBlank() || token.text().contains("\n")) {
        return token.isBlank();
      }
    }
    return true;
  }

  private SqlToken neighbour(int from, int step) {
    for (int at = from + step; at >= 0 && at < tokens.size(); at += step) {
      if (!tokens.get(at).isBlank()) {
        return tokens.get(at);
      }
    }
    return new SqlToken(SqlToken.Kind.SYMBOL, "");
  }

  private void follow(int at) {
    SqlToken token = tokens.get(at);
    if (words++ == 0) {
      mayBeRoutine = token.is("CREATE", "ALTER");
      isRoutine =
          (token.is("BEGIN")
                  && !neighbour(at, 1)
                      .is(
                          "",
                          ";",
                          "TRANSACTION",
                          "WORK",
                          "IMMEDIATE",
                          "DEFERRED",
                          "EXCLUSIVE",
                          "ISOLATION"))
              || (token.is("DECLARE") && syntax.has(DialectFeature.SLASH_ENDS_BLOCKS));
    }
    mayBeRoutine &= words < WORDS_BEFORE_A_ROUTINE && !token.is("TABLE", "VIEW", "INDEX");
    isRoutine |= mayBeRoutine && token.is("TRIGGER", "PROCEDURE", "FUNCTION", "EVENT", "PACKAGE");
    if (token.is("(")
        || (isRoutine && token.is("BEGIN", "CASE") && !neighbour(at, -1).is("END", "."))) {
      depth++;
    } else if (token.is(")")
        || (isRoutine
            && token.is("END")
            && !neighbour(at, -1).is(".")
            && !neighbour(at, 1).is("IF", "LOOP", "WHILE", "REPEAT", "FOR"))) {
      depth--;
    }
  }

  private void end(int at) {
    statements.add(tokens.subList(start, at));
    start = at + 1;
    words = 0;
    depth = 0;
    isRoutine = false;
  }
}
