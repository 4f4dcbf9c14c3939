package dev.keyway.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.file.parquet.ParquetFile;
import dev.keyway.file.parquet.ParquetOutput;
import dev.keyway.file.parquet.ParquetRows;
import dev.keyway.file.spi.OutputFormat;
import dev.keyway.io.Part;
import dev.keyway.io.Sink;
import dev.keyway.io.Size;
import dev.keyway.io.Source;
import dev.keyway.io.Split;
import dev.keyway.io.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.NoSuchFileException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * A Parquet copy of a reference, which gives back exactly the schema, values and row order that
 * were written. It is replaced atomically, and never replaces a file that is not such a copy.
 *
 * <p>A header lies between Parquet's first four bytes and its first page, where other readers do
 * not look, so that even a copy that is cut short is known as one. It holds {@code keyway-cache},
 * the format's version (4 bytes), the SHA-256 of the settings (32), the time of the copy in epoch
 * milliseconds (8), the positions of the columns that define "first", counted from 1 and padded
 * with zeros (64 of 4), and the CRC-32C of all the file's other bytes (4).
 */
public final class ReferenceCache {
  private static final int VERSION = 1;
  private static final byte[] MARK = (ParquetFile.MAGIC + "keyway-cache").getBytes(UTF_8);
  private static final int MADE_AT = MARK.length + 4 + 32;
  private static final int MOST_ORDER_COLUMNS = 64;
  private static final int ORDER_AT = MADE_AT + 8;
  private static final int CHECKSUM_AT = ORDER_AT + 4 * MOST_ORDER_COLUMNS;
  private static final int HEADER = CHECKSUM_AT + 4;

  private final String path;
  private final Duration maxAge;
  private final byte[] identity;

  /**
   * Touches no file.
   *
   * @param settings a text that changes whenever the source's settings do; only its hash is stored
   */
  public ReferenceCache(String path, Duration maxAge, String settings) {
    this.path = path;
    this.maxAge = maxAge;
    try {
      byte[] hash = MessageDigest.getInstance("SHA-256").digest(settings.getBytes(UTF_8));
      identity = ByteBuffer.allocate(MADE_AT).put(MARK).putInt(VERSION).put(hash).array();
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every Java has SHA-256", e);
    }
  }

  /** The copy; null if it is absent, too old, damaged, or made from other settings. */
  public @Nullable Source open() {

    try (SeekableByteChannel channel = Storage.seekable(path)) {
      ByteBuffer header = readHeader(channel, identity);
      long made = Math.min(header.getLong(MADE_AT), Storage.version(path).modifiedMillis());
      if (Duration.between(Instant.ofEpochMilli(made), Instant.now()).compareTo(maxAge) >= 0) {
        return null;
      }
      CheckedInputStream rest =
          new CheckedInputStream(Channels.newInputStream(channel), startChecksum(header));
      rest.transferTo(OutputStream.nullOutputStream());
      return (int) rest.getChecksum().getValue() == header.getInt(CHECKSUM_AT)
          ? new Copy(new ParquetFile(path, channel), identity, order(header))
          : null;
    } catch (IOException unusable) {
      return null;
    }
  }

  private static CRC32C startChecksum(ByteBuffer header) {
    CRC32C checksum = new CRC32C();
    checksum.update(header.slice(0, CHECKSUM_AT));
    return checksum;
  }

  private static int[] order(ByteBuffer header) {
    return IntStream.range(0, MOST_ORDER_COLUMNS)
        .map(i -> header.getInt(ORDER_AT + 4 * i) - 1)
        .takeWhile(column -> column >= 0)
        .toArray();
  }

  private static ByteBuffer readHeader(SeekableByteChannel channel, byte[] identity)
      throws IOException {
    ByteBuffer header = ByteBuffer.allocate(HEADER);
    IOUtils.readFully(channel, header);
    if (!Arrays.equals(header.array(), 0, MADE_AT, identity, 0, MADE_AT)) {
      throw new IOException(
          "the cache was replaced by one with other settings; give each reference a cache file of its own");
    }
    return header;
  }

  /**
   * Writes a new copy, whose age counts from now. Refuses if another kind of file is there.
   *
   * @param order the source's {@link Source#order}, which the copy keeps
   */
  public FileWrite writer(Schema schema, int... order) {
    ByteBuffer header =
        ByteBuffer.allocate(HEADER).put(identity).putLong(System.currentTimeMillis());
    Arrays.stream(order).forEach(column -> header.putInt(column + 1));
    ParquetOutput parquet = ParquetOutput.exact(schema);
    FileWrite write =
        new FileWrite(
            path,
            new OutputFormat() {
              @Override
              public Sink sink() {
                return parquet;
              }

              @Override
              public void assemble(List<Part> parts, FileChannel target) throws IOException {
                CheckedOutputStream rest =
                    new CheckedOutputStream(
                        Channels.newOutputStream(target.position(HEADER)), startChecksum(header));
                parquet.join(parts, rest, HEADER);
                int checksum = (int) rest.getChecksum().getValue();
                Channels.newOutputStream(target.position(0))
                    .write(header.putInt(CHECKSUM_AT, checksum).array());
                checkReplaceable();
              }
            });
    checkReplaceable();
    return write;
  }

  private void checkReplaceable() {

    try (InputStream in = Storage.open(path)) {
      byte[] start = in.readNBytes(MARK.length);
      if (!Arrays.equals(start, Arrays.copyOf(MARK, start.length))) {
        throw KeywayException.invalid(
            path
                + " is not a Keyway cache, so it is not replaced; give the cache another file, or delete this one");
      }
    } catch (NoSuchFileException absent) {
      // There is nothing to replace.
    } catch (IOException e) {
      throw KeywayException.invalid(Storage.cannotRead(path, e), e);
    }
  }

  private record Copy(ParquetFile file, byte[] identity, int[] order) implements Source {
    @Override
    public String name() {
      return file.name();
    }

    @Override
    public Schema schema() {
      return file.schema();
    }

    @Override
    public Size estimate(int[] columns) {
      return file.estimate(columns);
    }

    @Override
    public List<Split> splits(int[] columns, int parallelism) {
      return List.of(new Whole(name(), identity, schema(), columns));
    }
  }

  /** Reads one copy from its footer on, so another run may replace the file at any time. */
  private record Whole(String path, byte[] identity, Schema schema, int[] columns)
      implements Split {
    @Override
    public String place() {
      return path + ", row";
    }

    @Override
    public void read(Receiver receiver) {
      try (SeekableByteChannel channel = Storage.seekable(path)) {
        readHeader(channel, identity);
        ParquetFile file = new ParquetFile(path, channel);
        if (!file.schema().equals(schema)) {
          throw new IOException("the cache was replaced by one with other columns; run again");
        }
        for (ParquetRows group : file.rowGroups(columns)) {
          group.read(channel, receiver);
        }
      } catch (IOException e) {
        throw KeywayException.failed(Storage.cannotRead(path, e), e);
      }
    }
  }
}
