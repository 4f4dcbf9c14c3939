package dev.keyway.expression.syntax;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Variables;
import dev.keyway.expression.syntax.Syntax.Call;
import dev.keyway.expression.syntax.Token.Sort;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An expression respelled for Calcite's grammar, one piece a line. Each name, literal and variable
 * becomes a placeholder, so a column may be called {@code day} or {@code end}: a word is a keyword
 * only where no value could stand. {@code x::type} and {@code OVER (...)} become subscripts, which
 * bind as tightly.
 */
final class Outline {
  private static final int DEEPEST_NESTING = 64;
  private static final int MOST_OPERATORS = 1000;
  private static final Set<String> INFIX =
      words("+ - * / % || = <> != < <= > >= AND OR IN BETWEEN LIKE ILIKE ESCAPE FROM FOR");
  private static final Set<String> SEPARATORS = words(", WHEN THEN ELSE");
  private static final Set<String> POSTFIX = words("IS NOT NULL TRUE FALSE UNKNOWN DISTINCT");
  private static final Set<String> AFTER_NAME = words(") , * / % || = <> != < <= > >= :: IS");
  private static final Set<String> AFTER_WINDOW_TERM =
      words(", ) ORDER ASC DESC NULLS ROWS RANGE GROUPS PRECEDING FOLLOWING");
  private static final Set<String> TRIM_SIDES = words("BOTH LEADING TRAILING");
  private static final Set<String> TAKE_A_UNIT =
      words("EXTRACT DATEPART DATE_PART DATENAME DATEADD DATEDIFF DATETRUNC DATE_TRUNC");

  /**
   * One line of the outline.
   *
   * @param meaning what a placeholder stands for; a call still lacks its arguments
   */
  record Piece(String text, Token token, @Nullable Syntax meaning) {}

  /** A bracket or CASE that is not closed yet, and the function that it belongs to. */
  private record Opening(Token token, String owner) {}

  private final Tokens tokens;
  private final Leaves leaves;
  private final Variables variables;
  private final boolean isWithinWindow;
  private final List<Piece> pieces = new ArrayList<>();
  private final Deque<Opening> openings = new ArrayDeque<>();
  private int operators;
  private boolean ignoresNulls;

  private Outline(Tokens tokens, Variables variables, boolean isWithinWindow) {
    this.tokens = tokens;
    this.variables = variables;
    this.isWithinWindow = isWithinWindow;
    leaves = new Leaves(tokens, variables);
  }

  /** Reads all the tokens. */
  static List<Piece> of(Tokens tokens, Variables variables) {
    return new Outline(tokens, variables, false).read();
  }

  /** Reads one of the expressions after OVER, and leaves what follows it. */
  static List<Piece> withinWindow(Tokens tokens, Variables variables) {
    return new Outline(tokens, variables, true).read();
  }

  private List<Piece> read() {
    boolean wantsValue = true;
    while (wantsValue || !endsAt(tokens.peek())) {
      wantsValue = wantsValue ? readValue() : readOperator();
    }
    Opening open = openings.peek();
    if (open != null) {
      throw tokens.mistake(
          open.token(),
          open.token().is("CASE") ? "this CASE has no END" : "this bracket is never closed");
    }
    return pieces;
  }

  private boolean endsAt(Token token) {
    return token.sort() == Sort.END
        || (isWithinWindow && openings.isEmpty() && AFTER_WINDOW_TERM.contains(token.key()));
  }

  private static Set<String> words(String words) {
    return Set.of(words.split(" ", -1));
  }

  /** Reads a value, or what leads up to one. Returns whether a value is still wanted. */
  private boolean readValue() {
    Token token = tokens.peek();
    if (isPrefix(token)) {
      add(tokens.take());
      if (token.is("(") || token.is("CASE")) {
        open(token, "");
      } else {
        count(token);
      }
      return true;
    }
    if (token.is("SELECT") && follows("(") && startsValue(tokens.peek(1))) {
      throw tokens.mistake(token, "an expression cannot hold a query; use a lookup step");
    }
    Syntax value = leaves.value();
    if (value == null) {
      return readCall(tokens.take());
    }
    addPlaceholder(token, value);
    return false;
  }

  private boolean isPrefix(Token token) {
    Token next = tokens.peek(1);
    boolean startsTrim = owner().equals("TRIM") && follows("(");
    return switch (token.key()) {
      case "(", "+" -> true;
      case "-" -> next.sort() != Sort.NUMBER || tokens.peek(2).is("::");
      case "NOT", "CASE" -> startsValue(next);
      case "WHEN" -> follows("CASE") && startsValue(next);
      case "DISTINCT" -> !owner().isEmpty() && follows("(") && startsValue(next);
      case "FROM" -> TRIM_SIDES.stream().anyMatch(this::follows) || (startsTrim && !next.is(")"));
      default -> startsTrim && TRIM_SIDES.contains(token.key()) && startsValue(next);
    };
  }

  private static boolean startsValue(Token token) {
    return token.sort() != Sort.END && !AFTER_NAME.contains(token.key());
  }

