package dev.keyway.script;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Column;
import dev.keyway.data.Decimals;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Origins;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.data.convert.Conversions;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The row that a script sees. It holds what the script emits until the call has returned. */
final class ScriptRow implements RowScript.Row {
  private static final int MOST_EMITTED = 100_000;

  /** In place of a value, for a column that keeps the input's. */
  private static final Object UNCHANGED = new Object();

  private static final Map<Class<?>, Type> TYPES =
      Map.ofEntries(
          Map.entry(String.class, Type.TEXT),
          Map.entry(Boolean.class, Type.BOOLEAN),
          Map.entry(Long.class, Type.INT),
          Map.entry(BigDecimal.class, Type.DECIMAL),
          Map.entry(Double.class, Type.DOUBLE),
          Map.entry(LocalDate.class, Type.DATE),
          Map.entry(LocalTime.class, Type.TIME),
          Map.entry(LocalDateTime.class, Type.TIMESTAMP),
          Map.entry(OffsetDateTime.class, Type.TIMESTAMPTZ),
          Map.entry(java.util.UUID.class, Type.UUID),
          Map.entry(byte[].class, Type.BYTES));

  private final Schema input;
  private final Schema output;
  private final Map<String, Integer> inputPositions = new HashMap<>();
  private final Map<String, Integer> outputPositions = new HashMap<>();
  private final @Nullable Object[] initial;
  private final @Nullable Object[] values;
  private final List<@Nullable Object[]> emitted = new ArrayList<>();
  private Batch batch = new Batch(new Column[0], new long[0], 0);
  private int row;

  /** A mistake in the script itself, which no other row would escape. */
  static final class Misuse extends KeywayException {
    private static final long serialVersionUID = 1L;

    Misuse(String message) {
      super(Kind.INVALID, message, null);
    }
  }

  /**
   * Takes the columns of the step's input and output, and the positions in the output that it adds
   * or replaces.
   */
  ScriptRow(Schema input, Schema output, int[] added) {
    this.input = input;
    this.output = output;
    initial = new Object[output.size()];
    Arrays.fill(initial, UNCHANGED);
    for (int column : added) {
      initial[column] = null;
    }
    values = initial.clone();
  }

  /** Stands for another row from now on. */
  void moveTo(Batch rows, int position) {
    batch = rows;
    row = position;
    System.arraycopy(initial, 0, values, 0, values.length);
    emitted.clear();
  }

  @Override
  public @Nullable Object get(String column) {
    return batch.column(find(column, input, inputPositions, "the input")).get(row);
  }

  @Override
  public <T> @Nullable T get(String column, Class<T> type) {
    Column source = batch.column(find(column, input, inputPositions, "the input"));
    Type wanted = typeOf(type);
    return type.cast(
        source.type().kind() == wanted.kind()
            ? source.get(row)
            : convert(source.gather(new int[] {row}, 1), wanted, column));
  }

  @Override
  public RowScript.Row set(String column, @Nullable Object value) {
    int position = find(column, output, outputPositions, "the input or adds");
    values[position] =
        value == null
            ? null
            : fit(
                value instanceof Integer number ? Long.valueOf(number) : value,
                output.type(position),
                column);
    return this;
  }

  private static @Nullable Object fit(Object value, Type type, String column) {
    Type given = typeOf(value.getClass());
    if (value instanceof BigDecimal number && Decimals.isTooLong(number)) {
      throw KeywayException.failed(
          "column \""
              + column
              + "\": the value has more than 1,000 digits on one side of the point");
    }
    if (given.kind() != type.kind() || type.precision() > 0) {
      return convert(Column.of(given, value), type, column);
    }
    return value instanceof byte[] bytes ? bytes.clone() : value;
  }

  @Override
  public void emit() {
    if (emitted.size() == MOST_EMITTED) {
      throw KeywayException.failed("one row may give at most 100,000 rows");
    }
    emitted.add(values.clone());
  }

  /** How many rows have been emitted for this one. */
  int emitted() {
    return emitted.size();
  }

  /** Appends one of them. */
  void appendEmitted(int number, BatchBuilder out) {
    @Nullable Object[] copy = emitted.get(number);
    for (int column = 0; column < copy.length; column++) {
      if (copy[column] == UNCHANGED) {
        out.column(column).appendFrom(batch.column(column), row);
      } else {
        out.column(column).append(copy[column]);
      }
    }
    out.endRow(Origins.ofCopy(batch.origin(row), number, emitted.size()), batch.place(row));
  }

  private static int find(String column, Schema schema, Map<String, Integer> known, String owner) {
    Integer position = known.get(column);
    if (position == null) {
      try {
        position = schema.require(column, owner);
      } catch (KeywayException e) {
        throw new Misuse(e.getMessage());
      }
      known.put(column, position);
    }
    return position;
  }

  private static Type typeOf(Class<?> type) {
    Type known = TYPES.get(type);
    if (known == null) {
      throw new Misuse(
          "no column holds a "
              + type.getSimpleName()
              + "; use one of "
              + TYPES.keySet().stream()
                  .map(Class::getSimpleName)
                  .sorted()
                  .collect(Collectors.joining(", ")));
    }
    return known;
  }

  private static @Nullable Object convert(Column value, Type type, String column) {
    if (!Conversions.isPossible(value.type(), type)) {
      throw new Misuse(
          "column \"" + column + "\": a " + value.type() + " cannot be converted to " + type);
    }
    return Conversions.convertExactly(value, type, Rejects.FAIL.inColumn(column)).get(0);
  }
}
