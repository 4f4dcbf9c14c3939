package dev.keyway.jdbc.write;

import dev.keyway.data.KeywayException;
import dev.keyway.match.Order;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a write to a table.
 *
 * @param columns for further columns of the table, the input's column that fills each; null leaves
 *     it NULL in new rows
 * @param where SQL for the database: the rows that may be replaced, updated or deleted
 * @param onInsert SQL for the database, by column, that stamps a new row
 * @param onUpdate the same for a changed row
 * @param insertOnly the columns that the input fills in new rows and never updates
 * @param orderBy the input's columns by which the last of a key's rows counts
 * @param deleteWhen an expression over the input that marks a row as the deletion of its key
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
    Map<String, String> onUpdate,
    List<String> insertOnly,
    List<Order> orderBy,
    @Nullable String deleteWhen,
    Deletes deletes,
    Insert insert) {
  /** In {@code onInsert}, with DEFAULT: every column that no setting gives a value. */
  public static final String OTHER_COLUMNS = "*";

  /**
   * How {@code append} and {@code replace} treat the columns that a table can fill itself.
   *
   * @param keepIdentity whether the input's values go into an identity column
   * @param keepNulls whether a NULL is written where the column has a default
   * @param restartIdentity whether {@code replace} numbers the rows from the start again
   */
  public record Insert(boolean keepIdentity, boolean keepNulls, boolean restartIdentity) {
    public static final Insert AS_GIVEN = new Insert(true, true, false);
  }

  /** What becomes of the table's rows. */
  public enum Mode {
    APPEND,
    REPLACE,
    UPDATE,
    UPSERT,
    DELETE,
    /** See {@code HistoryWrite}. */
    HISTORY;

    public boolean isKeyed() {
      return this != APPEND && this != REPLACE;
    }

    boolean inserts() {
      return this != UPDATE && this != DELETE;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** What becomes of the keys that the input lacks. */
  public enum Deletes {
    KEEP,
    CLOSE,
    DELETE
  }

  /** Whether the input holds every key that still exists. */
  public boolean isSnapshot() {
    return deletes != Deletes.KEEP;
  }

  /** Refuses a setting that the mode lacks, or has no use for. */
  public void checkCombination() {
    if (mode.isKeyed() && key.isEmpty()) {
      throw KeywayException.invalid(
          "mode: " + mode + " needs a key: the columns that find a row in the table");
    }
    allow("key", !key.isEmpty(), mode.isKeyed(), "use mode: update or upsert");
    boolean updates = mode.isKeyed() && mode != Mode.DELETE;
    allow("on_update", !onUpdate.isEmpty(), updates, "use mode: update or upsert");
    allow("order_by", !orderBy.isEmpty(), updates, "use mode: update or upsert, or a sort step");
    allow("where", where != null, mode != Mode.APPEND, "use mode: replace, or a filter step");
    allow("on_insert", !onInsert.isEmpty(), mode.inserts(), "use mode: upsert");
    allow(
        "keep_identity",
        !insert.keepIdentity(),
        !mode.isKeyed(),
        "use on_insert: {column: DEFAULT}");
    allow(
        "keep_nulls",
        !insert.keepNulls(),
        !mode.isKeyed(),
        "fill the NULLs with COALESCE in a derive step");
    allow("restart_identity", insert.restartIdentity(), mode == Mode.REPLACE, "use mode: replace");
    if (insert.restartIdentity() && where != null) {
      throw KeywayException.invalid(
          "restart_identity would reuse the numbers of the rows outside where; remove one of them");
    }
    boolean merges = updates && mode.inserts();
    allow("insert_only", !insertOnly.isEmpty(), merges, "use mode: upsert or history");
    allow("delete_when", deleteWhen != null, merges, "use mode: upsert or history");
    allow(
        "deletes: close",
        deletes == Deletes.CLOSE,
        mode == Mode.HISTORY,
        "use mode: history, or mode: upsert with deletes: delete");
    allow(
        "deletes: delete",
        deletes == Deletes.DELETE,
        mode == Mode.UPSERT,
        "use mode: upsert, or mode: history with deletes: close");
  }

  private void allow(String setting, boolean isGiven, boolean applies, String advice) {
    if (isGiven && !applies) {
      throw KeywayException.invalid(
          "%s does nothing with mode: %s; %s".formatted(setting, mode, advice));
    }
  }
}
