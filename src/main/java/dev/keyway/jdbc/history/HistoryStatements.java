package dev.keyway.jdbc.history;

import dev.keyway.data.KeywayException;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.TemporaryTable;
import dev.keyway.jdbc.member.MemberInsert;
import dev.keyway.jdbc.sql.DialectFeature;
import dev.keyway.jdbc.sql.JoinedUpdate;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.Table;
import dev.keyway.jdbc.write.ColumnMapping;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/**
 * Applies a history's changes through temporary tables: one UPDATE for each combination of columns
 * that change, then one INSERT. Each row is updated at most once, and only in those columns. No
 * statement leaves a key with two open versions, so unique indexes hold throughout.
 */
final class HistoryStatements {
  /** The end of a version, and its current flag. */
  static final int ENDS = 1;

  /** The tracked columns, and the inferred flag. */
  static final int TRACKED = 2;

  static final int OVERWRITTEN = 4;

  /** Marks a version that becomes current. It is the highest bit, so those are updated last. */
  static final int OPENS = 8;

  static final int ALL_PARTS = ENDS | TRACKED | OVERWRITTEN | OPENS;

  private final HistoryPlan plan;
  private final Dialect dialect;
  private final String table;
  private final List<SqlColumn> version;
  private final TemporaryTable inserts;
  private final TemporaryTable updates;

  /** Makes the temporary tables. It is DDL: see {@code TableLoad#prepare}. */
  HistoryStatements(Session session, HistoryPlan plan) throws SQLException {
    this.plan = plan;
    dialect = session.dialect();
    table = plan.table().name().sql(dialect);
    version = plan.version();
    inserts = TemporaryTable.create(session, plan.table().name(), version);
    updates = TemporaryTable.create(session, plan.table().name(), plan.stored());
    updates.index(session, IntStream.range(version.size(), plan.stored().size()).toArray());
  }

  void apply(Session session, HistoryChanges changes) throws SQLException {
    if (changes.updates().size() > 0) {
      updates.load(session, changes.updates().rows());
    }
    for (int parts = 1; parts <= ALL_PARTS; parts++) {
      long expected = changes.updates(parts);
      long found = expected == 0 ? 0 : session.update(update(parts));
      if (found != expected) {
        throw KeywayException.failed(
            "an update of %s found %s versions in place of %s; keep other programs from writing the table during a run, and give it a primary key"
                .formatted(plan.table().name().name(), found, expected));
      }
    }
    if (changes.inserts().size() > 0) {
      inserts.load(session, changes.inserts().rows());
      insert(session);
    }
  }

  private Sql update(int parts) {
    List<SqlColumn> columns = new ArrayList<>();
    if ((parts & ENDS) != 0) {
      Optional.ofNullable(plan.dates()).map(HistoryDates::to).ifPresent(columns::add);
      Optional.ofNullable(plan.current()).map(HistoryFlag::column).ifPresent(columns::add);
    }
    if ((parts & TRACKED) != 0) {
      columns.addAll(SqlColumn.select(version, plan.tracked()));
      Optional.ofNullable(plan.inferred()).map(HistoryFlag::column).ifPresent(columns::add);
    }
    if ((parts & OVERWRITTEN) != 0) {
      columns.addAll(SqlColumn.select(version, plan.overwritten()));
    }
    Map<String, String> copied = new LinkedHashMap<>();
    columns.forEach(
        column ->
            copied.put(dialect.quote(column.name()), updates.column(version.indexOf(column))));
    JoinedUpdate update =
        new JoinedUpdate(
            table,
            updates.from(),
            join(),
            copied,
            JoinedUpdate.stamps(dialect, plan.mapping().onUpdate()),
            Sql.of(updates.number() + " = " + parts));

    boolean changesIdentity = !Collections.disjoint(columns, plan.identity());
    return changesIdentity && dialect.has(DialectFeature.FIXED_JOIN_COLUMNS)
        ? update.withSubqueries()
        : dialect.update(update);
  }

  /** Joins each change to the row that it was read from. */
  private String join() {
    StringJoiner conditions = new StringJoiner(" AND ");
    List<SqlColumn> identity = plan.identity();
    Set<String> neverNull = new HashSet<>(SqlColumn.schema(version).select(plan.key()).names());
    neverNull.addAll(plan.table().schema().select(plan.table().primaryKey()).names());
    for (int i = 0; i < identity.size(); i++) {
      SqlColumn column = identity.get(i);
      String left = table + "." + dialect.quote(column.name());
      String right = updates.column(version.size() + i);
      String equal = dialect.identical(column, left, right);
      boolean mayBeNull = column.nullable() && !neverNull.contains(column.name());
      conditions.add(
          mayBeNull ? "(%s OR %s IS NULL AND %s IS NULL)".formatted(equal, left, right) : equal);
    }
    return conditions.toString();
  }

  /** New versions go in by key and then by time, whatever the order of the input. */
  private void insert(Session session) throws SQLException {
    StringJoiner order = new StringJoiner(", ");
    for (int position : plan.key()) {
      order.add(
          version.get(position).type().isText()
              ? dialect.exactly(inserts.column(position))
              : inserts.column(position));
    }
    order.add(inserts.number());
    Map<SqlColumn, Sql> stamps = new LinkedHashMap<>(plan.mapping().onInsert());
    Table target = plan.table();
    SqlColumn generated = plan.generated();
    if (generated != null) {
      BigDecimal greatest =
          MemberInsert.nextNumbers(session, target, generated, 1)
              .getDecimal(0)
              .subtract(BigDecimal.ONE);
      stamps.put(
          generated,
          Sql.of(greatest.toPlainString() + " + ROW_NUMBER() OVER (ORDER BY " + order + ")"));
      // The numbering needs an INSERT of a query, even if that leaves gaps in some identity.
      target = target.map(column -> column.withFill(SqlColumn.Fill.DEFAULT));
    }
    new ColumnMapping(version, new int[0], stamps, Map.of(), Set.of())
        .insert(session, target, inserts, null, order.toString());
  }
}
