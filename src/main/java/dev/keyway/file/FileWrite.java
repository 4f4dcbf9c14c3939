package dev.keyway.file;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.file.spi.OutputFormat;
import dev.keyway.io.Draft;
import dev.keyway.io.Part;
import dev.keyway.io.Sink;
import dev.keyway.io.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** A file as a destination: written whole as a {@link Draft}, and then published at once. */
public final class FileWrite {
  private final String path;
  private final OutputFormat format;

  /** Checks the settings; changes nothing. */
  public FileWrite(FileSettings settings, Schema schema) {
    this(settings.path(), Formats.output(settings, schema));
  }

  FileWrite(String path, OutputFormat format) {
    this.path = path;
    this.format = format;
    Storage.checkWritable(path);
  }

  public String path() {
    return path;
  }

  public Sink sink() {
    return format.sink();
  }

  /**
   * Writes the file from some parts, where no reader sees it.
   *
   * @param draftListener hears the draft's local file, so as to remove it after a failure
   */
  public Draft prepare(List<Part> parts, Consumer<Path> draftListener) {
    try {
      Draft draft = Draft.of(path, draftListener);
      draft.write(out -> format.assemble(parts, out));
      return draft;
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Whether a draft can be prepared early, with no folder made for it, and take more parts. */
  public boolean canStartEarly() {
    return format.endsWithItsParts()
        && (!Storage.isLocal(path)
            || Files.isDirectory(Path.of(path).toAbsolutePath().resolveSibling(".")));
  }

  /** Adds parts to the end of what {@link #prepare} wrote. */
  public void extend(Draft draft, List<Part> parts) {
    try {
      draft.write(out -> Part.moveAll(parts, out));
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Ends a draft. What can fail, such as an upload, fails here, before anything is committed. */
  public void seal(Draft draft) {
    try {
      draft.seal();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Replaces the destination with a sealed draft, atomically. */
  public void publish(Draft draft) {
    try {
      draft.publish();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private KeywayException failure(IOException cause) {
    return KeywayException.failed("cannot write " + path + ": " + Storage.explain(cause), cause);
  }
}
