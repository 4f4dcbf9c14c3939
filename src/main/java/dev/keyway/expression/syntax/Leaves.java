package dev.keyway.expression.syntax;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.data.Variables;
import dev.keyway.data.convert.Conversions;
import dev.keyway.expression.syntax.Syntax.Call;
import dev.keyway.expression.syntax.Syntax.Fixed;
import dev.keyway.expression.syntax.Token.Sort;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the parts of an expression that hold no other: names, literals, variables and types. */
final class Leaves {
  private static final Set<String> TYPED_LITERALS =
      Set.of("DATE", "TIME", "TIMESTAMP", "TIMESTAMPTZ", "UUID", "DECIMAL", "X");
  private static final Map<String, String> CLOCKS =
      Map.of(
          "CURRENT_TIMESTAMP", "timestamp",
          "LOCALTIMESTAMP", "timestamp",
          "CURRENT_DATE", "date",
          "CURRENT_TIME", "time",
          "GETDATE()", "timestamp",
          "GETUTCDATE()", "timestamp",
          "SYSDATETIME()", "timestamp",
          "SYSUTCDATETIME()", "timestamp",
          "NOW()", "timestamp");

  private final Tokens tokens;
  private final Variables variables;

  Leaves(Tokens tokens, Variables variables) {
    this.tokens = tokens;
    this.variables = variables;
  }

  /** The value that comes next; or null, taking nothing, if a function call comes next. */
  @Nullable Syntax value() {
    Token token = tokens.peek();
    String key = token.key();
    if (token.sort() == Sort.WORD && tokens.peek(1).is("(")) {
      String clock = CLOCKS.getOrDefault(key + "()", CLOCKS.get(key));
      return clock != null && tokens.skip(key, "(", ")") ? clock(token, clock) : null;
    }
    tokens.take();
    return switch (token.sort()) {
      case WORD -> word(token);
      case QUOTED_NAME -> new Syntax.Name(token.text(), token.position());
      case STRING -> string(token);
      case NUMBER -> number(token, token.text());
      case VARIABLE -> variable(token, token.text());
      case SYMBOL, END -> {
        if (key.equals("-") && tokens.peek().sort() == Sort.NUMBER) {
          yield number(token, "-" + tokens.take().text());
        }
        throw tokens.expected("a value", token);
      }
    };
  }

  /** The type that comes next, as text such as {@code decimal(10,2)}. */
  Syntax type() {
    Token first = tokens.take();
    if (first.sort() != Sort.WORD) {
      throw tokens.expected("a type", first);
    }
    StringBuilder name = new StringBuilder(first.text());
    if (tokens.skip("PRECISION") || tokens.skip("VARYING")) {
      name.append(first.is("DOUBLE") ? " precision" : " varying");
    }
    StringBuilder size = new StringBuilder();
    if (tokens.peek().is("(")) {
      while (tokens.peek().sort() != Sort.END && size.indexOf(")", size.length() - 1) < 0) {
        size.append(tokens.take().text());
      }
    }
    if (!tokens.skip("WITHOUT", "TIME", "ZONE") && tokens.skip("WITH", "TIME", "ZONE")) {
      name.append("tz");
    }
    return Fixed.text(name.append(size).toString().toLowerCase(Locale.ROOT), first.position());
  }

  private Syntax word(Token token) {
    String key = token.key();
    Token next = tokens.peek();
    if (key.equals("NULL")) {
      return Fixed.text(null, token.position());
    }
    if (key.equals("TRUE") || key.equals("FALSE")) {
      return literal(token, key, Type.BOOLEAN);
    }
    if (TYPED_LITERALS.contains(key) && next.sort() == Sort.STRING) {
      return literal(token, tokens.take().text(), key.equals("X") ? Type.BYTES : Type.parse(key));
    }
    if (key.equals("INTERVAL") && (next.sort() == Sort.STRING || next.sort() == Sort.NUMBER)) {
      return interval(token);
    }
    String clock = CLOCKS.get(key);
    return clock == null ? new Syntax.Name(token.text(), token.position()) : clock(token, clock);
  }

  /** Reads {@code '3' DAY} or {@code '1 year 6 months'} as pairs of an amount and a unit. */
  private Syntax interval(Token token) {
    String text = tokens.take().text().strip();
    if (!text.contains(" ") && tokens.peek().sort() == Sort.WORD) {
      text += " " + tokens.take().text();
    }
    String[] words = text.split("\\s+", -1);
    if (!text.matches("([-+]?\\d{1,18}\\s+\\p{Alpha}+(\\s+|$)){1,10}")) {
      throw tokens.mistake(token, "write an interval as INTERVAL '3' DAY or INTERVAL '3 days'");
    }
    List<Syntax> parts = new ArrayList<>();
    for (int i = 0; i < words.length; i += 2) {
      parts.add(number(token, words[i]));
      parts.add(Fixed.text(words[i + 1], token.position()));
    }
    return new Syntax.Operation("INTERVAL", parts, token.position());
  }

  private Syntax string(Token token) {
    for (String name : variables.values().keySet()) {
      if (token.text().contains("${" + name + "}")) {
        throw tokens.mistake(
            token, "${%s} is not filled in here; write :%s, outside quotes".formatted(name, name));
      }
    }
    return Fixed.text(token.text(), token.position());
  }

  private Syntax number(Token token, String text) {
    if (text.contains("e") || text.contains("E")) {
      return literal(token, text, Type.DOUBLE);
    }
    boolean isInt =
        !text.contains(".") && text.length() <= 20 && new BigInteger(text).bitLength() < Long.SIZE;
    return literal(token, text, isInt ? Type.INT : Type.DECIMAL);
  }

  private Syntax literal(Token token, String text, Type type) {
    try {
      return new Fixed(new Value(type, Conversions.parse(text, type)), true, token.position());
    } catch (KeywayException e) {
      throw tokens.mistake(token, e.getMessage());
    }
  }

  private Syntax variable(Token token, String name) {
    try {
      return new Fixed(variables.require(name), false, token.position());
    } catch (KeywayException e) {
      throw tokens.mistake(token, e.getMessage());
    }
  }

  private Syntax clock(Token token, String type) {
    List<Syntax> arguments =
        List.of(variable(token, "run_started"), Fixed.text(type, token.position()));
    return new Call("CAST", arguments, token.position());
  }
}
