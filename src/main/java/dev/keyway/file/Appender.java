package dev.keyway.file;

import dev.keyway.data.KeywayException;
import dev.keyway.file.spi.OutputFormat;
import dev.keyway.io.Draft;
import dev.keyway.io.Drafts;
import dev.keyway.io.FileVersion;
import dev.keyway.io.Part;
import dev.keyway.io.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Adds rows to a file, all or nothing: a draft takes a copy of the file and then the rows. If
 * another run has changed the file by the time that the draft is published, it is copied again.
 */
final class Appender {
  private final String path;
  private final OutputFormat format;

  /** What the draft copied; null if there was no file. */
  private @Nullable FileVersion copied;

  /** Where the new rows begin in the draft. */
  private long rowsStart;

  private Consumer<Path> draftListener = file -> {};

  Appender(String path, OutputFormat format) {
    this.path = path;
    this.format = format;
    if (!format.endsWithItsParts()) {
      throw KeywayException.invalid(
          "cannot append to "
              + path
              + ": only text and JSON Lines can grow; write a file for each run");
    }
  }

  /** Fills an empty draft, and keeps its listener for a draft that may replace it. */
  void assemble(List<Part> parts, FileChannel draft, Consumer<Path> listener) throws IOException {
    draftListener = listener;
    copyFile(draft);
    rowsStart = draft.position();
    Part.moveAll(parts, draft);
  }

  private void copyFile(FileChannel draft) throws IOException {
    copied = currentVersion();
    if (copied == null || copied.size() == 0) {
      format.assemble(List.of(), draft);
      return;
    }
    byte[] between = format.continuation(path);
    OutputStream out = Channels.newOutputStream(draft);
    try (InputStream in = Storage.open(path)) {
      IOUtils.copy(in, out, 1 << 20);
    }
    out.write(between);
  }

  private @Nullable FileVersion currentVersion() throws IOException {
    try {
      return Storage.version(path);
    } catch (NoSuchFileException absent) {
      return null;
    }
  }

  /** Publishes a sealed draft. Runs that append to one local file take turns. */
  void publish(Draft draft) throws IOException {
    if (Storage.isLocal(path)) {
      Drafts.inTurn(Path.of(path), () -> publishOnLatest(draft));
    } else {
      publishOnLatest(draft);
    }
  }

  private void publishOnLatest(Draft draft) throws IOException {
    if (Objects.equals(copied, currentVersion())) {
      draft.publish();
      return;
    }
    try (Draft again = Draft.of(path, draftListener)) {
      again.write(
          out -> {
            copyFile(out);
            try (InputStream rows = Storage.open(draft.file().toString(), rowsStart)) {
              rows.transferTo(Channels.newOutputStream(out));
            }
          });
      again.seal();
      again.publish();
    }
    draft.close();
  }
}
