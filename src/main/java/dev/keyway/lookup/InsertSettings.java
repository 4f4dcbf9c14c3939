package dev.keyway.lookup;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How {@code MissingPolicy#INSERT} makes a member.
 *
 * @param values further columns of the table, as SQL expressions over the first row with the key
 * @param generate a column that gets its greatest value plus one
 * @param call a procedure call in place of the INSERT
 */
public record InsertSettings(
    Map<String, String> values, @Nullable String generate, @Nullable String call) {
  public static final InsertSettings PLAIN = new InsertSettings(Map.of(), null, null);

  boolean isPlain() {
    return values.isEmpty() && generate == null && call == null;
  }
}
