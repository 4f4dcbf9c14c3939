package dev.keyway.jdbc.member;

import dev.keyway.data.Batch;
import dev.keyway.data.Rejects;
import dev.keyway.jdbc.Session;
import java.io.Serializable;
import java.sql.SQLException;

/** Adds members to a table, whose lock the session holds. */
interface MemberWriter extends Serializable {
  /**
   * Adds one member for each row, in order.
   *
   * @param rows of the rule's input
   * @param values the same rows' {@link MemberSettings#values}
   */
  void write(Session session, Batch rows, Batch values) throws SQLException;

  /** Rejects the rows that {@link #write} is known to refuse. A procedure's rules are unknown. */
  default void screen(Batch rows, Batch values, Rejects rejects) {}
}
