package dev.keyway.match;

import dev.keyway.data.Batch;
import dev.keyway.data.ByteBuilder;
import dev.keyway.data.Bytes;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The one key encoding: rows whose keys are equal get the same bytes, and no others do.
 *
 * @param fields the key's columns
 * @param positions where they are in a batch
 * @param nullsMatch whether NULL is a value like any other; if not, a key with a NULL is NULL
 */
public record Keys(
    List<Field> fields, int[] positions, List<Comparison> comparisons, boolean nullsMatch)
    implements Serializable {
  private static final int TAGGED_BYTES = 1 + Long.BYTES;
  private static final String UNREADABLE =
      ". It is matched with a typed column; make such values NULL first, or match both as text";

  /** How values are encoded. */
  private enum Form {
    BYTES,
    /** A long and a scale, unless it is a wide decimal. */
    SCALED,
    FLOATING,
    MOMENT;

    static Form of(Column column) {
      return switch (column.type().kind()) {
        case TEXT, UUID, BYTES -> BYTES;
        case INT, DECIMAL, BOOLEAN, DATE, TIME -> SCALED;
        case DOUBLE -> FLOATING;
        case TIMESTAMP, TIMESTAMPTZ -> MOMENT;
      };
    }
  }

  /** Keys for grouping a flow's own rows, where NULL equals NULL. */
  public static Keys grouping(Schema schema, int... positions) {
    List<Field> fields = schema.select(positions).fields();
    return new Keys(
        fields,
        positions,
        fields.stream().map(field -> Comparison.of(field.type())).toList(),
        true);
  }

  Keys ignoring(Set<Ignore> more) {
    return new Keys(
        fields,
        positions,
        comparisons.stream().map(comparison -> comparison.ignoring(more)).toList(),
        nullsMatch);
  }

  /** Each row's key, as a column of bytes. Rejects text that cannot be read as its key's type. */
  public Column encode(Batch batch, Rejects rejects) {
    Rejects explained = (row, problem) -> rejects.reject(row, problem + UNREADABLE);
    Column[] columns = new Column[positions.length];
    for (int i = 0; i < columns.length; i++) {
      columns[i] =
          comparisons
              .get(i)
              .prepare(batch.column(positions[i]), explained.inColumn(fields.get(i).name()));
    }
    return encode(columns, batch.size(), nullsMatch);
  }

  /** Keys of values as they stand: text counts byte for byte, and NULL equals NULL. */
  public static Column encodeExactly(Batch batch) {
    return encode(batch.columns(), batch.size(), true);
  }

  private static Column encode(Column[] columns, int size, boolean nullsMatch) {
    boolean framed = columns.length != 1 || nullsMatch;
    if (!framed && columns[0].type().kind().isBytes()) {
      return columns[0];
    }
    if (columns.length == 1 && isNarrow(columns[0])) {
      return encodeNarrow(columns[0]);
    }
    Form[] forms = new Form[columns.length];
    for (int i = 0; i < forms.length; i++) {
      forms[i] = Form.of(columns[i]);
    }
    ColumnBuilder keys = new ColumnBuilder(Type.BYTES, size);
    ByteBuilder out = keys.bytes();
    out.reserve(size * TAGGED_BYTES * columns.length);
    for (int row = 0; row < size; row++) {
      int start = out.size();
      boolean isNull = false;
      for (int i = 0; i < columns.length; i++) {
        Column column = columns[i];
        if (column.isNull(row)) {
          isNull = !nullsMatch;
          out.write(0);
        } else {
          write(forms[i], column, row, framed, out);
        }
      }
      if (isNull) {
        keys.appendNull();
      } else {
        keys.appendWritten(out.size() - start);
      }
    }
    return keys.build();
  }

  /** Whether every value is a long and a scale. */
  private static boolean isNarrow(Column column) {
    return Form.of(column) == Form.SCALED
        && !column.mayHaveNulls()
        && !column.hasWide(0, column.size());
  }

  private static Column encodeNarrow(Column column) {
    long[] spans = new long[column.size()];
    ByteBuilder out = new ByteBuilder(0);
    out.reserve(spans.length * TAGGED_BYTES + Bytes.SLACK);
    for (int row = 0; row < spans.length; row++) {
      spans[row] = Column.span(row * TAGGED_BYTES, TAGGED_BYTES);
      writeNarrow(column.getLong(row), column.scale(row), out);
    }
    return Column.wrapBytes(Type.BYTES, spans.length, out.array(), spans, null);
  }

  private static void write(Form form, Column column, int row, boolean framed, ByteBuilder out) {
    switch (form) {
      case BYTES -> writeBytes(column.bytes(), column.offset(row), column.length(row), framed, out);
      case SCALED -> writeScaled(column, row, out);
      case FLOATING -> writeTagged(1, Double.doubleToLongBits(column.getDouble(row) + 0.0), out);
      case MOMENT -> {
        writeTagged(column.nanos(row) == 0 ? 1 : 2, column.getLong(row), out);
        if (column.nanos(row) != 0) {
          out.writeInt(column.nanos(row));
        }
      }
    }
  }

  private static void writeBytes(
      byte[] bytes, int offset, int length, boolean framed, ByteBuilder out) {
    if (framed) {
      out.write(Math.min(length + 1, 255));
      if (length + 1 >= 255) {
        out.writeInt(length);
      }
    }
    out.write(bytes, offset, length);
  }

  /** A first byte that is not 0, which is NULL, and tells how much follows. */
  private static void writeTagged(int tag, long value, ByteBuilder out) {
    out.write(tag);
    out.writeLong(value);
  }

  private static void writeScaled(Column column, int row, ByteBuilder out) {
    Column source = column;
    int at = row;
    if (column.isWide(row)) {
      source = Column.of(Type.DECIMAL, column.getDecimal(row).stripTrailingZeros());
      at = 0;
      if (source.isWide(0)) {
        out.write(255);
        writeBytes(source.bytes(), source.offset(0), source.length(0), true, out);
        return;
      }
    }
    writeNarrow(source.getLong(at), source.scale(at), out);
  }

  private static void writeNarrow(long digits, int digitsAfterPoint, ByteBuilder out) {
    long unscaled = digits;
    int scale = digitsAfterPoint;
    for (; scale > 0 && unscaled % 10 == 0; scale--) {
      unscaled /= 10;
    }
    writeTagged(scale + 1, unscaled, out);
  }

  /** Which of so many buckets a key belongs in, on any machine. */
  public static int bucket(Column keys, int row, int buckets) {
    return bucket(Bytes.hash(keys.bytes(), keys.offset(row), keys.length(row)), buckets);
  }

  /** Which of so many buckets a number belongs in. */
  public static int bucket(long number, int buckets) {
    return (int) (((Bytes.mix(~number) >>> 32) * buckets) >>> 32);
  }

  /** Some columns of a row as a message shows them: {@code code = "A", day = "2024-01-01"}. */
  public static String describe(List<String> names, List<? extends @Nullable String> values) {
    StringJoiner text = new StringJoiner(", ");
    for (int i = 0; i < names.size(); i++) {
      text.add(names.get(i) + " = " + KeywayException.quote(values.get(i)));
    }
    return text.toString();
  }
}
