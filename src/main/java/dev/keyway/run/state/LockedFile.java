package dev.keyway.run.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.io.Storage;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.IOUtils;

/**
 * A file of lines that one run at a time has open. The system drops the lock however that run dies.
 * A line counts once its end is written.
 */
final class LockedFile implements AutoCloseable {
  /** Tells a run that opened the file just before it was deleted. */
  private static final String DELETED = "deleted";

  /** Closing any channel to a file drops the process's lock on it, so these are never probed. */
  private static final Set<Path> OWN = ConcurrentHashMap.newKeySet();

  private final Path path;
  private final FileChannel channel;
  private final List<String> lines;
  private boolean isNew;

  private LockedFile(Path path, FileChannel channel) throws IOException {
    this.path = path;
    this.channel = channel;
    String text = new String(Channels.newInputStream(channel).readAllBytes(), UTF_8);
    String whole = text.substring(0, text.lastIndexOf('\n') + 1);
    lines = whole.lines().toList();
    isNew = lines.isEmpty();
    channel.truncate(whole.getBytes(UTF_8).length);
  }

  /** Opens or makes a file, unless another run has it. */
  static Optional<LockedFile> tryOpen(Path folder, String name) throws IOException {
    Path path =
        (Files.isDirectory(folder) ? folder : Files.createDirectories(folder))
            .toRealPath()
            .resolve(name);
    if (!OWN.add(path)) {
      return Optional.empty();
    }
    FileChannel channel = null;
    LockedFile opened = null;
    try {
      channel =
          FileChannel.open(
              path, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
      if (channel.tryLock() != null) {
        LockedFile file = new LockedFile(path, channel);
        opened = file.lines.contains(DELETED) ? null : file;
      }
      return Optional.ofNullable(opened);
    } finally {
      if (opened == null) {
        IOUtils.closeQuietly(channel);
        OWN.remove(path);
      }
    }
  }

  Path path() {
    return path;
  }

  /** What it held when it was opened. */
  List<String> lines() {
    return lines;
  }

  void append(String line) throws IOException {
    Channels.newOutputStream(channel).write((line + "\n").getBytes(UTF_8));
  }

  /** Makes its lines outlast a power cut. They outlast a kill anyway. */
  void force() throws IOException {
    channel.force(false);
    if (isNew) {
      isNew = false;
      Storage.forceFolderOf(path);
    }
  }

  void clear() throws IOException {
    channel.truncate(0);
  }

  /** Removes it. It stays locked until it is closed. */
  void delete() throws IOException {
    Files.deleteIfExists(path);
    append(DELETED);
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(channel);
    OWN.remove(path);
  }
}
