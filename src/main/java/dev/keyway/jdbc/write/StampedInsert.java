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
 * An INSERT of a temporary table's rows.
 *
 * @param columns those that the temporary table starts with
 * @param stamps the SQL that further columns get
 */
public record StampedInsert(Table table, List<SqlColumn> columns, Map<SqlColumn, Sql> stamps) {
  /** Inserts the rows in the order of some expressions. */
  public void run(Session session, TemporaryTable rows, String order, Path spillFolder)
      throws SQLException {
    Dialect dialect = session.dialect();
    String name = table.name().sql(dialect);
    List<Object> values = new ArrayList<>(rows.columns(0, columns.size()));
    Sql from = Sql.of(" FROM ", rows.from(), " ORDER BY ", order);
    if (dialect.has(DialectFeature.SKIPS_IDENTITIES)
        && Dialect.hasIdentity(table.columns())
        && !Dialect.hasIdentity(columns)) {
      try (SpillFile file = new SpillFile(SqlColumn.schema(columns), spillFolder)) {
        session.read(Sql.of("SELECT ", Sql.join(", ", values), from), columns, file::add);
        new ValuesLoader(columns, stamps).load(session, name, file.rows());
      }
      return;
    }
    values.addAll(stamps.values());
    List<SqlColumn> all = Stream.concat(columns.stream(), stamps.keySet().stream()).toList();
    session.update(dialect.insert(name, all, Sql.of("SELECT ", Sql.join(", ", values), from)));
  }
}
