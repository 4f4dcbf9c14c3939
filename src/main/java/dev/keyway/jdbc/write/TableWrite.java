package dev.keyway.jdbc.write;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.data.Variables;
import dev.keyway.io.Part;
import dev.keyway.io.Sink;
import dev.keyway.jdbc.Catalog;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.sql.TableName;
import dev.keyway.jdbc.sql.UserSql;
import dev.keyway.spill.Batches;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A write to a table, in any mode. */
public final class TableWrite implements DatabaseWrite {
  private final Database database;
  private final TableName target;
  private final String server;
  private final Sink sink;
  private final Function<List<Part>, TableLoad> publisher;
  private final @Nullable WritePlan existing;

  private TableWrite(
      Database database,
      TableName target,
      String server,
      Sink sink,
      Function<List<Part>, TableLoad> publisher,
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
    checkCombination(settings);
    return plan(
        db,
        settings,
        input,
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
      Supplier<Schema> newColumns,
      WritePlan.Planner planner) {
    return db.plan(
        "write to " + settings.table(),
        session -> {
          Catalog catalog = session.dialect().catalog(session);
          if (settings.create() && catalog.find(settings.table()) == null) {
            TableName name = catalog.place(settings.table());
            Schema columns = newColumns.get();
            return new TableWrite(
                db,
                name,
                catalog.server(),
                Sink.batches(),
                parts ->
                    new NewTable(
                        settings.table(),
                        name,
                        columns,
                        planner,
                        Batches.staged(parts, input),
                        Batches.count(parts)),
                null);
          }
          TableName name = catalog.require(settings.table(), " To make it, set create: true.");
          WritePlan plan = planner.plan(session, catalog.describe(name));
          return new TableWrite(db, name, catalog.server(), plan.sink(), plan::publication, plan);
        });
  }

  public static void checkCombination(TableSettings settings) {
    TableSettings.Mode mode = settings.mode();
    String name = "mode: " + mode.name().toLowerCase(Locale.ROOT);
    if (mode.isKeyed() && settings.key().isEmpty()) {
      throw KeywayException.invalid(
          name + " needs a key: the columns that find a row in the table");
    }
    if (!mode.isKeyed() && !(settings.key().isEmpty() && settings.onUpdate().isEmpty())) {
      throw KeywayException.invalid(
          (settings.key().isEmpty() ? "on_update" : "key")
              + " does nothing with "
              + name
              + "; use mode: update or upsert");
    }
    if (mode == TableSettings.Mode.APPEND && settings.where() != null) {
      throw KeywayException.invalid(
          "where does nothing with " + name + "; use mode: replace, or a filter step");
    }
    if (mode == TableSettings.Mode.UPDATE && !settings.onInsert().isEmpty()) {
      throw KeywayException.invalid("on_insert does nothing with " + name + "; use mode: upsert");
    }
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
  public TableLoad publication(List<Part> parts) {
    return publisher.apply(parts);
  }
}
