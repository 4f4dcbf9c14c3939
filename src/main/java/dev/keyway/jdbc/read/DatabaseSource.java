package dev.keyway.jdbc.read;

import dev.keyway.data.Schema;
import dev.keyway.data.Variables;
import dev.keyway.io.Size;
import dev.keyway.io.Source;
import dev.keyway.io.Split;
import dev.keyway.jdbc.Catalog;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.Estimate;
import dev.keyway.jdbc.Selection;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.Table;
import dev.keyway.jdbc.sql.UserSql;
import dev.keyway.match.MatchRule;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A table or a query as a source. Rows are streamed, and a column of a type that Keyway cannot
 * carry matters only if it is read.
 */
public final class DatabaseSource implements Source {
  private final Selection selection;
  private final String server;
  private final List<String> namedTables;
  private final @Nullable SqlColumn partitionBy;
  private final @Nullable Snapshots snapshots;

  private DatabaseSource(
      Selection selection,
      String server,
      List<String> namedTables,
      @Nullable String partitionBy,
      @Nullable Snapshots snapshots) {
    this.snapshots = snapshots;
    this.selection = selection;
    this.server = server;
    this.namedTables = namedTables;
    this.partitionBy = partitionBy == null ? null : Partitions.column(selection, partitionBy);
  }

  /**
   * The rows of a table or a view.
   *
   * @param table {@code name} or {@code schema.name} in any case; a part may be in quotes or
   *     brackets
   * @param where SQL for the database, in which {@code :name} binds a variable
   * @param partitionBy a numeric or dated column by which to read in parallel
   */
  public static DatabaseSource table(
      Database db,
      String table,
      @Nullable String where,
      @Nullable String partitionBy,
      Variables variables) {
    Sql condition = UserSql.condition(where, db.dialect(), variables);
    return db.plan(
        "read " + table,
        session -> {
          Catalog catalog = session.dialect().catalog(session);
          Table found = catalog.describe(catalog.require(table, ""));
          Selection selection =
              new Selection(db, table, found.columns(), found, condition, null, true);
          if (condition != null) {
            session.dialect().describe(session, selection.select("", null));
          }
          return new DatabaseSource(selection, catalog.server(), List.of(), partitionBy, null);
        });
  }

  /** The rows of a query, in its own order unless it is partitioned. */
  public static DatabaseSource query(
      Database db, String sql, @Nullable String partitionBy, Variables variables) {
    return query(db, sql, partitionBy, variables, !db.isDryRun());
  }

  /**
   * The same.
   *
   * @param mayRun whether a procedure may be run to learn its columns
   */
  public static DatabaseSource query(
      Database db, String sql, @Nullable String partitionBy, Variables variables, boolean mayRun) {
    UserSql written = UserSql.one("query", sql, db.dialect()).withNames(variables);
    Sql bound = written.bind(variables);
    return db.plan(
        "run the query",
        session -> {
          Sql query = session.dialect().settle(session, bound);
          List<SqlColumn> columns = QueryColumns.of(session, query, mayRun);
          long names =
              columns.stream()
                  .map(column -> column.name().toLowerCase(Locale.ROOT))
                  .filter(name -> !name.isEmpty())
                  .distinct()
                  .count();
          boolean filterable = names == columns.size() && session.dialect().canNest(written);
          Selection selection =
              new Selection(
                  db, "the query on " + db.name(), columns, null, null, query, filterable);
          return new DatabaseSource(
              selection,
              session.dialect().catalog(session).server(),
              written.tables(),
              partitionBy,
              null);
        });
  }

  @Override
  public String name() {
    return selection.name();
  }

  @Override
  public Schema schema() {
    return SqlColumn.schema(selection.columns());
  }

  @Override
  public Size estimate(int[] columns) {
    requireSupported(columns);
    if (selection.callsProcedure()) {
      return Size.UNKNOWN;
    }
    return selection
        .database()
        .run("read " + name(), session -> Estimate.of(session, selection, columns));
  }

  @Override
  public OptionalLong expectedRows() {
    return selection.table() == null
        ? OptionalLong.empty()
        : OptionalLong.of(estimate(new int[0]).rows());
  }

  @Override
  public List<Split> splits(int[] columns, int parallelism) {
    requireSupported(columns);
    List<Split> parts =
        partitionBy == null || snapshots == null || parallelism < 2
            ? List.of()
            : Partitions.splits(selection, columns, partitionBy, parallelism, snapshots);
    return parts.isEmpty()
        ? List.of(new DatabaseSplit(selection, columns, null, name() + ", row"))
        : parts;
  }

  private void requireSupported(int[] columns) {
    SqlColumn.select(selection.columns(), columns).forEach(SqlColumn::requireSupported);
  }

  @Override
  public int[] order() {
    Table table = selection.table();
    return table == null ? new int[0] : table.primaryKey().clone();
  }

  /** The same rows from one query, and so in the database's own order. */
  public DatabaseSource unpartitioned() {
    return new DatabaseSource(selection, server, namedTables, null, null);
  }

  /**
   * The same, with a holder for the snapshot that its parts share. Without one it is read by one
   * query, since a row that changed between two parts could be lost or doubled.
   */
  public DatabaseSource sharing(Snapshots holder) {
    return new DatabaseSource(
        selection, server, namedTables, partitionBy == null ? null : partitionBy.name(), holder);
  }

  /** The connection that it reads through. */
  public Database database() {
    return selection.database();
  }

  /**
   * Equal for one table, however it is spelled and through whichever connection; null for a query.
   */
  public @Nullable String tableId() {
    Table table = selection.table();
    return table == null ? null : table.name().id(server);
  }

  /** Its table, or those that its query names. */
  public TablesRead tables() {
    Table table = selection.table();
    return new TablesRead(server, table == null ? null : table.name(), namedTables);
  }

  /**
   * Plans the {@code query} strategy.
   *
   * @param rule has at least one equality, and these columns as its reference
   */
  public KeyQuery byKeys(int[] columns, MatchRule rule) {
    return new KeyQuery(search(columns, rule));
  }

  /** The tables that a query names, as it spells them. */
  public List<String> namedTables() {
    return namedTables;
  }

  /** How to find rows by their keys, for a rule as in {@link #byKeys}. */
  public KeySearch search(int[] columns, MatchRule rule) {
    requireSupported(columns);
    return KeySearch.plan(selection, columns, rule);
  }
}
