package dev.keyway.ssis;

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
  private final boolean alone;

  PackageFiles(SsisPackage source, PipelineDraft root, List<PipelineDraft> idle) {
    this.source = source;
    boolean oneFile = idle.isEmpty() && (root.children.isEmpty() || root.onlyWraps());
    alone = oneFile && (root.children.isEmpty() || source.remarks().unsupported().isEmpty());
    notes.addAll(source.remarks().notes());
    write(alone && root.onlyWraps() ? root.children.get(0) : root, entry());
    idle.forEach(stage -> write(stage, pathOf(stage)));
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

  private String pathOf(PipelineDraft stage) {
    return source.name() + "/" + names.claim(stage.name(), "task") + ".yaml";
  }

  /** Writes the stage's file and its children's. */
  private void write(PipelineDraft stage, String path) {
    Remarks remarks = new Remarks();
    remarks.addAll(stage.scope.remarks());
    stage.statements().forEach(statement -> remarks.addAll(statement.scope().remarks()));
    if (stage.forEach.containsKey("move_to")) {
      source.remarks().parameters().forEach(remarks::use);
    }
    List<Object> run = new ArrayList<>();
    for (PipelineDraft child : stage.children) {
      String childPath =
          child.otherPackage.isEmpty() ? pathOf(child) : child.otherPackage + ".yaml";
      run.add(new Yaml.OutputPath(childPath));
      if (child.otherPackage.isEmpty()) {
        write(child, childPath);
      }
    }
    Map<String, Object> file = new LinkedHashMap<>();
    file.put("description", description(stage));
    Map<String, Object> parameters = new LinkedHashMap<>();
    List<Object> includes = new ArrayList<>();
    DataFlow flow = stage.flow;
    if (stage.statements().findAny().isPresent() || (flow != null && flow.isConnected())) {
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
    file.put("for_each", stage.forEach);
    file.put("before", stage.before.stream().map(ConvertedTask.Statement::toYaml).toList());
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
    file.put("after", stage.after.stream().map(ConvertedTask.Statement::toYaml).toList());
    file.put("on_failure", stage.onFailure.stream().map(ConvertedTask.Statement::toYaml).toList());
    file.values().removeIf(value -> value.equals(List.of()) || value.equals(Map.of()));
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
