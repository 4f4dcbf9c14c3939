package dev.keyway.pipeline.plan;

import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.write.DatabaseWrite;
import dev.keyway.pipeline.yaml.ConfigNode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Refuses a file whose transactions are sure to wait for each other when it publishes. */
final class LockConflictCheck {
  private final List<Writer> writers = new ArrayList<>();

  private record Writer(Database database, @Nullable String table) {}

  void write(ConfigNode step, DatabaseWrite write) {
    add(step, new Writer(write.database(), write.tableId()));
  }

  void after(ConfigNode script, Database database) {
    add(script, new Writer(database, null));
  }

  private void add(ConfigNode place, Writer writer) {
    String table = writer.table();
    for (Writer other : writers) {
      boolean isSameTable = table != null && table.equals(other.table());
      if (!other.database().id().equals(writer.database().id())
          && (isSameTable || other.database().sharesWriteLockWith(writer.database()))) {
        throw place.invalid(
            "%s and %s both write to one %s, so each would wait for the other; use one connection for both, or put them in two files under run"
                .formatted(
                    other.database(), writer.database(), isSameTable ? "table" : "SQLite file"));
      }
    }
    writers.add(writer);
  }
}
