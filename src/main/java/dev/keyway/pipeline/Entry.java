package dev.keyway.pipeline;

import static dev.keyway.pipeline.yaml.Shape.FLAG;
import static dev.keyway.pipeline.yaml.Shape.SQL;
import static dev.keyway.pipeline.yaml.Shape.TEXT;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Value;
import dev.keyway.data.Variables;
import dev.keyway.expression.Expression;
import dev.keyway.expression.syntax.Parser;
import dev.keyway.io.Secret;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * One item of {@code run}, {@code on_failure}, {@code before} or {@code after}, as it was written.
 *
 * @param section the list that it stands in
 * @param id the same for as long as the entry does the same, wherever it stands in its list
 */
public record Entry(String section, Kind kind, ConfigNode settings, String id) {
  private static final int MOST_ENTRIES = 10_000;

  private static final Shape.Keys OF_STATEMENTS =
      new Shape.Keys(
          new Shape.Key("connection", TEXT, "The name of a connection."),
          new Shape.Key("sql", SQL, "The statements."),
          new Shape.Key(
              "set",
              new Shape.ListOf(TEXT),
              "The variable that gets the result, or one for each column of its row."),
          new Shape.Key("when", SQL, "A condition over parameters and variables."));

  /** The shape of {@code before} and {@code after}. */
  static final Shape STATEMENTS =
      new Shape.ListOf(
          OF_STATEMENTS.and(
              new Shape.Keys(
                  new Shape.Key("file", TEXT, "A file of statements, in place of sql."))));

  /** The shape of {@code run} and {@code on_failure}. */
  static final Shape ENTRIES =
      new Shape.ListOf(
          new Shape.Either(
              OF_STATEMENTS.and(
                  new Shape.Keys(
                      new Shape.Key(
                          "file", TEXT, "A pipeline file; with connection, a file of SQL."),
                      new Shape.Key(
                          "params", new Shape.MapOf(TEXT), "Parameters for that pipeline alone."),
                      new Shape.Key(
                          "command",
                          new Shape.ListOf(TEXT),
                          "A program and its arguments. No shell reads them."),
                      new Shape.Key(
                          "value", SQL, "An expression over parameters and variables, for set."),
                      new Shape.Key(
                          "folder",
                          TEXT,
                          "Where command runs. The default is the pipeline file's folder."),
                      new Shape.Key("wait_for", TEXT, "A path or a glob to wait for."),
                      new Shape.Key(
                          "timeout",
                          TEXT,
                          "The longest that command or wait_for may take. The default is 1h."),
                      new Shape.Key("move", TEXT, "A path or a glob to move."),
                      new Shape.Key("copy", TEXT, "A path or a glob to copy."),
                      new Shape.Key("to", TEXT, "A folder; for one file, also a new name."),
                      new Shape.Key(
                          "overwrite",
                          FLAG,
                          "Whether move and copy replace another file. The default is false."),
                      new Shape.Key("delete", TEXT, "A path or a glob to delete."))),
              TEXT));

  /** What an entry does, with the setting that says so and those that may stand beside it. */
  public enum Kind {
    SQL("sql", "connection", "file", "set"),
    PIPELINE("file", "params"),
    VALUE("value", "set"),
    COMMAND("command", "timeout", "folder"),
    WAIT("wait_for", "timeout"),
    MOVE("move", "to", "overwrite"),
    COPY("copy", "to", "overwrite"),
    DELETE("delete");

    private final String key;

    @SuppressWarnings("ImmutableEnumChecker") // The list is unmodifiable.
    private final List<String> settings;

    Kind(String key, String... others) {
      this.key = key;
      settings = Stream.concat(Stream.of(key, "when"), Stream.of(others)).toList();
    }
  }

  static List<Entry> of(ConfigNode root, String section) {
    List<Entry> entries = new ArrayList<>();
    Map<String, Integer> repeats = new HashMap<>();
    for (ConfigNode settings : root.list(section)) {
      if (entries.size() == MOST_ENTRIES) {
        throw settings.invalid(
            section + " has more than the limit of " + MOST_ENTRIES + " entries");
      }
      Kind kind = kindOf(settings, section);
      settings.allowOnly(kind.settings, kind == Kind.PIPELINE ? "a pipeline file" : kind.key);
      if (kind == Kind.VALUE && settings.list("set").size() != 1) {
        throw settings.invalid("value needs set, with the name of one variable");
      }
      String text = identity(settings);
      entries.add(new Entry(section, kind, settings, text + repeats.merge(text, 1, Integer::sum)));
    }
    return entries;
  }

