package dev.keyway.pipeline.yaml;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Names;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * What a piece of a pipeline file may look like. Validation and the JSON Schema both come from it.
 */
public sealed interface Shape {
  /** Any one value. */
  Shape TEXT = new Scalar(List.of(), false);

  /** A whole number that is not negative. */
  Shape NUMBER = new Scalar(List.of(), true);

  /** How a {@link #NUMBER} is written. */
  String DIGITS = "\\d{1,9}";

  Shape FLAG = choice("true", "false");

  /** SQL, in which values are bound and never filled in. */
  Shape SQL = new Sql();

  /**
   * Throws if a setting does not have this shape. A value with {@code ${...}} is checked when it is
   * used.
   */
  void check(ConfigNode setting);

  static Shape choice(String... choices) {
    return new Scalar(List.of(choices), false);
  }

  /** The constants of an enum, as files spell them. */
  static Shape choice(Class<? extends Enum<?>> type) {
    return new Scalar(Arrays.stream(type.getEnumConstants()).map(Shape::spelling).toList(), false);
  }

  static String spelling(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** One value: any, a number, or one of some choices. */
  record Scalar(List<String> choices, boolean isNumber) implements Shape {
    @Override
    public void check(ConfigNode setting) {
      if (!setting.isNull() && !setting.text().contains("${")) {
        check(setting, setting.text());
      }
    }

    public void check(ConfigNode setting, String value) {
      if (isNumber && !value.matches(DIGITS)) {
        throw setting.invalid(
            setting.key() + " is " + KeywayException.quote(value) + "; it must be a whole number");
      }
      if (!choices.isEmpty() && choices.stream().noneMatch(value::equalsIgnoreCase)) {
        throw setting.invalid(
            setting.key()
                + " is "
                + KeywayException.quote(value)
                + "; it must be one of "
                + String.join(", ", choices));
      }
    }
  }

  /** A statement, a condition or an expression. */
  record Sql() implements Shape {
    @Override
    public void check(ConfigNode setting) {
      if (setting.items() != null || setting.entries() != null) {
        throw setting.invalid(
            setting.key()
                + " needs SQL as one value; put it in quotes if it starts with [ or {, or holds \": \"");
      }
    }
  }

  /** A list, whose one item may stand alone. */
  record ListOf(Shape item) implements Shape {
    @Override
    public void check(ConfigNode setting) {
      setting.list().forEach(item::check);
    }
  }

  /** A map whose keys the user chooses. */
  record MapOf(Shape value) implements Shape {
    @Override
    public void check(ConfigNode setting) {
      requireMap(setting);
      setting.map().values().forEach(value::check);
    }
  }

  /** One shape for a map, and another for anything else. */
  record Either(Shape forMap, Shape otherwise) implements Shape {
    @Override
    public void check(ConfigNode setting) {
      (setting.entries() != null ? forMap : otherwise).check(setting);
    }
  }

  /** A known key of a map. */
  record Key(String name, Shape shape, String description) {}

  /** A map with known keys. */
  record Keys(List<Key> keys) implements Shape {
    public Keys(Key... keys) {
      this(List.of(keys));
    }

    public Keys and(Keys more) {
      return new Keys(Stream.concat(keys.stream(), more.keys.stream()).toList());
    }

    public List<String> names() {
      return keys.stream().map(Key::name).toList();
    }

    @Override
    public void check(ConfigNode setting) {
      requireMap(setting);
      for (ConfigNode entry : setting.map().values()) {
        int known = names().indexOf(entry.key());
        if (known < 0) {
          String comma =
              entry.isNull()
                  ? " Inside { }, YAML splits a value at each comma: put SQL in quotes, and a list in [ ]."
                  : "";
          throw entry.invalid(
              "unknown setting "
                  + KeywayException.quote(entry.key())
                  + " in "
                  + setting.key()
                  + ". "
                  + Names.suggest(entry.key(), names())
                  + comma);
        }
        keys.get(known).shape().check(entry);
      }
    }
  }

  private static void requireMap(ConfigNode setting) {
    if (setting.entries() == null && !setting.isNull()) {
      throw setting.invalid(setting.key() + " needs settings of the form name: value");
    }
  }
}
