package dev.keyway.run.runner;

import dev.keyway.engine.Workers;
import dev.keyway.engine.manifest.Workspace;
import dev.keyway.io.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import org.slf4j.LoggerFactory;

/**
 * A job's private folders, removed when the job ends: one on this machine and, if {@code
 * --temp-dir} is a URL, one there. Only a local folder can be locked, and so only that is swept up
 * after a killed run.
 */
public final class Staging implements AutoCloseable {
  private final LockedFolder local;
  private final Workspace workspace;

  public Staging(RunOptions options, Workers workers) throws IOException {
    local = new LockedFolder(options.localTempDir());
    String own = local.path().toString();
    boolean isOnDisk = Storage.isLocal(options.tempDir());
    workspace =
        new Workspace(isOnDisk ? own : Storage.resolve(options.tempDir(), Storage.name(own)), own);
    try {
      if (!isOnDisk) {
        Storage.create(Storage.resolve(workspace.folder(), Workspace.OWNER)).close();
        return;
      }
      Path signals = Files.createDirectory(Path.of(workspace.signalFolder()));
      if (!workers.isLocal() && isForGroup(options.localTempDir())) {
        // This lets in workers that run as another user.
        for (Path folder : List.of(local.path(), signals)) {
          Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwx---"));
        }
      }
    } catch (IOException | RuntimeException e) {
      local.close();
      throw e;
    }
  }

  /** Whether a folder is set aside for a group of users. */
  private static boolean isForGroup(Path folder) throws IOException {
    if (!folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      return false;
    }
    Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(folder);
    return permissions.contains(PosixFilePermission.GROUP_WRITE)
        && !permissions.contains(PosixFilePermission.OTHERS_WRITE);
  }

  public Workspace workspace() {
    return workspace;
  }

  /** A local folder for the launcher's own rows that do not fit its heap. */
  public Path spillFolder() {
    return local.path();
  }

  /** Notes an output file's draft, to be removed with the folder. */
  public void noteDraft(Path draft) {
    local.noteDraft(draft);
  }

  /** Leaves the drafts to a record that names them, so that they outlast a kill. */
  public void releaseDrafts() {
    local.releaseDrafts();
  }

  @Override
  public void close() {
    try (local) {
      if (!Storage.isLocal(workspace.folder())) {
        Storage.deleteFolder(workspace.folder());
      }
    } catch (IOException e) {
      // The run's outcome stands, whatever becomes of its leftovers.
      LoggerFactory.getLogger(Staging.class)
          .warn("Cannot remove {}: {}", workspace.folder(), Storage.explain(e));
    }
  }
}
