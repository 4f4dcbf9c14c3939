package dev.keyway.file.spi;

import dev.keyway.data.KeywayException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One setting of a file: its name in pipeline files, how it is written, and its default.
 *
 * @param <T> its value, which must be serializable
 * @param choices the only spellings that it takes, or none if it takes any
 * @param isLenient whether a format that has no use for it ignores it, instead of refusing it
 */
public record FileOption<T>(
    String name,
    String description,
    Form form,
    List<String> choices,
    Function<List<String>, T> parser,
    @Nullable T defaultValue,
    boolean isLenient) {

  /** How a setting is written. */
  public enum Form {
    TEXT,
    NUMBER,
    FLAG,
    LIST,
    /** A list in which YAML's null stands for the word NULL. */
    WORDS,
    MAP
  }

  /**
   * Reads or refuses what the user wrote: one value, a list, or a map's keys and values in turn.
   */
  public T parse(List<String> written) {
    boolean fits =
        switch (form) {
          case LIST, WORDS -> true;
          case MAP -> written.size() % 2 == 0;
          case NUMBER -> written.size() == 1 && written.get(0).matches("\\d{1,9}");
          case TEXT, FLAG ->
              written.size() == 1
                  && (choices.isEmpty()
                      || choices.contains(written.get(0).toLowerCase(Locale.ROOT)));
        };
    if (!fits) {
      throw KeywayException.invalid(
          "%s is %s; it must be %s"
              .formatted(name, KeywayException.quote(String.join(", ", written)), expected()));
    }
    return parser.apply(written);
  }

  private String expected() {
    return switch (form) {
      case NUMBER -> "a whole number";
      case MAP -> "names and values in turn";
      default -> choices.isEmpty() ? "one value" : "one of " + String.join(", ", choices);
    };
  }

  private static <T> FileOption<T> of(
      String name,
      String description,
      Form form,
      Function<List<String>, T> parser,
      String... choices) {
    return new FileOption<>(name, description, form, List.of(choices), parser, null, false);
  }

  public static FileOption<String> text(String name, String description) {
    return text(name, description, Function.identity());
  }

  /** One value, which a parser reads or refuses. */
  public static <T> FileOption<T> text(
      String name, String description, Function<String, T> parser) {
    return of(name, description, Form.TEXT, written -> parser.apply(written.get(0)));
  }

  public static FileOption<Integer> number(String name, String description) {
    return of(name, description, Form.NUMBER, written -> Integer.valueOf(written.get(0)));
  }

  public static FileOption<Boolean> flag(String name, String description) {
    return of(
        name, description, Form.FLAG, written -> Boolean.valueOf(written.get(0)), "true", "false");
  }

  /** One of some spellings in lower case, the first of which is the default. */
  public static FileOption<String> choice(String name, String description, String... choices) {
    return of(
            name,
            description,
            Form.TEXT,
            written -> written.get(0).toLowerCase(Locale.ROOT),
            choices)
        .orElse(choices[0]);
  }

  public static FileOption<List<String>> list(String name, String description) {
    return FileOption.<List<String>>of(name, description, Form.LIST, List::copyOf)
        .orElse(List.of());
  }

  public static FileOption<List<String>> words(String name, String description) {
    return of(name, description, Form.WORDS, List::copyOf);
  }

  /** Entries that keep their order, each with a value that a parser reads or refuses. */
  public static <V> FileOption<Map<String, V>> map(
      String name, String description, Function<String, V> parser) {
    Function<List<String>, Map<String, V>> entries =
        written -> {
          Map<String, V> map = new LinkedHashMap<>();
          for (int i = 0; i < written.size(); i += 2) {
            map.put(written.get(i), parser.apply(written.get(i + 1)));
          }
          return map;
        };
    return of(name, description, Form.MAP, entries).orElse(Map.of());
  }

  /** The same setting, with a default. */
  public FileOption<T> orElse(T value) {
    return new FileOption<>(name, description, form, choices, parser, value, isLenient);
  }

  /** The same setting, which formats that have no use for it ignore. */
  public FileOption<T> lenient() {
    return new FileOption<>(name, description, form, choices, parser, defaultValue, true);
  }
}
