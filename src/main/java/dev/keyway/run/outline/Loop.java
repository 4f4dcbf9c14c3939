package dev.keyway.run.outline;

import dev.keyway.data.Batch;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rows;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.data.Variables;
import dev.keyway.io.Secret;
import dev.keyway.io.Source;
import dev.keyway.io.Split;
import dev.keyway.io.Storage;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.Script;
import dev.keyway.jdbc.read.DatabaseSource;
import dev.keyway.pipeline.Binding;
import dev.keyway.pipeline.ValueSetting;
import dev.keyway.pipeline.plan.Sources;
import dev.keyway.pipeline.yaml.ConfigNode;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a file's {@code for_each} goes through: the files of a glob, rows, or the passes of a {@code
 * while}.
 */
public final class Loop {
  /** The variable that holds the current file's path. */
  public static final String FILE = "file";

  private static final int MOST_ROWS = 100_000;
  private static final int MOST_BYTES = 32 << 20;

  private final Binding binding;
  private final ConfigNode settings;
  private int tests;

  /**
   * One turn of the loop.
   *
   * @param id the same in every run for this file or row
   * @param label what titles and messages call it
   * @param file the current file, in a loop over files
   */
  public record Pass(String id, String label, Map<String, Value> variables, @Nullable String file) {
    /** The turn for one file. */
    public static Pass of(String file) {
      String name = Storage.name(file);
      Map<String, Value> variables =
          Map.of(
              FILE,
              Value.text(file),
              "file_name",
              Value.text(name),
              "file_stem",
              Value.text(name.replaceFirst("(?<=.)\\.[^.]*$", "")));
      return new Pass(file, name, variables, file);
    }
  }

  /** Takes a file that {@linkplain PipelineFile#loops loops}. */
  public Loop(Binding binding) {
    this.binding = binding;
    settings = binding.file().root().get("for_each");
  }

  /** The folder for the files that are done, if there is one. */
  public Optional<String> moveTo() {
    return settings.find("move_to").map(binding.scope()::path);
  }

  public boolean isOverFiles() {
    return settings.has("file");
  }

  /** Says why there is no pass. */
  public String nothing() {
    if (isOverFiles()) {
      return "no file matches " + binding.scope().path(settings.get("file"));
    }
    return settings.has("while")
        ? "while is not true"
        : settings.has("read") ? "the source gives no row" : "the query gives no row";
  }

  /**
   * The variables of each pass, but for those that are carried. The database describes a query, and
   * does not run it.
   */
  public Map<String, Type> variables() {
    Map<String, Type> types = new LinkedHashMap<>();
    if (isOverFiles()) {
      Pass.of("").variables().keySet().forEach(name -> types.put(name, Type.TEXT));
    } else if (binding.file().loopsOverUnnamedColumns()) {
      settings
          .locate("for_each", this::source)
          .schema()
          .fields()
          .forEach(field -> types.put(field.name(), field.type()));
    } else {
      settings.map("set").keySet().forEach(name -> types.put(name, Binding.UNTYPED));
    }
    return types;
  }

  /** The variables that go from each pass to the next, which have no type until they have run. */
  public Map<String, Type> carried() {
    Map<String, Type> types = new LinkedHashMap<>();
    settings.map("carry").keySet().forEach(name -> types.put(name, Binding.UNTYPED));
    return types;
  }

  /** The values of the carried variables before the first pass. */
  public Map<String, Value> first() {
    return carry("first", binding);
  }

  /** Their values after a pass that has ended with these variables. */
  public Map<String, Value> next(Binding ended) {
    return carry("next", ended);
  }

  private Map<String, Value> carry(String which, Binding current) {
    Map<String, Value> values = new LinkedHashMap<>();
    settings
        .map("carry")
        .forEach(
            (name, expressions) ->
                values.put(
                    name, new ValueSetting(expressions.get(which)).value(current.variables())));
    return values;
  }

  /** Refuses a {@code while} or a {@code carry} that the variables of a pass could not evaluate. */
  void validate() {
    Variables variables = binding.variables();
    settings.find("while").ifPresent(test -> new ValueSetting(test).validateCondition(variables));
    for (ConfigNode expressions : settings.map("carry").values()) {
      new ValueSetting(expressions.get("first")).validateValue(variables);
      new ValueSetting(expressions.get("next")).validateValue(variables);
    }
  }

