package dev.keyway.jdbc.history;

import dev.keyway.data.KeywayException;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Sequences;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.TemporaryTable;
import dev.keyway.jdbc.member.MemberInsert;
import dev.keyway.jdbc.sql.DialectFeature;
import dev.keyway.jdbc.sql.JoinedUpdate;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.Table;
import dev.keyway.jdbc.write.StampedInsert;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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

  /** The {@code insert_only} columns of an inferred member, which has had no row to give them. */
  static final int COMPLETES = 8;

  /** Marks a version that becomes current. It is the highest bit, so those are updated last. */
  static final int OPENS = 16;

  static final int ALL_PARTS = ENDS | TRACKED | OVERWRITTEN | COMPLETES | OPENS;

  private final HistoryPlan plan;
  private final Dialect dialect;
  private final String table;
  private final List<SqlColumn> version;
  private final TemporaryTable inserts;
  private final TemporaryTable updates;
  private final Path spillFolder;

  /** The new versions with the columns that they carry over, if there are such columns. */
  private final @Nullable TemporaryTable completed;

  /** Makes the temporary tables. It is DDL: see {@code TableLoad#prepare}. */
  HistoryStatements(Session session, HistoryPlan plan, Path spillFolder) throws SQLException {
    this.plan = plan;
    this.spillFolder = spillFolder;
    dialect = session.dialect();
    table = plan.table().name().sql(dialect);
    version = plan.version();
    inserts = TemporaryTable.create(session, plan.table().name(), plan.inserted());
    updates = TemporaryTable.create(session, plan.table().name(), plan.stored());
    int[] identity = IntStream.range(version.size(), plan.stored().size()).toArray();
    updates.index(session, identity);
    if (plan.carried().isEmpty()) {
      completed = null;
    } else {
      inserts.index(session, identity);
      completed = TemporaryTable.create(session, plan.table().name(), versionAndCarried());
    }
  }

  private List<SqlColumn> versionAndCarried() {
    return Stream.concat(version.stream(), plan.carried().keySet().stream()).toList();
  }

  void apply(Session session, HistoryChanges changes) throws SQLException {
    boolean hasInserts = changes.inserts().size() > 0;
    if (hasInserts) {
      inserts.load(session, changes.inserts().rows());
      carryOver(session);
    }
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
    if (hasInserts) {
      insert(session, Objects.requireNonNullElse(completed, inserts));
    }
  }

  /**
   * The values stay in the database, so they may be of any type. It comes before the updates, which
   * may change the columns by which a version is found.
   */
  private void carryOver(Session session) throws SQLException {
    if (completed == null) {
      return;
    }
    String select =
        "SELECT "
            + String.join(", ", inserts.columns(0, version.size()))
            + ", %s, "
            + inserts.number()
            + " FROM "
            + inserts.from();
    String copied =
        plan.carried().keySet().stream()
            .map(column -> table + "." + dialect.quote(column.name()))
            .collect(Collectors.joining(", "));
    completed.insert(
        session, Sql.of(select.formatted(copied), " JOIN ", table, " ON ", join(inserts)));
    completed.insert(
        session,
        Sql.of(
            select.formatted(String.join(", ", plan.carried().values())),
            " WHERE ",
            inserts.column(version.size()),
            " IS NULL"));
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
    if ((parts & COMPLETES) != 0) {
      columns.addAll(plan.completedOnly());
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
            join(updates),
            copied,
            JoinedUpdate.stamps(dialect, plan.mapping().onUpdate()),
            Sql.of(updates.number() + " = " + parts));

    boolean changesIdentity = !Collections.disjoint(columns, plan.identity());
    return changesIdentity && dialect.has(DialectFeature.FIXED_JOIN_COLUMNS)
        ? update.withMergeByRowId()
        : dialect.update(update);
  }

  /** Joins each change to the row that it was read from. */
  private String join(TemporaryTable changes) {
    StringJoiner conditions = new StringJoiner(" AND ");
    List<SqlColumn> identity = plan.identity();
    Set<String> neverNull = new HashSet<>(SqlColumn.schema(version).select(plan.key()).names());
    neverNull.addAll(plan.table().schema().select(plan.table().primaryKey()).names());
    for (int i = 0; i < identity.size(); i++) {
      SqlColumn column = identity.get(i);
      String left = table + "." + dialect.quote(column.name());
      String right = changes.column(version.size() + i);
      String equal = dialect.identical(column, left, right);
      boolean mayBeNull = column.nullable() && !neverNull.contains(column.name());
      conditions.add(
          mayBeNull ? "(%s OR %s IS NULL AND %s IS NULL)".formatted(equal, left, right) : equal);
    }
    return conditions.toString();
  }

  /** New versions go in by key and then by time, whatever the order of the input. */
  private void insert(Session session, TemporaryTable rows) throws SQLException {
    StringJoiner order = new StringJoiner(", ");
    for (int position : plan.key()) {
      order.add(
          version.get(position).type().isText()
              ? dialect.exactly(rows.column(position))
              : rows.column(position));
    }
    order.add(rows.number());
    Map<SqlColumn, Sql> stamps = new LinkedHashMap<>(plan.mapping().onInsert());
    stamps.keySet().removeAll(plan.carried().keySet());
    List<SqlColumn> numbered = new ArrayList<>(plan.values());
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
      numbered.add(generated);
      // The numbering needs an INSERT of a query, even if that leaves gaps in some identity.
      target = target.map(column -> column.withFill(SqlColumn.Fill.DEFAULT));
    }
    new StampedInsert(target, versionAndCarried(), stamps, Map.of())
        .run(session, rows, order.toString(), spillFolder);
    Sequences.advance(session, plan.table(), numbered);
  }
}
