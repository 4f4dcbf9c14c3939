package dev.keyway.expression.syntax;

import dev.keyway.data.Variables;
import java.util.List;

/** Turns text into {@link Syntax}. A lone name, literal or variable does not load Calcite. */
public final class Parser {
  private Parser() {}

  public static Syntax parse(String sql, Variables variables) {
    Tokens tokens = new Tokens(sql);
    return parse(tokens, Outline.of(tokens, variables));
  }

  static Syntax parse(Tokens tokens, List<Outline.Piece> pieces) {
    Syntax lone = pieces.size() == 1 ? pieces.get(0).meaning() : null;
    return lone != null ? lone : new CalciteGrammar(tokens, pieces).parse();
  }
}
