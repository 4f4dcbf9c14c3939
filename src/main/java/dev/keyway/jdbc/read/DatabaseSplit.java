package dev.keyway.jdbc.read;

import dev.keyway.data.Batch;
import dev.keyway.io.Split;
import dev.keyway.jdbc.Selection;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.SqlFailures;
import dev.keyway.jdbc.sql.DialectFeature;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.spill.SpillFile;
import java.io.Serializable;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One part of a selection's rows, or all of them. */
record DatabaseSplit(Selection selection, int[] columns, @Nullable Range range, String place)
    implements Split {
  /** The rows that meet a condition in a shared snapshot. */
  record Range(String snapshot, Sql condition) implements Serializable {}

  @Override
  public void read(Receiver receiver) {
    try {
      if (selection.database().dialect().has(DialectFeature.READS_BLOCK_WRITES)) {
        readThroughFile(receiver);
      } else {
        stream(receiver::accept);
      }
    } catch (SQLException e) {
      throw SqlFailures.failed(selection.database(), "read " + selection.name(), e);
    }
  }

  /** Otherwise a lookup further down could wait for a writer that waits for this result. */
  private void readThroughFile(Receiver receiver) throws SQLException {
    try (SpillFile file =
        new SpillFile(
            SqlColumn.schema(selection.columns()).select(columns),
            Path.of(System.getProperty("java.io.tmpdir")))) {
      stream(file::add);
      file.rows().forEach(receiver::accept);
    }
  }

  private void stream(Consumer<Batch> consumer) throws SQLException {
    try (Session session = selection.database().open()) {
      if (range != null) {
        session.dialect().importSnapshot(session, range.snapshot());
      }
      selection.read(session, columns, range == null ? null : range.condition(), consumer);
    }
  }
}
