package dev.keyway.file.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.keyway.data.Batch;
import dev.keyway.data.ByteBuilder;
import dev.keyway.data.Bytes;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.data.convert.Conversions;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.file.text.TextOutput;
import java.util.Arrays;

/**
 * Writes a JSON object for each row. Numbers keep their digits, NULL is {@code null}, and what JSON
 * has no type for is a string.
 */
final class JsonLinesOutput extends TextOutput {
  private static final long serialVersionUID = 1L;
  private static final byte[] NULL = "null".getBytes(UTF_8);
  private static final int SHORT = 2 * Long.BYTES;

  /** What precedes each value, and then {@link #SHORT} bytes of padding. */
  private final byte[][] keys;

  /** For each column, 1 if its values are strings, and else 0. */
  private final int[] quotes;

  JsonLinesOutput(FileSettings settings, Schema schema) {
    super(settings, schema, false);
    if (!charset().equals("UTF-8")) {
      throw KeywayException.invalid(
          "cannot write "
              + settings.path()
              + ": JSON Lines is always UTF-8, so remove the encoding");
    }
    keys = new byte[schema.size()][];
    Arrays.setAll(
        keys,
        i ->
            ((i == 0 ? "\"" : ",\"")
                    + new String(JsonStringEncoder.getInstance().quoteAsString(schema.name(i)))
                    + "\":"
                    + " ".repeat(SHORT))
                .getBytes(UTF_8));
    quotes =
        schema.fields().stream()
            .map(field -> field.type().kind())
            .mapToInt(kind -> kind.isNumber() || kind == Type.Kind.BOOLEAN ? 0 : 1)
            .toArray();
  }

  @Override
  protected void print(Batch batch, Rejects rejects, ByteBuilder out) {
    Column[] values = new Column[keys.length];
    // A key's padding leaves room for quotes or a null; a row adds its braces and its line feed.
    long room = SHORT + 3L * batch.size();
    for (int i = 0; i < values.length; i++) {
      values[i] = spell(batch.column(i));
      room += values[i].byteSize() + (long) keys[i].length * batch.size();
    }
    byte[] target = out.reserve((int) Math.min(room, Integer.MAX_VALUE));
    for (int row = 0; row < batch.size(); row++) {
      out.resize(printRow(values, row, target, out.size()));
    }
  }

  /** The values as the file holds them, without the quotes that all strings have. */
  private static Column spell(Column column) {
    Column text = Conversions.convert(column, Type.TEXT, Rejects.FAIL);
    return switch (column.type().kind()) {
      case TEXT, BYTES -> hasSpecial(text) ? escaped(text) : text;
      case DOUBLE -> quotedUnlessFinite(column, text);
      default -> text;
    };
  }

  private static boolean hasSpecial(Column text) {
    for (int row = 0; row < text.size(); row++) {
      if (hasSpecial(text, row)) {
        return true;
      }
    }
    return false;
  }

  private static boolean hasSpecial(Column text, int row) {
    int end = text.offset(row) + text.length(row);
    return JsonText.nextSpecial(text.bytes(), text.offset(row), end) < end;
  }

  private static Column escaped(Column text) {
    ColumnBuilder out = new ColumnBuilder(Type.TEXT, text.size());
    for (int row = 0; row < text.size(); row++) {
      if (hasSpecial(text, row)) {
        byte[] bytes = JsonStringEncoder.getInstance().quoteAsUTF8(text.getString(row));
        out.appendBytes(bytes, 0, bytes.length);
      } else {
        out.appendFrom(text, row);
      }
    }
    return out.build();
  }

  private static Column quotedUnlessFinite(Column doubles, Column text) {
    ColumnBuilder out = new ColumnBuilder(Type.TEXT, text.size());
    for (int row = 0; row < text.size(); row++) {
      if (Double.isFinite(doubles.getDouble(row))) {
        out.appendFrom(text, row);
      } else {
        out.appendString('"' + text.getString(row) + '"');
      }
    }
    return out.build();
  }

  /** Writes a row, and returns where it ends. */
  private int printRow(Column[] values, int row, byte[] target, int start) {
    int at = start;
    target[at++] = '{';
    for (int i = 0; i < values.length; i++) {
      at = copy(keys[i], 0, keys[i].length - SHORT, target, at);
      Column column = values[i];
      if (column.isNull(row)) {
        at = copy(NULL, 0, NULL.length, target, at);
      } else {
        target[at] = '"';
        at = copy(column.bytes(), column.offset(row), column.length(row), target, at + quotes[i]);
        target[at] = '"';
        at += quotes[i];
      }
    }
    target[at++] = '}';
    target[at++] = '\n';
    return at;
  }

  /** Two words copy any short text, with no branch on its length. */
  private static int copy(byte[] source, int from, int length, byte[] target, int at) {
    if (length <= SHORT && from <= source.length - SHORT) {
      Bytes.putWord(target, at, Bytes.word(source, from));
      Bytes.putWord(target, at + Long.BYTES, Bytes.word(source, from + Long.BYTES));
    } else {
      System.arraycopy(source, from, target, at, length);
    }
    return at + length;
  }
}
