package dev.keyway.file.spi;

import dev.keyway.data.BareText;
import dev.keyway.data.KeywayException;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The unquoted spellings that mean NULL in a file. Where the user has named none, {@code NULL} and
 * {@code \N} could be either text or NULL, so they are errors.
 */
public record NullValues(List<String> spellings, boolean areNamed) implements Serializable {
  public static NullValues of(FileSettings settings) {
    return new NullValues(
        settings.find(FileOptions.NULL_VALUES).orElse(BareText.NULL_WORDS),
        settings.has(FileOptions.NULL_VALUES));
  }

  /** Only those that the user has named, for a format that has a NULL of its own. */
  public static NullValues named(FileSettings settings) {
    return new NullValues(settings.find(FileOptions.NULL_VALUES).orElse(List.of()), true);
  }

  /** Whether some text is one of the spellings. */
  public boolean include(@Nullable String text) {
    return text != null && spellings.contains(text);
  }

  /** What is wrong with one of the spellings, if they are not named. */
  public static String ambiguity(String spelling) {
    return "%s could be text or stand for NULL; set null_values: ['%s']%s, or null_values: [] if it is text"
        .formatted(
            KeywayException.quote(spelling),
            spelling,
            spelling.startsWith("\\") ? " (with escape: '\\' for a database's dump)" : "");
  }
}
