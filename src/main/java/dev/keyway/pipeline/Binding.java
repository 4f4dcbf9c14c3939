package dev.keyway.pipeline;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import dev.keyway.data.TextFormat;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.data.Variables;
import dev.keyway.data.convert.Conversions;
import dev.keyway.io.Secret;
import dev.keyway.io.Storage;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.Script;
import dev.keyway.pipeline.Arguments.Argument;
import dev.keyway.pipeline.yaml.ConfigNode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline file with its parameters and the variables set so far: all that a run needs before it
 * plans the steps. Immutable.
 */
public final class Binding {
  /** The type of a value that is text only because nobody gave it one. */
  public static final Type UNTYPED = Type.undeclared(TextFormat.STANDARD);

  private static final int DEEPEST = 16;

  private final PipelineFile file;
  private final Arguments arguments;
  private final Context context;
  private final Scope scope;
  private final Connections connections;
  private @Nullable Variables variables;

  /**
   * Where a file stands in its run.
   *
   * @param start the variables with which the run began
   * @param parent the file that runs it
   * @param own the parameters that the nearest entry with any gave it, as {@code region="EU"}
   * @param createsFiles whether a connection makes a database file that is missing
   */
  private record Context(
      Variables start, @Nullable Binding parent, int depth, String own, boolean createsFiles) {}

  private Binding(PipelineFile file, Arguments given, Context context) {
    this.file = file;
    this.context = context;
    Arguments all = given;
    for (ConfigNode parameter : file.section("params").values()) {
      ConfigNode fallback = PipelineFile.defaultOf(parameter);
      if (fallback != null && given.find(parameter.key()) == null) {
        all = all.with(parameter.key(), new Argument(fallback.scalar(), fallback.folder(), true));
      }
    }
    arguments = all;
    scope = new Scope(all, context.start());
    connections = new Connections(file.section("connections"), scope, context.createsFiles());
  }

  /** The file that a command names. Each parameter gets its argument or its default. */
  public static Binding of(PipelineFile file, Arguments given, Variables start) {
    return new Binding(file, given, new Context(start, null, 0, "", true));
  }

  /** The same, with connections that create no missing database file. */
  public Binding withoutCreating() {
    return new Binding(
        file,
        arguments,
        new Context(context.start(), context.parent(), context.depth(), context.own(), false));
  }

  /** The same with more variables, which replace parameters of their names. */
  public Binding with(Map<String, Value> set) {
    return with(set, Argument::of);
  }

  /** The same with more variables, whose values only running would give. They bind as NULL. */
  public Binding withUnknown(Map<String, Type> set) {
    return with(set, Argument::unknown);
  }

  private <T> Binding with(Map<String, T> set, Function<T, Argument> argument) {
    Arguments all = arguments;
    for (Map.Entry<String, T> variable : set.entrySet()) {
      all = all.with(variable.getKey(), argument.apply(variable.getValue()));
    }
    return set.isEmpty() ? this : new Binding(file, all, context);
  }

  /** The file that a pipeline entry runs, with this one's values and the entry's own. */
  public Binding child(Entry entry) {
    ConfigNode path = entry.subject();
    PipelineFile child = path.locate(() -> file.child(Storage.shorten(Path.of(scope.path(path)))));
    if (context.depth() == DEEPEST) {
      throw KeywayException.invalid(
          "%s runs itself, or files are nested deeper than the limit of %s; mend run"
              .formatted(child.path(), DEEPEST));
    }
    Arguments passed = arguments;
    StringJoiner shown = new StringJoiner(", ").setEmptyValue(context.own());
    for (ConfigNode own : entry.settings().map("params").values()) {
      Argument argument = argument(own);
      passed = passed.with(own.key(), argument);
      if (!Secret.isCalled(own.key()) && !child.connectsWith(own.key())) {
        shown.add(own.key() + "=" + KeywayException.quote(argument.text()));
      }
    }
    return new Binding(
        child,
        passed,
        new Context(
            context.start(), this, context.depth() + 1, shown.toString(), context.createsFiles()));
  }

