package dev.keyway.jdbc.write;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a write to a table.
 *
 * @param columns for further columns of the table, the input's column that fills each; null leaves
 *     it NULL in new rows
 * @param where SQL for the database: the rows that are replaced, or that may be updated
 * @param onInsert SQL for the database, by column, that stamps a new row
 * @param onUpdate the same for a changed row
 */
public record TableSettings(
    String table,
    Mode mode,
    boolean create,
    Map<String, @Nullable String> columns,
    @Nullable String where,
    boolean allowEmpty,
    List<String> key,
    Map<String, String> onInsert,
    Map<String, String> onUpdate) {
  /** What becomes of the table's rows. */
  public enum Mode {
    APPEND,
    REPLACE,
    UPDATE,
    UPSERT,
    /** See {@code HistoryWrite}. */
    HISTORY;

    boolean isKeyed() {
      return this == UPDATE || this == UPSERT || this == HISTORY;
    }
  }
}
