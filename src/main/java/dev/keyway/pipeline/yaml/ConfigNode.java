package dev.keyway.pipeline.yaml;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A piece of a pipeline file, which knows where it was written. Scalars are kept as written.
 *
 * @param scalar null for a list, a map, or YAML's null
 * @param items null unless it is a list
 * @param entries null unless it is a map; each value's line is its key's
 */
public record ConfigNode(
    Path file,
    int line,
    String key,
    @Nullable String scalar,
    @Nullable List<ConfigNode> items,
    @Nullable Map<String, ConfigNode> entries) {

  /** A failure that already names its line. */
  static final class Located extends KeywayException {
    private static final long serialVersionUID = 1L;

    Located(KeywayException failure, String place) {
      super(failure.kind(), place + ": " + failure.getMessage(), failure);
    }
  }

  public boolean isNull() {
    return scalar == null && items == null && entries == null;
  }

  /** The same value under a key on some line. */
  ConfigNode under(String newKey, int newLine) {
    return new ConfigNode(file, newLine, newKey, scalar, items, entries);
  }

  public String text() {
    if (scalar == null) {
      throw invalid(key + " needs one value");
    }
    return scalar;
  }

  /** The items of a list; one item may stand alone. */
  public List<ConfigNode> list() {
    return items != null ? items : isNull() ? List.of() : List.of(this);
  }

  public Map<String, ConfigNode> map() {
    return entries == null ? Map.of() : entries;
  }

  /** All the single values in it, however deep, in the order in which they were written. */
  public List<ConfigNode> values() {
    return scalar != null
        ? List.of(this)
        : (items != null ? items : map().values())
            .stream().flatMap(part -> part.values().stream()).toList();
  }

  /** An entry of a map, unless it is absent or null. */
  public Optional<ConfigNode> find(String name) {
    return Optional.ofNullable(map().get(name)).filter(entry -> !entry.isNull());
  }

  public boolean has(String name) {
    return find(name).isPresent();
  }

  public ConfigNode get(String name) {
    return find(name).orElseThrow(() -> invalid(key + " needs the setting " + name));
  }

  /** The items of an entry, if there is one. */
  public List<ConfigNode> list(String name) {
    return find(name).map(ConfigNode::list).orElse(List.of());
  }

  /** The entries of an entry, if there is one. */
  public Map<String, ConfigNode> map(String name) {
    return find(name).map(ConfigNode::map).orElse(Map.of());
  }

  /** Refuses the entries that are not among those that make sense here. */
  public void allowOnly(Collection<String> allowed, String what) {
    for (ConfigNode entry : map().values()) {
      if (!allowed.contains(entry.key())) {
        throw entry.invalid(entry.key() + " does not apply to " + what + "; remove it");
      }
    }
  }

  public Path folder() {
    return requireNonNull(file.toAbsolutePath().getParent());
  }

  public String place() {
    return file + ", line " + line;
  }

  public KeywayException invalid(String problem) {
    return new Located(KeywayException.invalid(problem), place());
  }

  /** Runs some work, putting this place in front of a failure that has none yet. */
  public <T> T locate(Supplier<T> work) {
    return locate("", work);
  }

  /** The same, also naming what is being planned. */
  public <T> T locate(String subject, Supplier<T> work) {
    try {
      return work.get();
    } catch (KeywayException e) {
      throw e instanceof Located
          ? e
          : new Located(e, subject.isEmpty() ? place() : place() + ", " + subject);
    }
  }
}
