package dev.keyway.file.spi;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.TextFormat;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A file to read or to write, with the settings that were given for it. Immutable. */
public final class FileSettings implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String path;
  private final Map<String, Object> given;

  private FileSettings(String path, Map<String, Object> given) {
    this.path = path;
    this.given = given;
  }

  /** A path or a glob, with every default. */
  public static FileSettings of(String path) {
    return new FileSettings(path, Map.of());
  }

  public <T> FileSettings with(FileOption<T> option, T value) {
    Map<String, Object> more = new TreeMap<>(given);
    more.put(option.name(), value);
    FileSettings changed = new FileSettings(path, more);
    // Refuses a wrong date format or first year before any file is opened.
    changed.format();
    return changed;
  }

  /** Adds a setting in the form that {@link FileOption#parse} takes. */
  public <T> FileSettings withWritten(FileOption<T> option, List<String> written) {
    return with(option, option.parse(written));
  }

  public String path() {
    return path;
  }

  /** The settings that were given, in the order of their names. */
  public Map<String, Object> given() {
    return Collections.unmodifiableMap(given);
  }

  public boolean has(FileOption<?> option) {
    return given.containsKey(option.name());
  }

  /** A setting's value, if it was given. */
  @SuppressWarnings("unchecked") // Only `with` stores a value, and it takes a T.
  public <T> Optional<T> find(FileOption<T> option) {
    return Optional.ofNullable((T) given.get(option.name()));
  }

  /** The value of a setting that was given, or has a default. */
  public <T> T get(FileOption<T> option) {
    return find(option).orElseGet(() -> requireNonNull(option.defaultValue()));
  }

  /** How the file spells numbers and dates. */
  public TextFormat format() {
    return new TextFormat(
        find(FileOptions.DECIMAL_SEPARATOR).orElse("\0").charAt(0),
        find(FileOptions.DATE_FORMAT).orElse(null),
        get(FileOptions.FIRST_YEAR),
        TextFormat.DayNumbers.NONE);
  }
}