  private static Kind kindOf(ConfigNode entry, String section) {
    if (entry.scalar() != null) {
      return Kind.PIPELINE;
    }
    List<Kind> kinds = Stream.of(Kind.values()).filter(kind -> entry.has(kind.key)).toList();
    if (List.of("before", "after").contains(section)
        || entry.has("connection")
        || entry.find("file").filter(file -> file.text().matches("(?i).*\\.sql")).isPresent()) {
      if (entry.has("sql") == entry.has("file")) {
        throw entry.invalid("each SQL entry of " + section + " needs either sql or file");
      }
      return Kind.SQL;
    }
    if (kinds.size() != 1) {
      throw entry.invalid(
          kinds.isEmpty()
              ? "an entry of %s needs one of %s"
                  .formatted(
                      section,
                      String.join(", ", Stream.of(Kind.values()).map(kind -> kind.key).toList()))
              : "an entry cannot have both %s and %s; start the second with -"
                  .formatted(kinds.get(0).key, kinds.get(1).key));
    }
    return kinds.get(0);
  }

  /** What it works on, without the settings that a user may mend before a run resumes. */
  private static String identity(ConfigNode settings) {
    List<String> parts = new ArrayList<>();
    for (ConfigNode setting : settings.values()) {
      if (!List.of("when", "timeout", "overwrite").contains(setting.key())) {
        parts.add(
            (List.of("file", "run").contains(setting.key()) ? "" : setting.key())
                + "="
                + setting.text());
      }
    }
    return parts.toString();
  }

  /** The setting that says what it works on. For SQL from a file, there is none. */
  public ConfigNode subject() {
    return settings.scalar() != null ? settings : settings.get(kind.key);
  }

  /** What messages start with. */
  public String place() {
    return settings.place() + ", " + section;
  }

  /** What it does, as it was written. It holds no SQL, and no argument of a command. */
  public String describe() {
    return switch (kind) {
      case SQL -> "SQL on " + settings.get("connection").text();
      case PIPELINE -> subject().text();
      case VALUE -> "set " + settings.list("set").get(0).text();
      default ->
          kind.key + " " + subject().values().stream().findFirst().map(ConfigNode::text).orElse("");
    };
  }

  /** The variables that its {@code set} names. */
  public List<String> variables(Scope scope) {
    return scope.texts(settings, "set");
  }

  public boolean isConditional() {
    return settings.has("when");
  }

  /**
   * Refuses a {@code when} that could not be evaluated with variables of these names. Its types are
   * checked too, unless one of its variables gets a type only by running.
   */
  public void validateCondition(Variables variables) {
    for (ConfigNode when : settings.list("when")) {
      boolean lacksType =
          variables.values().entrySet().stream()
              .filter(variable -> variable.getValue().equals(new Value(Binding.UNTYPED, null)))
              .anyMatch(variable -> PipelineFile.mentions(when, variable.getKey()));
      when.locate(
          "when", () -> lacksType ? Parser.parse(when.text(), variables) : parse(when, variables));
    }
  }

  /** Whether its {@code when} is true, or absent. */
  public boolean holds(Variables variables) {
    return settings
        .find("when")
        .map(
            when ->
                when.locate(
                    "when", () -> Boolean.TRUE.equals(evaluate(parse(when, variables)).object())))
        .orElse(true);
  }

  /** Refuses a {@code value} that cannot be read, or that would copy a password to a variable. */
  public void validateValue(Variables variables) {
    ConfigNode value = subject();
    value.locate("value", () -> Parser.parse(value.text(), variables));
    for (String name : variables.values().keySet()) {
      if (Secret.isCalled(name) && PipelineFile.mentions(value, name)) {
        throw value.invalid(
            name
                + " holds a password, which a variable may not; write ${"
                + name
                + "} where it is needed");
      }
    }
  }

  /** The result of its {@code value}. */
  public Value value(Variables variables) {
    ConfigNode value = subject();
    return value.locate(
        "value", () -> evaluate(Expression.parse(value.text(), new Schema(List.of()), variables)));
  }

  private static Expression parse(ConfigNode when, Variables variables) {
    return Expression.condition(when.text(), new Schema(List.of()), variables);
  }

  private static Value evaluate(Expression expression) {
    Rejects fail =
        (row, problem) -> {
          throw KeywayException.failed(problem);
        };
    Batch oneRow = new Batch(new Column[0], new long[] {1}, 1);
    return new Value(expression.type(), expression.open().evaluate(oneRow, fail).get(0));
  }
}
