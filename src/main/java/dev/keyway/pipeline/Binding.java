package dev.keyway.pipeline;

import dev.keyway.data.Conversions;
import dev.keyway.data.KeywayException;
import dev.keyway.data.TextFormat;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.data.Variables;
import dev.keyway.io.Storage;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.Script;
import dev.keyway.pipeline.Arguments.Argument;
import dev.keyway.pipeline.yaml.ConfigNode;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline file with values for its parameters: all that a run needs before it plans the steps.
 */
public final class Binding {
  /** The parameter that {@code for_each} sets. */
  public static final String FILE = "file";

  private static final Type UNTYPED = Type.undeclared(TextFormat.STANDARD);

  private final PipelineFile file;
  private final Arguments arguments;
  private final Scope scope;
  private final Connections connections;

  /** The files that {@code for_each} found, and the folder for those that are done, if any. */
  public record Loop(String glob, List<String> files, @Nullable Path moveTo) {}

  /** Gives each declared parameter its argument or its default. Refuses one that has neither. */
  public Binding(PipelineFile file, Arguments given) {
    this(file, given, true);
  }

  private Binding(PipelineFile file, Arguments given, boolean createsFiles) {
    this.file = file;
    Arguments all = given;
    for (ConfigNode parameter : file.section("params").values()) {
      ConfigNode fallback = PipelineFile.defaultOf(parameter);
      if (given.find(parameter.key()) != null) {
        continue;
      }
      if (fallback != null) {
        all = all.with(parameter.key(), new Argument(fallback.scalar(), fallback.folder(), true));
      } else if (file.requiredParameters().contains(parameter.key())) {
        throw parameter.invalid(
            "the parameter "
                + parameter.key()
                + " has no default; give it with -p "
                + parameter.key()
                + "=VALUE");
      }
    }
    arguments = all;
    scope = new Scope(all, Variables.NONE);
    connections = new Connections(file.section("connections"), scope, createsFiles);
  }

  /** The same, with connections that create no missing database file. */
  public Binding withoutCreating() {
    return new Binding(file, arguments, false);
  }

  public PipelineFile file() {
    return file;
  }

  /** Every parameter's value, for the files that this one runs. */
  public Arguments arguments() {
    return arguments;
  }

  /**
   * Adds the parameters that SQL can bind, in their types. Those that hold a password are left out.
   */
  public Variables addParameters(Variables inherited) {
    Variables variables = inherited;
    for (ConfigNode parameter : file.section("params").values()) {
      Argument argument = arguments.find(parameter.key());
      if (argument != null
          && !argument.isVariable()
          && !connections.mayHoldPassword(parameter.key(), argument)) {
        variables =
            variables.with(
                parameter.key(),
                parameter.locate("parameter " + parameter.key(), () -> value(parameter, argument)));
      }
    }
    Argument current = arguments.find(FILE);
    if (current == null || !file.loops()) {
      return variables;
    }
    String name = new File(Objects.requireNonNullElse(current.text(), "")).getName();
    return variables
        .with(FILE, Value.text(current.text()))
        .with("file_name", Value.text(name))
        .with("file_stem", Value.text(name.replaceFirst("(?<=.)\\.[^.]*$", "")));
  }

