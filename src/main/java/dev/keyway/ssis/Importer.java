package dev.keyway.ssis;

import static dev.keyway.data.KeywayException.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.keyway.data.KeywayException;
import dev.keyway.pipeline.PipelineFile;
import dev.keyway.ssis.controlflow.ControlFlow;
import dev.keyway.ssis.controlflow.PackageTask;
import dev.keyway.ssis.controlflow.PipelineDraft;
import dev.keyway.ssis.model.NameAllocator;
import dev.keyway.ssis.model.Yaml;
import dev.keyway.ssis.project.ImportedConnections;
import dev.keyway.ssis.project.SsisPackage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Turns SSIS packages into pipeline files. It opens no connection, resolves no XML entity and
 * copies no password. A package that cannot be read is reported, and the others go on.
 */
public final class Importer {
  private static final String REPORT = "import.json";

  private final Path folder;
  private final ImportedConnections connections = new ImportedConnections();
  private final Map<Path, SsisPackage> packages = new LinkedHashMap<>();
  private final Map<String, String> files = new LinkedHashMap<>();
  private final ImportReport report =
      new ImportReport(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());

  /** What to do about a file in the output folder that the import would change. */
  public enum Existing {
    /** Write nothing, since the file may hold someone's edits. */
    REFUSE,
    REPLACE
  }

  private Importer(Path folder) {
    this.folder = folder;
  }

  /**
   * Imports the packages into the folder, and reads each written file back with the real parser.
   *
   * @param sources {@code .dtsx} files, or folders of them
   */
  public static ImportReport run(List<Path> sources, Path folder, Existing existing) {
    Importer importer = new Importer(folder);
    importer.read(sources);
    importer.keepNamesApart();
    importer.convert();
    if (!importer.connections.declarations().isEmpty()) {
      importer.files.put(
          ImportedConnections.FILE,
          Yaml.write(Map.of("connections", importer.connections.declarations()), ""));
    }
    if (existing == Existing.REFUSE) {
      importer.files.forEach(importer::refuseToChange);
    }
    importer.files.forEach(importer::write);
    importer.validate();
    importer.write(REPORT, json(importer.report));
    return importer.report;
  }

  private void read(List<Path> sources) {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    names.addAll(List.of("connections", "cache"));
    for (Path source : sources) {
      List<Path> found =
          Files.isDirectory(source) ? SsisPackage.filesIn(source, ".dtsx") : List.of(source);
      if (found.isEmpty()) {
        report
            .failed()
            .add(new ImportReport.Failure(source.toString(), "The folder holds no .dtsx file."));
      }
      for (Path file : found) {
        String stem =
            String.valueOf(file.getFileName())
                .replaceFirst("(?i)\\.dtsx$", "")
                .replaceAll(PackageTask.UNSAFE_IN_NAMES, "_");
        String name = NameAllocator.firstFree(stem.isEmpty() ? "package" : stem, names::contains);
        try {
          packages.computeIfAbsent(
              file.toAbsolutePath().normalize(),
              unused -> SsisPackage.read(file, name, connections));
          names.add(name);
        } catch (KeywayException e) {
          report.failed().add(new ImportReport.Failure(file.toString(), e.getMessage()));
        }
      }
    }
  }

  /**
   * A file's parameters and variables replace those of the same names in the files that it runs.
   */
  private void keepNamesApart() {
    Map<Path, SsisPackage> firstCallers = new HashMap<>();
    packages.forEach(
        (file, caller) -> {
          if (caller.root().find("ExecutePackageTask").isEmpty()) {
            return;
          }
          Path project = file.resolveSibling("");
          caller.shareParameters(firstCallers.computeIfAbsent(project, unused -> caller));
          boolean runsAny = PackageTask.mayRunAny(caller);
          packages.forEach(
              (other, called) -> {
                Pattern name =
                    Pattern.compile("(?iu)" + Pattern.quote(String.valueOf(other.getFileName())));
                if (other.resolveSibling("").equals(project)
                    && (runsAny || caller.root().mentions(name))) {
                  called.shareParameters(caller);
                }
              });
        });
  }

  /** Files are laid out last, since a package declares the parameters that its callers bind. */
  private void convert() {
    List<Supplier<PackageFiles>> layouts = new ArrayList<>();
    packages.forEach(
        (file, source) -> {
          ControlFlow controlFlow = new ControlFlow(source, name -> beside(file, name));
          PipelineDraft root = controlFlow.convert();
          layouts.add(() -> new PackageFiles(source, root, controlFlow.idle()));
        });
    for (Supplier<PackageFiles> layout : layouts) {
      PackageFiles converted = layout.get();
      files.putAll(converted.files());
      report.flows().addAll(converted.flows());
      report.packages().add(converted.report());
    }
  }

  /** The package with this file name in the same folder. */
  private Optional<SsisPackage> beside(Path file, String fileName) {
    return packages.entrySet().stream()
        .filter(other -> other.getKey().resolveSibling("").equals(file.resolveSibling("")))
        .filter(other -> String.valueOf(other.getKey().getFileName()).equalsIgnoreCase(fileName))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  private void refuseToChange(String path, String text) {
    Path file = folder.resolve(path);
    try {
      if (Files.exists(file) && !Arrays.equals(Files.readAllBytes(file), text.getBytes(UTF_8))) {
        throw KeywayException.invalid(
            quote(file.toString())
                + " exists with other content. Import into an empty folder, or pass --force to replace it.");
      }
    } catch (IOException e) {
      throw KeywayException.invalid("Cannot read " + quote(file.toString()) + ".", e);
    }
  }

  private void write(String path, String text) {
    Path file = folder.resolve(path);
    try {
      Files.createDirectories(file.toAbsolutePath().resolveSibling(""));
      Files.write(file, text.getBytes(UTF_8));
    } catch (IOException e) {
      throw KeywayException.failed(
          "Cannot write " + quote(file.toString()) + ". Give --out a folder that you may write to.",
          e);
    }
  }

  private void validate() {
    for (String path : files.keySet().stream().filter(name -> name.endsWith(".yaml")).toList()) {
      try {
        PipelineFile.validate(folder.resolve(path));
      } catch (KeywayException e) {
        unsupportedOf(path).add("The written file is not valid: " + e.getMessage());
      }
    }
  }

  /** The list of the flow that a file holds, or else of the package that it belongs to. */
  private List<String> unsupportedOf(String path) {
    String entry = path.replaceFirst("/.*", ".yaml");
    return Stream.concat(
            report.flows().stream()
                .filter(flow -> flow.pipeline().equals(path))
                .map(ImportReport.Flow::unsupported),
            report.packages().stream()
                .filter(
                    imported ->
                        imported.pipeline().equals(entry) || path.equals(ImportedConnections.FILE))
                .map(ImportReport.PackageEntry::unsupported))
        .findFirst()
        .orElseThrow();
  }

  private static String json(ImportReport report) {
    try {
      return new ObjectMapper().writerWithDefaultPrettyPrinter().writeValueAsString(report) + "\n";
    } catch (JsonProcessingException e) {
      throw new IllegalStateException(e);
    }
  }
}
