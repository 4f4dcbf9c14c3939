package dev.keyway.io;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.apache.commons.io.FileUtils;

/** A hidden file beside its destination, which takes that one's permissions and then its name. */
final class LocalDraft implements Draft {
  private final Path target;
  private final Path file;
  private CompletableFuture<Void> forced = CompletableFuture.completedFuture(null);

  LocalDraft(String path, Consumer<Path> listener) throws IOException {
    Path named = Path.of(path).toAbsolutePath();
    // A symbolic link stays, and the file that it leads to is replaced.
    target = Files.exists(named) ? named.toRealPath() : named;
    LocalStore.makeFolderOf(target);
    file = Drafts.beside(target);
    listener.accept(file);
    Files.createFile(file);
    copyPermissions(Set.of(PosixFilePermission.OWNER_WRITE));
  }

  /** Has each piece forced to the disk in the background, which leaves little for {@link #seal}. */
  @Override
  public void write(Content content) throws IOException {
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      content.writeTo(channel.position(channel.size()));
    }
    if (forced.isDone()) {
      forced =
          forced.thenRunAsync(
              this::force,
              task -> {
                Thread thread = new Thread(task, "keyway-force");
                thread.setDaemon(true);
                thread.start();
              });
    }
  }

  private void force() {
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      channel.force(false);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Path file() {
    return file;
  }

  /** Forces the file to the disk, or a power cut after the rename could leave it short. */
  @Override
  public void seal() throws IOException {
    try {
      forced.thenRun(this::force).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof UncheckedIOException failure
          ? requireNonNull(failure.getCause())
          : new IOException(e);
    }
    FileErrors.checkNotHeldOpen(target);
  }

  @Override
  public void publish() throws IOException {
    copyPermissions(Set.of());
    Files.move(file, target, StandardCopyOption.ATOMIC_MOVE);
    Storage.forceFolderOf(target);
  }

  @Override
  public void close() {
    FileUtils.deleteQuietly(file.toFile());
  }

  private void copyPermissions(Set<PosixFilePermission> more) throws IOException {
    if (Files.exists(target)
        && target.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      Set<PosixFilePermission> permissions = new HashSet<>(Files.getPosixFilePermissions(target));
      permissions.addAll(more);
      Files.setPosixFilePermissions(file, permissions);
    }
  }
}
