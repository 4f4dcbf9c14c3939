package dev.keyway.jdbc.write;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Variables;
import dev.keyway.io.Part;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Loader;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.dialect.postgres.CopyLoader;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.Table;
import dev.keyway.jdbc.sql.UserSql;
import dev.keyway.jdbc.staging.StagingTable;
import dev.keyway.spill.Batches;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A write to a table that exists, checked against it.
 *
 * @param key positions among the mapping's columns
 * @param compared the positions of those that an update compares and copies
 * @param staging the table that workers load, if they load one
 */
public record TablePlan(
    Dialect dialect,
    Table table,
    TableSettings settings,
    ColumnMapping mapping,
    int[] key,
    int[] compared,
    @Nullable Sql where,
    ChangeFeed feed,
    List<String> notes,
    @Nullable StagingTable staging)
    implements WritePlan {
  static TablePlan of(
      Session session, Table table, TableSettings settings, Schema input, Variables variables)
      throws SQLException {
    Dialect dialect = session.dialect();
    dialect.requireTransactional(session, table);
    ColumnMapping mapping = ColumnMapping.of(session, table, settings, input, variables);
    ChangeFeed feed =
        ChangeFeed.of(settings, input, variables, mapping.columns(), mapping.inputs());
    UnmappedColumns unmapped = new UnmappedColumns(table, settings, mapping, input, feed::reads);
    if (settings.mode().inserts()) {
      unmapped.requireValues(session);
    }
    int[] key = mapping.positions("key", settings.key(), table, input);
    boolean writesValues = settings.mode() != TableSettings.Mode.DELETE;
    if (writesValues) {
      unmapped.refuseMisspellings();
    }
    int[] compared = mapping.updated(settings, table, input);
    if (settings.mode() == TableSettings.Mode.UPDATE && compared.length == 0) {
      throw KeywayException.invalid(
          "the input has no column of "
              + table.name().name()
              + " but its key, so there is nothing to update; map one with columns");
    }
    Sql where = UserSql.condition(settings.where(), dialect, variables);
    if (where != null) {
      dialect.describe(
          session, Sql.of("SELECT 1 FROM ", table.name().sql(dialect), Sql.where(where)));
    }
    mapping.checkStamps(session, table);
    restarts(dialect, table, settings);
    List<String> notes = writesValues ? unmapped.notes(Set.of()) : List.of();
    return new TablePlan(
        dialect, table, settings, mapping, key, compared, where, feed, notes, null);
  }

  String name() {
    return table.name().sql(dialect);
  }

  boolean replaces() {
    return settings.mode() == TableSettings.Mode.REPLACE;
  }

  /** Deletes the rows that a {@code replace} replaces, and returns how many there were. */
  long delete(Session session) throws SQLException {
    long deleted = session.update(Sql.of("DELETE FROM ", name(), Sql.where(where)));
    for (String restart : restarts(dialect, table, settings)) {
      session.execute(restart);
    }
    return deleted;
  }

  /** The statements for {@code restart_identity}. Throws if the database has none. */
  private static List<String> restarts(Dialect dialect, Table table, TableSettings settings) {
    return table.columns().stream()
        .filter(
            column ->
                settings.insert().restartIdentity() && column.fill() == SqlColumn.Fill.IDENTITY)
        .map(
            column ->
                dialect
                    .restartIdentity(table.name(), column)
                    .orElseThrow(
                        () ->
                            KeywayException.invalid(
                                "this database cannot restart an identity within a transaction; remove restart_identity, and TRUNCATE the table in before")))
        .toList();
  }

  long countMeetingWhere(Session session) throws SQLException {
    return session.count(Sql.of("SELECT COUNT(*) FROM ", name(), Sql.where(where)));
  }

  /** Refuses to let an empty input delete rows, unless that is allowed. */
  void checkEmptyInput(String setting, long deleted) {
    if (deleted > 0 && !settings.allowEmpty()) {
      throw KeywayException.failed(
          "the input is empty, and %s would delete %s %s of %s; set allow_empty: true if that is meant"
              .formatted(setting, deleted, deleted == 1 ? "row" : "rows", settings.table()));
    }
  }

  /** Whether the table's primary key finds the rows that have a key. */
  boolean isKeyedByPrimaryKey() {
    return table.primaryKey().length > 0
        && SqlColumn.select(mapping.columns(), key)
            .containsAll(SqlColumn.select(table.columns(), table.primaryKey()));
  }

  /** Whether new rows go straight into the table, and not through a temporary one. */
  boolean isDirect() {
    return mapping.forNulls().isEmpty()
        && mapping.onInsert().entrySet().stream()
            .allMatch(
                stamp -> stamp.getKey().nullable() && stamp.getValue().equals(Sql.of("NULL")));
  }

  /**
   * The columns of the staged rows: the mapping's, and in a direct load those that are left NULL.
   */
  List<SqlColumn> staged() {
    return isDirect() && settings.mode().inserts()
        ? Stream.concat(mapping.columns().stream(), mapping.onInsert().keySet().stream()).toList()
        : mapping.columns().stream()
            .map(column -> mapping.forNulls().containsKey(column) ? column.allowingNull() : column)
            .toList();
  }

  StampedInsert stampedInsert() {
    return new StampedInsert(table, mapping.columns(), mapping.onInsert(), mapping.forNulls());
  }

  /**
   * The same write through a staging table, if it is one that can use it.
   *
   * @param onlyIfQuicker whether to leave it as it is where the launcher's own load was measured to
   *     be quicker
   */
  TablePlan withStaging(Session session, boolean onlyIfQuicker) throws SQLException {
    Loader loader = dialect.loader(mapping.columns());
    // The launcher would copy such rows to a temporary table, and insert them from there.
    boolean isQuicker = !isDirect() && loader instanceof CopyLoader;
    if (settings.mode().isKeyed()
        || !StagingTable.canBeLoaded(loader)
        || (onlyIfQuicker && !isQuicker)) {
      return this;
    }
    StagingTable beside = StagingTable.beside(session, table.name(), staged());
    return new TablePlan(
        dialect, table, settings, mapping, key, compared, where, feed, notes, beside);
  }

  Loader loader() {
    return dialect.loader(table, staged());
  }

  /** Loads parts that its sink staged straight into the table. */
  void load(Session session, List<Part> parts) throws SQLException {
    loader().loadDestination(session, name(), sink().read(parts), Batches.count(parts));
  }

  @Override
  public TableSink sink() {
    return new TableSink(
        mapping.inputs(),
        staged(),
        settings.mode() == TableSettings.Mode.UPSERT ? key : new int[0],
        feed);
  }

  @Override
  public TableLoad publication(StagedRows staged) {
    return publication(staged, sink().read(staged.parts()));
  }

  @Override
  public TableLoad publication(StagedRows staged, Schema input) {
    TableSink sink = sink();
    return publication(staged, staged.read(input).map(batch -> sink.convert(batch, Rejects.FAIL)));
  }

  private TableLoad publication(StagedRows staged, Batches rows) {
    return switch (settings.mode()) {
      case APPEND, REPLACE -> new Insertion(this, staged, rows);
      case DELETE -> new Deletion(this, staged, rows);
      default -> new Upsert(this, staged, rows);
    };
  }
}
