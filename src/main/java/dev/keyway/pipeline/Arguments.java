package dev.keyway.pipeline;

import dev.keyway.data.Value;
import dev.keyway.data.Variables;
import dev.keyway.io.Secret;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import dev.keyway.pipeline.yaml.YamlReader;
import java.nio.file.Path;
import java.util.List;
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
   * @param isVariable whether a variable has taken the place of any parameter of its name
   */
  record Argument(@Nullable String text, Path folder, boolean isTemplate, boolean isVariable) {
    Argument(@Nullable String text, Path folder, boolean isTemplate) {
      this(text, folder, isTemplate, false);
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
    if (argument.text() != null && !argument.text().contains("${")) {
      Secret.note(name, argument.text());
    }
    Map<String, Argument> more = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    more.putAll(values);
    more.put(name, argument);
    return new Arguments(more);
  }

  /** Lets the variables with these names replace parameters, in settings as in SQL. */
  public Arguments withVariables(List<String> names, Variables variables) {
    Arguments all = this;
    for (String name : names) {
      Value value = variables.find(name);
      if (value != null) {
        all = all.with(name, new Argument(value.asText(), Path.of(""), false, true));
      }
    }
    return all;
  }

  /** The names that {@link #withVariables} gave. */
  List<String> variables() {
    return values.entrySet().stream()
        .filter(entry -> entry.getValue().isVariable())
        .map(Map.Entry::getKey)
        .toList();
  }

  @Nullable Argument find(String name) {
    return values.get(name);
  }

  public Set<String> names() {
    return values.keySet();
  }
}
