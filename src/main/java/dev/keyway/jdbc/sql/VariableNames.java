package dev.keyway.jdbc.sql;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Variables;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Fills in {@code IDENTIFIER(:name)}, for which no database takes a parameter. The value is only
 * ever a name: each part of it is one plain word, or is quoted.
 */
final class VariableNames {
  private static final Pattern PLAIN_WORD = Pattern.compile("[A-Za-z_]\\w*");
  private static final int CALL_TOKENS = 4;

  private VariableNames() {}

  static List<SqlToken> fill(List<SqlToken> tokens, SqlSyntax syntax, Variables variables) {
    List<SqlToken> filled = new ArrayList<>();
    int at = 0;
    while (at < tokens.size()) {
      int[] call = tokens.get(at).is("IDENTIFIER") ? wordsFrom(tokens, at) : new int[0];
      if (call.length == CALL_TOKENS
          && tokens.get(call[1]).is("(")
          && tokens.get(call[2]).kind() == SqlToken.Kind.PARAMETER
          && tokens.get(call[3]).is(")")) {
        String variable = tokens.get(call[2]).text().substring(1);
        // The space keeps a word that follows the parenthesis out of the name.
        filled.addAll(SqlToken.scan(name(variable, syntax, variables) + " ", syntax));
        at = call[3] + 1;
      } else {
        filled.add(tokens.get(at++));
      }
    }
    return filled;
  }

  private static int[] wordsFrom(List<SqlToken> tokens, int start) {
    return IntStream.range(start, tokens.size())
        .filter(at -> !tokens.get(at).isBlank())
        .limit(CALL_TOKENS)
        .toArray();
  }

  /** A plain word stays bare, so that the database folds its case as it would in any other SQL. */
  private static String name(String variable, SqlSyntax syntax, Variables variables) {
    String value = variables.require(variable).asText();
    if (value == null || value.isBlank()) {
      throw KeywayException.invalid(
          "IDENTIFIER(:%s) needs a name, and %1$s is empty".formatted(variable));
    }
    return TableName.parse(value).stream()
        .map(
            part ->
                !part.quoted() && PLAIN_WORD.matcher(part.text()).matches()
                    ? part.text()
                    : syntax.quote(part.text()))
        .collect(Collectors.joining("."));
  }
}