  /** It is filled in here, so that {@code region: "${region}-north"} means this file's region. */
  private Argument argument(ConfigNode own) {
    if (own.isNull() || Scope.usesOnlyEnvironment(own.text())) {
      return new Argument(own.scalar(), own.isNull() ? own.folder() : scope.folder(own), true);
    }
    return canFill(own)
        ? new Argument(scope.text(own), scope.folder(own), false)
        : Argument.unknown(UNTYPED);
  }

  public PipelineFile file() {
    return file;
  }

  /** What messages and reports call it: its path, with any parameters that an entry gave it. */
  public String title() {
    return file.path() + (context.own().isEmpty() ? "" : " with " + context.own());
  }

  /** Whether another file runs it. */
  public boolean isChild() {
    return context.parent() != null;
  }

  /** Reads settings, with these values filled in. */
  public Scope scope() {
    return scope;
  }

  /** The same, where further variables may be filled in. */
  public Scope scope(Variables more) {
    return new Scope(arguments, more);
  }

  /** The declared parameters that have no value, with the refusal of each. */
  public Map<String, KeywayException> missingParameters() {
    Map<String, KeywayException> missing = new LinkedHashMap<>();
    file.section("params")
        .forEach(
            (name, parameter) -> {
              if (arguments.find(name) == null) {
                missing.put(
                    name,
                    parameter.invalid(
                        "the parameter %1$s has no default; give it with -p %1$s=VALUE"
                            .formatted(name)));
              }
            });
    return missing;
  }

  /** What SQL and expressions can bind. Parameters that hold a password are left out. */
  public Variables variables() {
    if (variables == null) {
      Variables all = context.parent() == null ? context.start() : context.parent().variables();
      for (String name : arguments.names()) {
        Value variable = requireNonNull(arguments.find(name)).variable();
        all = variable == null ? all : all.with(name, variable);
      }
      for (ConfigNode parameter : file.section("params").values()) {
        Argument argument = arguments.find(parameter.key());
        if (argument != null
            && !argument.isVariable()
            && !connections.mayHoldPassword(parameter.key(), argument)) {
          all =
              all.with(
                  parameter.key(),
                  parameter.locate(
                      "parameter " + parameter.key(), () -> value(parameter, argument)));
        }
      }
      variables = withLocalStart(all);
    }
    return variables;
  }

  private Variables withLocalStart(Variables all) {
    ConfigNode zone = file.root().find("time_zone").orElse(null);
    if (zone == null) {
      return all;
    }
    LocalDateTime local = null;
    if (canFill(zone) && all.require("run_started").object() instanceof LocalDateTime utc) {
      String name = scope.text(zone);
      try {
        local = LocalDateTime.ofInstant(utc.toInstant(ZoneOffset.UTC), ZoneId.of(name));
      } catch (DateTimeException e) {
        throw zone.invalid(
            KeywayException.quote(name)
                + " is not a time zone; write one such as Europe/Paris, America/Chicago or UTC");
      }
    }
    return all.with("run_started_local", new Value(Type.TIMESTAMP, local));
  }

  /** The parameters by which one run of this file differs from another. Passwords are not. */
  public Map<String, @Nullable String> identity() {
    Map<String, @Nullable String> identity = new TreeMap<>();
    for (String name : arguments.names()) {
      Value bound = variables().find(name);
      boolean isDeclared = file.parameters().stream().anyMatch(name::equalsIgnoreCase);
      if (!Secret.isCalled(name) && (bound != null || !isDeclared)) {
        identity.put(
            name.toLowerCase(Locale.ROOT),
            bound != null ? bound.asText() : requireNonNull(arguments.find(name)).text());
      }
    }
    return identity;
  }

