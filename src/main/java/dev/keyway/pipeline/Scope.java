package dev.keyway.pipeline;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Names;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.data.Variables;
import dev.keyway.io.Secret;
import dev.keyway.io.Storage;
import dev.keyway.pipeline.Arguments.Argument;
import dev.keyway.pipeline.step.spi.SettingReader;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The values of one file's parameters and variables, with which it reads settings. Immutable. */
public final class Scope implements SettingReader {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{([^}]*)}");
  private static final Pattern DURATION = Pattern.compile("(\\d{1,6}) ?([smhd])");
  private static final String ENVIRONMENT = "env.";
  private static final int DEEPEST = 16;
  private static final int LONGEST = 1 << 20;

  private final Arguments arguments;
  private final Variables variables;

  Scope(Arguments arguments, Variables variables) {
    this.arguments = arguments;
    this.variables = variables;
  }

  /** A value with {@code ${...}} filled in. */
  @Override
  public String text(ConfigNode setting) {
    return setting.locate(() -> fill(setting.text(), false, 0));
  }

  /** The same, but leaving {@code ${env.NAME}} to whoever uses it. */
  String recipe(ConfigNode setting) {
    return setting.locate(() -> fill(setting.text(), true, 0));
  }

  /** A parameter's value. */
  @Nullable String text(Argument argument) {
    return fill(argument, false, 0);
  }

  private @Nullable String fill(Argument argument, boolean keepsEnvironment, int depth) {
    String text = argument.text();
    return text != null && argument.isTemplate() ? fill(text, keepsEnvironment, depth + 1) : text;
  }

  private String fill(String template, boolean keepsEnvironment, int depth) {
    if (depth > DEEPEST) {
      throw KeywayException.invalid(
          "parameters refer to each other in a circle; give one of them a plain value");
    }
    String filled =
        PLACEHOLDER
            .matcher(template)
            .replaceAll(
                found -> Matcher.quoteReplacement(value(found.group(1), keepsEnvironment, depth)));
    if (filled.length() > LONGEST) {
      throw KeywayException.invalid(
          "with its parameters filled in, the value is longer than the limit of 1 MB");
    }
    return filled;
  }

  private String value(String name, boolean keepsEnvironment, int depth) {
    if (name.startsWith(ENVIRONMENT)) {
      return keepsEnvironment
          ? "${" + name + "}"
          : Secret.environment(name.substring(ENVIRONMENT.length()));
    }
    Argument argument = arguments.find(name);
    Value variable = variables.find(name);
    if (argument == null && variable == null) {
      throw KeywayException.invalid(
          "${"
              + name
              + "} is not a parameter. "
              + Names.suggest(name, arguments.names())
              + " For an environment variable, write ${env."
              + name
              + "}");
    }
    String value =
        argument != null
            ? fill(argument, keepsEnvironment, depth)
            : requireNonNull(variable).asText();
    return value == null ? "" : value;
  }

  /** The names in the {@code ${...}} of a text. */
  static List<String> placeholders(String template) {
    return PLACEHOLDER.matcher(template).results().map(found -> found.group(1)).toList();
  }

  /** Whether a text takes no value from a parameter or a variable. */
  static boolean usesOnlyEnvironment(String template) {
    return placeholders(template).stream().allMatch(name -> name.startsWith(ENVIRONMENT));
  }

  /** Refuses a path that begins with a value that is empty, or has one in place of a folder. */
  public void requireValues(ConfigNode path) {
    for (String part : path.text().split("/", 0)) {
      if (part.contains("${") && path.locate(() -> fill(part, false, 0)).isEmpty()) {
        throw path.invalid(
            part + " is empty, so " + path.key() + " would mean another place; give it a value");
      }
    }
  }

  /** What each {@code ${name}} of a setting is filled with. */
  public Map<String, String> values(ConfigNode setting) {
    Map<String, String> values = new LinkedHashMap<>();
    placeholders(setting.text())
        .forEach(name -> values.put(name, setting.locate(() -> value(name, false, 0))));
    return values;
  }

  /** Refuses a {@code ${name}} that is no parameter or variable. It needs no environment. */
  public void requireNames(ConfigNode setting) {
    recipe(setting);
  }

  /** Whether each name in a text has a value by now. */
  boolean canFill(String template) {
    return !awaitsValue(template)
        && placeholders(template).stream()
            .allMatch(
                name ->
                    name.startsWith(ENVIRONMENT)
                        || arguments.find(name) != null
                        || variables.find(name) != null);
  }

  /** Whether a text uses a variable that only running would set. */
  boolean awaitsValue(String template) {
    return parametersIn(template).stream()
        .anyMatch(name -> requireNonNull(arguments.find(name)).isUnknown());
  }

  /** The parameters that a setting uses, also by way of others. */
  Set<String> parametersIn(String template) {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    Deque<String> pending = new ArrayDeque<>(List.of(template));
    while (!pending.isEmpty()) {
      for (String name : placeholders(pending.remove())) {
        Argument argument = arguments.find(name);
        if (argument != null && names.add(name) && argument.text() != null) {
          pending.add(argument.text());
        }
      }
    }
    return names;
  }

  /** Where a relative path in a setting starts: where its first piece was written. */
  Path folder(ConfigNode setting) {
    return folder(setting.text(), setting.folder(), 0);
  }

  private Path folder(String template, Path written, int depth) {
    Matcher first = PLACEHOLDER.matcher(template.replaceFirst("^jdbc:\\w+:(file:)?", ""));
    if (!first.lookingAt() || depth > DEEPEST) {
      return written;
    }
    Argument argument = arguments.find(first.group(1));
    if (argument == null || argument.isVariable()) {
      return first.group(1).startsWith(ENVIRONMENT) ? Path.of("").toAbsolutePath() : written;
    }
    return argument.isTemplate() && argument.text() != null
        ? folder(argument.text(), argument.folder(), depth + 1)
        : argument.folder();
  }

  @Override
  public String path(ConfigNode setting) {
    String text = text(setting);
    if (!Storage.isLocal(text)) {
      return setting.locate(() -> Storage.checked(text));
    }
    // As a File, since a Path on Windows cannot hold the * of a glob.
    File file =
        new File(text).isAbsolute() ? new File(text) : new File(folder(setting).toFile(), text);
    return file.getPath().replace(File.separator + "." + File.separator, File.separator);
  }

  public @Nullable String text(ConfigNode parent, String key) {
    return parent.find(key).map(this::text).orElse(null);
  }

  @Override
  public List<String> texts(ConfigNode parent, String key) {
    return parent.list(key).stream().map(this::text).toList();
  }

  /** A map's values, of which any may be null. */
  public Map<String, @Nullable String> textsByName(ConfigNode parent, String key) {
    Map<String, @Nullable String> texts = new LinkedHashMap<>();
    parent.map(key).forEach((name, value) -> texts.put(name, value.isNull() ? null : text(value)));
    return texts;
  }

  @Override
  public Map<String, String> renames(ConfigNode setting) {
    Map<String, String> renames = new LinkedHashMap<>();
    Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (ConfigNode item : setting.list()) {
      Map<String, ConfigNode> entries =
          item.entries() != null ? item.entries() : Map.of(text(item), item);
      entries.forEach(
          (name, old) -> {
            if (!seen.add(name)) {
              throw old.invalid(
                  "the column \"" + name + "\" is named twice; give one another name");
            }
            renames.put(name, text(old));
          });
    }
    return renames;
  }

  @Override
  public Map<String, Type> types(ConfigNode setting) {
    Map<String, Type> types = new LinkedHashMap<>();
    setting
        .map()
        .forEach((name, type) -> types.put(name, type.locate(() -> Type.parse(text(type)))));
    return types;
  }

  private String checked(ConfigNode setting, Shape shape) {
    String text = text(setting);
    ((Shape.Scalar) shape).check(setting, text);
    return text;
  }

  @Override
  public int number(ConfigNode setting) {
    return Integer.parseInt(checked(setting, Shape.NUMBER));
  }

  public int number(ConfigNode parent, String key, int otherwise) {
    return parent.find(key).map(this::number).orElse(otherwise);
  }

  /** A length of time, such as {@code 30m}. */
  public Duration duration(ConfigNode setting) {
    Matcher time = DURATION.matcher(text(setting));
    if (!time.matches()) {
      throw setting.invalid(
          "%s is %s; write a time such as 90s, 30m, 12h or 7d"
              .formatted(setting.key(), KeywayException.quote(text(setting))));
    }
    return Duration.parse((time.group(2).equals("d") ? "P" : "PT") + time.group(1) + time.group(2));
  }

  public boolean flag(ConfigNode parent, String key, boolean otherwise) {
    return parent
        .find(key)
        .map(flag -> Boolean.parseBoolean(checked(flag, Shape.FLAG)))
        .orElse(otherwise);
  }

  public <E extends Enum<E>> E choice(ConfigNode setting, Class<E> type) {
    return Enum.valueOf(
        type, checked(setting, Shape.choice(type)).toUpperCase(Locale.ROOT).replace('-', '_'));
  }

  public <E extends Enum<E>> E choice(ConfigNode parent, String key, E otherwise) {
    return parent
        .find(key)
        .map(setting -> choice(setting, otherwise.getDeclaringClass()))
        .orElse(otherwise);
  }

  public static @Nullable String sql(ConfigNode parent, String key) {
    return parent.find(key).map(ConfigNode::text).orElse(null);
  }

  public static Map<String, String> sqlByName(Map<String, ConfigNode> settings) {
    return SettingReader.sqlByName(settings);
  }
}
