package dev.keyway.io;

import dev.keyway.data.KeywayException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.compress.archivers.zip.ZipMethod;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.deflate64.Deflate64CompressorInputStream;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;

/** The files within zip archives, by paths such as {@code stock.zip!/stock.csv}. Only reads. */
public final class ZipStore implements FileStore {
  static final ZipStore INSTANCE = new ZipStore();

  private static final Pattern ENTRY = Pattern.compile("(?is)(.*?\\.zip)!/(.+)");

  /** What macOS and Windows add to a folder. */
  private static final Pattern CLUTTER =
      Pattern.compile("(?is)__MACOSX/.*|(.*/)?(\\.DS_Store|\\._[^/]*|Thumbs\\.db|desktop\\.ini)");

  private static final long LARGEST_SEEKABLE = 256 << 20;

  /** The archive that was last listed, so that reading its files lists it once. */
  private volatile @Nullable Directory last;

  private record Directory(
      String archive, FileVersion version, Map<String, ZipArchiveEntry> files) {}

  private ZipStore() {}

  public static boolean isArchive(String path) {
    return path.regionMatches(true, path.length() - 4, ".zip", 0, 4);
  }

  public static boolean isEntry(String path) {
    return path.contains("!/") && ENTRY.matcher(path).matches();
  }

  /** The names of an archive's files, in order. */
  public static List<String> names(String archive) throws IOException {
    return List.copyOf(INSTANCE.directory(archive).files().keySet());
  }

  /** The path of a file within an archive. */
  public static String path(String archive, String name) {
    return archive + "!/" + name;
  }

  private static String archive(String path) {
    return ENTRY.matcher(path).replaceFirst("$1");
  }

  private Directory directory(String archive) throws IOException {
    FileVersion version = Storage.version(archive);
    Directory known = last;
    if (known != null && known.archive().equals(archive) && known.version().equals(version)) {
      return known;
    }
    Map<String, ZipArchiveEntry> files = new TreeMap<>();
    try (SeekableByteChannel channel = Storage.seekable(archive);
        ZipFile zip = openDirectory(channel)) {
      for (ZipArchiveEntry entry : Collections.list(zip.getEntries())) {
        String name = entry.getName().replace('\\', '/');
        if (!name.endsWith("/")
            && !CLUTTER.matcher(name).matches()
            && files.put(name, entry) != null) {
          throw new IOException("it holds two files named " + KeywayException.quote(name));
        }
      }
    }
    Directory listed = new Directory(archive, version, files);
    last = listed;
    return listed;
  }

  private static ZipFile openDirectory(SeekableByteChannel channel) throws IOException {
    try {
      return ZipFile.builder().setSeekableByteChannel(channel).get();
    } catch (IOException e) {
      throw new IOException("it is not a zip archive, or is cut short or damaged", e);
    }
  }

  private ZipArchiveEntry entry(String path) throws IOException {
    String archive = archive(path);
    ZipArchiveEntry entry = directory(archive).files().get(path.substring(archive.length() + 2));
    if (entry == null) {
      throw new NoSuchFileException(path);
    }
    return entry;
  }

  @Override
  public ReadableByteChannel open(String path) throws IOException {
    ZipArchiveEntry entry = entry(path);
    if (entry.getGeneralPurposeBit().usesEncryption()) {
      throw new IOException("it is protected by a password; unpack it first");
    }
    InputStream stored = Storage.open(archive(path), entry.getDataOffset());
    try {
      InputStream packed =
          BoundedInputStream.builder()
              .setInputStream(new BufferedInputStream(stored, 1 << 16))
              .setMaxCount(entry.getCompressedSize())
              .get();
      return Channels.newChannel(new Verified(unpack(packed, entry.getMethod()), entry));
    } catch (IOException e) {
      stored.close();
      throw e;
    }
  }

  private static InputStream unpack(InputStream packed, int method) throws IOException {
    if (method == ZipMethod.STORED.getCode()) {
      return packed;
    }
    if (method == ZipMethod.DEFLATED.getCode()) {
      return new InflaterInputStream(packed, new Inflater(true), 1 << 16);
    }
    if (method == ZipMethod.ENHANCED_DEFLATED.getCode()) {
      return new Deflate64CompressorInputStream(packed);
    }
    if (method == ZipMethod.BZIP2.getCode()) {
      return new BZip2CompressorInputStream(packed);
    }
    throw new IOException("it is packed by a method other than Deflate or bzip2; unpack it first");
  }

  /** Holds a file to the size and the checksum that its archive declares. */
  private static final class Verified extends CheckedInputStream {
    private final ZipArchiveEntry entry;
    private long size;

    Verified(InputStream unpacked, ZipArchiveEntry entry) {
      super(unpacked, new CRC32());
      this.entry = entry;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      int count = super.read(bytes, offset, length);
      size += Math.max(0, count);
      if (size > entry.getSize() || (count < 0 && getChecksum().getValue() != entry.getCrc())) {
        throw new IOException("the archive is damaged; fetch or pack it again");
      }
      return count;
    }
  }

  /** A copy in a temporary file, which is gone once it is closed. */
  SeekableByteChannel unpacked(String path) throws IOException {
    if (entry(path).getSize() > LARGEST_SEEKABLE) {
      throw new IOException(
          "it is larger than the limit of 256 MB for a workbook or Parquet in an archive; unpack it first");
    }
    FileChannel copy =
        FileChannel.open(
            Drafts.temporary(),
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE);
    try (InputStream in = Storage.open(path)) {
      in.transferTo(Channels.newOutputStream(copy));
      return copy.position(0);
    } catch (IOException e) {
      copy.close();
      throw e;
    }
  }

  @Override
  public FileVersion version(String path) throws IOException {
    FileVersion whole = Storage.version(archive(path));
    return new FileVersion(entry(path).getSize(), whole.modifiedMillis(), whole.tag());
  }

  @Override
  public List<String> match(String path) throws IOException {
    return Storage.exists(path) ? List.of(path) : List.of();
  }

  @Override
  public WritableByteChannel create(String path) throws IOException {
    throw onlyRead();
  }

  @Override
  public List<String> list(String folder) throws IOException {
    throw onlyRead();
  }

  @Override
  public void delete(String path) throws IOException {
    throw onlyRead();
  }

  @Override
  public void deleteFolder(String folder) throws IOException {
    throw onlyRead();
  }

  private static IOException onlyRead() {
    return new IOException("a file within a zip archive can only be read");
  }
}
