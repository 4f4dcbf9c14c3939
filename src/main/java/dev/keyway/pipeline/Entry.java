package dev.keyway.pipeline;

import static dev.keyway.pipeline.yaml.Shape.FLAG;
import static dev.keyway.pipeline.yaml.Shape.SQL;
import static dev.keyway.pipeline.yaml.Shape.TEXT;

import dev.keyway.data.Variables;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
              new Shape.Either(new Shape.MapOf(TEXT), new Shape.ListOf(TEXT)),
              "The variable that gets the result, one for each column of its row, or {variable: column}."),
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
      if (kind == Kind.VALUE
          && (settings.list("set").size() != 1 || !settings.map("set").isEmpty())) {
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
    return picksColumns()
        ? List.copyOf(settings.map("set").keySet())
        : scope.texts(settings, "set");
  }

  /** Whether its {@code set} gives each variable's column. */
  boolean picksColumns() {
    return !settings.map("set").isEmpty();
  }

  public boolean isConditional() {
    return settings.has("when");
  }

  /** Its {@code when}, if it has one. */
  public Optional<ValueSetting> condition() {
    return settings.find("when").map(ValueSetting::new);
  }

  /** Whether its {@code when} is true, or absent. */
  public boolean holds(Variables variables) {
    return condition().map(when -> when.holds(variables)).orElse(true);
  }
}
