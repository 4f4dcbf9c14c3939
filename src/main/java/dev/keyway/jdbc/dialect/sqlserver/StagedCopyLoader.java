package dev.keyway.jdbc.dialect.sqlserver;

import dev.keyway.data.Type;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Loader;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.TemporaryTable;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.SqlType;
import dev.keyway.jdbc.sql.Values;
import dev.keyway.spill.Batches;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/**
 * Loads a table where a bulk copy might not do what an INSERT does. The copy goes into a temporary
 * table that has the very types that are sent, and one INSERT takes the rows from there.
 */
final class StagedCopyLoader extends Loader {
  private static final long serialVersionUID = 1L;

  StagedCopyLoader(List<SqlColumn> columns) {
    super(columns);
  }

  @Override
  public void load(Session session, String table, Batches rows) throws SQLException {
    try (BatchQueue batches = new BatchQueue(TemporaryTable.numbered(rows))) {
      if (batches.hasNext()) {
        String staging = "#" + session.newTemporaryName();
        BulkRows sent = new BulkRows(stagedColumns(), batches);
        session.execute(create(staging, sent));
        BulkCopyLoader.copy(session, staging, sent, BulkCopyLoader.plainOptions());
        session.execute(insert(session.dialect(), table, staging));
        session.execute("DROP TABLE " + staging);
      }
    }
  }

  /** The loaded columns under plain names, and the row's number. */
  List<SqlColumn> stagedColumns() {
    List<SqlColumn> staged = new ArrayList<>();
    columns.forEach(column -> staged.add(new SqlColumn("c" + staged.size(), column.type())));
    staged.add(new SqlColumn("n", SqlType.BIGINT));
    return staged;
  }

  static String create(String staging, BulkRows sent) {
    return sent.getColumnOrdinals().stream()
        .map(column -> sent.getColumnName(column) + " " + sent.sentType(column) + " NULL")
        .collect(Collectors.joining(", ", "CREATE TABLE " + staging + " (", ")"));
  }

  String insert(Dialect dialect, String table, String staging) {
    StringJoiner query = new StringJoiner(", ", "SELECT ", " FROM " + staging + " ORDER BY n");
    for (int i = 0; i < columns.size(); i++) {
      SqlType type = columns.get(i).type();
      boolean isSpelled =
          Values.isTemporal(type.kind())
              || type.kind() == Type.Kind.UUID
              || type.name().equals("xml");
      query.add(isSpelled ? "CAST(c" + i + " AS " + type.name() + ")" : "c" + i);
    }
    return dialect.insert(table, columns, Sql.of(query.toString())).text();
  }
}
