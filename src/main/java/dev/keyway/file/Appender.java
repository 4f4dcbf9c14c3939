package dev.keyway.file;

import dev.keyway.data.KeywayException;
import dev.keyway.file.spi.OutputFormat;
import dev.keyway.io.Draft;
import dev.keyway.io.FileVersion;
import dev.keyway.io.Part;
import dev.keyway.io.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Adds rows to a file, all or nothing: a draft takes a copy of the file and then the rows. If
 * another run has changed the file before this one has its lock, it is copied again.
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
    if (!format.endsWithItsParts() && !format.growsByRewriting()) {
      throw KeywayException.invalid(
          "cannot append to "
              + path
              + ": only text, JSON Lines and workbooks can grow; write a file for each run");
    }
  }

  /** Fills an empty draft, and keeps its listener for a second one that it may need. */
  void assemble(List<OutputFormat.Section> sections, FileChannel draft, Consumer<Path> listener)
      throws IOException {
    if (format.growsByRewriting()) {
      if (findsContent()) {
        format.assembleOnto(path, sections, draft);
      } else {
        format.assembleShared(sections, draft);
      }
      return;
    }
    draftListener = listener;
    copyFile(draft);
    rowsStart = draft.position();
    Part.moveAll(sections.get(0).parts(), draft);
  }

  /** Notes the file's version, and returns whether it holds anything. */
  private boolean findsContent() throws IOException {
    copied = Storage.versionIfExists(path);
    return copied != null && copied.size() > 0;
  }

  private void copyFile(FileChannel draft) throws IOException {
    if (!findsContent()) {
      format.assemble(List.of(), draft);
      return;
    }
    byte[] between = format.continuation(path);
    copy(path, 0, draft);
    Channels.newOutputStream(draft).write(between);
  }

  /** Brings a sealed draft up to date, once a local file's lock is held. */
  void catchUp(Draft draft) throws IOException {
    if (Objects.equals(copied, Storage.versionIfExists(path))) {
      return;
    }
    if (!Storage.isLocal(path) || format.growsByRewriting()) {
      throw new IOException("another run changed it in the meantime; run again");
    }
    try (Draft rows = Draft.of(path, draftListener)) {
      rows.write(out -> copy(draft.file().toString(), rowsStart, out));
      draft.write(
          out -> {
            copyFile(out.truncate(0));
            copy(rows.file().toString(), 0, out);
          });
      draft.seal();
    }
  }

  private static void copy(String from, long position, FileChannel to) throws IOException {
    try (InputStream in = Storage.open(from, position)) {
      IOUtils.copy(in, Channels.newOutputStream(to), 1 << 20);
    }
  }
}