  private Value value(ConfigNode parameter, Argument argument) {
    Type type = parameter.find("type").map(name -> Type.parse(name.text())).orElse(UNTYPED);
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

  /** The statements of {@code before}, {@code after} or {@code on_failure}. */
  public List<Script> scripts(String section) {
    List<Script> scripts = new ArrayList<>();
    for (ConfigNode script : file.root().list(section)) {
      if (script.has("sql") == script.has("file")) {
        throw script.invalid("each entry of " + section + " needs either sql or file");
      }
      String sql = script.has("sql") ? script.get("sql").text() : read(script.get("file"));
      Database database = database(script.get("connection"));
      scripts.add(
          script.locate(
              () ->
                  new Script(
                      script.place() + ", " + section, database, sql, scope.text(script, "set"))));
    }
    return scripts;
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

  /** Refuses an {@code after} or an {@code on_failure} that binds a name which will not exist. */
  public void validateLaterScripts(Variables variables) {
    for (Script script : scripts("after")) {
      script.validate(variables.withUnset(variablesToCome()));
      script.refuseRollback();
    }
    Variables current = variables;
    for (Script script : scripts("on_failure")) {
      current = script.validate(forFailure(current, ""));
    }
  }

  /** What {@code on_failure} binds: the error, and NULL for the variables that were not reached. */
  public Variables forFailure(Variables variables, String error) {
    return variables.withUnset(variablesToCome()).with("error", Value.text(error));
  }

  /** The variables that this file, and those that it runs, would set. */
  private List<String> variablesToCome() {
    List<String> names = ownVariables();
    for (PipelineFile child : children()) {
      if (!child.loops()) {
        names.addAll(child.parameters());
        names.addAll(new Binding(child, arguments).variablesToCome());
      }
    }
    return names;
  }

  /** The variables, but not the parameters, that it leaves for the files that run after it. */
  public List<String> variablesLeft() {
    if (file.loops()) {
      return List.of();
    }
    List<String> names = ownVariables();
    children().forEach(child -> names.addAll(new Binding(child, arguments).variablesLeft()));
    return names;
  }

  private List<String> ownVariables() {
    List<String> names = new ArrayList<>(variablesOfBefore());
    names.addAll(laterVariables());
    return names;
  }

  /** Whether a step that is wrong now might be right once {@code before} has run. */
  public boolean dependsOnBefore(StepSetting step) {
    return awaitsBefore(step.body()) || scripts("before").stream().anyMatch(Script::altersTables);
  }

  /**
   * Whether a setting, or one beneath it, is filled in from a variable that {@code before} sets.
   */
  private boolean awaitsBefore(ConfigNode setting) {
    if (setting.scalar() != null) {
      return Stream.concat(variablesOfBefore().stream(), arguments.variables().stream())
          .anyMatch(
              name ->
                  setting
                      .text()
                      .toLowerCase(Locale.ROOT)
                      .contains("${" + name.toLowerCase(Locale.ROOT) + "}"));
    }
    return (setting.items() != null ? setting.items() : setting.map().values())
        .stream().anyMatch(this::awaitsBefore);
  }

  /** The variables that {@code before} would set. */
  public List<String> variablesOfBefore() {
    return file.root().list("before").stream()
        .flatMap(script -> script.find("set").stream())
        .map(scope::text)
        .toList();
  }

  /** The variables that steps and {@code after} would set. */
  public List<String> laterVariables() {
    Stream<String> ofSteps =
        file.steps().stream()
            .flatMap(step -> step.definition().variables(step.body(), scope::text).stream());
    Stream<ConfigNode> sets =
        file.root().list("after").stream().flatMap(script -> script.find("set").stream());
    return Stream.concat(ofSteps, sets.map(scope::text)).toList();
  }

  /** The files of {@code run}, in order. */
  public List<PipelineFile> children() {
    return file.root().list("run").stream()
        .map(
            child ->
                child.locate(() -> PipelineFile.read(Storage.shorten(Path.of(scope.path(child))))))
        .toList();
  }

  /** What {@code for_each} finds now, if the file has one. */
  public Optional<Loop> loop() {
    return file.root()
        .find("for_each")
        .map(
            loop -> {
              String glob = scope.path(loop.get("file"));
              try {
                return new Loop(
                    glob,
                    Storage.match(glob),
                    loop.find("move_to").map(folder -> Path.of(scope.path(folder))).orElse(null));
              } catch (IOException e) {
                throw loop.invalid("cannot list " + glob + ": " + Storage.explain(e));
              }
            });
  }

  public Scope scope(Variables variables) {
    return new Scope(arguments.withVariables(variablesOfBefore(), variables), variables);
  }
}
