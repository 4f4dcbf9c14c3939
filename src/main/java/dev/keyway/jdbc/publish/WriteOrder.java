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
 * The order in which a transaction's writes apply. It is the file's, except where foreign keys
 * demand another and that changes no result: deletions come first, from children to parents; then
 * loads, from parents to children; and last the deletions by key from parents, by when the loads
 * have pointed their children elsewhere.
 */
final class WriteOrder {
  private final Session session;
  private final Map<TableName, List<TableName>> parents = new HashMap<>();
  private final List<Action> actions = new ArrayList<>();

  /** A write on its way into the database. */
  record Entry(String step, @Nullable TableName table, TableLoad load) {}

  /** A write's deletions, or its inserts and updates. */
  record Action(Entry entry, boolean isDeletion) {}

  private WriteOrder(Session session) {
    this.session = session;
  }

  /** All that some writes do, in order. */
  static List<Action> of(Session session, List<Entry> writes) throws SQLException {
    WriteOrder order = new WriteOrder(session);
    List<Entry> group = new ArrayList<>();
    for (Entry write : writes) {
      if (group.stream().anyMatch(earlier -> mustFollow(write, earlier))) {
        order.add(group);
        group.clear();
      }
      group.add(write);
    }
    order.add(group);
    return order.actions;
  }

  private static boolean mustFollow(Entry write, Entry earlier) {
    return !earlier.load().mayMove()
        || !write.load().mayMove()
        || (Objects.equals(earlier.table(), write.table())
            && (write.load().deletes() || earlier.load().mayDeleteLast()));
  }

  /** Adds a group of writes that may pass each other. */
  private void add(List<Entry> group) throws SQLException {
    for (Entry write : group) {
      if (group.size() > 1 || write.load().mayDeleteLast()) {
        TableName table = requireNonNull(write.table());
        parents.put(table, session.dialect().catalog(session).parents(table));
      }
    }
    List<Entry> ordered = parentsFirst(group);
    List<Action> last = new ArrayList<>();
    for (int i = ordered.size() - 1; i >= 0; i--) {
      Entry write = ordered.get(i);
      if (write.load().deletes()) {
        boolean waits =
            write.load().mayDeleteLast()
                && group.stream().anyMatch(other -> refersTo(other, write));
        (waits ? last : actions).add(new Action(write, true));
      }
    }
    ordered.forEach(write -> actions.add(new Action(write, false)));
    actions.addAll(last);
  }

  /** Tables that point at each other keep the file's order. */
  private List<Entry> parentsFirst(List<Entry> writes) {
    List<Entry> waiting = new ArrayList<>(writes);
    List<Entry> ordered = new ArrayList<>();
    while (!waiting.isEmpty()) {
      Entry next =
          waiting.stream()
              .filter(
                  write ->
                      waiting.stream()
                          .noneMatch(
                              other ->
                                  !Objects.equals(other.table(), write.table())
                                      && refersTo(write, other)))
              .findFirst()
              .orElse(waiting.get(0));
      waiting.remove(next);
      ordered.add(next);
    }
    return ordered;
  }

  private boolean refersTo(Entry child, Entry parent) {
    return requireNonNull(parent.table()).isAmong(requireNonNull(parents.get(child.table())));
  }
}
