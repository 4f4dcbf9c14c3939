package dev.keyway.expression.syntax;

import dev.keyway.data.Variables;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Reads a {@link WindowClause}. The expressions within it are parsed one by one. */
final class WindowParser {
  private final Tokens tokens;
  private final Variables variables;

  WindowParser(Tokens tokens, Variables variables) {
    this.tokens = tokens;
    this.variables = variables;
  }

  /** Reads the brackets after OVER. */
  WindowClause read(boolean ignoresNulls) {
    require("(");
    List<WindowClause.Term> partition =
        tokens.skip("PARTITION", "BY") ? list(this::term) : List.of();
    List<WindowClause.SortKey> order = tokens.skip("ORDER", "BY") ? list(this::sortKey) : List.of();
    Token frame = tokens.peek();
    WindowClause.Bound start = WindowClause.Bound.FIRST;
    WindowClause.Bound end = WindowClause.Bound.CURRENT;
    if (tokens.skip("ROWS") || tokens.skip("RANGE")) {
      boolean hasEnd = tokens.skip("BETWEEN");
      start = bound();
      if (hasEnd) {
        require("AND");
        end = bound();
      }
    } else if (!frame.is(")")) {
      throw tokens.expected("PARTITION BY, ORDER BY, ROWS or RANGE, in that order, or )", frame);
    }
    if (start.direction() > end.direction()
        || start.equals(WindowClause.Bound.LAST)
        || end.equals(WindowClause.Bound.FIRST)) {
      throw tokens.mistake(
          frame,
          "this frame starts after it ends; write BETWEEN the earlier end AND the later one");
    }
    require(")");
    return new WindowClause(ignoresNulls, partition, order, !frame.is("ROWS"), start, end);
  }

  private <T> List<T> list(Supplier<T> item) {
    List<T> items = new ArrayList<>();
    do {
      items.add(item.get());
    } while (tokens.skip(","));
    return items;
  }

  private WindowClause.Term term() {
    Token first = tokens.peek();
    Syntax syntax = Parser.parse(tokens, Outline.withinWindow(tokens, variables));
    return new WindowClause.Term(syntax, tokens.textSince(first));
  }

  private WindowClause.SortKey sortKey() {
    WindowClause.Term value = term();
    boolean descending = !tokens.skip("ASC") && tokens.skip("DESC");
    boolean nullsFirst = !tokens.skip("NULLS", "LAST") && tokens.skip("NULLS", "FIRST");
    return new WindowClause.SortKey(value, descending, nullsFirst);
  }

  private WindowClause.Bound bound() {
    if (tokens.skip("CURRENT", "ROW")) {
      return WindowClause.Bound.CURRENT;
    }
    Syntax offset = tokens.skip("UNBOUNDED") ? null : term().syntax();
    Token side = tokens.take();
    if (!side.is("PRECEDING") && !side.is("FOLLOWING")) {
      throw tokens.expected("PRECEDING or FOLLOWING", side);
    }
    return new WindowClause.Bound(side.is("PRECEDING") ? -1 : 1, offset);
  }

  private void require(String key) {
    if (!tokens.skip(key)) {
      throw tokens.expected(key, tokens.peek());
    }
  }
}
