package dev.keyway.jdbc.dialect.postgres;

import dev.keyway.data.ByteBuilder;
import dev.keyway.jdbc.Loader;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.spill.Batches;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.List;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Loads PostgreSQL by COPY. */
public final class CopyLoader extends Loader {
  private static final long serialVersionUID = 1L;
  private static final byte[] HEADER =
      "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(StandardCharsets.ISO_8859_1);
  private static final byte[] TRAILER = {-1, -1};
  private static final int BUFFER_BYTES = 1 << 17;

  CopyLoader(List<SqlColumn> columns) {
    super(columns);
  }

  @Override
  public void loadDestination(Session session, String table, Batches rows, long count)
      throws SQLException {
    if (CopyEncoder.isBinary(columns)
        && ForeignKeyCheck.lockParents(session, table, columns, rows, count)) {
      session.execute("SET LOCAL session_replication_role = replica");
      load(session, table, rows);
      session.execute("SET LOCAL session_replication_role = origin");
    } else {
      load(session, table, rows);
    }
  }

  @Override
  public void load(Session session, String table, Batches rows) throws SQLException {
    CopyEncoder encoder = new CopyEncoder(columns);
    ByteBuilder buffer = new ByteBuilder(BUFFER_BYTES);
    boolean binary = CopyEncoder.isBinary(columns);
    String sql =
        "COPY "
            + table
            + " ("
            + session.dialect().list(columns)
            + ") FROM STDIN"
            + (binary ? " (FORMAT binary)" : "");
    CopyIn copy = session.connection().unwrap(PGConnection.class).getCopyAPI().copyIn(sql);
    try {
      copy.writeToCopy(HEADER, 0, binary ? HEADER.length : 0);
      rows.forEach(
          batch -> {
            buffer.resize(0);
            encoder.encode(batch, buffer);
            copy.writeToCopy(buffer.array(), 0, buffer.size());
          });
      copy.writeToCopy(TRAILER, 0, binary ? TRAILER.length : 0);
      copy.endCopy();
    } finally {
      if (copy.isActive()) {
        session.abort();
      }
    }
  }
}
