package dev.keyway.file.fixed;

import dev.keyway.data.Batch;
import dev.keyway.data.ByteBuilder;
import dev.keyway.data.Column;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.file.text.TextOutput;
import dev.keyway.file.text.ValuePrinter;
import java.util.Arrays;
import java.util.Map;
import org.apache.commons.lang3.ArrayUtils;

/**
 * Writes lines of padded values: numbers to the right, and all else to the left. NULL is spaces.
 */
final class FixedWidthOutput extends TextOutput {
  private static final long serialVersionUID = 1L;

  private final ValuePrinter printer;

  /** For each field of a line: its column, and its characters. */
  private final int[] columns;

  private final int[] widths;

  FixedWidthOutput(FileSettings settings, Schema schema) {
    super(settings, schema, settings.find(FileOptions.HEADER).orElse(false));
    printer = new ValuePrinter(settings);
    Map<String, Integer> given = FixedWidthFormat.widths(settings);
    columns = given.keySet().stream().mapToInt(name -> schema.require(name, "its input")).toArray();
    widths = given.values().stream().mapToInt(Integer::intValue).toArray();
    for (int column : schema.all()) {
      if (!ArrayUtils.contains(columns, column)) {
        throw KeywayException.invalid(
            "widths lacks the column %s; give it a width, or leave it out with select"
                .formatted(KeywayException.quote(schema.name(column))));
      }
    }
  }

  @Override
  protected void print(Batch batch, Rejects rejects, ByteBuilder out) {
    Column[] texts = new Column[columns.length];
    Arrays.setAll(texts, i -> printer.print(batch.column(columns[i])));
    for (int row = 0; row < batch.size(); row++) {
      int start = out.size();
      int field = 0;
      while (field < texts.length && printField(batch, field, texts[field], row, out)) {
        field++;
      }
      if (field == texts.length) {
        out.write(lineEnd());
      } else {
        out.resize(start);
        rejects
            .inColumn(schema().name(columns[field]))
            .reject(row, problem(texts[field].getString(row), widths[field]));
      }
    }
  }

  /** Writes a value and returns true, or returns false if it does not fit. */
  private boolean printField(Batch batch, int field, Column text, int row, ByteBuilder out) {
    byte[] bytes = text.bytes();
    int from = text.offset(row);
    int length = text.length(row);
    int spaces = widths[field];
    boolean hasBreak = false;
    for (int at = from; at < from + length; at++) {
      spaces -= (bytes[at] & 0xC0) == 0x80 ? 0 : 1;
      hasBreak |= bytes[at] == '\n' || bytes[at] == '\r';
    }
    if (spaces < 0 || hasBreak) {
      return false;
    }
    int start = out.size();
    byte[] target = out.reserve(length + spaces);
    boolean isNumber = batch.column(columns[field]).type().kind().isNumber();
    Arrays.fill(target, start, start + length + spaces, (byte) ' ');
    System.arraycopy(bytes, from, target, isNumber ? start + spaces : start, length);
    out.resize(start + length + spaces);
    return true;
  }

  private static String problem(String value, int width) {
    return KeywayException.quote(value)
        + (value.codePointCount(0, value.length()) > width
            ? " is longer than its width of " + width + "; widen the column, or cut the value"
            : " holds a line break, which a fixed-width line cannot; REPLACE it first");
  }
}
