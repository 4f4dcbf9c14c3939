package dev.keyway.file.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.file.spi.Signature;
import dev.keyway.io.Storage;
import dev.keyway.io.ZipStore;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.commons.io.input.ReadAheadInputStream;
import org.apache.commons.io.input.ReaderInputStream;

/**
 * A text file, possibly gzipped or in a zip archive, as a stream of UTF-8.
 *
 * @param start where its text begins, after a byte order mark
 */
public record TextFile(String path, String charset, int start, long size) implements Serializable {
  /** The end of a range that runs to the end of the file. */
  public static final long END = Long.MAX_VALUE;

  private static final int GZIP_RATIO = 12;
  private static final int READ_AHEAD = 1 << 19;

  public static TextFile open(String path, String encoding) throws IOException {
    TextFile plain = new TextFile(path, Encodings.named(encoding).name(), 0, Storage.size(path));
    byte[] head;
    try (InputStream in = plain.stored(0)) {
      head = in.readNBytes(Signature.LENGTH);
    }
    Signature signature = Signature.of(new ByteArrayInputStream(head));
    if (signature != null) {
      throw new IOException("it is not text but " + signature.description());
    }
    try (BOMInputStream in = Storage.withoutMark(new ByteArrayInputStream(head))) {
      ByteOrderMark mark = in.getBOM();
      return mark == null
          ? plain
          : new TextFile(path, mark.getCharsetName(), mark.length(), plain.size);
    }
  }

  public static boolean isGzip(String path) {
    return path.toLowerCase(Locale.ROOT).endsWith(".gz");
  }

  private boolean isPacked() {
    return isGzip(path) || ZipStore.isEntry(path);
  }

  /** Whether a reader can begin at any line, because ASCII bytes always stand for themselves. */
  boolean isSplittable() {
    return !isPacked()
        && (charset.equals("UTF-8")
            || charset.startsWith("windows-125")
            || charset.startsWith("ISO-8859-"));
  }

  /** About how many bytes of text there are. */
  public long textSize() {
    return isGzip(path) ? size * GZIP_RATIO : size;
  }

  /** The bytes as they are stored, but unzipped, from a position. */
  public InputStream stored(long from) throws IOException {
    if (!isPacked()) {
      return Storage.open(path, from);
    }
    InputStream in = Storage.open(path);
    try {
      in = isGzip(path) ? new GZIPInputStream(new BufferedInputStream(in, 1 << 16), 1 << 16) : in;
      in.skipNBytes(from);
      return in;
    } catch (IOException notGzip) {
      in.close();
      throw notGzip;
    }
  }

  /** A range in UTF-8. Bytes that are UTF-8 already pass unchecked. */
  public InputStream read(long from, long to) throws IOException {
    InputStream stored = isPacked() ? readAhead(stored(from)) : stored(from);
    InputStream range =
        to == END
            ? stored
            : BoundedInputStream.builder().setInputStream(stored).setMaxCount(to - from).get();
    return charset.equals("UTF-8")
        ? range
        : ReaderInputStream.builder()
            .setReader(new InputStreamReader(range, Charset.forName(charset).newDecoder()))
            .setCharset(UTF_8)
            .get();
  }

  /** Unzips on another thread, since zipped bytes can only be read by one task. */
  public static InputStream readAhead(InputStream unzipped) throws IOException {
    InputStream whole =
        new ProxyInputStream(unzipped) {
          /** The thread would take an {@code EOFException} for the file's proper end. */
          @Override
          protected void handleIOException(IOException failure) throws IOException {
            throw failure instanceof EOFException
                ? new IOException("the file is cut short", failure)
                : failure;
          }
        };
    return ReadAheadInputStream.builder().setInputStream(whole).setBufferSize(READ_AHEAD).get();
  }

  /** What to say of bytes that are not in the character set. */
  public String wrongEncoding() {
    return "the bytes are not "
        + charset
        + " text; set the file's encoding, such as 1252 for a file from Western Windows";
  }
}
