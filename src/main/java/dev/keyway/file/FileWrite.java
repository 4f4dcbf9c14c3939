package dev.keyway.file;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.file.spi.OutputFormat;
import dev.keyway.file.spi.OutputSettings;
import dev.keyway.io.Drafts;
import dev.keyway.io.Part;
import dev.keyway.io.Sink;
import dev.keyway.io.Storage;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** A file as a destination: written whole beside its place, then renamed into it. */
public final class FileWrite {
  private final String path;
  private final OutputFormat format;

  /** Checks the settings; changes nothing. */
  public FileWrite(OutputSettings settings, Schema schema) {
    this(settings.path(), Formats.output(settings, schema));
  }

  FileWrite(String path, OutputFormat format) {
    this.path = path;
    this.format = format;
    if (!Storage.isLocal(path)) {
      throw KeywayException.invalid(
          "cannot write "
              + path
              + ": an output file needs a file system that renames atomically, so give a local or mounted path");
    }
    if (Files.isDirectory(Path.of(path))) {
      throw KeywayException.invalid("cannot write " + path + ": it is a folder");
    }
  }

  public String path() {
    return path;
  }

  public Sink sink() {
    return format.sink();
  }

  /** The file that is replaced: the one that a symbolic link leads to. */
  private Path target() throws IOException {
    Path named = Path.of(path).toAbsolutePath();
    return Files.exists(named) ? named.toRealPath() : named;
  }

  /**
   * Writes the whole file under a hidden name, with the permissions of the one that it replaces.
   *
   * @param draftListener hears that name before the file exists, so as to clean up after a failure
   */
  public Path prepare(List<Part> parts, Consumer<Path> draftListener) {
    try {
      Path target = target();
      Files.createDirectories(requireNonNull(target.getParent()));
      Path draft = Drafts.beside(target);
      draftListener.accept(draft);
      try (FileChannel out =
          FileChannel.open(draft, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
        copyPermissions(target, draft, Set.of(PosixFilePermission.OWNER_WRITE));
        format.assemble(parts, out);
      }
      return draft;
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Whether a draft can be prepared early, with no folder made for it, and take more parts. */
  public boolean canStartEarly() {
    return format.endsWithItsParts()
        && Files.isDirectory(Path.of(path).toAbsolutePath().resolveSibling("."));
  }

  /** Adds parts to the end of what {@link #prepare} wrote. */
  public void extend(Path draft, List<Part> parts) {
    try (FileChannel out = FileChannel.open(draft, StandardOpenOption.WRITE)) {
      Part.moveAll(parts, out.position(out.size()));
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Replaces the destination with what {@link #prepare} wrote, atomically. */
  public void publish(Path draft) {
    try {
      copyPermissions(target(), draft, Set.of());
      Files.move(draft, target(), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private static void copyPermissions(Path target, Path draft, Set<PosixFilePermission> more)
      throws IOException {
    if (Files.exists(target)
        && target.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      Set<PosixFilePermission> permissions = new HashSet<>(Files.getPosixFilePermissions(target));
      permissions.addAll(more);
      Files.setPosixFilePermissions(draft, permissions);
    }
  }

  private KeywayException failure(IOException cause) {
    return KeywayException.failed("cannot write " + path + ": " + Storage.explain(cause), cause);
  }
}
