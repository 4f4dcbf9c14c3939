package dev.keyway.jdbc.dialect.postgres;

import dev.keyway.data.Column;
import dev.keyway.data.Value;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.spill.Batches;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Checks the foreign keys of a load once for each key. PostgreSQL's own triggers run a query for
 * each row and constraint, which is most of the time that a fact table takes to load.
 *
 * <p>It locks the parent rows as those triggers do, so they stay until the commit. The load may
 * then go without triggers. In any doubt it says no, and PostgreSQL checks and reports as usual.
 */
final class ForeignKeyCheck {
  private static final int LEAST_ROWS = 10_000;
  private static final int KEYS_A_QUERY = 1 << 18;

  /**
   * Each trigger that an insert fires, with the column, parent and parent's column that it checks.
   * They are NULL unless it is that of a foreign key of one whole number.
   */
  private static final String TRIGGERS =
      """
      SELECT child.attname, confrelid::regclass, quote_ident(parent.attname), confrelid
      FROM pg_trigger LEFT JOIN (pg_constraint k
          JOIN pg_class p ON p.oid = confrelid AND relkind = 'r' AND NOT relrowsecurity
          JOIN pg_attribute child ON child.attrelid = conrelid AND conkey = ARRAY[child.attnum]
          JOIN pg_attribute parent ON parent.attrelid = confrelid AND confkey = ARRAY[parent.attnum])
        ON k.oid = tgconstraint AND tgenabled = 'O' AND tgfoid = '"RI_FKey_check_ins"'::regproc
          AND ARRAY[child.atttypid, parent.atttypid] <@ '{int2,int4,int8}'::regtype[]::oid[]
          AND has_table_privilege(confrelid, 'SELECT') AND has_table_privilege(confrelid, 'UPDATE')
          AND has_schema_privilege(relnamespace, 'USAGE')
      WHERE tgtype & 4 <> 0 AND tgenabled <> 'D' AND tgrelid =\s""";

  /**
   * An ordinary table, whose triggers are on, and whose inserts call no function of the user's.
   * Such a function might write to a table that needs its triggers.
   */
  private static final String IS_PLAIN =
      """
      ::text::regclass AND relkind = 'r' AND has_table_privilege(c.oid, 'INSERT')
        AND current_setting('session_replication_role') = 'origin'
        AND NOT EXISTS (SELECT FROM pg_attribute JOIN pg_type t ON t.oid = atttypid WHERE attrelid = c.oid AND typtype = 'd')
        AND NOT EXISTS (SELECT FROM pg_depend own JOIN pg_depend used USING (classid, objid)
          WHERE own.refobjid = c.oid AND classid IN ('pg_attrdef'::regclass, 'pg_constraint'::regclass)
            AND used.refclassid IN ('pg_proc'::regclass, 'pg_operator'::regclass))
        AND\s""";

  private final Session session;
  private final List<Parent> parents;
  private boolean lacksKey;

  /** What one of the loaded columns refers to, and those of its keys that are yet to be found. */
  private record Parent(int column, String table, String key, String oid, LongSet keys) {}

  private ForeignKeyCheck(Session session, List<Parent> parents) {
    this.session = session;
    this.parents = parents;
  }

  /** Locks the parents of so many rows, and says whether triggers have nothing left to do. */
  static boolean lockParents(
      Session session, String table, List<SqlColumn> columns, Batches rows, long count)
      throws SQLException {
    if (count < LEAST_ROWS || parents(session, table, columns).isEmpty()) {
      return false;
    }
    // COPY would take this lock. Under it, nobody adds a trigger or a constraint.
    session.execute("LOCK TABLE ONLY " + table + " IN ROW EXCLUSIVE MODE");
    List<Parent> parents = parents(session, table, columns);
    return !parents.isEmpty() && new ForeignKeyCheck(session, parents).lockAll(rows);
  }

  /** Empty if any trigger does more than check a foreign key, or if they must stay on. */
  private static List<Parent> parents(Session session, String table, List<SqlColumn> columns)
      throws SQLException {
    List<String> names = SqlColumn.schema(columns).names();
    List<Parent> parents = new ArrayList<>();
    for (List<String> trigger :
        session.texts(Sql.of(TRIGGERS, Value.text(table), "::text::regclass"))) {
      int column = names.indexOf(trigger.get(0));
      if (column < 0) {
        return List.of();
      }
      parents.add(
          new Parent(
              column, trigger.get(1), trigger.get(2), trigger.get(3), new LongOpenHashSet()));
    }
    return !parents.isEmpty() && mayGoWithoutTriggers(session, table) ? parents : List.of();
  }

  private static boolean mayGoWithoutTriggers(Session session, String table) throws SQLException {
    String isAllowed =
        session.connection().getMetaData().getDatabaseMajorVersion() < 15
            ? "current_setting('is_superuser')::boolean"
            : "has_parameter_privilege('session_replication_role', 'SET')";
    String select = "SELECT count(*) FROM pg_class c WHERE oid = ";
    return session.count(Sql.of(select, Value.text(table), IS_PLAIN, isAllowed)) == 1;
  }

  private boolean lockAll(Batches rows) throws SQLException {
    rows.forEach(
        batch -> {
          for (Parent parent : parents) {
            note(batch.column(parent.column()), parent);
          }
        });
    for (Parent parent : parents) {
      lock(parent);
    }
    return !lacksKey;
  }

  private void note(Column keys, Parent parent) throws SQLException {
    for (int row = 0; row < keys.size(); row++) {
      if (!keys.isNull(row)) {
        parent.keys().add(keys.getLong(row));
      }
    }
    if (parent.keys().size() >= KEYS_A_QUERY) {
      lock(parent);
    }
  }

  /** Locks the rows of a parent's noted keys, and forgets those. */
  private void lock(Parent parent) throws SQLException {
    long[] keys = parent.keys().toLongArray();
    parent.keys().clear();
    if (lacksKey) {
      return;
    }
    Arrays.sort(keys);
    // Another table may have taken the parent's name by now.
    String query =
        "SELECT count(*) FROM (SELECT FROM unnest(?) u (k) JOIN ONLY %s p ON p.%s = u.k AND p.tableoid = %s FOR KEY SHARE OF p) found"
            .formatted(parent.table(), parent.key(), parent.oid());
    try (PreparedStatement statement = session.connection().prepareStatement(query)) {
      statement.setObject(1, keys);
      try (ResultSet found = statement.executeQuery()) {
        lacksKey = !found.next() || found.getLong(1) != keys.length;
      }
    }
  }
}
