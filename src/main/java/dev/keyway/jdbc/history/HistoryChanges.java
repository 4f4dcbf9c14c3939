package dev.keyway.jdbc.history;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Field;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.spill.SpillFile;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The versions to add and the rows to update, set aside until the whole table is checked. */
final class HistoryChanges implements AutoCloseable {
  private final HistoryPlan plan;
  private final int versionWidth;
  private final int insertWidth;
  private final boolean[] isKey;
  private final boolean[] isOverwritten;
  private final SpillFile inserts;
  private final SpillFile updates;
  private final BatchBuilder inserted;
  private final BatchBuilder updated;
  private final long[] counts = new long[Count.values().length];
  private final long[] updatesByParts = new long[HistoryStatements.ALL_PARTS + 1];
  private long insertNumber;

  /** What the summary counts: versions, but for the keys that are unchanged. */
  enum Count {
    OPENED,
    CLOSED,
    OVERWRITTEN,
    COMPLETED,
    UNCHANGED
  }

  /** The row that some of a version's values come from. */
  record Source(HistoryRows rows, int row) {}

  HistoryChanges(HistoryPlan plan, Path spillFolder) {
    this.plan = plan;
    versionWidth = plan.version().size();
    insertWidth = plan.inserted().size();
    isKey = new boolean[plan.values().size()];
    isOverwritten = new boolean[isKey.length];
    Arrays.stream(plan.key()).forEach(position -> isKey[position] = true);
    Arrays.stream(plan.overwritten()).forEach(position -> isOverwritten[position] = true);
    Field number = new Field("number", Type.INT);
    Schema insert = SqlColumn.schema(plan.inserted()).append(number);
    Schema update = SqlColumn.schema(plan.stored()).append(number);
    inserts = new SpillFile(insert, spillFolder);
    updates = new SpillFile(update, spillFolder);
    inserted = new BatchBuilder(insert);
    updated = new BatchBuilder(update);
  }

  /**
   * Notes a new version. A key's versions must come in order of time.
   *
   * @param spelling gives the key, so that all versions spell it alike
   * @param before the table's version that it follows, or null if there is none
   */
  void insert(
      HistoryVersion version,
      Source spelling,
      Source tracked,
      Source overwritten,
      @Nullable Source before) {
    append(version, spelling, tracked, overwritten, inserted);
    for (int column = versionWidth; column < insertWidth; column++) {
      if (before == null) {
        inserted.column(column).appendNull();
      } else {
        inserted.column(column).appendFrom(before.rows().batch().column(column), before.row());
      }
    }
    endRow(inserted, insertWidth, ++insertNumber, inserts);
    count(Count.OPENED);
  }

  /**
   * Notes a change to a row.
   *
   * @param parts which columns change, as {@link HistoryStatements} numbers them
   */
  void update(HistoryVersion version, int parts, Source own, Source tracked, Source overwritten) {
    append(version, own, tracked, overwritten, updated);
    Batch table = own.rows().batch();
    for (int column = versionWidth; column < table.width(); column++) {
      updated.column(column).appendFrom(table.column(column), own.row());
    }
    endRow(updated, table.width(), parts, updates);
    updatesByParts[parts]++;
    if (version.to.isBefore(version.storedTo)) {
      count(Count.CLOSED);
    }
    if (version.storedTo.isBefore(version.to)) {
      count(Count.OPENED);
    } else if (own.rows().isInferred(own.row()) && (parts & HistoryStatements.TRACKED) != 0) {
      count(Count.COMPLETED);
    } else if ((parts & (HistoryStatements.TRACKED | HistoryStatements.OVERWRITTEN)) != 0
        || version.to.isAt(version.storedTo)) {
      count(Count.OVERWRITTEN);
    }
  }

  private void append(
      HistoryVersion version,
      Source spelling,
      Source tracked,
      Source overwritten,
      BatchBuilder out) {
    int column = 0;
    for (; column < isKey.length; column++) {
      Source source = isKey[column] ? spelling : isOverwritten[column] ? overwritten : tracked;
      out.column(column).appendFrom(source.rows().batch().column(column), source.row());
    }
    if (plan.dates() != null) {
      version.from.appendTo(out.column(column++));
      plan.dates().appendEnd(version.to, out.column(column++));
    }
    if (plan.current() != null) {
      plan.current().append(version.to.isEnd(), out.column(column++));
    }
    if (plan.inferred() != null) {
      plan.inferred().append(false, out.column(column));
    }
  }

  private static void endRow(BatchBuilder rows, int lastColumn, long number, SpillFile file) {
    rows.column(lastColumn).appendLong(number);
    rows.endRow(0);
    if (rows.isFull()) {
      file.add(rows.build());
    }
  }

  void count(Count count) {
    counts[count.ordinal()]++;
  }

  /** Whether any version gets a start or an end. */
  boolean movesBounds() {
    return counts[Count.OPENED.ordinal()] + counts[Count.CLOSED.ordinal()] > 0;
  }

  /** The new versions, each with a number that orders those of its key. */
  SpillFile inserts() {
    inserts.add(inserted.build());
    return inserts;
  }

  /** The changed rows, each with its identity and the parts that change. */
  SpillFile updates() {
    updates.add(updated.build());
    return updates;
  }

  /** How many rows change in exactly these parts. */
  long updates(int parts) {
    return updatesByParts[parts];
  }

  Map<String, Long> counts() {
    Map<String, Long> named = new LinkedHashMap<>();
    for (Count count : Count.values()) {
      named.put(count.name().toLowerCase(Locale.ROOT), counts[count.ordinal()]);
    }
    return named;
  }

  @Override
  public void close() {
    inserts.close();
    updates.close();
  }
}
