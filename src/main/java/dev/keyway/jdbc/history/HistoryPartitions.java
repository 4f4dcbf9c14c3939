package dev.keyway.jdbc.history;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.KeywayException;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.spill.PartitioningSpiller;
import dev.keyway.spill.SpillFile;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.function.BiConsumer;

/** The input's rows and the table's, in {@link PartitioningSpiller} that pair up by key. */
final class HistoryPartitions implements AutoCloseable {
  private final HistoryPlan plan;
  private final long budget;
  private final PartitioningSpiller incoming;
  private final PartitioningSpiller stored;

  /**
   * Starts with no rows.
   *
   * @param budget the most bytes of a pair of shares
   */
  HistoryPartitions(HistoryPlan plan, long budget, Path spillFolder) {
    this(
        plan,
        budget,
        new PartitioningSpiller(SqlColumn.schema(plan.incoming()), plan.keys(), spillFolder),
        new PartitioningSpiller(SqlColumn.schema(plan.stored()), plan.keys(), spillFolder));
  }

  private HistoryPartitions(
      HistoryPlan plan, long budget, PartitioningSpiller incoming, PartitioningSpiller stored) {
    this.plan = plan;
    this.budget = budget;
    this.incoming = incoming;
    this.stored = stored;
  }

  void addIncoming(Batch rows) {
    incoming.add(rows);
  }

  /** Leaves out rows with a NULL in their key, which are no member's versions. */
  void addStored(Batch rows) {
    stored.add(rows);
  }

  /** Hands on each share's rows of the input and of the table, once. */
  void forEach(BiConsumer<Batch, Batch> consumer) throws SQLException {
    for (int share = 0; share < PartitioningSpiller.COUNT; share++) {
      try (SpillFile ours = incoming.get(share);
          SpillFile theirs = stored.get(share)) {
        if (ours.bytes() + theirs.bytes() <= budget) {
          consumer.accept(read(ours, plan.incoming()), read(theirs, plan.stored()));
        } else if (incoming.isDeepest()) {
          (ours.size() > 0 ? ours : theirs).rows().forEach(this::refuse);
        } else {
          try (PartitioningSpiller ourParts = incoming.divide(share);
              PartitioningSpiller theirParts = stored.divide(share)) {
            new HistoryPartitions(plan, budget, ourParts, theirParts).forEach(consumer);
          }
        }
      }
    }
  }

  private static Batch read(SpillFile file, List<SqlColumn> columns) throws SQLException {
    BatchBuilder all = new BatchBuilder(SqlColumn.schema(columns), Math.toIntExact(file.size()));
    file.rows().forEach(all::appendAll);
    return all.build();
  }

  private void refuse(Batch rows) {
    throw KeywayException.failed(
        "the rows and versions with %s take more than %s KB, which is too much of the heap for one key; check key, or raise -Xmx in KEYWAY_JAVA_OPTS"
            .formatted(plan.describe(rows, 0), budget >> 10));
  }

  @Override
  public void close() {
    incoming.close();
    stored.close();
  }
}
