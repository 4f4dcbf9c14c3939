package dev.keyway.jdbc.publish;

import static java.util.Objects.requireNonNull;

import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.sql.TableName;
import dev.keyway.jdbc.write.TableLoad;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The order in which a transaction's writes apply. It is the file's, except that deletions come
 * first and parents are loaded before their children, as far as that changes no result.
 */
final class WriteOrder {
  /** A write on its way into the database. */
  record Entry(String step, @Nullable TableName table, TableLoad publication) {}

  private WriteOrder() {}

  /**
   * Groups of writes that apply one after another. Within a group, the deletions go from the last
   * write to the first, and then the loads from the first to the last.
   */
  static List<List<Entry>> groups(Session session, List<Entry> writes) throws SQLException {
    List<List<Entry>> groups = new ArrayList<>();
    List<Entry> group = new ArrayList<>();
    for (Entry write : writes) {
      boolean mustWait =
          group.stream()
              .anyMatch(
                  earlier ->
                      !earlier.publication().mayMove()
                          || !write.publication().mayMove()
                          || (write.publication().deletes()
                              && Objects.equals(earlier.table(), write.table())));
      if (mustWait) {
        groups.add(parentsFirst(session, group));
        group = new ArrayList<>();
      }
      group.add(write);
    }
    groups.add(parentsFirst(session, group));
    return groups;
  }

  /** Tables that point at each other keep the file's order. */
  private static List<Entry> parentsFirst(Session session, List<Entry> writes) throws SQLException {
    if (writes.size() < 2) {
      return writes;
    }
    Map<Entry, List<TableName>> parents = new HashMap<>();
    for (Entry write : writes) {
      parents.put(write, session.dialect().catalog(session).parents(requireNonNull(write.table())));
    }
    List<Entry> waiting = new ArrayList<>(writes);
    List<Entry> ordered = new ArrayList<>();
    while (!waiting.isEmpty()) {
      Entry next =
          waiting.stream()
              .filter(
                  write ->
                      waiting.stream()
                          .noneMatch(
                              other -> isParent(other, write, requireNonNull(parents.get(write)))))
              .findFirst()
              .orElse(waiting.get(0));
      waiting.remove(next);
      ordered.add(next);
    }
    return ordered;
  }

  private static boolean isParent(Entry other, Entry write, List<TableName> parents) {
    TableName table = requireNonNull(other.table());
    return !table.equals(write.table()) && table.isAmong(parents);
  }
}
