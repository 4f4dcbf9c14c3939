package dev.keyway.file.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.BareText;
import dev.keyway.data.Batch;
import dev.keyway.data.ByteBuilder;
import dev.keyway.data.Bytes;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.file.text.TextOutput;
import dev.keyway.file.text.TextSyntax;
import dev.keyway.file.text.ValuePrinter;
import java.nio.charset.Charset;
import java.util.Arrays;

/**
 * Writes delimited text that reads back the same: NULL is an empty field, and text is quoted unless
 * it is {@link BareText}. Only a row that is all NULL does not, since empty rows are skipped.
 */
final class DelimitedOutput extends TextOutput {
  private static final long serialVersionUID = 1L;

  private final TextSyntax syntax;
  private final byte[] delimiter;
  private final boolean quotesAll;
  private final ValuePrinter printer;

  DelimitedOutput(FileSettings settings, String delimiter, Schema schema) {
    super(settings, schema, settings.get(FileOptions.HEADER));
    syntax = new TextSyntax(delimiter, settings.get(DelimitedFormat.QUOTE), '\0', true);
    this.delimiter = delimiter.getBytes(UTF_8);
    quotesAll = settings.get(DelimitedFormat.QUOTE_ALL);
    printer = new ValuePrinter(settings);
    if (quotesAll && syntax.quote() == 0) {
      throw KeywayException.invalid("quote_all needs a quote; remove it, or quote: none");
    }
    if (!Charset.forName(charset()).newEncoder().canEncode(delimiter)) {
      throw KeywayException.invalid("the delimiter cannot be written in " + charset());
    }
  }

  @Override
  protected void print(Batch batch, Rejects rejects, ByteBuilder out) {
    Column[] texts = batch.columns();
    Arrays.setAll(texts, i -> printer.print(texts[i]));
    Batch printed = batch.withColumns(texts);
    Batch rows = syntax.quote() == 0 ? withoutUnquotable(printed, rejects) : printed;
    Column[] pieces = pieces(rows);
    boolean isUsual = delimiter.length == 1 && lineEnd().length == 1;
    for (int row = 0; row < rows.size(); row++) {
      if (isUsual) {
        printUsualRow(pieces, row, out);
      } else {
        printRow(pieces, row, out);
      }
    }
  }

  private Batch withoutUnquotable(Batch texts, Rejects rejects) {
    return texts.filter(
        row -> {
          for (int i = 0; i < texts.width(); i++) {
            if (breaksRow(texts.column(i), row)) {
              rejects
                  .inColumn(schema().name(i))
                  .reject(
                      row,
                      KeywayException.quote(texts.column(i).getString(row))
                          + " holds the delimiter or a line break, which needs quotes; remove quote: none, or REPLACE it first");
              return false;
            }
          }
          return true;
        });
  }

  /** Whether a reader would end the field early. A value may also end in half of a delimiter. */
  private boolean breaksRow(Column text, int row) {
    byte[] bytes = text.bytes();
    int end = text.offset(row) + text.length(row);
    for (int at = text.offset(row); at < end; at++) {
      int same = 0;
      while (same < delimiter.length
          && delimiter[same] == (at + same < end ? bytes[at + same] : delimiter[at + same - end])) {
        same++;
      }
      if (same == delimiter.length || bytes[at] == '\n' || bytes[at] == '\r') {
        return true;
      }
    }
    return false;
  }

  /** The columns as the file holds them. Those that still lie side by side are one piece. */
  private Column[] pieces(Batch texts) {
    Column[] pieces = texts.columns();
    if (!syntax.isSimple() || syntax.quote() != '"' || quotesAll) {
      Arrays.setAll(pieces, i -> syntax.quote() == 0 ? pieces[i] : quoted(pieces[i], 0));
      return pieces;
    }
    int count = 0;
    for (Column text : texts.columns()) {
      Column piece = text.isKnownBare(delimiter[0]) ? text : surveyed(text);
      Column both = count == 0 ? null : BareText.adjoin(pieces[count - 1], piece, delimiter[0]);
      if (both == null) {
        pieces[count++] = piece;
      } else {
        pieces[count - 1] = both;
      }
    }
    return Arrays.copyOf(pieces, count);
  }

  private Column surveyed(Column text) {
    int first = BareText.firstNotBare(text, delimiter[0]);
    return first == text.size() ? text : quoted(text, first);
  }

  /** The values as the file holds them, of which so many are known to need no quotes. */
  private Column quoted(Column text, int bareRows) {
    ColumnBuilder out = new ColumnBuilder(Type.TEXT, text.size());
    for (int row = 0; row < text.size(); row++) {
      if (row < bareRows || text.isNull(row) || !needsQuotes(text, row)) {
        out.appendFrom(text, row);
      } else {
        appendQuoted(text.bytes(), text.offset(row), text.length(row), out);
      }
    }
    return out.build();
  }

  private boolean needsQuotes(Column text, int row) {
    if (quotesAll) {
      return true;
    }
    if (syntax.isSimple() && syntax.quote() == '"') {
      return !BareText.isBare(text, row, delimiter[0]);
    }
    return !BareText.hasBareEnds(text, row)
        || breaksRow(text, row)
        || text.getString(row).indexOf(syntax.quote()) >= 0;
  }

  private void appendQuoted(byte[] source, int from, int length, ColumnBuilder out) {
    byte quote = (byte) syntax.quote();
    byte[] target = out.bytes().reserve(2 * length + 2);
    int start = out.bytes().size();
    int at = start;
    target[at++] = quote;
    for (int i = from; i < from + length; i++) {
      if (source[i] == quote) {
        target[at++] = quote;
      }
      target[at++] = source[i];
    }
    target[at++] = quote;
    out.bytes().resize(at);
    out.appendWritten(at - start);
  }

  /** Writes a row whose delimiter and line end are one byte each. */
  private void printUsualRow(Column[] columns, int row, ByteBuilder out) {
    byte separator = delimiter[0];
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
      target[at++] = separator;
    }
    target[at - 1] = '\n';
    out.resize(at);
  }

  private void printRow(Column[] columns, int row, ByteBuilder out) {
    for (int i = 0; i < columns.length; i++) {
      out.write(columns[i].bytes(), columns[i].offset(row), columns[i].length(row));
      out.write(i < columns.length - 1 ? delimiter : lineEnd());
    }
  }
}
