package dev.keyway.jdbc.dialect.postgres;

import dev.keyway.data.ByteBuilder;
import dev.keyway.io.Part;
import dev.keyway.io.Sink;
import dev.keyway.jdbc.Loader;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.spill.Batches;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.List;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Loads PostgreSQL by COPY. Workers encode the rows, so the launcher only passes bytes on. */
public final class CopyLoader extends Loader {
  private static final long serialVersionUID = 1L;
  private static final byte[] HEADER =
      "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(StandardCharsets.ISO_8859_1);
  private static final byte[] TRAILER = {-1, -1};
  private static final int BUFFER_BYTES = 1 << 17;

  /** Sends the rows of one COPY. */
  @FunctionalInterface
  private interface Body {
    void send(CopyIn copy) throws SQLException;
  }

  CopyLoader(List<SqlColumn> columns) {
    super(columns);
  }

  @Override
  public Sink sink() {
    return out -> {
      CopyEncoder encoder = new CopyEncoder(columns);
      ByteBuilder buffer = new ByteBuilder(BUFFER_BYTES);
      return (batch, rejects) -> {
        encoder.encode(batch, buffer);
        buffer.drainTo(out);
      };
    };
  }

  @Override
  public void loadStaged(Session session, String table, List<Part> parts) throws SQLException {
    if (CopyEncoder.isBinary(columns)
        && ForeignKeyCheck.lockParents(session, table, columns, parts)) {
      session.execute("SET LOCAL session_replication_role = replica");
      copyParts(session, table, parts);
      session.execute("SET LOCAL session_replication_role = origin");
    } else {
      copyParts(session, table, parts);
    }
  }

  private void copyParts(Session session, String table, List<Part> parts) throws SQLException {
    byte[] buffer = new byte[BUFFER_BYTES];
    copy(
        session,
        table,
        copy -> {
          for (Part part : parts) {
            try (InputStream in = part.open()) {
              for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
                copy.writeToCopy(buffer, 0, length);
              }
            } catch (IOException e) {
              throw Batches.unreadable(e);
            }
          }
        });
  }

  @Override
  public void load(Session session, String table, Batches rows) throws SQLException {
    CopyEncoder encoder = new CopyEncoder(columns);
    ByteBuilder buffer = new ByteBuilder(BUFFER_BYTES);
    copy(
        session,
        table,
        copy ->
            rows.forEach(
                batch -> {
                  buffer.resize(0);
                  encoder.encode(batch, buffer);
                  copy.writeToCopy(buffer.array(), 0, buffer.size());
                }));
  }

  private void copy(Session session, String table, Body body) throws SQLException {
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
      body.send(copy);
      copy.writeToCopy(TRAILER, 0, binary ? TRAILER.length : 0);
      copy.endCopy();
    } finally {
      if (copy.isActive()) {
        session.abort();
      }
    }
  }
}
