package dev.keyway.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Files by path: those of this machine, and URLs of any scheme that has a Beam file system. A file
 * that is absent gives a {@link NoSuchFileException}; for a URL, that may wait for the first read.
 */
public final class Storage {
  private static final Pattern SCHEME =
      Pattern.compile("[a-zA-Z][-a-zA-Z0-9+.]+://.*", Pattern.DOTALL);
  private static final Pattern WITH_PASSWORD = Pattern.compile("([^:]+)://[^/:@]*:[^@]*@");
  private static final FileStore LOCAL = new LocalStore();

  private Storage() {}

  /** Whether a path names a file of this machine, as opposed to a URL. */
  public static boolean isLocal(String path) {
    return !SCHEME.matcher(path).matches();
  }

  private static FileStore store(String path) {
    if (ZipStore.isEntry(path)) {
      return ZipStore.INSTANCE;
    }
    if (isLocal(path)) {
      return LOCAL;
    }
    Matcher password = WITH_PASSWORD.matcher(path);
    if (password.lookingAt()) {
      throw KeywayException.invalid(
          "a path that begins with %s:// holds a password, which messages and reports would show; give credentials in the environment"
              .formatted(password.group(1)));
    }
    return BeamStore.of(path);
  }

  /** Returns a path, unless it is a URL that cannot be used. Reaches no server. */
  public static String checked(String path) {
    store(path);
    return path;
  }

  /** The path of a name within a folder. */
  public static String resolve(String folder, String name) {
    if (isLocal(folder)) {
      return folder.isEmpty() ? name : new File(folder, name).getPath();
    }
    return folder.endsWith("/") ? folder + name : folder + "/" + name;
  }

  /** A file's name, without its folder. */
  public static String name(String path) {
    return isLocal(path) ? new File(path).getName() : path.substring(path.lastIndexOf('/') + 1);
  }

  public static ReadableByteChannel channel(String path) throws IOException {
    return store(path).open(path);
  }

  /** Reads a file at any position. */
  public static SeekableByteChannel seekable(String path) throws IOException {
    ReadableByteChannel channel =
        ZipStore.isEntry(path) ? ZipStore.INSTANCE.unpacked(path) : channel(path);
    if (channel instanceof SeekableByteChannel seekable) {
      return seekable;
    }
    channel.close();
    throw new IOException("its file system can only read it from the start");
  }

  /** Reads a file, without a buffer. */
  public static InputStream open(String path) throws IOException {
    return open(path, 0);
  }

  /** Reads a file from a position, without a buffer. */
  public static InputStream open(String path, long position) throws IOException {
    return Channels.newInputStream(
        position == 0 ? channel(path) : seekable(path).position(position));
  }

  /**
   * Writes a file, without a buffer. A local folder must exist. An object appears when the stream
   * is closed, and holds up to 8 MB of the heap until then.
   */
  public static OutputStream create(String path) throws IOException {
    return Channels.newOutputStream(store(path).create(path));
  }

  /** The same, after making the folders that a local file needs. */
  public static OutputStream createWithFolders(String path) throws IOException {
    if (isLocal(path)) {
      LocalStore.makeFolderOf(Path.of(path));
    }
    return create(path);
  }

  public static FileVersion version(String path) throws IOException {
    return store(path).version(path);
  }

  /** The same, or null if the file is absent. */
  public static @Nullable FileVersion versionIfExists(String path) throws IOException {
    try {
      return version(path);
    } catch (NoSuchFileException absent) {
      return null;
    }
  }

  public static long size(String path) throws IOException {
    return isLocal(path) && !ZipStore.isEntry(path)
        ? Files.size(Path.of(path))
        : version(path).size();
  }

  public static boolean exists(String path) throws IOException {
    try {
      size(path);
      return true;
    } catch (NoSuchFileException absent) {
      return false;
    }
  }

  /** Whether a path has a wildcard, and so may match any number of files. */
  public static boolean isGlob(String path) {
    return path.contains("*") || path.contains("?") || name(path).matches(".*(\\[.+]|\\{.+}).*");
  }

