package dev.keyway.file.text;

import dev.keyway.data.Batch;
import dev.keyway.data.ByteBuilder;
import dev.keyway.data.Bytes;
import dev.keyway.data.Column;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.file.spi.OutputSettings;
import dev.keyway.io.Part;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.Charset;
import java.nio.charset.CharsetEncoder;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.io.output.CloseShieldOutputStream;

/**
 * Stores UTF-8 text as a file wants it. Each piece is a gzip member of its own, so pieces can be
 * compressed on any worker and joined as they are.
 */
public record TextOutput(String charset, boolean gzip) implements Serializable {
  public static TextOutput of(OutputSettings settings) {
    String charset = Encodings.named(settings.encoding()).name();
    return new TextOutput(
        charset.equals("UTF-16") ? "UTF-16LE" : charset, TextFile.isGzip(settings.path()));
  }

  /** Writes some text, and empties the builder. */
  public void drain(ByteBuilder text, OutputStream out) throws IOException {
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

  /** Writes a whole file: its first text, then the parts. */
  public void assemble(ByteBuilder first, List<Part> parts, FileChannel target) throws IOException {
    ByteBuilder start = new ByteBuilder(first.size());
    start.writeText(charset.startsWith("UTF-16") ? "\uFEFF" : "");
    start.write(first.toArray());
    drain(start, Channels.newOutputStream(target));
    Part.moveAll(parts, target);
  }

  /** The rows whose text the character set can hold. It rejects the others. */
  public Batch encodable(Batch batch, Schema schema, Rejects rejects) {
    if (charset.startsWith("UTF-")) {
      return batch;
    }
    CharsetEncoder encoder = Charset.forName(charset).newEncoder();
    return batch.filter(
        row -> {
          for (int i = 0; i < batch.width(); i++) {
            Column column = batch.column(i);
            if (column.type().kind() == Type.Kind.TEXT
                && !Bytes.isAscii(column.bytes(), column.offset(row), column.length(row))
                && !encoder.canEncode(column.getString(row))) {
              rejects
                  .inColumn(schema.name(i))
                  .reject(
                      row,
                      KeywayException.quote(column.getString(row))
                          + " cannot be written in "
                          + charset
                          + "; use the encoding UTF-8");
              return false;
            }
          }
          return true;
        });
  }
}
