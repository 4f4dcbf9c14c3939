package dev.keyway.jdbc.read;

import dev.keyway.jdbc.sql.TableName;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The tables that a source or a lookup's own SQL reads, as far as can be told without running it.
 */
public final class TablesRead implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String server;
  private final @Nullable TableName table;
  private final List<String> named;

  /**
   * Describes a table or a query.
   *
   * @param table null for a query
   * @param named the tables that a query names, as it spells them
   */
  TablesRead(String server, @Nullable TableName table, List<String> named) {
    this.server = server;
    this.table = table;
    this.named = named;
  }

  /** Whether a write goes to one of them, given its target and that table's id. */
  public boolean include(@Nullable TableName target, @Nullable String tableId) {
    return target != null && target.id(server).equals(tableId) && include(target);
  }

  /** Whether another source's table is one of them. False if that source is a query. */
  public boolean include(TablesRead other) {
    return other.table != null && other.server.equals(server) && include(other.table);
  }

  private boolean include(TableName other) {
    return table != null
        ? table.id(server).equals(other.id(server))
        : named.stream().anyMatch(other::mayBe);
  }
}