  private boolean readCall(Token name) {
    String function = name.key();
    if (function.equals("TRIM") || function.equals("SUBSTRING")) {
      add(name);
    } else {
      addPlaceholder(name, new Call(function, List.of(), name.position()));
    }
    Token bracket = tokens.take();
    add(bracket);
    open(bracket, function);
    Token first = tokens.peek();
    if (function.endsWith("CONVERT")) {
      addPlaceholder(first, leaves.type());
      return false;
    }
    if (TAKE_A_UNIT.contains(function) && first.sort() == Sort.WORD) {
      addPlaceholder(tokens.take(), Syntax.Fixed.text(first.text(), first.position()));
      return false;
    }
    return !first.is(")") && !(function.startsWith("COUNT") && tokens.skip("*"));
  }

  /** Reads what follows a value. Returns whether a value is wanted next. */
  private boolean readOperator() {
    Token token = tokens.peek();
    String key = token.key();
    if (tokens.skip("::")) {
      addSubscript(token, "CAST", leaves.type());
      return false;
    }
    if (tokens.skip("AT", "TIME", "ZONE")) {
      Syntax zone = leaves.value();
      if (zone == null) {
        throw tokens.expected("a time zone such as 'Europe/Paris'", tokens.peek());
      }
      addSubscript(token, "AT_TIME_ZONE", zone);
      return false;
    }
    if (tokens.skip("IGNORE", "NULLS") || tokens.skip("RESPECT", "NULLS")) {
      // It may stand inside the function's brackets, or after them.
      if (!tokens.peek(tokens.peek().is(")") ? 1 : 0).is("OVER")) {
        throw tokens.mistake(token, key + " NULLS belongs between a window function and its OVER");
      }
      ignoresNulls = key.equals("IGNORE");
      return false;
    }
    if (tokens.skip("OVER")) {
      readWindow(token);
      return false;
    }
    if (tokens.skip("FILTER", "(", "WHERE")) {
      add("FILTER (WHERE", token);
      open(token, "");
      return true;
    }
    tokens.take();
    if (key.equals("AS") && owner().endsWith("CAST")) {
      add(",", token);
      addPlaceholder(token, leaves.type());
      return false;
    }
    if ((key.equals("IN") && owner().equals("POSITION"))
        || (key.equals("FROM") && owner().equals("EXTRACT"))) {
      add(",", token);
      return true;
    }
    if (key.equals(")") || key.equals("END")) {
      close(token);
    } else if (INFIX.contains(key) || POSTFIX.contains(key)) {
      count(token);
    } else if (!SEPARATORS.contains(key)) {
      throw stray(token);
    }
    add(key.equals("!=") ? "<>" : key, token);
    return INFIX.contains(key) || SEPARATORS.contains(key);
  }

  private void readWindow(Token over) {
    if (isWithinWindow) {
      throw tokens.mistake(
          over, "a window cannot hold another; derive the inner one in an earlier step");
    }
    WindowClause window = new WindowParser(tokens, variables).read(ignoresNulls);
    ignoresNulls = false;
    addSubscript(
        over, new Syntax.Over(Syntax.Fixed.text(null, over.position()), window, over.position()));
  }

  private KeywayException stray(Token token) {
    return tokens.mistake(
        token,
        "expected an operator but found "
            + KeywayException.quote(token.text())
            + ". A name with spaces or signs needs [brackets]. "
            + Syntax.TEXT_HINT);
  }

  private void open(Token token, String owner) {
    openings.push(new Opening(token, owner));
    if (openings.size() > DEEPEST_NESTING) {
      throw tokens.mistake(
          token, "brackets and CASE may nest 64 deep; derive a part of this in an earlier step");
    }
  }

  private void close(Token token) {
    Opening open = openings.poll();
    if (open == null) {
      throw tokens.mistake(token, "this " + token.key() + " closes nothing");
    }
    if (open.token().is("CASE") != token.is("END")) {
      throw tokens.expected(token.is("END") ? ")" : "END", token);
    }
  }

  private void count(Token token) {
    if (++operators > MOST_OPERATORS) {
      throw tokens.mistake(
          token, "an expression may have 1,000 operators; use IN, or a lookup step");
    }
  }

  private String owner() {
    Opening open = openings.peek();
    return open == null ? "" : open.owner();
  }

  private boolean follows(String text) {
    return !pieces.isEmpty() && pieces.get(pieces.size() - 1).text().equals(text);
  }

  private void add(Token token) {
    add(token.key(), token);
  }

  private void add(String text, Token token) {
    pieces.add(new Piece(text, token, null));
  }

  private void addPlaceholder(Token token, Syntax meaning) {
    pieces.add(new Piece("P" + pieces.size(), token, meaning));
  }

  private void addSubscript(Token token, String function, Syntax argument) {
    addSubscript(token, new Call(function, List.of(argument), token.position()));
  }

  private void addSubscript(Token token, Syntax meaning) {
    count(token);
    add("[", token);
    addPlaceholder(token, meaning);
    add("]", token);
  }
}
