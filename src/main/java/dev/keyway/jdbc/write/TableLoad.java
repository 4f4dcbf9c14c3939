package dev.keyway.jdbc.write;

import dev.keyway.jdbc.Session;
import java.sql.SQLException;
import java.util.Map;

/**
 * One write's share of a transaction. Each method is called at most once, and in this order unless
 * it {@link #mayDeleteLast}.
 */
public interface TableLoad {
  /**
   * Makes the tables that it needs. It comes before any row changes, since DDL may commit, and it
   * may come before the lock, so it must read no rows.
   */
  default void prepare(Session session) throws SQLException {}

  /** Whether {@link #delete} does anything. */
  default boolean deletes() {
    return false;
  }

  /** Whether its deletions touch no row that it loads, so that they may follow the load. */
  default boolean mayDeleteLast() {
    return false;
  }

  /** Whether other writes may pass it, as foreign keys demand. */
  default boolean mayMove() {
    return true;
  }

  default void delete(Session session) throws SQLException {}

  /** Inserts and updates. */
  void load(Session session) throws SQLException;

  /** The counts of all that it did. */
  Map<String, Long> counts();
}
