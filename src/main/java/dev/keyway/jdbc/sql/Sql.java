package dev.keyway.jdbc.sql;

import dev.keyway.data.Value;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * SQL with bound values.
 *
 * @param fragments the text before, between and after the values
 */
public record Sql(List<String> fragments, List<Value> values) implements Serializable {
  public Sql {
    fragments = List.copyOf(fragments);
    values = List.copyOf(values);
  }

  /** Joins strings of SQL, {@link Value}s to bind, and other {@code Sql}. */
  public static Sql of(Object... pieces) {
    return join("", Arrays.asList(pieces));
  }

  /** The same, with a separator between the pieces. */
  public static Sql join(String separator, List<?> pieces) {
    List<String> fragments = new ArrayList<>();
    List<Value> values = new ArrayList<>();
    StringBuilder open = new StringBuilder();
    for (int i = 0; i < pieces.size(); i++) {
      open.append(i == 0 ? "" : separator);
      Sql piece = lift(pieces.get(i));
      open.append(piece.fragments.get(0));
      for (int value = 0; value < piece.values.size(); value++) {
        fragments.add(open.toString());
        values.add(piece.values.get(value));
        open = new StringBuilder(piece.fragments.get(value + 1));
      }
    }
    fragments.add(open.toString());
    return new Sql(fragments, values);
  }

  private static Sql lift(Object piece) {
    if (piece instanceof Sql sql) {
      return sql;
    }
    return piece instanceof Value value
        ? new Sql(List.of("", ""), List.of(value))
        : new Sql(List.of((String) piece), List.of());
  }

  /** A WHERE clause with all the conditions that are not null, or nothing if there is none. */
  public static Sql where(@Nullable Sql... conditions) {
    List<Sql> present =
        Arrays.stream(conditions)
            .filter(Objects::nonNull)
            .map(condition -> of("(", condition, ")"))
            .toList();
    return present.isEmpty() ? of() : of(" WHERE ", join(" AND ", present));
  }

  /** The text that JDBC takes. */
  public String text() {
    return String.join("?", fragments);
  }
}
