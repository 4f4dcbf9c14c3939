package dev.keyway.jdbc.write;

import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.TemporaryTable;
import dev.keyway.jdbc.sql.TableName;
import dev.keyway.spill.Batches;
import java.nio.file.Path;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Inserts rows into a plan's table in their order: directly, or with stamps by way of SQL. */
final class NewRows {
  private final TablePlan plan;
  private final Path spillFolder;
  private final @Nullable TemporaryTable temporary;

  /** May make a temporary table. It is DDL: see {@link TableLoad#prepare}. */
  NewRows(Session session, TablePlan plan, Path spillFolder) throws SQLException {
    this.plan = plan;
    this.spillFolder = spillFolder;
    temporary =
        plan.isDirect() && !needsOneStatement(session, plan)
            ? null
            : TemporaryTable.create(session, plan.table().name(), plan.staged());
  }

  /** An upsert's new rows may refer to each other in any order, which only one statement allows. */
  private static boolean needsOneStatement(Session session, TablePlan plan) throws SQLException {
    TableName table = plan.table().name();
    return plan.settings().mode().isKeyed()
        && table.isAmong(session.dialect().catalog(session).parents(table));
  }

  /** Inserts so many rows, which have the plan's staged columns. Call it at most once. */
  void insert(Session session, Batches rows, long count) throws SQLException {
    if (temporary == null) {
      plan.loader().loadDestination(session, plan.name(), rows, count);
    } else {
      temporary.load(session, TemporaryTable.numbered(rows));
      plan.stampedInsert().run(session, temporary, temporary.number(), spillFolder);
    }
  }
}
