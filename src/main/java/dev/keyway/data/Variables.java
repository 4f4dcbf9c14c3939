package dev.keyway.data;

import java.io.Serializable;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The parameters and variables that SQL and expressions bind as {@code :name}. Immutable. */
public record Variables(Map<String, Value> values) implements Serializable {
  public static final Variables NONE = new Variables(Map.of());

  public Variables {
    values = Collections.unmodifiableMap(new LinkedHashMap<>(values));
  }

  /** The variables with which a run that starts now begins. */
  public static Variables atStart() {
    LocalDateTime now = LocalDateTime.now(ZoneOffset.UTC).truncatedTo(ChronoUnit.MILLIS);
    return NONE.with("run_started", new Value(Type.TIMESTAMP, now));
  }

  /** Adds or replaces a value. */
  public Variables with(String name, Value value) {
    Map<String, Value> changed = new LinkedHashMap<>(values);
    changed.keySet().removeIf(name::equalsIgnoreCase);
    changed.put(name, value);
    return new Variables(changed);
  }

  /** The values that were added or changed after some earlier variables. */
  public Map<String, Value> since(Variables earlier) {
    Map<String, Value> set = new LinkedHashMap<>(values);
    set.entrySet().removeAll(earlier.values.entrySet());
    return set;
  }

  /** The values of those of some names that have one. */
  public Map<String, Value> select(Collection<String> names) {
    Map<String, Value> selected = new LinkedHashMap<>();
    names.forEach(
        name -> Optional.ofNullable(find(name)).ifPresent(value -> selected.put(name, value)));
    return selected;
  }

  /** Adds a NULL for each name that has no value yet. */
  public Variables withUnset(List<String> names) {
    Variables all = this;
    for (String name : names) {
      all =
          all.find(name) != null
              ? all
              : all.with(name, new Value(Type.undeclared(TextFormat.STANDARD), null));
    }
    return all;
  }

  /** The value with this name, ignoring case, or null. */
  public @Nullable Value find(String name) {
    List<String> names = List.copyOf(values.keySet());
    int position = Names.indexOf(name, names);
    return position < 0 ? null : values.get(names.get(position));
  }

  public Value require(String name) {
    Value value = find(name);
    if (value == null) {
      throw KeywayException.invalid(
          "no parameter or variable :" + name + ". " + Names.suggest(name, values.keySet()));
    }
    return value;
  }
}
