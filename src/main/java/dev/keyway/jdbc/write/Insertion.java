package dev.keyway.jdbc.write;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Batch;
import dev.keyway.data.KeywayException;
import dev.keyway.io.Part;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.ResultReader;
import dev.keyway.jdbc.Sequences;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.TemporaryTable;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.UserSql;
import dev.keyway.jdbc.staging.StagingTable;
import dev.keyway.match.Keys;
import dev.keyway.spill.Batches;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Publishes an {@code append} or a {@code replace}. */
final class Insertion implements TableLoad {
  private final TablePlan plan;
  private final Batches rows;
  private final StagedRows staged;

  private @Nullable NewRows newRows;

  /** The parts that an {@link EarlyLoad} has left, if there was one. */
  private @Nullable List<Part> rest;

  private long deleted;
  private boolean isFromStagingTable;

  /** Starts to publish rows that have the plan's staged columns. */
  Insertion(TablePlan plan, StagedRows staged, Batches rows) {
    this.plan = plan;
    this.staged = staged;
    this.rows = rows;
  }

  /** Takes over from an {@link EarlyLoad} that has done any deleting, and left these parts. */
  Insertion after(List<Part> left, long deletedEarly) {
    rest = left;
    deleted = deletedEarly;
    return this;
  }

  @Override
  public void prepare(Session session) throws SQLException {
    newRows = new NewRows(session, plan, staged.spillFolder());
  }

  @Override
  public boolean deletes() {
    return plan.replaces() && rest == null;
  }

  @Override
  public void delete(Session session) throws SQLException {
    deleted = plan.delete(session);
  }

  @Override
  public Map<String, Long> counts() {
    Map<String, Long> counts = new LinkedHashMap<>();
    if (plan.replaces()) {
      counts.put("deleted", deleted);
    }
    counts.put("inserted", staged.count());
    if (isFromStagingTable) {
      counts.put("staged by workers", staged.count());
    }
    return counts;
  }

  @Override
  public void load(Session session) throws SQLException {
    long count = staged.count();
    staged.rejections().checkReplace(plan.settings().table(), deleted, count);
    if (count == 0) {
      plan.checkEmptyInput("replace", deleted);
    }
    if (rest != null) {
      plan.load(session, rest);
    } else if (!insertFromStagingTable(session)) {
      requireNonNull(newRows).insert(session, rows, count);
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
    if (count > 0) {
      Sequences.advance(session, plan.table(), plan.mapping().columns());
    }
  }

  /**
   * Returns false, having changed nothing, if the workers have not loaded one with exactly the
   * rows.
   */
  private boolean insertFromStagingTable(Session session) throws SQLException {
    StagingTable staging = plan.staging();
    List<Part> parts = staged.parts();
    if (staging == null) {
      return false;
    }
    if (!staging.holds(session, parts)) {
      LoggerFactory.getLogger(Insertion.class)
          .info(
              "The launcher loads {} itself, since no staging table holds exactly its rows",
              plan.settings().table());
      return false;
    }
    Dialect dialect = session.dialect();
    long inserted =
        plan.stampedInsert()
            .run(
                session,
                staging.values(dialect).subList(0, plan.mapping().columns().size()),
                staging.inOrder(dialect, parts),
                staged.spillFolder());
    // A trigger may change the count, and so may a lost worker that was still at work.
    if (inserted != staged.count() && !staging.holds(session, parts)) {
      throw KeywayException.failed(
          "the staging table "
              + staging.name().name()
              + " changed while it was published; run again");
    }
    isFromStagingTable = true;
    return true;
  }

  /**
   * Rolls back, and finds a row outside the where for a message. It gives nothing if the where
   * needs more than the staged columns.
   */
  private String example(Session session) throws SQLException {
    session.connection().rollback();
    Dialect dialect = session.dialect();
    UserSql where = UserSql.one("where", requireNonNull(plan.settings().where()), dialect);
    List<SqlColumn> columns = plan.staged();
    List<SqlColumn> named =
        columns.stream().filter(column -> where.mentions(column.name())).toList();
    try {
      TemporaryTable copy = TemporaryTable.create(session, plan.table().name(), columns);
      copy.load(session, TemporaryTable.numbered(rows));
      String list =
          named.stream()
              .map(
                  column ->
                      copy.column(columns.indexOf(column)) + " AS " + dialect.quote(column.name()))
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
