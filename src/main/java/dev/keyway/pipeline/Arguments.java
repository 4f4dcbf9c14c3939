package dev.keyway.pipeline;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.io.Secret;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import dev.keyway.pipeline.yaml.YamlReader;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The values given for parameters, each with the folder that a relative path in it starts from. */
public final class Arguments {
  public static final Arguments NONE = new Arguments(Map.of());

  private final Map<String, Argument> values;

  /**
   * A parameter's value.
   *
   * @param isTemplate whether {@code ${...}} in it is filled in, as it is in files
   * @param variable the variable that has taken the place of any parameter of its name
   * @param isUnknown whether only running would give it a value
   */
  record Argument(
      @Nullable String text,
      Path folder,
      boolean isTemplate,
      @Nullable Value variable,
      boolean isUnknown) {
    Argument(@Nullable String text, Path folder, boolean isTemplate) {
      this(text, folder, isTemplate, null, false);
    }

    static Argument of(Value variable) {
      return new Argument(variable.asText(), Path.of(""), false, variable, false);
    }

    static Argument unknown(Type type) {
      return new Argument(null, Path.of(""), false, new Value(type, null), true);
    }

    boolean isVariable() {
      return variable != null;
    }
  }

  private Arguments(Map<String, Argument> values) {
    this.values = values;
  }

  /** Adds a value from the command line. */
  public Arguments with(String name, String text) {
    return with(name, new Argument(text, Path.of("").toAbsolutePath(), false));
  }

  /** Adds the values of a YAML file of {@code name: value}. */
  public Arguments withFile(Path file) {
    ConfigNode root = YamlReader.read(file);
    new Shape.MapOf(Shape.TEXT).check(root);
    Arguments all = this;
    for (ConfigNode entry : root.map().values()) {
      all = all.with(entry.key(), new Argument(entry.scalar(), entry.folder(), true));
    }
    return all;
  }

  Arguments with(String name, Argument argument) {
    if (argument.text() != null && !argument.isVariable() && !argument.text().contains("${")) {
      Secret.note(name, argument.text());
    }
    Map<String, Argument> more = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    more.putAll(values);
    more.put(name, argument);
    return new Arguments(more);
  }

  @Nullable Argument find(String name) {
    return values.get(name);
  }

  /** The value of one of the {@link #names}, as it was given. */
  public @Nullable String text(String name) {
    return requireNonNull(values.get(name)).text();
  }

  public Set<String> names() {
    return values.keySet();
  }
}
