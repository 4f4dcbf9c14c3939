package dev.keyway.file.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.Batch;
import dev.keyway.data.ByteBuilder;
import dev.keyway.data.Bytes;
import dev.keyway.data.Column;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.file.spi.Headers;
import dev.keyway.file.spi.OutputFormat;
import dev.keyway.io.Part;
import dev.keyway.io.Sink;
import dev.keyway.io.Storage;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.Reader;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetEncoder;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Stores lines of text in the encoding that a file wants. Each piece is a gzip member of its own,
 * so pieces can be compressed on any worker and joined as they are.
 */
public abstract class TextOutput implements OutputFormat, Sink {
  private static final long serialVersionUID = 1L;

  private final Schema schema;
  private final boolean header;
  private final String charset;
  private final boolean gzip;
  private final byte[] lineEnd;
  private final String preamble;

  /**
   * Checks the encoding.
   *
   * @param header whether the first line holds the columns' names
   */
  protected TextOutput(FileSettings settings, Schema schema, boolean header) {
    this.schema = schema;
    this.header = header;
    String named = Encodings.named(settings.get(FileOptions.ENCODING)).name();
    charset = named.equals("UTF-16") ? "UTF-16LE" : named;
    gzip = TextFile.isGzip(settings.path());
    String existing = FileOptions.appends(settings) ? firstLine(settings.path()) : "";
    boolean isCrLf =
        settings.find(TextOptions.LINE_END).map("crlf"::equals).orElse(existing.endsWith("\r\n"));
    lineEnd = (isCrLf ? "\r\n" : "\n").getBytes(UTF_8);
    preamble = settings.find(TextOptions.PREAMBLE).orElse("");
    if (!preamble.isEmpty() && header && FileOptions.appends(settings)) {
      throw KeywayException.invalid(
          "each run that appends writes its preamble, so the file has no one header; set header: false");
    }
    if (!Charset.forName(charset).newEncoder().canEncode(preamble)) {
      throw KeywayException.invalid(
          "the preamble cannot be written in " + charset + "; use the encoding UTF-8");
    }
  }

  /** The first line of a file that is appended to, with its end; nothing if there is no file. */
  private String firstLine(String path) {
    try {
      if (!Storage.exists(path) || Storage.size(path) == 0) {
        return "";
      }
      try (Reader text = new BufferedReader(openExisting(path))) {
        StringBuilder line = new StringBuilder();
        for (int next = 0;
            next != '\n'
                && line.length() < RecordReader.LONGEST_RECORD
                && (next = text.read()) >= 0; ) {
          line.append((char) next);
        }
        return line.toString();
      }
    } catch (CharacterCodingException e) {
      throw otherEncoding(path, e);
    } catch (IOException e) {
      throw KeywayException.invalid(Storage.cannotRead(path, e), e);
    }
  }

  private Reader openExisting(String path) throws IOException {
    TextFile file = TextFile.open(path, charset);
    if (!file.charset().equals(charset)) {
      throw otherEncoding(path, null);
    }
    return new InputStreamReader(file.stored(file.start()), Charset.forName(charset).newDecoder());
  }

  private KeywayException otherEncoding(String path, @Nullable Throwable cause) {
    return new KeywayException(
        KeywayException.Kind.INVALID,
        "cannot append to %s: it is not %s text; set encoding to the one that it has"
            .formatted(path, charset),
        cause);
  }

  /** Reads the whole file, to check its encoding and to learn whether its last line is ended. */
  @Override
  public final byte[] continuation(String path) throws IOException {
    ByteBuilder own = new ByteBuilder(0);
    printHeader(own);
    String existing = firstLine(path);
    String names = own.toString().lines().findFirst().orElse("");
    if (header
        && !existing.isEmpty()
        && !withoutQuotes(existing).equalsIgnoreCase(withoutQuotes(names))) {
      throw KeywayException.invalid(
          "cannot append to %s: its header is %s, and these rows have %s; select the same columns in the same order, and set the same delimiter"
              .formatted(
                  path, KeywayException.quote(existing.strip()), KeywayException.quote(names)));
    }
    char last = '\n';
    try (Reader text = openExisting(path)) {
      char[] buffer = new char[1 << 16];
      for (int count = text.read(buffer); count > 0; count = text.read(buffer)) {
        last = buffer[count - 1];
      }
    } catch (CharacterCodingException e) {
      throw otherEncoding(path, e);
    }
    if (!existing.isEmpty()) {
      own.resize(0);
      own.write(last == '\n' ? new byte[0] : lineEnd);
      printPreamble(own);
    }
    ByteArrayOutputStream stored = new ByteArrayOutputStream();
    drain(own, stored);
    return stored.toByteArray();
  }

