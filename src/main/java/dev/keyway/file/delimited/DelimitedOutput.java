package dev.keyway.file.delimited;

import dev.keyway.data.BareText;
import dev.keyway.data.Batch;
import dev.keyway.data.ByteBuilder;
import dev.keyway.data.Bytes;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Conversions;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.file.spi.Headers;
import dev.keyway.file.spi.OutputFormat;
import dev.keyway.file.spi.OutputSettings;
import dev.keyway.file.text.TextOutput;
import dev.keyway.file.text.TextSyntax;
import dev.keyway.io.Part;
import dev.keyway.io.Sink;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import java.util.List;

/**
 * Writes delimited text that reads back the same: NULL is an empty field, and text is quoted if it
 * is empty, padded, or holds the delimiter, a quote or a line break. Only a row that is all NULL
 * does not, since empty rows are skipped.
 */
public final class DelimitedOutput implements OutputFormat, Sink {
  private static final long serialVersionUID = 1L;

  private final Schema schema;
  private final byte delimiter;
  private final boolean header;
  private final TextOutput output;

  public DelimitedOutput(OutputSettings settings, char delimiter, Schema schema) {
    this.schema = schema;
    this.delimiter = (byte) new TextSyntax(delimiter, '"', true).delimiter();
    header = settings.header();
    output = TextOutput.of(settings);
  }

  @Override
  public Sink sink() {
    return this;
  }

  @Override
  public Writer open(OutputStream out) {
    ByteBuilder text = new ByteBuilder(0);
    return (batch, rejects) -> {
      print(output.encodable(batch, schema, rejects), text);
      output.drain(text, out);
    };
  }

  @Override
  public boolean endsWithItsParts() {
    return true;
  }

  @Override
  public void assemble(List<Part> parts, FileChannel target) throws IOException {
    ByteBuilder text = new ByteBuilder(0);
    if (header) {
      print(output.encodable(Headers.row(schema), schema, Rejects.FAIL), text);
    }
    output.assemble(text, parts, target);
  }

  private void print(Batch batch, ByteBuilder out) {
    Column[] columns = pieces(batch);
    for (int row = 0; row < batch.size(); row++) {
      printRow(columns, row, out);
    }
  }

  /** The columns as the file holds them. Those that still lie side by side are one piece. */
  private Column[] pieces(Batch batch) {
    Column[] pieces = new Column[batch.width()];
    int count = 0;
    for (Column column : batch.columns()) {
      Column text =
          BareText.survey(Conversions.convert(column, Type.TEXT, Rejects.FAIL), delimiter);
      Column piece = text.isKnownBare(delimiter) ? text : quoted(text);
      Column both = count == 0 ? null : BareText.adjoin(pieces[count - 1], piece);
      if (both == null) {
        pieces[count++] = piece;
      } else {
        pieces[count - 1] = both;
      }
    }
    return Arrays.copyOf(pieces, count);
  }

  private void printRow(Column[] columns, int row, ByteBuilder out) {
    int room = (Bytes.SLACK + 1) * columns.length;
    byte[] target = out.reserve(room);
    int at = out.size();
    for (Column column : columns) {
      int length = column.length(row);
      if (length > Bytes.SLACK) {
        out.resize(at);
        target = out.reserve(length + room);
      }
      Bytes.copy(column.bytes(), column.offset(row), target, at, length);
      at += length;
      target[at++] = delimiter;
    }
    target[at - 1] = '\n';
    out.resize(at);
  }

  /** The values as the file holds them. */
  private Column quoted(Column text) {
    ColumnBuilder out = new ColumnBuilder(Type.TEXT, text.size());
    for (int row = 0; row < text.size(); row++) {
      if (BareText.isBare(text, row, delimiter)) {
        out.appendFrom(text, row);
      } else {
        appendQuoted(text.bytes(), text.offset(row), text.length(row), out);
      }
    }
    return out.build();
  }

  private static void appendQuoted(byte[] source, int from, int length, ColumnBuilder out) {
    byte[] target = out.bytes().reserve(2 * length + 2);
    int start = out.bytes().size();
    int at = start;
    target[at++] = '"';
    for (int i = from; i < from + length; i++) {
      if (source[i] == '"') {
        target[at++] = '"';
      }
      target[at++] = source[i];
    }
    target[at++] = '"';
    out.bytes().resize(at);
    out.appendWritten(at - start);
  }
}