  /** The next pass of a {@code while}, if its condition still holds. */
  public Optional<Pass> further(Map<String, Value> carried) {
    int number = ++tests;
    Optional<ConfigNode> condition =
        settings
            .find("while")
            .filter(test -> new ValueSetting(test).holds(binding.with(carried).variables()));
    if (condition.isPresent() && number > MOST_ROWS) {
      throw KeywayException.failed("while is still true after the limit of 100,000 passes")
          .in(condition.get().place());
    }
    return condition.map(test -> new Pass("pass " + number, "pass " + number, Map.of(), null));
  }

  /** The passes over files or rows, as things stand now. All rows are read before the first. */
  public List<Pass> passes() {
    return settings.locate(
        "for_each",
        () -> {
          try {
            return isOverFiles()
                ? files().stream().map(Pass::of).toList()
                : settings.has("while") ? List.of() : rows();
          } catch (IOException e) {
            throw KeywayException.invalid(
                (isOverFiles() ? "cannot list its files: " : "cannot read its rows: ")
                    + Storage.explain(e),
                e);
          }
        });
  }

  private List<String> files() throws IOException {
    String glob = binding.scope().path(settings.get("file"));
    List<String> files = Storage.match(glob);
    if (files.isEmpty()
        && Storage.isLocal(glob)
        && binding.scope().flag(settings, "require_folder", false)) {
      File folder = new File(glob).getAbsoluteFile().getParentFile();
      while (folder != null && folder.getPath().contains("**")) {
        folder = folder.getParentFile();
      }
      if (folder != null && !folder.isDirectory()) {
        throw KeywayException.invalid(
            "there is no folder "
                + KeywayException.quote(folder.toString())
                + "; correct the path, or make the folder");
      }
    }
    return files;
  }

  private Source source() {
    Source source =
        settings.has("read")
            ? new Sources(binding, binding.variables()).describe(settings.get("read"), false).get()
            : DatabaseSource.query(
                binding.database(settings.get("connection")),
                settings.get("query").text(),
                null,
                binding.variables());
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (String name : source.schema().names()) {
      if (!names.add(name) && !settings.has("set")) {
        throw KeywayException.invalid(
            "the query has two columns called "
                + KeywayException.quote(name)
                + "; name each with AS");
      }
    }
    return source;
  }

  private List<Pass> rows() throws IOException {
    List<Pass> passes = new ArrayList<>();
    Map<String, Integer> repeats = new HashMap<>();
    AtomicLong bytes = new AtomicLong();
    read(
        rows -> {
          if (passes.size() + rows.batch().size() > MOST_ROWS
              || bytes.addAndGet(rows.batch().byteSize()) > MOST_BYTES) {
            throw KeywayException.failed(
                "the query gives more than the limit of 100,000 rows or 32 MB; to work on many rows, read them in a step");
          }
          Map<String, String> columns = columns(rows.schema());
          for (int row = 0; row < rows.batch().size(); row++) {
            passes.add(pass(rows, row, columns, repeats));
          }
        });
    return passes;
  }

  private void read(Consumer<Rows> reader) throws IOException {
    if (settings.has("sql")) {
      Database database = binding.database(settings.get("connection"));
      reader.accept(
          new Script(settings.place() + ", for_each", database, settings.get("sql").text(), null)
              .rows(binding.variables(), MOST_ROWS + 1));
      return;
    }
    Source source = source();
    for (Split split : source.splits(IntStream.range(0, source.schema().size()).toArray(), 1)) {
      split.read(batch -> reader.accept(new Rows(source.schema(), batch)));
    }
  }

  /** Each variable's column. Without {@code set}, each column gives a variable of its name. */
  private Map<String, String> columns(Schema schema) {
    if (settings.has("set")) {
      return binding.scope().renames(settings.get("set"));
    }
    Map<String, String> columns = new LinkedHashMap<>();
    schema.names().forEach(name -> columns.put(name, String.valueOf(columns.size() + 1)));
    return columns;
  }

  private static Pass pass(
      Rows rows, int row, Map<String, String> columns, Map<String, Integer> repeats) {
    Schema schema = rows.schema();
    Batch batch = rows.batch();
    Map<String, Value> variables = rows.variables(row, columns);
    variables.forEach((name, value) -> Secret.note(name, Objects.toString(value.asText(), "")));
    for (int i = 0; i < schema.size(); i++) {
      Secret.note(schema.name(i), Objects.toString(batch.column(i).text(row), ""));
    }
    String id =
        batch.texts(row).stream()
            .map(text -> text == null ? "-" : text.length() + ":" + text)
            .toList()
            .toString();
    String label = schema.name(0) + " " + KeywayException.quote(batch.column(0).text(row));
    return new Pass(id + repeats.merge(id, 1, Integer::sum), label, variables, null);
  }
}
