package dev.keyway.run.runner;

import dev.keyway.engine.manifest.Workspace;
import dev.keyway.io.Drafts;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;

/**
 * A private local folder, removed when it is closed. The launcher holds a lock on a file in it,
 * which the system drops however the process dies; so the next run can tell what a killed run left
 * from a live run's folder, and removes it.
 */
final class LockedFolder implements AutoCloseable {
  private static final String PREFIX = "keyway-run-";
  private static final String DRAFTS = "drafts";

  /** Closing any channel to a file drops the process's lock on it, so these are never probed. */
  private static final Set<Path> OWN = ConcurrentHashMap.newKeySet();

  private final Path folder;
  private final FileChannel lock;

  LockedFolder(Path root) throws IOException {
    Path parent = Files.createDirectories(root).toRealPath();
    // It gets its name only once it is locked, so that no sweep can come in between.
    Path unborn = Files.createTempDirectory(parent, "keyway-new-");
    folder = parent.resolve(PREFIX + UUID.randomUUID());
    OWN.add(folder);
    Files.createFile(unborn.resolve(Workspace.OWNER));
    if (File.separatorChar == '\\') {
      // Windows cannot rename a folder with an open file, nor remove one, which protects it
      // instead.
      Files.move(unborn, folder);
      lock = lock(folder);
    } else {
      lock = lock(unborn);
      Files.move(unborn, folder);
    }
    sweep(parent);
  }

  private static FileChannel lock(Path folder) throws IOException {
    FileChannel channel =
        FileChannel.open(folder.resolve(Workspace.OWNER), StandardOpenOption.WRITE);
    channel.lock();
    return channel;
  }

  Path path() {
    return folder;
  }

  /** Notes an output file's draft, to be removed with the folder. */
  void noteDraft(Path draft) {
    try {
      Files.writeString(
          folder.resolve(DRAFTS),
          draft + "\0",
          StandardOpenOption.CREATE,
          StandardOpenOption.APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void releaseDrafts() {
    FileUtils.deleteQuietly(folder.resolve(DRAFTS).toFile());
  }

  private void sweep(Path parent) throws IOException {
    try (DirectoryStream<Path> others = Files.newDirectoryStream(parent, PREFIX + "*")) {
      for (Path other : others) {
        if (!OWN.contains(other) && isAbandoned(other)) {
          remove(other);
        }
      }
    }
  }

  private boolean isAbandoned(Path other) {
    try {
      if (!Files.isDirectory(other, LinkOption.NOFOLLOW_LINKS)
          || !Files.getOwner(other, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(folder))) {
        return false;
      }
      try (FileChannel owner =
          FileChannel.open(other.resolve(Workspace.OWNER), StandardOpenOption.WRITE)) {
        return owner.tryLock() != null;
      }
    } catch (NoSuchFileException halfRemoved) {
      return true;
    } catch (IOException | OverlappingFileLockException busy) {
      return false;
    }
  }

  /** Removes what it can. The next run sweeps up any rest. */
  private static void remove(Path folder) {
    try {
      Path drafts = folder.resolve(DRAFTS);
      for (String draft :
          Files.exists(drafts) ? Files.readString(drafts).split("\0", 0) : new String[0]) {
        if (Drafts.isDraft(Path.of(draft))) {
          Files.deleteIfExists(Path.of(draft));
        }
      }
    } catch (IOException draftsRemain) {
      return;
    }
    FileUtils.deleteQuietly(folder.toFile());
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(lock);
    remove(folder);
    OWN.remove(folder);
  }
}
