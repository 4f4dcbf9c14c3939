package dev.keyway.io;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** The files of this machine, with its mounts. They need none of Beam's classes. */
final class LocalStore implements FileStore {
  @Override
  public ReadableByteChannel open(String path) throws IOException {
    return FileChannel.open(Path.of(path));
  }

  @Override
  public WritableByteChannel create(String path) throws IOException {
    return FileChannel.open(
        Path.of(path),
        StandardOpenOption.CREATE,
        StandardOpenOption.TRUNCATE_EXISTING,
        StandardOpenOption.WRITE);
  }

  @Override
  public FileVersion version(String path) throws IOException {
    Path file = Path.of(path);
    BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
    // A copy can keep the date of its original, but cannot set the time of the inode's change.
    Object changed =
        file.getFileSystem().supportedFileAttributeViews().contains("unix")
            ? Files.getAttribute(file, "unix:ctime")
            : attributes.creationTime();
    return new FileVersion(
        attributes.size(),
        attributes.lastModifiedTime().toMillis(),
        Arrays.asList(attributes.fileKey(), attributes.lastModifiedTime(), changed).toString());
  }

  @Override
  public List<String> match(String glob) throws IOException {
    return new File(glob).isFile() ? List.of(glob) : LocalGlob.match(glob);
  }

  @Override
  public List<String> list(String folder) throws IOException {
    try (Stream<Path> entries = Files.list(Path.of(folder))) {
      return entries.filter(Files::isRegularFile).map(Path::toString).sorted().toList();
    } catch (NoSuchFileException absent) {
      return List.of();
    }
  }

  /** Makes a file's folder, unless that exists or is a link to one. */
  static void makeFolderOf(Path file) throws IOException {
    Path folder = requireNonNull(file.toAbsolutePath().getParent());
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(folder);
    }
  }

  /** Renames a file, making its new folder. Returns false if that lies on another file system. */
  static boolean rename(Path from, Path to) throws IOException {
    makeFolderOf(to);
    try {
      Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
      return true;
    } catch (AtomicMoveNotSupportedException elsewhere) {
      return false;
    }
  }

  @Override
  public void delete(String path) throws IOException {
    Files.deleteIfExists(Path.of(path));
  }

  @Override
  public void deleteFolder(String folder) throws IOException {
    FileUtils.deleteDirectory(new File(folder));
  }
}
