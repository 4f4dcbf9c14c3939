package dev.keyway.jdbc.write;

import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.TemporaryTable;
import dev.keyway.jdbc.ValuesLoader;
import dev.keyway.jdbc.sql.DialectFeature;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.Table;
import dev.keyway.spill.SpillFile;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * An INSERT of the rows of a temporary or a staging table.
 *
 * @param columns those that the other table starts with
 * @param stamps the SQL that further columns get
 * @param forNulls the SQL that replaces a NULL in some of the first
 */
public record StampedInsert(
    Table table,
    List<SqlColumn> columns,
    Map<SqlColumn, Sql> stamps,
    Map<SqlColumn, String> forNulls) {
  /** Inserts the rows in the order of some expressions. */
  public void run(Session session, TemporaryTable rows, String order, Path spillFolder)
      throws SQLException {
    run(
        session,
        rows.columns(0, columns.size()),
        Sql.of(" FROM ", rows.from(), " ORDER BY ", order),
        spillFolder);
  }

  /** Whether the rows must pass through the launcher, so that no identity values are skipped. */
  private boolean readsBack(Dialect dialect) {
    return dialect.has(DialectFeature.SKIPS_IDENTITIES)
        && Dialect.hasIdentity(table.columns())
        && !Dialect.hasIdentity(columns);
  }

  /**
   * Inserts the rows of a query, given as its select list and what follows that, and counts them.
   */
  long run(Session session, List<String> selected, Sql from, Path spillFolder) throws SQLException {
    Dialect dialect = session.dialect();
    String name = table.name().sql(dialect);
    List<Object> values = new ArrayList<>(selected);
    forNulls.forEach(
        (column, fallback) -> {
          int position = columns.indexOf(column);
          values.set(position, dialect.orElse(selected.get(position), fallback));
        });
    if (readsBack(dialect)) {
      try (SpillFile file = new SpillFile(SqlColumn.schema(columns), spillFolder)) {
        session.read(Sql.of("SELECT ", Sql.join(", ", values), from), columns, file::add);
        new ValuesLoader(columns, stamps).load(session, name, file.rows());
        return file.size();
      }
    }
    values.addAll(stamps.values());
    List<SqlColumn> all = Stream.concat(columns.stream(), stamps.keySet().stream()).toList();
    return session.update(
        dialect.insert(name, all, Sql.of("SELECT ", Sql.join(", ", values), from)));
  }
}
