package dev.keyway.run.outline;

import dev.keyway.data.Batch;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.io.Secret;
import dev.keyway.io.Source;
import dev.keyway.io.Split;
import dev.keyway.io.Storage;
import dev.keyway.jdbc.read.DatabaseSource;
import dev.keyway.pipeline.Binding;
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
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a file's {@code for_each} goes through: the files of a glob, or the rows of a query. */
public final class Loop {
  /** The variable that holds the current file's path. */
  public static final String FILE = "file";

  private static final int MOST_ROWS = 100_000;
  private static final int MOST_BYTES = 32 << 20;

  private final Binding binding;
  private final ConfigNode settings;

  /**
   * One turn of the loop.
   *
   * @param id the same in every run for this file or row
   * @param label what titles and messages call it
   * @param file the current file, unless the loop is over a query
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

  /** Says why there is no pass. */
  public String nothing() {
    return settings.has("query")
        ? "the query gives no row"
        : "no file matches " + binding.scope().path(settings.get("file"));
  }

  /** The variables of each pass. The database describes a query, and does not run it. */
  public Map<String, Type> variables() {
    Map<String, Type> types = new LinkedHashMap<>();
    if (settings.has("query")) {
      settings
          .locate("for_each", this::query)
          .schema()
          .fields()
          .forEach(field -> types.put(field.name(), field.type()));
    } else {
      Pass.of("").variables().keySet().forEach(name -> types.put(name, Type.TEXT));
    }
    return types;
  }

  /** The passes as things stand now. All of a query's rows are read before the first. */
  public List<Pass> passes() {
    return settings.locate(
        "for_each",
        () -> {
          try {
            return settings.has("query") ? rows(query()) : files().stream().map(Pass::of).toList();
          } catch (IOException e) {
            throw KeywayException.invalid("cannot list its files: " + Storage.explain(e), e);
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

  private Source query() {
    Source query =
        DatabaseSource.query(
            binding.database(settings.get("connection")),
            settings.get("query").text(),
            null,
            binding.variables());
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (String name : query.schema().names()) {
      if (!names.add(name)) {
        throw KeywayException.invalid(
            "the query has two columns called "
                + KeywayException.quote(name)
                + "; name each with AS");
      }
    }
    return query;
  }

  private static List<Pass> rows(Source query) throws IOException {
    Schema schema = query.schema();
    List<Pass> passes = new ArrayList<>();
    Map<String, Integer> repeats = new HashMap<>();
    AtomicLong bytes = new AtomicLong();
    for (Split split : query.splits(IntStream.range(0, schema.size()).toArray(), 1)) {
      split.read(
          batch -> {
            if (passes.size() + batch.size() > MOST_ROWS
                || bytes.addAndGet(batch.byteSize()) > MOST_BYTES) {
              throw KeywayException.failed(
                  "the query gives more than the limit of 100,000 rows or 32 MB; to work on many rows, read them in a step");
            }
            for (int row = 0; row < batch.size(); row++) {
              passes.add(pass(schema, batch, row, repeats));
            }
          });
    }
    return passes;
  }

  private static Pass pass(Schema schema, Batch batch, int row, Map<String, Integer> repeats) {
    Map<String, Value> variables = new LinkedHashMap<>();
    for (int i = 0; i < schema.size(); i++) {
      Value value = new Value(schema.type(i), batch.column(i).get(row));
      Secret.note(schema.name(i), Objects.toString(value.asText(), ""));
      variables.put(schema.name(i), value);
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
