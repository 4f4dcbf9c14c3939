package dev.keyway.jdbc.write;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.data.Variables;
import dev.keyway.data.convert.Conversions;
import dev.keyway.expression.Expression;
import dev.keyway.jdbc.TemporaryTable;
import dev.keyway.jdbc.sql.ColumnCoercion;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.match.Order;
import dev.keyway.spill.Batches;
import it.unimi.dsi.fastutil.ints.IntList;
import java.io.Serializable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a write's input as changes to keys: {@code order_by}, {@code delete_when} and {@code
 * deletes}. Unless it {@link #isPlain}, each staged row has the table's columns, then those that
 * rank it, then its {@link Action}.
 */
public final class ChangeFeed implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Schema input;
  private final List<Order> order;

  /** The types as which the order's columns compare. */
  private final List<Type> orderTypes;

  private final @Nullable Expression deleteWhen;
  private final boolean isSnapshot;

  /** The input's column of effective times, which a deletion keeps beside its key; or -1. */
  private final int effective;

  /** What a row says of its key. */
  public enum Action {
    WRITE,
    DELETE,
    /** The row was rejected, and tells a snapshot only that its key still exists. */
    KEEP;

    private static final Action[] ALL = values();

    /** The action of a staged row. */
    public static Action of(Batch rows, int row) {
      return ALL[(int) rows.column(rows.width() - 1).getLong(row)];
    }
  }

  /** The positions of the staged rows that count, by action. A key has one write or deletion. */
  public record Changes(BitSet writes, BitSet deletions, BitSet kept) {
    /** Those of any action. */
    public BitSet all() {
      BitSet all = (BitSet) writes.clone();
      all.or(deletions);
      all.or(kept);
      return all;
    }
  }

  private ChangeFeed(
      Schema input,
      List<Order> order,
      List<Type> orderTypes,
      @Nullable Expression deleteWhen,
      boolean isSnapshot,
      int effective) {
    this.input = input;
    this.order = order;
    this.orderTypes = orderTypes;
    this.deleteWhen = deleteWhen;
    this.isSnapshot = isSnapshot;
    this.effective = effective;
  }

  /**
   * Checks the settings against the input.
   *
   * @param columns the table's columns that the input fills, whose types an untyped column takes
   * @param inputs for each of those, the input's
   */
  public static ChangeFeed of(
      TableSettings settings,
      Schema input,
      Variables variables,
      List<SqlColumn> columns,
      int[] inputs) {
    Expression deleteWhen;
    try {
      String sql = settings.deleteWhen();
      deleteWhen = sql == null ? null : Expression.condition(sql, input, variables);
    } catch (KeywayException e) {
      throw e.in("delete_when");
    }
    List<Type> types =
        settings.orderBy().stream()
            .map(
                by ->
                    orderType(
                        input.field(by.column()), IntList.of(inputs).indexOf(by.column()), columns))
            .toList();
    return new ChangeFeed(input, settings.orderBy(), types, deleteWhen, settings.isSnapshot(), -1);
  }

  private static Type orderType(Field field, int filled, List<SqlColumn> columns) {
    if (!field.type().isUndeclared()) {
      return field.type();
    }
    if (filled < 0 || columns.get(filled).type().kind() == Type.Kind.TEXT) {
      throw KeywayException.invalid(
          "order_by names %s, which has no declared type, and as text 9 would sort after 10; give a type under the file's types (text, if that is meant)"
              .formatted(KeywayException.quote(field.name())));
    }
    return columns.get(filled).type().type();
  }

  /**
   * The same for rows that take effect at the times in a column of the input, which is staged last.
   */
  public ChangeFeed withEffective(int column) {
    return new ChangeFeed(input, order, orderTypes, deleteWhen, isSnapshot, column);
  }

  /** Whether every row is a write, and no row of a key outranks another. */
  boolean isPlain() {
    return !isOrdered() && !removesKeys();
  }

  public boolean isOrdered() {
    return !order.isEmpty();
  }

  boolean isSnapshot() {
    return isSnapshot;
  }

  /** Whether it may delete or close a key. */
  boolean removesKeys() {
    return deleteWhen != null || isSnapshot;
  }

  /** Whether a setting uses a column of the input. */
  public boolean reads(int column) {
    return column == effective
        || order.stream().anyMatch(by -> by.column() == column)
        || (deleteWhen != null && deleteWhen.reads(column));
  }

  /** The staged rows' columns, given the table's. */
  Schema schema(Schema columns) {
    List<Field> fields = new ArrayList<>(columns.fields());
    orderTypes.forEach(type -> fields.add(new Field("order", type)));
    if (isOrdered()) {
      fields.add(new Field("origin", Type.INT));
    }
    if (!isPlain()) {
      fields.add(new Field("action", Type.INT));
    }
    return new Schema(fields);
  }

  /**
   * Converts rows for staging. A deletion needs only its key and its time, so its other values may
   * be anything. A snapshot keeps the key of a rejected row, if that much of it can be read.
   *
   * @param values the rows' values for the sink's columns
   */
  Batch stage(Batch rows, Batch values, TableSink sink, Rejects rejects) {
    BitSet rejected = new BitSet();
    BitSet keyless = new BitSet();
    Rejects all = ColumnCoercion.noting(rejected, rejects);
    BitSet deletions = deletions(rows, all);
    Rejects ofWrites =
        (row, problem) -> {
          if (!deletions.get(row)) {
            all.reject(row, problem);
          }
        };
    IntList key = IntList.of(sink.key());
    int width = values.width();
    int time = effective < 0 ? -1 : width - 1;
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < width; i++) {
      Rejects heard =
          key.contains(i) ? ColumnCoercion.noting(keyless, all) : i == time ? all : ofWrites;
      columns.add(
          ColumnCoercion.fit(values.column(i), sink.columns().get(i), key.contains(i), heard));
    }
    for (int i = 0; i < order.size(); i++) {
      int column = order.get(i).column();
      columns.add(
          Conversions.convert(
              rows.column(column), orderTypes.get(i), all.inColumn(input.name(column))));
    }
    int[] accepted = rowsBut(rejected, rows.size());
    BitSet valueless = (BitSet) rejected.clone();
    valueless.or(deletions);
    int[] written = rowsBut(valueless, rows.size());
    for (int i = 0; i < width && !valueless.isEmpty(); i++) {
      if (!key.contains(i)) {
        columns.set(i, columns.get(i).gather(i == time ? accepted : written, rows.size()));
      }
    }
    Batch staged = rows.withColumns(columns.toArray(Column[]::new));
    staged = isOrdered() ? TemporaryTable.withNumbers(staged) : staged;
    BitSet dropped = isSnapshot ? keyless : rejected;
    return staged
        .with(staged.width(), actions(rows.size(), deletions, rejected))
        .filter(row -> !dropped.get(row));
  }

  private BitSet deletions(Batch rows, Rejects rejects) {
    BitSet deletions = new BitSet();
    if (deleteWhen != null) {
      Column met =
          deleteWhen
              .open()
              .evaluate(rows, (row, problem) -> rejects.reject(row, "delete_when: " + problem));
      for (int row = 0; row < rows.size(); row++) {
        if (!met.isNull(row) && met.getBoolean(row)) {
          deletions.set(row);
        }
      }
    }
    return deletions;
  }

  /** What {@link Column#gather} takes to make some rows NULL. */
  private static int[] rowsBut(BitSet blank, int size) {
    int[] rows = new int[size];
    Arrays.setAll(rows, row -> blank.get(row) ? -1 : row);
    return rows;
  }

  private static Column actions(int size, BitSet deletions, BitSet rejected) {
    ColumnBuilder actions = new ColumnBuilder(Type.INT, size);
    for (int row = 0; row < size; row++) {
      Action action =
          rejected.get(row) ? Action.KEEP : deletions.get(row) ? Action.DELETE : Action.WRITE;
      actions.appendLong(action.ordinal());
    }
    return actions.build();
  }

  /** Staged rows with only so many columns of the table, and then the action. */
  public Batch withAction(Batch staged, int width) {
    Column actions =
        isPlain()
            ? Column.constant(Type.INT, (long) Action.WRITE.ordinal(), staged.size())
            : staged.column(staged.width() - 1);
    return staged.select(IntStream.range(0, width).toArray()).with(width, actions);
  }

  /**
   * Finds the row that counts for each key. Without an order, a key's rows must be equal.
   *
   * @param rows what the sink staged
   * @param key positions among the sink's columns
   */
  public Changes resolve(Batches rows, StagedRows staged, TableSink sink, int[] key)
      throws SQLException {
    staged.requireNumberable();
    Changes changes = new Changes(new BitSet(), new BitSet(), new BitSet());
    int width = sink.columns().size();
    List<Order> ranking = new ArrayList<>();
    order.forEach(
        by -> ranking.add(new Order(width + ranking.size(), by.descending(), by.nullsFirst())));
    if (isOrdered()) {
      ranking.add(new Order(width + order.size(), false, false));
    }
    BitSet superseded =
        new DistinctKeys(sink.schema(), key, ranking, staged.spillFolder())
            .superseded(rows.positioned().map(batch -> note(batch, changes)), staged.count());
    changes.writes.andNot(superseded);
    changes.deletions.andNot(superseded);
    return changes;
  }

  /** Notes each row's action, and returns the writes and deletions. */
  private Batch note(Batch rows, Changes changes) {
    int start = rows.size() == 0 ? 0 : (int) rows.origin(0);
    if (!removesKeys()) {
      changes.writes.set(start, start + rows.size());
      return rows;
    }
    for (int row = 0; row < rows.size(); row++) {
      BitSet positions =
          switch (Action.of(rows, row)) {
            case WRITE -> changes.writes;
            case DELETE -> changes.deletions;
            case KEEP -> changes.kept;
          };
      positions.set(start + row);
    }
    return isSnapshot ? rows.filter(row -> !changes.kept.get(start + row)) : rows;
  }
}