  private static String withoutQuotes(String header) {
    return header.replaceAll("[\"' \\r\\n]", "");
  }

  private void printPreamble(ByteBuilder out) {
    for (String line : preamble.lines().toList()) {
      out.writeText(line);
      out.write(lineEnd);
    }
  }

  private void printHeader(ByteBuilder out) {
    printPreamble(out);
    if (header) {
      printEncodable(Headers.row(schema), Rejects.FAIL, out);
    }
  }

  /** Adds a line in UTF-8 for each row that it does not reject. */
  protected abstract void print(Batch batch, Rejects rejects, ByteBuilder out);

  protected final Schema schema() {
    return schema;
  }

  protected final String charset() {
    return charset;
  }

  protected final byte[] lineEnd() {
    return lineEnd;
  }

  @Override
  public final Sink sink() {
    return this;
  }

  @Override
  public final Writer open(OutputStream out) {
    ByteBuilder text = new ByteBuilder(0);
    return (batch, rejects) -> {
      printEncodable(batch, rejects, text);
      drain(text, out);
    };
  }

  @Override
  public final boolean onlyMovesParts() {
    return true;
  }

  @Override
  public final boolean endsWithItsParts() {
    return true;
  }

  @Override
  public final void assemble(List<Part> parts, FileChannel target) throws IOException {
    ByteBuilder start = new ByteBuilder(0);
    start.writeText(charset.startsWith("UTF-16") ? "\uFEFF" : "");
    printHeader(start);
    drain(start, Channels.newOutputStream(target));
    Part.moveAll(parts, target);
  }

  /** Writes some text, and empties the builder. */
  private void drain(ByteBuilder text, OutputStream out) throws IOException {
    if (!charset.equals("UTF-8")) {
      byte[] encoded = text.toString().getBytes(Charset.forName(charset));
      text.resize(0);
      text.write(encoded);
    }
    if (!gzip) {
      text.drainTo(out);
      return;
    }
    try (OutputStream member = new GZIPOutputStream(CloseShieldOutputStream.wrap(out), 1 << 16)) {
      text.drainTo(member);
    }
  }

  /** Prints the rows whose text the character set can hold, and rejects the others. */
  private void printEncodable(Batch batch, Rejects rejects, ByteBuilder out) {
    if (charset.startsWith("UTF-")) {
      print(batch, rejects, out);
      return;
    }
    CharsetEncoder encoder = Charset.forName(charset).newEncoder();
    int[] kept =
        IntStream.range(0, batch.size())
            .filter(row -> isEncodable(batch, row, encoder, rejects))
            .toArray();
    print(
        kept.length == batch.size() ? batch : batch.gather(kept, kept.length),
        (row, problem) -> rejects.reject(kept[row], problem),
        out);
  }

  private boolean isEncodable(Batch batch, int row, CharsetEncoder encoder, Rejects rejects) {
    for (int i = 0; i < batch.width(); i++) {
      Column column = batch.column(i);
      if (column.type().kind() == Type.Kind.TEXT
          && !Bytes.isAscii(column.bytes(), column.offset(row), column.length(row))
          && !encoder.canEncode(column.getString(row))) {
        rejects
            .inColumn(schema.name(i))
            .reject(
                row,
                "%s cannot be written in %s; use the encoding UTF-8"
                    .formatted(KeywayException.quote(column.getString(row)), charset));
        return false;
      }
    }
    return true;
  }
}
