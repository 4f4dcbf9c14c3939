package dev.keyway.file;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.file.spi.OutputFormat;
import dev.keyway.io.Draft;
import dev.keyway.io.OutputLock;
import dev.keyway.io.Part;
import dev.keyway.io.Sink;
import dev.keyway.io.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A file as a destination: written whole as a {@link Draft}, and then published at once. */
public final class FileWrite {
  private final String path;
  private final OutputFormat format;
  private final @Nullable Appender appender;

  /** The formats of the later steps that write other sheets of this file, by step. */
  private final Map<String, OutputFormat> sharers = new LinkedHashMap<>();

  /** Checks the settings; changes nothing. */
  public FileWrite(FileSettings settings, Schema schema) {
    this(settings.path(), Formats.output(settings, schema), FileOptions.appends(settings));
  }

  FileWrite(String path, OutputFormat format) {
    this(path, format, false);
  }

  private FileWrite(String path, OutputFormat format, boolean appends) {
    appender = appends ? new Appender(path, format) : null;
    this.path = path;
    this.format = format;
    Storage.checkWritable(path);
  }

  public String path() {
    return path;
  }

  /**
   * Takes over the publishing of a later step's write to the same file, and returns true, if each
   * has a sheet of its own and both have one mode. That step still stages its rows through its own
   * sink.
   */
  public boolean share(String step, FileWrite later) {
    boolean fits =
        (appender == null) == (later.appender == null)
            && Stream.concat(Stream.of(format), sharers.values().stream())
                .allMatch(later.format::canShareFileWith);
    if (fits) {
      sharers.put(step, later.format);
    }
    return fits;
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
    return prepare(parts, step -> List.of(), draftListener);
  }

  /** The same, with the parts of each step that {@link #share}s the file. */
  public Draft prepare(
      List<Part> parts, Function<String, List<Part>> partsOfStep, Consumer<Path> draftListener) {
    List<OutputFormat.Section> sections = new ArrayList<>();
    sections.add(new OutputFormat.Section(format, parts));
    sharers.forEach(
        (step, other) -> sections.add(new OutputFormat.Section(other, partsOfStep.apply(step))));
    try {
      Draft draft = Draft.of(path, draftListener);
      draft.write(
          out -> {
            if (appender != null) {
              appender.assemble(sections, out, draftListener);
            } else if (sharers.isEmpty()) {
              format.assemble(parts, out);
            } else {
              format.assembleShared(sections, out);
            }
          });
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

  /**
   * Makes sure that a sealed draft which appends holds all that the file does, and keeps it so.
   *
   * @param locks gets a lock, to close once the draft is published or given up
   */
  public void reserve(Draft draft, Consumer<OutputLock> locks) {
    if (appender == null) {
      return;
    }
    try {
      if (Storage.isLocal(path)) {
        locks.accept(OutputLock.take(Path.of(path)));
      }
      appender.catchUp(draft);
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
