package dev.keyway.transforms.external;

import dev.keyway.data.KeywayException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.apache.beam.sdk.values.Row;

/** Reads the settings in a row, any of which may be NULL or, from another SDK, left out. */
record ConfigurationRow(Row row) {
  /** A method that gives a copy of something, with one entry of a map added. */
  interface EntrySetter<T> {
    T with(T target, String key, String value);
  }

  <V> Optional<V> find(String name, Class<V> type) {
    return row.getSchema().hasField(name)
        ? Optional.ofNullable(row.getValue(name)).map(type::cast)
        : Optional.empty();
  }

  boolean has(String name) {
    return find(name, Object.class).isPresent();
  }

  Optional<String> text(String name) {
    return find(name, String.class);
  }

  Optional<ConfigurationRow> section(String name) {
    return find(name, Row.class).map(ConfigurationRow::new);
  }

  List<String> list(String name) {
    Collection<String> items = has(name) ? row.getArray(name) : null;
    return items == null ? List.of() : List.copyOf(items);
  }

  /** Applies a setting, if it is given. */
  <T, V> T apply(T target, String name, Class<V> type, BiFunction<T, V, T> setter) {
    return find(name, type).map(value -> setter.apply(target, value)).orElse(target);
  }

  /** Applies the entries of a map, sorted by key, since Beam does not keep their order. */
  <T> T applyEach(T target, String name, EntrySetter<T> setter) {
    Map<String, String> entries = has(name) ? row.getMap(name) : null;
    T result = target;
    if (entries != null) {
      for (Map.Entry<String, String> entry : new TreeMap<>(entries).entrySet()) {
        result = setter.with(result, entry.getKey(), entry.getValue());
      }
    }
    return result;
  }

  /** The constant that a pipeline file spells this way. */
  static <E extends Enum<E>> E choice(String setting, String word, Class<E> type) {
    List<E> constants = Arrays.asList(type.getEnumConstants());
    List<String> words =
        constants.stream()
            .map(constant -> constant.name().toLowerCase(Locale.ROOT).replace('_', '-'))
            .toList();
    return constants.get(choose(setting, word, words));
  }

  /** Where a word is among those that a setting allows. */
  static int choose(String setting, String word, List<String> words) {
    int position = words.indexOf(word);
    if (position < 0) {
      throw KeywayException.invalid(
          "%s is %s; it must be one of %s"
              .formatted(setting, KeywayException.quote(word), String.join(", ", words)));
    }
    return position;
  }
}
