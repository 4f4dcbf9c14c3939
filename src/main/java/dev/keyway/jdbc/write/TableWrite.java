package dev.keyway.jdbc.write;

import dev.keyway.data.Schema;
import dev.keyway.data.Variables;
import dev.keyway.io.Sink;
import dev.keyway.jdbc.Catalog;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.sql.TableName;
import dev.keyway.jdbc.sql.UserSql;
import dev.keyway.jdbc.staging.StagingTable;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A write to a table, in any mode. */
public final class TableWrite implements DatabaseWrite {
  private final Database database;
  private final TableName target;
  private final String server;
  private final Sink sink;
  private final Function<StagedRows, TableLoad> publisher;
  private final @Nullable WritePlan existing;

  private TableWrite(
      Database database,
      TableName target,
      String server,
      Sink sink,
      Function<StagedRows, TableLoad> publisher,
      @Nullable WritePlan existing) {
    this.existing = existing;
    this.database = database;
    this.target = target;
    this.server = server;
    this.sink = sink;
    this.publisher = publisher;
  }

  /**
   * Checks the settings against the table. Changes nothing: a missing table is made on publishing.
   */
  public static TableWrite plan(
      Database db, TableSettings settings, Schema input, Variables variables) {
    settings.checkCombination();
    return plan(
        db,
        settings,
        input,
        variables,
        () -> {
          Schema columns = NewTable.columns(settings, input);
          UserSql.condition(settings.where(), db.dialect(), variables);
          return columns;
        },
        (session, table) -> TablePlan.of(session, table, settings, input, variables));
  }

  /**
   * Plans now if the table exists, and otherwise once it is made.
   *
   * @param newColumns gives the columns of a table that must be made, and checks what it can
   */
  public static TableWrite plan(
      Database db,
      TableSettings settings,
      Schema input,
      Variables variables,
      Supplier<Schema> newColumns,
      WritePlan.Planner planner) {
    return db.plan(
        "write to " + settings.table(),
        session -> {
          Catalog catalog = session.dialect().catalog(session);
          if (settings.create() && catalog.find(settings.table()) == null) {
            TableName name = catalog.place(settings.table());
            Schema columns = newColumns.get();
            ChangeFeed.of(settings, input, variables, List.of(), new int[0]);
            return new TableWrite(
                db,
                name,
                catalog.server(),
                Sink.batches(),
                staged -> new NewTable(settings.table(), name, columns, planner, input, staged),
                null);
          }
          TableName name = catalog.require(settings.table(), " To make it, set create: true.");
          WritePlan plan = planner.plan(session, catalog.describe(name));
          return new TableWrite(db, name, catalog.server(), plan.sink(), plan::publication, plan);
        });
  }

  @Override
  public Database database() {
    return database;
  }

  @Override
  public Sink sink() {
    return sink;
  }

  @Override
  public String tableId() {
    return target.id(server);
  }

  @Override
  public TableName target() {
    return target;
  }

  @Override
  public @Nullable EarlyLoad early() {
    return existing instanceof TablePlan plan ? EarlyLoad.of(database, plan) : null;
  }

  @Override
  public DatabaseWrite withStagingTable(boolean onlyIfQuicker) {
    if (!(existing instanceof TablePlan plan)) {
      return this;
    }
    TablePlan staged =
        database.plan(
            "write to " + target.name(), session -> plan.withStaging(session, onlyIfQuicker));
    return new TableWrite(database, target, server, staged.sink(), staged::publication, staged);
  }

  @Override
  public @Nullable StagingTable stagingTable() {
    return existing instanceof TablePlan plan ? plan.staging() : null;
  }

  @Override
  public TableLoad publication(StagedRows staged) {
    return publisher.apply(staged);
  }

  @Override
  public List<String> notes() {
    return existing == null ? List.of() : existing.notes();
  }
}