  private Value value(ConfigNode parameter, Argument argument) {
    Type type = parameter.find("type").map(name -> Type.parse(name.text())).orElse(UNTYPED);
    if (argument.isTemplate() && argument.text() != null && scope.awaitsValue(argument.text())) {
      return new Value(type, null);
    }
    String text = scope.text(argument);
    Value value;
    try {
      value = new Value(type, Conversions.parse(text, type));
    } catch (KeywayException e) {
      // The parser's own mends are settings of a file.
      String example =
          type.kind().isDated() ? "; write it as 2024-12-31, or 2024-12-31T23:59:00" : "";
      throw KeywayException.invalid(
          KeywayException.quote(text) + " is not of the type " + type + example, e);
    }
    if (value.object() == null
        && argument.text() != null
        && !parameter.map().containsKey("default")) {
      throw KeywayException.invalid(
          "it is empty, and needs a value of the type "
              + type
              + "; to allow NULL, give it default: null");
    }
    return value;
  }

  /** The database that a setting names. */
  public Database database(ConfigNode name) {
    return connections.named(name);
  }

  /** The connection with a name, if the file has one. */
  public Optional<Database> connection(String name) {
    return connections.find(name);
  }

  /** The statements of {@code before} or {@code after}. */
  public List<Script> scripts(String section) {
    return file.entries(section).stream().map(entry -> script(entry).when(entry::holds)).toList();
  }

  /** The statements of a SQL entry. */
  public Script script(Entry entry) {
    ConfigNode script = entry.settings();
    Database database = database(script.get("connection"));
    String sql = script.has("sql") ? script.get("sql").text() : read(script.get("file"));
    return script.locate(
        () -> {
          Script plain = new Script(entry.place(), database, sql, null);
          return entry.picksColumns()
              ? plain.setting(scope.renames(script.get("set")))
              : plain.setting(entry.variables(scope));
        });
  }

  private String read(ConfigNode script) {
    String path = scope.path(script);
    try (InputStream in = Storage.open(path)) {
      return Storage.readText(in);
    } catch (CharacterCodingException e) {
      throw script.invalid(path + " is not text in UTF-8; save it so");
    } catch (IOException e) {
      throw script.invalid(Storage.cannotRead(path, e));
    }
  }

  /** Whether each {@code ${...}} in a setting, and in those beneath it, has a value by now. */
  public boolean canFill(ConfigNode setting) {
    return setting.values().stream().allMatch(value -> scope.canFill(value.text()));
  }

  /** Whether a setting, or one beneath it, uses a variable that only running would set. */
  public boolean awaitsValue(ConfigNode setting) {
    return setting.values().stream().anyMatch(value -> scope.awaitsValue(value.text()));
  }

  /** Whether a step that is wrong now might be right once what comes before it has run. */
  public boolean dependsOnBefore(StepSetting step) {
    return awaitsValue(step.body()) || scripts("before").stream().anyMatch(Script::altersTables);
  }

  /** The variables that the entries of {@code before} or {@code after} set. */
  public List<String> variablesOf(String section) {
    return file.entries(section).stream()
        .flatMap(entry -> entry.variables(scope).stream())
        .toList();
  }

  private List<String> variablesOf(StepSetting step) {
    return step.definition()
        .variables(step.body(), name -> canFill(name) ? scope.text(name) : name.text());
  }

  /** The variables that its {@code count} steps set. */
  public List<String> counts() {
    return file.steps().stream()
        .filter(step -> step.kind().equals("count"))
        .flatMap(step -> variablesOf(step).stream())
        .toList();
  }

  /** The variables that the steps and {@code after} set. */
  public List<String> laterVariables() {
    return Stream.concat(variablesOfSteps().stream(), variablesOf("after").stream()).toList();
  }

  public List<String> variablesOfSteps() {
    return file.steps().stream().flatMap(step -> variablesOf(step).stream()).toList();
  }
}
