package dev.keyway.jdbc.write;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Batch;
import dev.keyway.data.KeywayException;
import dev.keyway.io.Part;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.ResultReader;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.TemporaryTable;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.UserSql;
import dev.keyway.match.Keys;
import dev.keyway.spill.Batches;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Publishes an {@code append} or a {@code replace}. */
final class Insertion implements TableLoad {
  private final TablePlan plan;
  private final Batches rows;
  private final @Nullable List<Part> parts;
  private final long count;
  private final Map<String, Long> counts = new LinkedHashMap<>();
  private @Nullable NewRows newRows;
  private int loadedEarly;

  /** Starts to publish what the plan's sink staged. */
  Insertion(TablePlan plan, List<Part> parts) {
    this(plan, plan.rows(parts), parts, Batches.count(parts));
  }

  /** Starts to publish rows that have the plan's staged columns. */
  Insertion(TablePlan plan, Batches rows, long count) {
    this(plan, rows, null, count);
  }

  private Insertion(TablePlan plan, Batches rows, @Nullable List<Part> parts, long count) {
    this.plan = plan;
    this.rows = rows;
    this.parts = parts;
    this.count = count;
  }

  /** What is left once an {@link EarlyLoad} has done any deleting, and loaded the first parts. */
  static Insertion after(TablePlan plan, List<Part> parts, int loaded, long deleted) {
    Insertion rest = new Insertion(plan, parts);
    rest.loadedEarly = loaded;
    if (plan.replaces()) {
      rest.counts.put("deleted", deleted);
    }
    return rest;
  }

  @Override
  public void prepare(Session session) throws SQLException {
    newRows = new NewRows(session, plan);
  }

  @Override
  public boolean deletes() {
    return plan.replaces() && loadedEarly == 0;
  }

  @Override
  public void delete(Session session) throws SQLException {
    long deleted = plan.delete(session);
    if (deleted > 0 && count == 0 && !plan.settings().allowEmpty()) {
      throw KeywayException.failed(
          "the input is empty, and replace would delete %s %s of %s; set allow_empty: true if that is meant"
              .formatted(deleted, deleted == 1 ? "row" : "rows", plan.settings().table()));
    }
    counts.put("deleted", deleted);
  }

  @Override
  public Map<String, Long> load(Session session) throws SQLException {
    if (parts != null && plan.isDirect()) {
      plan.loader().loadStaged(session, plan.name(), parts.subList(loadedEarly, parts.size()));
    } else {
      requireNonNull(newRows).insert(session, rows);
    }
    if (plan.where() != null) {
      // Every row that met the condition was deleted, so those that meet it now are new.
      long outside = count - plan.countMeetingWhere(session);
      if (outside > 0) {
        throw KeywayException.failed(
            "%s of the %s new rows of %s %s outside where (%s)%s, so a rerun would not replace %s; filter the input, or widen where"
                .formatted(
                    outside,
                    count,
                    plan.settings().table(),
                    outside == 1 ? "is" : "are",
                    KeywayException.printable(String.valueOf(plan.settings().where())),
                    example(session),
                    outside == 1 ? "it" : "them"));
      }
    }
    counts.put("inserted", count);
    return counts;
  }

  /**
   * Rolls back, and finds a row outside the where for a message. It gives nothing if the where
   * needs more than the staged columns.
   */
  private String example(Session session) throws SQLException {
    session.connection().rollback();
    Dialect dialect = session.dialect();
    UserSql where = UserSql.one("where", requireNonNull(plan.settings().where()), dialect);
    List<SqlColumn> staged = plan.staged();
    List<SqlColumn> named =
        staged.stream().filter(column -> where.mentions(column.name())).toList();
    try {
      TemporaryTable copy = TemporaryTable.create(session, plan.table().name(), staged);
      if (parts != null && plan.isDirect() && plan.table().takesBulkLoads()) {
        copy.loadStaged(session, parts);
      } else {
        copy.load(session, TemporaryTable.numbered(rows));
      }
      String list =
          named.stream()
              .map(
                  column ->
                      copy.column(staged.indexOf(column)) + " AS " + dialect.quote(column.name()))
              .collect(Collectors.joining(", "));
      Sql outside =
          Sql.of(
              "SELECT * FROM (SELECT ",
              list,
              " FROM ",
              copy.from(),
              ") ",
              dialect.quote(plan.table().name().name()),
              " WHERE CASE WHEN ",
              requireNonNull(plan.where()),
              " THEN 0 ELSE 1 END = 1");
      try (PreparedStatement query = session.prepare(outside)) {
        query.setMaxRows(1);
        Batch found = new ResultReader(dialect, named).first(query.executeQuery(), 1);
        List<String> names = SqlColumn.schema(named).names();
        return found.size() == 0 ? "" : ", such as " + Keys.describe(names, found.texts(0));
      }
    } catch (SQLException cannotTell) {
      return "";
    }
  }
}
