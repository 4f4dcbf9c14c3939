package dev.keyway.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.KeywayException;
import dev.keyway.io.Storage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** A file that gets a run's report, in the format that its ending names. */
public final class ReportFile {
  private final String path;
  private final boolean isJson;

  /**
   * Checks the name, and changes nothing.
   *
   * @param inputs the command's other files, which a report must not replace
   */
  public ReportFile(String path, List<Path> inputs) {
    this.path = Storage.checked(path);
    String name = path.toLowerCase(Locale.ROOT);
    isJson = name.endsWith(".json");
    if (!isJson && !name.endsWith(".html")) {
      throw KeywayException.invalid("--report " + path + ": the name must end in .json or .html");
    }
    if (Storage.isLocal(path)
        && (Files.isDirectory(Path.of(path)) || inputs.stream().anyMatch(this::isSameFile))) {
      throw KeywayException.invalid(
          "--report "
              + path
              + ": that is a folder or an input of this command; choose another name");
    }
  }

  private boolean isSameFile(Path other) {
    try {
      return Files.isSameFile(Path.of(path), other);
    } catch (IOException absent) {
      return false;
    }
  }

  /**
   * Empties the file, making it and its folders if need be. That proves that it can be written, and
   * keeps an earlier run's report from passing for that of a run that is killed.
   */
  public void reserve() {
    try {
      store("");
    } catch (IOException e) {
      throw KeywayException.invalid(cannotWrite(e) + "; give --report another place", e);
    }
  }

  public void write(RunReport run) {
    try {
      store(isJson ? JsonReport.of(run) : HtmlReport.of(run));
    } catch (IOException e) {
      throw KeywayException.failed(cannotWrite(e), e);
    }
  }

  private void store(String text) throws IOException {
    try (OutputStream out = Storage.createWithFolders(path)) {
      out.write(text.getBytes(UTF_8));
    }
  }

  private String cannotWrite(IOException cause) {
    return "cannot write the report " + path + ": " + Storage.explain(cause);
  }
}