  /** The files that a path or a glob matches, in name order. Drafts are left out. */
  public static List<String> match(String glob) throws IOException {
    return store(glob).match(glob);
  }

  /** The paths of the files directly in a folder, in name order; none if it is absent. */
  public static List<String> list(String folder) throws IOException {
    return store(folder).list(folder);
  }

  /** Removes a file, if it is there. */
  public static void delete(String path) throws IOException {
    store(path).delete(path);
  }

  /** Removes a folder with all that it holds, if it is there. */
  public static void deleteFolder(String folder) throws IOException {
    store(folder).deleteFolder(folder);
  }

  /** Copies a file between any two places. The copy replaces what is there, whole or not at all. */
  public static void copy(String from, String to) throws IOException {
    try (InputStream in = open(from)) {
      write(to, channel -> in.transferTo(Channels.newOutputStream(channel)));
    }
  }

  /** Moves a file between any two places, as {@link #copy} copies it; by a rename if it can. */
  public static void move(String from, String to) throws IOException {
    boolean isRenamed =
        isLocal(from) && isLocal(to) && LocalStore.rename(Path.of(from), Path.of(to));
    if (!isRenamed && !from.equals(to)) {
      copy(from, to);
      delete(from);
    }
  }

  /** Writes a file, and any folders above it. It replaces what is there, whole or not at all. */
  public static void write(String path, Draft.Content content) throws IOException {
    try (Draft draft = Draft.of(checked(path), file -> {})) {
      draft.write(content);
      draft.seal();
      draft.publish();
    }
  }

  /** Refuses an output file that is sure to fail, before a run spends time on it. */
  public static void checkWritable(String path) {
    try {
      if (isLocal(path) ? Files.isDirectory(Path.of(path)) : checked(path).endsWith("/")) {
        throw new IOException("it is a folder");
      }
      if (isLocal(path)) {
        FileErrors.checkNotHeldOpen(Path.of(path));
      }
    } catch (IOException e) {
      throw KeywayException.invalid("cannot write " + path + ": " + explain(e), e);
    }
  }

  /** A small file's text: UTF-8, or what its byte order mark says. */
  public static String readText(InputStream in) throws IOException {
    BOMInputStream marked = withoutMark(in);
    Charset charset = marked.hasBOM() ? Charset.forName(marked.getBOMCharsetName()) : UTF_8;
    return charset.newDecoder().decode(ByteBuffer.wrap(marked.readAllBytes())).toString();
  }

  /** A stream that passes over a byte order mark, and can tell which it was. */
  public static BOMInputStream withoutMark(InputStream in) throws IOException {
    return BOMInputStream.builder()
        .setInputStream(in)
        .setByteOrderMarks(
            ByteOrderMark.UTF_8,
            ByteOrderMark.UTF_16LE,
            ByteOrderMark.UTF_16BE,
            ByteOrderMark.UTF_32LE,
            ByteOrderMark.UTF_32BE)
        .get();
  }

  /** A path as a user would type it: from the working folder, if it lies within that. */
  public static Path shorten(Path path) {
    Path here = Path.of("").toAbsolutePath();
    Path normal = path.normalize();
    return normal.startsWith(here) && !normal.equals(here) ? here.relativize(normal) : normal;
  }

  /** The same for a path, a glob or a URL. */
  public static String shorten(String path) {
    String here = Path.of("").toAbsolutePath() + File.separator;
    return path.startsWith(here) ? path.substring(here.length()) : path;
  }

  /** Makes a new or renamed file's name outlast a power cut, where the system can. */
  public static void forceFolderOf(Path target) {
    try (FileChannel folder = FileChannel.open(requireNonNull(target.getParent()))) {
      folder.force(true);
    } catch (IOException unsupported) {
      // Windows and some network file systems cannot force a folder. The file is in place.
    }
  }

  /** The message for a file that could not be read. */
  public static String cannotRead(Object path, IOException failure) {
    return "cannot read " + path + ": " + explain(failure);
  }

  /** What went wrong with a file, in words. */
  public static String explain(IOException failure) {
    return FileErrors.explain(failure);
  }
}
