package dev.keyway.ssis.project;

import static dev.keyway.data.KeywayException.quote;

import dev.keyway.data.KeywayException;
import dev.keyway.ssis.model.IdMap;
import dev.keyway.ssis.model.Remarks;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.model.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** A package with the project files beside it, and what its conversion has declared so far. */
public final class SsisPackage {
  private final String file;
  private final String name;
  private final Xml root;
  private final ImportedConnections connections;
  private final List<Variable> projectParameters = new ArrayList<>();
  private final IdMap<ConnectionManager> managers = new IdMap<>();
  private final Map<String, String> files = new LinkedHashMap<>();
  private Parameters parameters = new Parameters();
  private final Remarks remarks = new Remarks();

  private SsisPackage(String file, String name, Xml root, ImportedConnections connections) {
    this.file = file;
    this.name = name;
    this.root = root;
    this.connections = connections;
  }

  /** Reads the package, and the .conmgr and Project.params files in its folder. */
  public static SsisPackage read(Path file, String name, ImportedConnections connections) {
    Xml root = Xml.read(file);
    if (root.tag().equals("EncryptedData") || !root.all("EncryptedData").isEmpty()) {
      throw KeywayException.invalid(
          "It is encrypted. Save it with the protection level DontSaveSensitive, and import it"
              + " again.");
    }
    if (!root.tag().equals("Executable")) {
      throw KeywayException.invalid("It is not an SSIS package.");
    }
    SsisPackage read = new SsisPackage(file.toString(), name, root, connections);
    for (Path beside : filesIn(file.toAbsolutePath().resolveSibling(""), ".conmgr", ".params")) {
      read.readProjectFile(beside);
    }
    root.all("ConnectionManager").forEach(manager -> read.add("Package", manager));
    read.nameMissingManagers(root);
    return read;
  }

  /** A folder's files with one of these extensions, in name order. */
  public static List<Path> filesIn(Path folder, String... extensions) {
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .filter(Files::isRegularFile)
          .filter(
              file ->
                  Stream.of(extensions)
                      .anyMatch(file.toString().toLowerCase(Locale.ROOT)::endsWith))
          .sorted()
          .toList();
    } catch (IOException e) {
      throw KeywayException.invalid("Cannot list the folder " + quote(folder.toString()) + ".", e);
    }
  }

  private void readProjectFile(Path file) {
    try {
      Xml content = Xml.read(file);
      if (content.tag().equals("ConnectionManager")) {
        add("Project", content);
      }
      content.all("Parameter").forEach(found -> projectParameters.add(Variable.ofProject(found)));
    } catch (KeywayException e) {
      remarks.note(file.getFileName() + " was left out. " + e.getMessage());
    }
  }

  private void add(String level, Xml element) {
    ConnectionManager manager = new ConnectionManager(element.get("ObjectName"), element);
    managers.put(level + ".ConnectionManagers[" + manager.name() + "]", manager);
    managers.put(manager.name(), manager);
    managers.put(element.get("DTSID"), manager);
  }

  /** A task knows a project's connection by its id only, but a component also has its name. */
  private void nameMissingManagers(Xml executable) {
    for (Xml component : executable.data().all("component")) {
      for (Xml connection : component.all("connection")) {
        String id = connection.get("connectionManagerID").replaceFirst(":\\w+$", "");
        String reference = connection.get("connectionManagerRefId");
        if (!id.isEmpty() && !reference.isEmpty()) {
          ConnectionManager found =
              managers
                  .find(reference)
                  .or(() -> managers.find(id))
                  .orElseGet(() -> manager(reference));
          managers.put(reference, found);
          managers.put(id, managers.find(id).orElse(found));
        }
      }
    }
    executable.all("Executable").forEach(this::nameMissingManagers);
  }

  /** The connection manager with this id, name or path; a bare name if its file is missing. */
  public ConnectionManager manager(String reference) {
    if (reference.isEmpty()) {
      throw new Unsupported("it has no connection");
    }
    String name = reference.replaceFirst("^\\w+\\.ConnectionManagers\\[(.*)\\]$", "$1");
    return managers.find(reference).orElseGet(() -> new ConnectionManager(name, null));
  }

  /** The path that it was read from, as the user gave it. */
  public String file() {
    return file;
  }

  /** The name of its pipeline file and of its folder. */
  public String name() {
    return name;
  }

  public Xml root() {
    return root;
  }

  public ImportedConnections connections() {
    return connections;
  }

  List<Variable> projectParameters() {
    return projectParameters;
  }

  /** Takes its names from one stock with the other, before either is converted. */
  public void shareParameters(SsisPackage other) {
    parameters = other.parameters;
  }

  /**
   * Declares a package parameter that a caller binds, and returns its name in the pipeline files.
   */
  public String receive(String parameter) {
    TaskScope top = TaskScope.of(this).reportingTo(remarks);
    Variable variable =
        top.declared("$Package::" + parameter)
            .orElseThrow(() -> new Unsupported("its package has no parameter " + quote(parameter)));
    return ((Meaning.Slot) top.meaning(variable)).name();
  }

  public Parameters parameters() {
    return parameters;
  }

  /** What concerns the package's control flow rather than one of its data flows. */
  public Remarks remarks() {
    return remarks;
  }

  /** Puts a file into the package's folder, beside its pipeline files. */
  public Yaml.OutputPath addFile(String path, String text) {
    files.put(name + "/" + path, text);
    return new Yaml.OutputPath(name + "/" + path);
  }

  /** The text of those files, by path below the output folder. */
  public Map<String, String> files() {
    return files;
  }
}
