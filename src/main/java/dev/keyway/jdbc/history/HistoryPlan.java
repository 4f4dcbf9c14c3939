package dev.keyway.jdbc.history;

import dev.keyway.data.Batch;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Variables;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.member.MemberInsert;
import dev.keyway.jdbc.sql.ColumnCoercion;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.SqlType;
import dev.keyway.jdbc.sql.Table;
import dev.keyway.jdbc.write.ChangeFeed;
import dev.keyway.jdbc.write.ColumnMapping;
import dev.keyway.jdbc.write.DistinctKeys;
import dev.keyway.jdbc.write.StagedRows;
import dev.keyway.jdbc.write.TableLoad;
import dev.keyway.jdbc.write.TableSettings;
import dev.keyway.jdbc.write.TableSink;
import dev.keyway.jdbc.write.UnmappedColumns;
import dev.keyway.jdbc.write.WritePlan;
import dev.keyway.match.Keys;
import it.unimi.dsi.fastutil.ints.IntList;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A history write, checked against its table. The input's rows, the table's rows and the changes
 * all start with the {@link #values}, so a position among those holds for each of them.
 */
public final class HistoryPlan implements WritePlan {
  private final Table table;
  private final TableSettings settings;
  private final HistorySettings history;
  private final Schema input;
  private final ColumnMapping mapping;
  private final int[] key;
  private final int[] tracked;
  private final int[] overwritten;
  private final int[] insertOnly;
  private final @Nullable HistoryDates dates;
  private final @Nullable HistoryFlag current;
  private final @Nullable HistoryFlag inferred;
  private final @Nullable SqlColumn generated;
  private final List<SqlColumn> identity;
  private final int effectiveColumn;
  private final @Nullable HistoryTime effective;
  private final ChangeFeed feed;
  private final Map<SqlColumn, String> carried;
  private final List<String> notes;

  public HistoryPlan(
      Session session,
      Table table,
      TableSettings settings,
      HistorySettings history,
      Schema input,
      Variables variables)
      throws SQLException {
    this.table = table;
    this.settings = settings;
    this.history = history;
    this.input = input;

    Table filled = filled(table, settings, history);
    mapping = ColumnMapping.of(session, filled, settings, input, variables);
    String variable = history.effectiveVariable();
    effectiveColumn =
        history.effective() == null || variable != null
            ? -1
            : input.require(history.effective(), "the input");

    key = mapping.positions("key", settings.key(), filled, input);
    mapping.checkStamps(session, table);
    IntList changing =
        IntList.of(
            Arrays.stream(mapping.updated(settings, filled, input))
                .filter(position -> !primaryKey(table).contains(mapping.columns().get(position)))
                .toArray());
    insertOnly = mapping.positions("insert_only", settings.insertOnly(), filled, input);
    tracked = tracked(changing, filled);
    overwritten =
        changing.intStream().filter(position -> !IntList.of(tracked).contains(position)).toArray();
    current =
        history.current() == null
            ? null
            : new HistoryFlag("current", table.writable(history.current()));
    inferred =
        history.inferred() == null
            ? null
            : new HistoryFlag("inferred", table.writable(history.inferred()));
    generated =
        history.generate() == null ? null : MemberInsert.generated(table, history.generate());
    dates =
        history.effective() == null ? null : new HistoryDates(session.dialect(), table, history);
    if (dates != null && variable == null) {
      ColumnCoercion.requirePossible(input.field(effectiveColumn), dates.from());
    }
    effective =
        dates == null
            ? HistoryTime.NOW
            : variable == null ? null : dates.setting("effective", variables.require(variable));
    feed =
        ChangeFeed.of(settings, input, variables, staged(), stagedInputs())
            .withEffective(effectiveColumn);
    UnmappedColumns unmapped = new UnmappedColumns(filled, settings, mapping, input, feed::reads);
    unmapped.requireValues(session);
    unmapped.refuseMisspellings();
    identity = findIdentity();
    carried = CarriedColumns.find(session, table, filled.columns(), settings, mapping);
    notes = unmapped.notes(carried.keySet());
  }

  /** The tracked columns, among those that can change. */
  private int[] tracked(IntList changing, Table filled) {
    IntList named = IntList.of(mapping.positions("track", history.track(), filled, input));
    if (history.tracksTheRest()) {
      return changing.intStream().filter(position -> !named.contains(position)).toArray();
    }
    for (int position : named) {
      if (!changing.contains(position)) {
        SqlColumn column = mapping.columns().get(position);
        boolean isInsertOnly = IntList.of(insertOnly).contains(position);
        throw KeywayException.invalid(
            "track names %s, which is %s and never counts as a change; remove it from track"
                .formatted(
                    KeywayException.quote(column.name()),
                    isInsertOnly ? "in insert_only" : "a key or a stamp"));
      }
    }
    return named.toIntArray();
  }

  /**
   * The table without the columns that the input must not fill: the history's own, and a surrogate
   * key that the database gives, even if the input has a column of that name.
   */
  private static Table filled(Table table, TableSettings settings, HistorySettings history) {
    List<String> named =
        Stream.of(
                settings.key(),
                history.tracksTheRest() ? List.<String>of() : history.track(),
                settings.insertOnly(),
                settings.columns().keySet(),
                settings.onInsert().keySet(),
                settings.onUpdate().keySet())
            .flatMap(Collection::stream)
            .toList();
    Set<SqlColumn> taken = new HashSet<>();
    named.stream()
        .filter(name -> table.schema().indexOf(name) >= 0)
        .map(table::column)
        .forEach(taken::add);
    List<SqlColumn> columns = new ArrayList<>(table.columns());
    columns.removeIf(
        column ->
            !taken.contains(column)
                && (column.fill() == SqlColumn.Fill.IDENTITY
                    || (column.fill() == SqlColumn.Fill.DEFAULT
                        && primaryKey(table).equals(List.of(column)))));
    for (String name : history.managed()) {
      if (!taken.add(table.column(name))) {
        throw KeywayException.invalid(
            "the history fills %s itself, and another setting names it too; keep one of them"
                .formatted(KeywayException.quote(name)));
      }
      columns.remove(table.column(name));
    }
    return new Table(table.name(), columns, new int[0], table.takesBulkLoads());
  }

  private static List<SqlColumn> primaryKey(Table table) {
    return SqlColumn.select(table.columns(), table.primaryKey());
  }

  Table table() {
    return table;
  }

  ColumnMapping mapping() {
    return mapping;
  }

  /** The table's columns that take the input's values. */
  List<SqlColumn> values() {
    return mapping.columns();
  }

  int[] key() {
    return key;
  }

  int[] tracked() {
    return tracked;
  }

  int[] overwritten() {
    return overwritten;
  }

  /** The {@code insert_only} columns that an inferred member takes when it is completed. */
  List<SqlColumn> completedOnly() {
    List<SqlColumn> columns = new ArrayList<>(SqlColumn.select(values(), insertOnly));
    columns.removeAll(SqlColumn.select(values(), key));
    columns.removeAll(primaryKey(table));
    columns.removeAll(mapping.onUpdate().keySet());
    columns.removeIf(column -> column.fill() == SqlColumn.Fill.IDENTITY);
    return columns;
  }

  @Nullable HistoryDates dates() {
    return dates;
  }

  @Nullable HistoryFlag current() {
    return current;
  }

  @Nullable HistoryFlag inferred() {
    return inferred;
  }

  @Nullable SqlColumn generated() {
    return generated;
  }

  /** The effective time of all rows, or null if each has its own. */
  @Nullable HistoryTime effective() {
    return effective;
  }

  boolean closesAbsent() {
    return settings.isSnapshot();
  }

  ChangeFeed feed() {
    return feed;
  }

  /** The columns that a new version copies from the one before, each with its default as SQL. */
  Map<SqlColumn, String> carried() {
    return carried;
  }

  @Override
  public List<String> notes() {
    return notes;
  }

  boolean allowsEmpty() {
    return settings.allowEmpty();
  }

  /** The columns of the staged rows: the values, and the effective time if each has its own. */
  List<SqlColumn> staged() {
    List<SqlColumn> columns = new ArrayList<>(values());
    if (dates != null && effectiveColumn >= 0) {
      columns.add(
          new SqlColumn(
              input.name(effectiveColumn),
              dates.from().type(),
              false,
              SqlColumn.Fill.NOTHING,
              false));
    }
    return columns;
  }

  /** For each of the {@link #staged} columns, the input's. */
  private int[] stagedInputs() {
    return IntStream.concat(
            Arrays.stream(mapping.inputs()),
            IntStream.of(effectiveColumn).filter(column -> column >= 0))
        .toArray();
  }

  /** The columns of the rows that are compared with the table: those staged, then their action. */
  List<SqlColumn> incoming() {
    List<SqlColumn> columns = staged();
    columns.add(new SqlColumn("action", SqlType.BIGINT));
    return columns;
  }

  /** The positions among the staged columns of those in which rows must agree to be rivals. */
  int[] keyAndTime() {
    return IntStream.concat(Arrays.stream(key), IntStream.range(values().size(), staged().size()))
        .toArray();
  }

  /** The columns of a version: the values, then such bounds and flags as the table has. */
  List<SqlColumn> version() {
    List<SqlColumn> columns = new ArrayList<>(values());
    if (dates != null) {
      columns.addAll(List.of(dates.from(), dates.to()));
    }
    Stream.of(current, inferred)
        .filter(Objects::nonNull)
        .map(HistoryFlag::column)
        .forEach(columns::add);
    return columns;
  }

  /** The columns that tell one row of the table from the others. */
  List<SqlColumn> identity() {
    return identity;
  }

  private List<SqlColumn> findIdentity() {
    List<SqlColumn> columns = new ArrayList<>(primaryKey(table));
    if (columns.isEmpty()
        || columns.stream().anyMatch(column -> column.type().form() == SqlType.Form.UNSUPPORTED)) {
      columns = new ArrayList<>(SqlColumn.select(values(), key));
      columns.addAll(dates != null ? List.of(dates.from(), dates.to()) : List.of(surrogateKey()));
    }
    return columns.stream().map(SqlColumn::asStored).toList();
  }

  private SqlColumn surrogateKey() {
    return table.columns().stream()
        .filter(column -> column.equals(generated) || column.fill() == SqlColumn.Fill.IDENTITY)
        .findFirst()
        .orElseThrow(
            () ->
                KeywayException.invalid(
                    "the table %s has neither dates nor a primary key to tell its versions apart; give it one of them"
                        .formatted(table.name().name())));
  }

  /** The columns that are read of the table: a {@link #version}, then its {@link #identity}. */
  List<SqlColumn> stored() {
    return Stream.concat(version().stream(), identity().stream()).toList();
  }

  /** The columns of a new version, with the identity of the one before if it carries any over. */
  List<SqlColumn> inserted() {
    return carried.isEmpty() ? version() : stored();
  }

  /** The encoding of keys, which is NULL for a key with a NULL. */
  Keys keys() {
    return DistinctKeys.encoding(SqlColumn.schema(values()), key);
  }

  /** A row's key as a message shows it. */
  String describe(Batch rows, int row) {
    return Keys.describe(
        SqlColumn.schema(values()).select(key).names(), rows.select(key).texts(row));
  }

  @Override
  public TableLoad publication(StagedRows staged) {
    return new HistoryLoad(this, staged, sink().table().read(staged.parts()));
  }

  @Override
  public TableLoad publication(StagedRows staged, Schema unconverted) {
    HistorySink sink = sink();
    return new HistoryLoad(
        this, staged, staged.read(unconverted).map(batch -> sink.convert(batch, Rejects.FAIL)));
  }

  @Override
  public HistorySink sink() {
    int[] inputs = stagedInputs();
    return new HistorySink(
        new TableSink(inputs, staged(), key, feed),
        input,
        effectiveColumn,
        Arrays.stream(key).map(position -> inputs[position]).toArray());
  }
}
