package dev.keyway.transforms.row;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Bytes;
import dev.keyway.data.Column;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.data.convert.Conversions;
import dev.keyway.lookup.LookupSettings;
import dev.keyway.lookup.MissingPolicy;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.Schema.Options;
import org.apache.beam.sdk.schemas.Schema.TypeName;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/** Which column of a batch holds each field of a Beam row, and how. Immutable. */
public final class RowLayout implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int NONE = -1;

  private final Slot[] slots;
  private final Schema columns;
  private final int timestamps;
  private final org.apache.beam.sdk.schemas.Schema schema;

  /**
   * One field.
   *
   * @param source its position in the rows that are packed, or {@link #NONE}
   * @param scales the column of a decimal's own scale, which a decimal column does not keep if it
   *     is negative; or {@link #NONE}
   */
  private record Slot(
      org.apache.beam.sdk.schemas.Schema.Field field,
      FieldCodec codec,
      int source,
      int column,
      int scales)
      implements Serializable {}

  private RowLayout(List<Slot> slots, Schema columns, int timestamps, Options options) {
    this.slots = slots.toArray(Slot[]::new);
    this.columns = columns;
    this.timestamps = timestamps;
    schema =
        new org.apache.beam.sdk.schemas.Schema(slots.stream().map(Slot::field).toList(), options);
  }

  /** Holds all that it takes to give the rows back unchanged, with their timestamps. */
  public static RowLayout ofInput(org.apache.beam.sdk.schemas.Schema schema) {
    List<Slot> slots = slots(schema);
    Schema columns = columns(slots);
    for (int i = 0; i < slots.size(); i++) {
      Slot slot = slots.get(i);
      if (slot.codec().type().kind() == Type.Kind.DECIMAL) {
        slots.set(i, new Slot(slot.field(), slot.codec(), i, i, columns.size()));
        columns = columns.append(new Field("(scale " + i + ")", Type.INT));
      }
    }
    return new RowLayout(
        slots,
        columns.append(new Field("(timestamp)", Type.INT)),
        columns.size(),
        schema.getOptions());
  }

  /** Holds only some fields, which must exist. */
  public static RowLayout ofReference(
      org.apache.beam.sdk.schemas.Schema schema, List<String> names) {
    List<Slot> all = slots(schema);
    Schema known = columns(all);
    List<Slot> slots = new ArrayList<>();
    for (int source :
        names.stream()
            .mapToInt(name -> known.require(name, "the reference"))
            .distinct()
            .sorted()
            .toArray()) {
      slots.add(
          new Slot(all.get(source).field(), all.get(source).codec(), source, slots.size(), NONE));
    }
    return new RowLayout(slots, columns(slots), NONE, schema.getOptions());
  }

  private static List<Slot> slots(org.apache.beam.sdk.schemas.Schema schema) {
    List<Slot> slots = new ArrayList<>();
    for (int i = 0; i < schema.getFieldCount(); i++) {
      slots.add(
          new Slot(schema.getField(i), FieldCodec.of(schema.getField(i).getType()), i, i, NONE));
    }
    return slots;
  }

  private static Schema columns(List<Slot> slots) {
    return new Schema(
        slots.stream()
            .map(slot -> new Field(slot.field().getName(), slot.codec().type()))
            .toList());
  }

  /** The columns of the batches. */
  public Schema columns() {
    return columns;
  }

  /** The schema of the rows that {@link #read} gives. */
  public org.apache.beam.sdk.schemas.Schema schema() {
    return schema;
  }

  private Slot slot(String name, String owner) {
    return slots[columns(List.of(slots)).require(name, owner)];
  }

  /** Refuses a field that does not exist, or whose values have no rule of comparison. */
  public void requireComparable(String name, String owner) {
    Slot slot = slot(name, owner);
    Checks.that(
        !slot.codec().isOpaque(),
        "the field %s of %s is %s, which cannot be compared; copy the part that matters to a field of its own"
            .formatted(KeywayException.quote(name), owner, slot.field().getType()));
  }

  /** The layout of these columns followed by others that are never NULL. */
  public RowLayout widen(Schema wider) {
    List<Slot> widened = new ArrayList<>(List.of(slots));
    for (int column = columns.size(); column < wider.size(); column++) {
      widened.add(slotAt(wider, column, FieldCodec.beamType(wider.type(column))));
    }
    return new RowLayout(widened, wider, timestamps, schema.getOptions());
  }

  /**
   * The layout of a lookup's output.
   *
   * @param reference gives the taken columns their Beam types, if it is a PCollection
   */
  public RowLayout take(Schema output, LookupSettings settings, @Nullable RowLayout reference) {
    Map<Integer, Slot> byColumn = new TreeMap<>();
    Stream.of(slots).forEach(slot -> byColumn.put(slot.column(), slot));
    Map<Integer, @Nullable String> defaults = new HashMap<>();
    settings.defaults().forEach((name, text) -> defaults.put(output.indexOf(name), text));
    for (Map.Entry<String, String> taken : settings.take().entrySet()) {
      int column = output.indexOf(taken.getKey());
      FieldType type =
          reference == null
              ? FieldCodec.beamType(output.type(column)).withNullable(true)
              : reference.slot(taken.getValue(), "the reference").field().getType();
      String fallback = defaults.get(column);
      if (fallback != null) {
        checkDefault(taken.getKey(), type, fallback);
      }
      boolean mayLack = settings.missing() == MissingPolicy.KEEP && fallback == null;
      byColumn.put(column, slotAt(output, column, mayLack ? type.withNullable(true) : type));
    }
    for (String score : settings.fuzzy().columns()) {
      int column = output.indexOf(score);
      byColumn.put(column, slotAt(output, column, FieldType.DOUBLE.withNullable(true)));
    }
    return new RowLayout(List.copyOf(byColumn.values()), output, timestamps, schema.getOptions());
  }

  private static Slot slotAt(Schema columns, int column, FieldType type) {
    return new Slot(
        org.apache.beam.sdk.schemas.Schema.Field.of(columns.name(column), type),
        FieldCodec.of(type),
        NONE,
        column,
        NONE);
  }

  private static void checkDefault(String name, FieldType type, String text) {
    FieldCodec codec = FieldCodec.of(type);
    Checks.that(
        !codec.isOpaque()
            && codec.holds(Column.of(codec.type(), Conversions.parse(text, codec.type()))),
        "the default of %s is %s, which a field of type %s cannot hold"
            .formatted(KeywayException.quote(name), KeywayException.quote(text), type));
  }

  /** Appends a row, with an origin that names no place. */
  public void write(Row row, long timestamp, BatchBuilder out) {
    for (Slot slot : slots) {
      Object value = row.getValue(slot.source());
      if (value == null) {
        out.column(slot.column()).appendNull();
      } else {
        slot.codec().writer().write(value, out.column(slot.column()));
      }
      if (slot.scales() != NONE) {
        out.column(slot.scales()).appendLong(value == null ? 0 : ((BigDecimal) value).scale());
      }
    }
    if (timestamps != NONE) {
      out.column(timestamps).appendLong(timestamp);
    }
    out.endRow(0);
  }

  /** What {@link #read} needs for each field. For one thread. */
  FieldCodec.Reader[] readers() {
    RecentStrings strings = new RecentStrings();
    return Stream.of(slots)
        .map(
            slot ->
                slot.field().getType().getTypeName() == TypeName.STRING
                    ? strings.reader()
                    : slot.codec().reader())
        .toArray(FieldCodec.Reader[]::new);
  }

  /** The rows from one position up to, but without, another. */
  List<Row> read(Batch batch, int from, int to, FieldCodec.Reader[] readers) {
    @Nullable Object[][] values = new Object[to - from][];
    Arrays.setAll(values, row -> new Object[slots.length]);
    for (int field = 0; field < slots.length; field++) {
      readField(batch, from, field, readers[field], values);
    }
    List<Row> rows = new ArrayList<>(values.length);
    for (@Nullable Object[] row : values) {
      rows.add(Row.withSchema(schema).attachValues(row));
    }
    return rows;
  }

  private void readField(
      Batch batch, int from, int field, FieldCodec.Reader reader, @Nullable Object[][] values) {
    Column column = batch.column(slots[field].column());
    int scales = slots[field].scales();
    for (int row = from; row < from + values.length; row++) {
      if (!column.isNull(row)) {
        values[row - from][field] =
            scales == NONE
                ? reader.read(column, row)
                : column
                    .getDecimal(row)
                    .setScale((int) batch.column(scales).getLong(row), RoundingMode.UNNECESSARY);
      }
    }
  }

  long timestamp(Batch batch, int row) {
    return batch.column(timestamps).getLong(row);
  }

  /**
   * Gives each row a hash of its comparable values as its origin, so that "first" does not depend
   * on how a runner ordered them. The origins are negative, and so name no place.
   */
  Batch orderByContent(Batch batch) {
    long[] origins = new long[batch.size()];
    for (Slot slot : slots) {
      Column column = batch.column(slot.column());
      for (int row = 0; !slot.codec().isOpaque() && row < origins.length; row++) {
        boolean isBytes = column.type().kind().isBytes() || column.isWide(row);
        long value =
            isBytes
                ? Bytes.hash(column.bytes(), column.offset(row), column.length(row))
                : column.getLong(row);
        long part = column.isNull(row) ? -2 : column.scale(row);
        origins[row] = Bytes.mix(Bytes.mix(origins[row] + value) + part) | Long.MIN_VALUE;
      }
    }
    return new Batch(batch.columns(), origins, origins.length);
  }
}
