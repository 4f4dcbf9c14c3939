package dev.keyway.ssis;

import static java.util.Objects.requireNonNull;

import dev.keyway.ssis.controlflow.ConvertedTask;
import dev.keyway.ssis.controlflow.PipelineDraft;
import dev.keyway.ssis.dataflow.DataFlow;
import dev.keyway.ssis.model.NameAllocator;
import dev.keyway.ssis.model.Remarks;
import dev.keyway.ssis.model.Yaml;
import dev.keyway.ssis.project.ImportedConnections;
import dev.keyway.ssis.project.Parameters;
import dev.keyway.ssis.project.SsisPackage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Lays a converted package out as files. {@code NAME.yaml} runs the package: it is the whole
 * pipeline if there is only one, and otherwise runs the files in the folder {@code NAME}.
 */
final class PackageFiles {
  private static final String PARAMETERS = "params.yaml";

  private final SsisPackage source;
  private final NameAllocator names = new NameAllocator("params");
  private final Map<String, String> files = new LinkedHashMap<>();
  private final List<ImportReport.Flow> flows = new ArrayList<>();
  private final Map<String, Object> shared = new LinkedHashMap<>();
  private final Set<String> notes = new LinkedHashSet<>();
  private final Map<PipelineDraft, String> paths = new HashMap<>();
  private final boolean alone;

  PackageFiles(SsisPackage source, PipelineDraft root, List<PipelineDraft> idle) {
    this.source = source;
    notes.addAll(source.remarks().notes());
    PipelineDraft top =
        root.wrapped()
            .filter(
                only ->
                    only.scope.task().equals(source.root())
                        || (only.flow != null
                            && idle.isEmpty()
                            && source.remarks().unsupported().isEmpty()))
            .orElse(root);
    alone = idle.isEmpty() && top.entries().noneMatch(PackageFiles::hasFile);
    write(top, entry());
    idle.forEach(this::fileOf);
    files.putAll(source.files());
    if (!shared.isEmpty()) {
      files.put(
          source.name() + "/" + PARAMETERS, Yaml.write(Map.of("params", shared), source.name()));
    }
  }

  /** The text of each file, by its path below the output folder. */
  Map<String, String> files() {
    return files;
  }

  List<ImportReport.Flow> flows() {
    return flows;
  }

  ImportReport.PackageEntry report() {
    return new ImportReport.PackageEntry(
        source.file(),
        entry(),
        new ArrayList<>(source.remarks().unsupported()),
        List.copyOf(notes));
  }

  private String entry() {
    return source.name() + ".yaml";
  }

  private static boolean hasFile(ConvertedTask task) {
    return task instanceof ConvertedTask.Conditional conditional
        ? hasFile(conditional.task())
        : task instanceof PipelineDraft;
  }

  /** The stage's file, which is written when it is first named. */
  private Yaml.OutputPath fileOf(PipelineDraft stage) {
    String path = paths.get(stage);
    if (path == null) {
      path = source.name() + "/" + names.claim(stage.name(), "task") + ".yaml";
      paths.put(stage, path);
      write(stage, path);
    }
    return new Yaml.OutputPath(path);
  }

  /** The entries as they are written. What they need is added to the remarks. */
  private List<Object> entries(List<? extends ConvertedTask> tasks, Remarks remarks) {
    return tasks.stream()
        .map(task -> settings(task, remarks))
        .map(
            entry ->
                entry.keySet().equals(Set.of("file")) ? requireNonNull(entry.get("file")) : entry)
        .toList();
  }

  private Map<String, Object> settings(ConvertedTask task, Remarks remarks) {
    Map<String, Object> entry = new LinkedHashMap<>();
    if (task instanceof ConvertedTask.Statement statement) {
      remarks.addAll(statement.scope().remarks());
      entry.putAll(statement.toYaml());
    } else if (task instanceof ConvertedTask.Action action) {
      remarks.addAll(action.remarks());
      entry.putAll(action.settings());
    } else if (task instanceof ConvertedTask.Conditional conditional) {
      remarks.addAll(conditional.condition().remarks());
      entry.putAll(settings(conditional.task(), remarks));
      entry.put("when", conditional.condition().sql().text());
    } else if (task instanceof ConvertedTask.OtherPackage other) {
      remarks.addAll(other.remarks());
      entry.put("file", new Yaml.OutputPath(other.name() + ".yaml"));
      if (!other.parameters().isEmpty()) {
        entry.put("params", other.parameters());
      }
    } else {
      entry.put("file", fileOf((PipelineDraft) task));
    }
    return entry;
  }

