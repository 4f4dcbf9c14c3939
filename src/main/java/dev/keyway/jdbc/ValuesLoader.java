package dev.keyway.jdbc;

import dev.keyway.data.Batch;
import dev.keyway.data.Value;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.spill.Batches;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Loads by INSERTs of many VALUES each, which spares the database most of its work a statement.
 * InnoDB then also knows how many identity values to hand out; for any other bulk insert it
 * reserves too many, and skips the rest.
 */
public final class ValuesLoader extends Loader {
  private static final long serialVersionUID = 1L;
  private static final int MOST_ROWS = 512;
  private static final int MOST_PARAMETERS = 16_000;
  private static final int MOST_BYTES = 1 << 20;

  private final Map<SqlColumn, Sql> stamps;

  /**
   * Loads some columns.
   *
   * @param stamps the SQL that further columns get
   */
  public ValuesLoader(List<SqlColumn> columns, Map<SqlColumn, Sql> stamps) {
    super(columns);
    this.stamps = new LinkedHashMap<>(stamps);
  }

  @Override
  public void load(Session session, String table, Batches rows) throws SQLException {
    List<Object> values = new ArrayList<>(Collections.nCopies(columns.size(), "?"));
    values.addAll(stamps.values());
    Sql row = Sql.of("(", Sql.join(", ", values), ")");
    try (Inserts inserts = new Inserts(session, table, row.text())) {
      rows.forEach(
          batch -> {
            Batch arguments = batch;
            for (Value value : row.values()) {
              arguments = arguments.with(arguments.width(), value.repeat(batch.size()));
            }
            inserts.send(arguments);
          });
    }
  }

  /** The statements of one load. Each takes a power of two of rows, so few are ever prepared. */
  private final class Inserts implements AutoCloseable {
    private final Session session;
    private final String table;
    private final String row;
    private final Map<Integer, PreparedStatement> byRows = new HashMap<>();

    Inserts(Session session, String table, String row) {
      this.session = session;
      this.table = table;
      this.row = row;
    }

    void send(Batch batch) throws SQLException {
      if (batch.size() > 1 && batch.byteSize() > MOST_BYTES) {
        send(batch.slice(0, batch.size() / 2));
        send(batch.slice(batch.size() / 2, batch.size()));
        return;
      }
      int most = Math.max(1, Math.min(MOST_ROWS, MOST_PARAMETERS / batch.width()));
      for (int sent = 0; sent < batch.size(); ) {
        int count = Integer.highestOneBit(Math.min(most, batch.size() - sent));
        PreparedStatement insert = statement(count);
        for (int at = 0; at < count; at++) {
          session.dialect().bindRow(insert, at * batch.width(), batch, sent + at);
        }
        insert.executeUpdate();
        sent += count;
      }
    }

    private PreparedStatement statement(int rows) throws SQLException {
      PreparedStatement insert = byRows.get(rows);
      if (insert == null) {
        List<SqlColumn> all = Stream.concat(columns.stream(), stamps.keySet().stream()).toList();
        Sql values = Sql.of("VALUES " + String.join(", ", Collections.nCopies(rows, row)));
        insert =
            session
                .connection()
                .prepareStatement(session.dialect().insert(table, all, values).text());
        byRows.put(rows, insert);
      }
      return insert;
    }

    @Override
    public void close() throws SQLException {
      for (PreparedStatement insert : byRows.values()) {
        insert.close();
      }
    }
  }
}
