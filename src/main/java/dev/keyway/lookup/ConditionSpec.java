package dev.keyway.lookup;

import dev.keyway.data.KeywayException;
import dev.keyway.match.Relation;
import java.io.Serializable;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One condition of a lookup, by column names: {@code sold_on >= valid_from}. */
public record ConditionSpec(String input, Relation relation, String reference)
    implements Serializable {
  private static final String NAME = "(\"(?:[^\"]|\"\")++\"|[^<>=!~\"](?:[^<>=!~]|!(?!=))*+)";
  private static final Pattern SPELLING =
      Pattern.compile(NAME + "\\s*(?:(<=|>=|<>|!=|=|<|>|~)\\s*+" + NAME + ")?");

  /**
   * Reads {@code input OP reference}, or one name for both sides. A name may be in double quotes.
   */
  public static ConditionSpec parse(String text) {
    Matcher parts = SPELLING.matcher(text.strip());
    if (!parts.matches()) {
      throw KeywayException.invalid(
          KeywayException.quote(text)
              + " is not a condition; write a column's name, or input = reference with one of = <> < <= > >= ~, and list several as [a, b]");
    }
    String input = unquote(parts.group(1));
    if (parts.group(2) == null) {
      return new ConditionSpec(input, Relation.EQUAL, input);
    }
    String symbol = parts.group(2).replace("!=", "<>");
    Relation relation =
        Arrays.stream(Relation.values())
            .filter(known -> known.symbol().equals(symbol))
            .findFirst()
            .orElseThrow();
    return new ConditionSpec(input, relation, unquote(parts.group(3)));
  }

  static String unquote(String written) {
    String name = written.strip();
    boolean isQuoted = name.length() > 1 && name.startsWith("\"") && name.endsWith("\"");
    return isQuoted ? name.substring(1, name.length() - 1).replace("\"\"", "\"") : name;
  }
}