  /** Writes the stage's file and its children's. */
  private void write(PipelineDraft stage, String path) {
    Remarks remarks = new Remarks();
    remarks.addAll(stage.scope.remarks());
    if (path.equals(entry())) {
      source.remarks().parameters().forEach(remarks::use);
    }
    Map<String, Object> forEach = new LinkedHashMap<>(stage.forEach);
    if (stage.carried != null && !stage.carried.settings().isEmpty()) {
      forEach.put("carry", stage.carried.settings());
      remarks.addAll(stage.carried.remarks());
    }
    List<Object> before = entries(stage.before, remarks);
    List<Object> run = entries(stage.run, remarks);
    List<Object> after = entries(stage.after, remarks);
    List<Object> onFailure = entries(stage.onFailure, remarks);
    // A computed variable is a parameter only to a data flow, whose file can then run alone.
    remarks
        .parameters()
        .removeIf(
            name ->
                source.parameters().isComputed(name)
                    && (stage.flow == null || !stage.scope.remarks().parameters().contains(name)));
    Map<String, Object> file = new LinkedHashMap<>();
    file.put("description", description(stage));
    Map<String, Object> parameters = new LinkedHashMap<>();
    List<Object> includes = new ArrayList<>();
    DataFlow flow = stage.flow;
    if (stage.isConnected()) {
      includes.add(new Yaml.OutputPath(ImportedConnections.FILE));
    }
    if (declare(remarks.parameters(), parameters)) {
      includes.add(new Yaml.OutputPath(source.name() + "/" + PARAMETERS));
    }
    file.put("include", includes.size() == 1 ? includes.get(0) : includes);
    file.put(
        "unsupported",
        path.equals(entry()) ? List.copyOf(source.remarks().unsupported()) : List.of());
    file.put("params", parameters);
    if (remarks.parameters().contains(Parameters.TIME_ZONE)) {
      file.put(Parameters.TIME_ZONE, "${" + Parameters.TIME_ZONE + "}");
    }
    file.put("for_each", forEach);
    file.put("before", before);
    if (flow != null) {
      file.put("references", flow.steps().references());
      file.put("steps", flow.steps().toYaml());
      flows.add(
          new ImportReport.Flow(
              source.file(),
              flow.name(),
              path,
              flow.lookups(),
              new ArrayList<>(remarks.unsupported()),
              List.copyOf(remarks.notes())));
    } else {
      notes.addAll(remarks.notes());
    }
    file.put("run", run);
    file.put("after", after);
    file.put("on_failure", onFailure);
    file.values().removeIf(value -> value.equals(List.of()) || value.equals(Map.of()));
    if (flow == null && before.isEmpty() && run.isEmpty()) {
      file.put("run", run);
    }
    files.put(path, Yaml.write(file, path.equals(entry()) ? "" : source.name()));
  }

  /**
   * Declares the parameters, and returns whether any is in the shared file. A default is written
   * there once; a required parameter is declared only where it is needed.
   */
  private boolean declare(Set<String> used, Map<String, Object> own) {
    Map<String, Map<String, Object>> declared =
        new LinkedHashMap<>(source.parameters().declarations());
    declared.keySet().retainAll(used);
    declared.forEach(
        (name, settings) ->
            (alone || !settings.containsKey("default") ? own : shared).put(name, settings));
    return own.size() < declared.size();
  }

  private String description(PipelineDraft stage) {
    String file = source.file().replaceFirst(".*[\\\\/]", "");
    return stage.scope.task().equals(source.root())
        ? "Imported from " + file + "."
        : stage.name() + ", imported from " + file + ".";
  }
}
