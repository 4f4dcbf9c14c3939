package dev.keyway.jdbc.history;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Rejects;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.write.ChangeFeed;
import dev.keyway.match.Comparison;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One share's rows of the input or of the table, ready to be compared by Keyway's rule. */
final class HistoryRows {
  private final HistoryPlan plan;
  private final Batch batch;
  private final Column[] compared;
  private final HistoryDates.@Nullable Times starts;
  private final HistoryDates.@Nullable Times ends;
  private final @Nullable Column current;
  private final @Nullable Column inferred;

  private HistoryRows(HistoryPlan plan, Batch batch, boolean isStored) {
    this.plan = plan;
    this.batch = batch;
    int position = plan.values().size();
    compared = new Column[position];
    Arrays.setAll(
        compared,
        i -> Comparison.of(batch.column(i).type()).prepare(batch.column(i), Rejects.FAIL));
    HistoryDates dates = plan.dates();
    List<SqlColumn> columns = isStored ? plan.version() : plan.staged();
    starts =
        dates == null || position == columns.size()
            ? null
            : dates.read(batch.column(position), columns.get(position++).name());
    ends =
        dates == null || !isStored
            ? null
            : dates.read(batch.column(position), columns.get(position++).name());
    current =
        plan.current() == null || !isStored ? null : plan.current().read(batch.column(position++));
    inferred =
        plan.inferred() == null || !isStored ? null : plan.inferred().read(batch.column(position));
  }

  /** Rows with the columns of {@link HistoryPlan#incoming}. */
  static HistoryRows incoming(HistoryPlan plan, Batch batch) {
    return new HistoryRows(plan, batch, false);
  }

  /** Rows with the columns of {@link HistoryPlan#stored}. */
  static HistoryRows stored(HistoryPlan plan, Batch batch) {
    return new HistoryRows(plan, batch, true);
  }

  Batch batch() {
    return batch;
  }

  /** When a row of the input takes effect. */
  HistoryTime effective(int row) {
    return starts == null ? requireNonNull(plan.effective()) : starts.get(row, HistoryTime.END);
  }

  /** What a row of the input says of its key. */
  ChangeFeed.Action action(int row) {
    return ChangeFeed.Action.of(batch, row);
  }

  boolean isDeletion(int row) {
    return action(row) == ChangeFeed.Action.DELETE;
  }

  /** Orders two rows of the table by the last column of their identity, the surrogate key. */
  int compareIdentities(int row, int other) {
    Column identity = batch.column(batch.width() - 1);
    return identity.isNull(row) || identity.isNull(other)
        ? Boolean.compare(identity.isNull(other), identity.isNull(row))
        : identity.compare(row, identity, other);
  }

  HistoryTime from(int row) {
    return starts == null ? HistoryTime.BEGINNING : starts.get(row, HistoryTime.BEGINNING);
  }

  /** Where a version ends. Without dates, one that is not current ends as it starts. */
  HistoryTime to(int row) {
    if (ends == null) {
      return isCurrent(row) || isInferred(row) ? HistoryTime.END : HistoryTime.BEGINNING;
    }
    HistoryTime end = ends.get(row, HistoryTime.END);
    if (end.isEnd()) {
      return end;
    }
    HistoryDates dates = requireNonNull(plan.dates());
    return dates.isOpen(end) ? end.asEnd() : dates.readEnd(end);
  }

  boolean isCurrent(int row) {
    return current != null && !current.isNull(row) && current.getBoolean(row);
  }

  boolean isInferred(int row) {
    return inferred != null && !inferred.isNull(row) && inferred.getBoolean(row);
  }

  /** Whether two rows agree in some of the values. */
  boolean agrees(int row, HistoryRows other, int otherRow, int[] positions) {
    for (int position : positions) {
      if (!compared[position].same(row, other.compared[position], otherRow)) {
        return false;
      }
    }
    return true;
  }

  String describe(int row) {
    return plan.describe(batch, row);
  }
}
