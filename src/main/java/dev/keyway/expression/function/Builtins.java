package dev.keyway.expression.function;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Names;
import dev.keyway.expression.syntax.AggregateCall;
import dev.keyway.expression.syntax.WindowClause;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The table of functions, under their own names and those that other databases give them. */
public final class Builtins {
  private static final Map<String, Builtin> BY_NAME = new TreeMap<>();
  private static final String ALIASES =
      "ISNULL=COALESCE IFNULL=COALESCE NVL=COALESCE LENGTH=CHAR_LENGTH CHARACTER_LENGTH=CHAR_LENGTH"
          + " SUBSTR=SUBSTRING REPLICATE=REPEAT STRPOS=INSTR CHAR=CHR NCHAR=CHR"
          + " UNICODE=ASCII CEILING=CEIL TRUNC=TRUNCATE POW=POWER DATE_PART=EXTRACT"
          + " DATETRUNC=DATE_TRUNC LAST_DAY=EOMONTH MAKE_DATE=DATEFROMPARTS";

  static {
    Stream.<Builtin[]>of(
            GeneralFunctions.values(),
            NumberFunctions.values(),
            TextFunctions.values(),
            SearchFunctions.values(),
            JsonFunctions.values(),
            SpellingFunctions.values(),
            DateFunctions.values())
        .flatMap(Arrays::stream)
        .forEach(function -> BY_NAME.put(function.name(), function));
    for (String alias : ALIASES.split(" ", -1)) {
      int sign = alias.indexOf('=');
      BY_NAME.put(alias.substring(0, sign), require(alias.substring(sign + 1)));
    }
  }

  private Builtins() {}

  /** Every name that can be called, aggregate and window functions included. */
  public static Set<String> names() {
    Set<String> names = new TreeSet<>(BY_NAME.keySet());
    names.addAll(AggregateCall.FUNCTIONS);
    names.addAll(WindowClause.FUNCTIONS);
    return names;
  }

  public static Builtin require(String name) {
    Builtin function = BY_NAME.get(name);
    if (WindowClause.FUNCTIONS.contains(name)) {
      throw KeywayException.invalid(
          name + " needs OVER, as in " + name + "(...) OVER (PARTITION BY account ORDER BY day)");
    }
    if (function == null) {
      String suggestion = Names.suggest(name, names());
      throw KeywayException.invalid(
          "no function %s. %s"
              .formatted(
                  KeywayException.quote(name),
                  suggestion.endsWith("?") ? suggestion : "docs/expressions.md lists them."));
    }
    return function;
  }
}
