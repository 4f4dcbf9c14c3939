package dev.keyway.pipeline;

import static java.util.Objects.requireNonNull;

import dev.keyway.pipeline.step.UnsupportedStep;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.YamlReader;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A pipeline file with its includes, of the right shape but not yet given any values. */
public final class PipelineFile {
  private static final int DEEPEST_INCLUDE = 16;
  private static final List<String> LOOPS = List.of("file", "query", "sql", "read", "while");
  private static final List<String> SHARED = List.of("params", "connections", "references");

  private final ConfigNode root;
  private final Map<String, Map<String, ConfigNode>> shared = new HashMap<>();
  private final List<StepSetting> steps;
  private final Map<String, List<Entry>> entries = new HashMap<>();

  /** The files that one run has read, so that a loop reads none again. */
  private final Map<Path, PipelineFile> files;

  private PipelineFile(Path path, Map<Path, PipelineFile> files) {
    this.files = files;
    root = parse(path);
    include(root, new HashSet<>(), 0);
    steps = StepSetting.of(root, section("references").keySet());
    if (root.has("run") && root.has("steps")) {
      throw root.get("run")
          .invalid("run stands in place of steps; move the steps to a file of their own");
    }
    List.of("before", "run", "after", "on_failure")
        .forEach(name -> entries.put(name, Entry.of(root, name)));
    root.find("for_each").ifPresent(PipelineFile::checkLoop);
  }

  private static void checkLoop(ConfigNode loop) {
    List<String> kinds = LOOPS.stream().filter(loop::has).toList();
    if (kinds.size() != 1) {
      throw loop.invalid("for_each needs one of " + String.join(", ", LOOPS));
    }
    String kind = kinds.get(0);
    List<String> others =
        switch (kind) {
          case "file" -> List.of("move_to", "require_folder");
          case "query", "sql" -> List.of("connection", "set");
          case "read" -> List.of("set");
          default -> List.of();
        };
    loop.allowOnly(
        Stream.concat(Stream.of(kind, "carry"), others.stream()).toList(),
        switch (kind) {
          case "file" -> "a loop over files";
          case "query" -> "a loop over a query";
          default -> "a loop with " + kind;
        });
    if (kind.equals("sql") && !loop.has("set")) {
      throw loop.invalid("a loop with sql needs set, since only running it shows its columns");
    }
    if (kind.equals("while") && !loop.has("carry")) {
      throw loop.invalid("a loop with while needs carry, or its condition would never change");
    }
  }

  /** Reads a file. Opens no connection, and needs no parameter or environment variable. */
  public static PipelineFile read(Path path) {
    return new PipelineFile(path, new HashMap<>());
  }

  /** Reads a file that this one runs. */
  PipelineFile child(Path path) {
    return files.computeIfAbsent(path, unread -> new PipelineFile(path, files));
  }

  /** Throws unless a file can be {@link #read}. */
  public static void validate(Path path) {
    read(path);
  }

  private static ConfigNode parse(Path path) {
    ConfigNode root = YamlReader.read(path);
    PipelineSchema.PIPELINE.check(root);
    return root;
  }

  /**
   * A later definition replaces an earlier one, and a file's own replace those that it includes.
   */
  private void include(ConfigNode file, Set<Path> seen, int depth) {
    if (!seen.add(file.file().toAbsolutePath().normalize())) {
      return;
    }
    for (ConfigNode include : file.list("include")) {
      if (depth >= DEEPEST_INCLUDE) {
        throw include.invalid("includes are nested deeper than the limit of " + DEEPEST_INCLUDE);
      }
      if (include.text().contains("${")) {
        throw include.invalid(
            "include is read before any parameter, so it cannot use ${...}; choose between values with --params");
      }
      include(
          include.locate(() -> parse(file.file().resolveSibling(include.text()).normalize())),
          seen,
          depth + 1);
    }
    SHARED.forEach(
        section ->
            shared
                .computeIfAbsent(section, name -> new LinkedHashMap<>())
                .putAll(file.map(section)));
  }

  public Path path() {
    return root.file();
  }

  /** Throws unless it says what to do, if only by {@code run: []}, and has no import's mark. */
  public void checkRunnable() {
    Stream<ConfigNode> marks =
        steps.stream().filter(step -> step.kind().equals("unsupported")).map(StepSetting::body);
    Optional<ConfigNode> mark = Stream.concat(root.list("unsupported").stream(), marks).findFirst();
    if (mark.isPresent()) {
      throw UnsupportedStep.refusal(mark.get());
    }
    if (!root.has("run")
        && Stream.of("steps", "before", "after").allMatch(key -> root.list(key).isEmpty())) {
      throw root.invalid("there is nothing to run; add steps");
    }
  }

  /** Refuses the rows that nobody reads, as far as the file alone can tell. */
  public void checkAllRead() {
    steps.forEach(step -> step.checkRead(steps));
  }

  public boolean loops() {
    return root.has("for_each");
  }

  /** Whether it has a loop whose variables only a database or a file can name. */
  public boolean loopsOverUnnamedColumns() {
    return root.find("for_each")
        .filter(loop -> (loop.has("query") || loop.has("read")) && !loop.has("set"))
        .isPresent();
  }

  /** The items of {@code before}, {@code run}, {@code after} or {@code on_failure}. */
  public List<Entry> entries(String section) {
    return requireNonNull(entries.get(section));
  }

  /** Whether it or its includes have {@code :name} or {@code ${name}} anywhere. */
  public boolean mentions(String name) {
    return Stream.concat(
            Stream.of(root), shared.values().stream().flatMap(all -> all.values().stream()))
        .anyMatch(setting -> mentions(setting, name));
  }

  /** Whether one of its connections uses a parameter, which may thus hold a password. */
  boolean connectsWith(String parameter) {
    return section("connections").values().stream()
        .anyMatch(connection -> mentions(connection, parameter));
  }

  static boolean mentions(ConfigNode setting, String name) {
    Pattern mention = Pattern.compile("(?i)((?<!:):|\\$\\{)" + Pattern.quote(name) + "(?!\\w)");
    return setting.values().stream().anyMatch(value -> mention.matcher(value.text()).find());
  }

  /** The parameters that it declares. */
  public Set<String> parameters() {
    return section("params").keySet();
  }

  static @Nullable ConfigNode defaultOf(ConfigNode parameter) {
    return parameter.scalar() != null ? parameter : parameter.map().get("default");
  }

  public ConfigNode root() {
    return root;
  }

  public Map<String, ConfigNode> section(String name) {
    return requireNonNull(shared.get(name));
  }

  public List<StepSetting> steps() {
    return steps;
  }
}
