package dev.keyway.jdbc.history;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Batch;
import dev.keyway.data.Rejects;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.TemporaryTable;
import dev.keyway.jdbc.sql.ColumnCoercion;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.write.ChangeFeed;
import dev.keyway.jdbc.write.StagedRows;
import dev.keyway.jdbc.write.TableLoad;
import dev.keyway.spill.Batches;
import dev.keyway.spill.HeapBudget;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Publishes a history write. It reads the table once, under its lock, and compares it with the
 * input here, where keys and values follow Keyway's rule on any database. That one pass also finds
 * a broken history. Only the changes go back to the database.
 */
public final class HistoryLoad implements TableLoad {

  private static final long LARGEST_PARTITION = 256 << 20;

  private final HistoryPlan plan;
  private final StagedRows staged;
  private final Batches rows;
  private final long budget;
  private @Nullable HistoryStatements statements;
  private @Nullable TemporaryTable roundTrip;
  private @Nullable HistoryTime latestRow;
  private long keptKeys;
  private Map<String, Long> counts = Map.of();
  private HistoryTime latestChange = HistoryTime.BEGINNING;

  /** Starts to publish rows as the plan's sink converts them. */
  HistoryLoad(HistoryPlan plan, StagedRows staged, Batches rows) {
    this(plan, staged, rows, Math.min(LARGEST_PARTITION, HeapBudget.HISTORY_PARTITION.bytes()));
  }

  /** The same, holding at most about so many bytes of rows at a time. */
  public HistoryLoad(HistoryPlan plan, StagedRows staged, Batches rows, long budget) {
    this.plan = plan;
    this.staged = staged;
    this.rows = rows;
    this.budget = budget;
  }

  @Override
  public void prepare(Session session) throws SQLException {
    statements = new HistoryStatements(session, plan, staged.spillFolder());
    List<SqlColumn> columns = plan.version().subList(0, plan.staged().size());
    if (columns.stream().anyMatch(column -> session.dialect().mayAlter(column.type()))) {
      roundTrip = TemporaryTable.create(session, plan.table().name(), columns);
    }
  }

  @Override
  public void load(Session session) throws SQLException {
    try (HistoryPartitions partitions = new HistoryPartitions(plan, budget, staged.spillFolder());
        HistoryChanges changes = new HistoryChanges(plan, staged.spillFolder())) {
      readInput(session, partitions);
      List<SqlColumn> stored = plan.stored();
      Dialect dialect = session.dialect();
      session.read(
          Sql.of("SELECT ", dialect.list(stored), " FROM ", plan.table().name().sql(dialect)),
          stored,
          batch -> {
            survey(batch);
            partitions.addStored(batch);
          });
      HistoryComparison.Snapshot snapshot = plan.closesAbsent() ? snapshot() : null;
      EndSurvey ends = new EndSurvey();
      partitions.forEach(
          (input, table) -> new HistoryComparison(plan, input, table, changes).run(snapshot, ends));
      if (changes.movesBounds()) {
        ends.check(plan);
      }
      requireNonNull(statements).apply(session, changes);
      counts = changes.counts();
    }
  }

  @Override
  public Map<String, Long> counts() {
    return counts;
  }

  /** The rows that count, with the columns of {@link HistoryPlan#incoming}. */
  private Batches incoming() throws SQLException {
    ChangeFeed feed = plan.feed();
    int width = plan.staged().size();
    Batches latest =
        feed.isOrdered()
            ? rows.at(feed.resolve(rows, staged, plan.sink().table(), plan.keyAndTime()).all())
            : rows;
    return latest.map(batch -> feed.withAction(batch, width));
  }

  private void readInput(Session session, HistoryPartitions partitions) throws SQLException {
    Consumer<Batch> consumer =
        batch -> {
          noteLatestRow(batch);
          partitions.addIncoming(batch);
        };
    TemporaryTable temporary = roundTrip;
    if (temporary == null) {
      incoming().forEach(consumer::accept);
      return;
    }
    temporary.load(session, incoming());
    // Only a write has all its values, and the sink has checked those for NULLs.
    List<SqlColumn> columns =
        plan.incoming().stream()
            .map(column -> new SqlColumn(column.name(), column.type()))
            .toList();
    session.read(
        Sql.of(
            "SELECT ",
            Sql.join(", ", temporary.columns(0, columns.size())),
            " FROM ",
            temporary.from()),
        columns,
        batch -> consumer.accept(ColumnCoercion.fit(batch, columns, plan.key(), Rejects.FAIL)));
  }

  private void noteLatestRow(Batch batch) {
    if (!plan.closesAbsent()) {
      return;
    }
    long kept =
        IntStream.range(0, batch.size())
            .filter(row -> ChangeFeed.Action.of(batch, row) == ChangeFeed.Action.KEEP)
            .count();
    keptKeys += kept;
    if (kept == batch.size()) {
      return;
    }
    HistoryTime soFar = Objects.requireNonNullElse(latestRow, HistoryTime.BEGINNING);
    latestRow =
        plan.effective() != null
            ? plan.effective()
            : latest(batch, plan.staged(), plan.values().size(), soFar);
  }

  /** Notes what only the whole table tells: how it spells flags, and when it last changed. */
  private void survey(Batch batch) {
    List<SqlColumn> columns = plan.version();
    Stream.of(plan.current(), plan.inferred())
        .filter(Objects::nonNull)
        .forEach(flag -> flag.notice(batch.column(columns.indexOf(flag.column()))));
    if (plan.dates() != null && plan.closesAbsent()) {
      int from = plan.values().size();
      HistoryTime end =
          plan.dates().readEnd(latest(batch, columns, from + 1, HistoryTime.BEGINNING));
      latestChange = latest(batch, columns, from, latestChange.isBefore(end) ? end : latestChange);
    }
  }

  /** The latest of a time and a column's times, leaving out those that mean "no end". */
  private HistoryTime latest(
      Batch batch, List<SqlColumn> columns, int position, HistoryTime soFar) {
    HistoryDates dates = requireNonNull(plan.dates());
    HistoryDates.Times times = dates.read(batch.column(position), columns.get(position).name());
    HistoryTime latest = soFar;
    for (int row = 0; row < batch.size(); row++) {
      HistoryTime time = times.get(row, HistoryTime.BEGINNING);
      if (latest.isBefore(time) && !dates.isOpen(time) && !dates.looksOpen(time)) {
        latest = time;
      }
    }
    return latest;
  }

  private HistoryComparison.Snapshot snapshot() {
    HistoryTime time = latestRow != null ? latestRow : plan.effective();
    String unknownKeys =
        staged.rejections().snapshotRefusal(keptKeys, "deletes: close could close");
    String empty =
        "the input is empty, and deletes: close would close every member of "
            + plan.table().name().name();
    if (time == null) {
      return new HistoryComparison.Snapshot(
          HistoryTime.END,
          false,
          unknownKeys != null
              ? unknownKeys
              : empty
                  + ", with no row to say when; if that is meant, make effective a :parameter and set allow_empty: true");
    }
    boolean isRefused = latestRow == null && !plan.allowsEmpty();
    return new HistoryComparison.Snapshot(
        time,
        time.isBefore(latestChange),
        isRefused && unknownKeys == null
            ? empty + "; set allow_empty: true if that is meant"
            : unknownKeys);
  }
}
