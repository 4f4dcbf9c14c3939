package dev.keyway.jdbc.write;

import dev.keyway.io.Sink;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.sql.TableName;
import dev.keyway.jdbc.staging.StagingTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A write that workers stage and a {@code Transaction} publishes. It lives in the launcher. */
public interface DatabaseWrite {
  Database database();

  /** Stages rows for {@link #publication}. */
  Sink sink();

  /** As {@code DatabaseSource#tableId} gives it, or null if the table is not known. */
  @Nullable String tableId();

  /** The table to lock, or null if it is not known. For this package's use. */
  @Nullable TableName target();

  /** A way to load its first parts while the job runs, if there is one. */
  default @Nullable EarlyLoad early() {
    return null;
  }

  /**
   * The same write through a {@link #stagingTable}, if it can use one.
   *
   * @param onlyIfQuicker whether to do without one where that was measured to be quicker
   */
  default DatabaseWrite withStagingTable(boolean onlyIfQuicker) {
    return this;
  }

  /** The table that workers should copy its parts to, or null. */
  default @Nullable StagingTable stagingTable() {
    return null;
  }

  /** Starts to publish what the sink staged. For this package's use. */
  TableLoad publication(StagedRows staged);

  /** For the plan and the summary: the columns that it ignores, and those that it does not fill. */
  default List<String> notes() {
    return List.of();
  }
}
