package dev.keyway.run.state;

import dev.keyway.data.TextFormat;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.data.convert.Conversions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A variable as a {@link Journal} stores it.
 *
 * @param format how its file spells numbers and dates, if it is text with no declared type
 */
record SavedValue(String name, String type, @Nullable TextFormat format, @Nullable String text) {
  static List<SavedValue> of(Map<String, Value> variables) {
    List<SavedValue> saved = new ArrayList<>();
    variables.forEach(
        (name, value) ->
            saved.add(
                new SavedValue(
                    name, value.type().toString(), value.type().undeclared(), value.asText())));
    return saved;
  }

  static Map<String, Value> restore(List<SavedValue> saved) {
    Map<String, Value> variables = new LinkedHashMap<>();
    for (SavedValue value : saved) {
      Type type = value.format != null ? Type.undeclared(value.format) : Type.parse(value.type);
      variables.put(value.name, new Value(type, Conversions.parse(value.text, type)));
    }
    return variables;
  }
}
