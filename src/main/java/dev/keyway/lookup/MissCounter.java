package dev.keyway.lookup;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Bytes;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Type;
import dev.keyway.engine.manifest.StepCounts;
import dev.keyway.match.Keys;
import dev.keyway.match.MatchRule;
import dev.keyway.match.Matcher;
import dev.keyway.match.NearMisses;
import dev.keyway.match.hash.KeyTable;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Counts one task's missing keys, in bounded memory. It counts the first keys that it meets, each
 * exactly, and lists the commonest of those. If that leaves any out, it says so.
 */
final class MissCounter {
  /** Counts the tasks whose lists leave out some missing keys. */
  static final String SHORT_LISTS = "short lists of missing keys";

  private static final int MOST_COUNTED = 10_000;
  private static final int MOST_BYTES = 2 << 20;
  private static final int MOST_LISTED = 100;

  /** A longer value is known by its start and a hash. */
  private static final int LONGEST_VALUE = 500;

  private final MatchRule rule;
  private final int[] columns;
  private final KeyTable table = new KeyTable(0);
  private final BatchBuilder firstRows;
  private final LongArrayList counts = new LongArrayList();
  private boolean leavesSomeOut;

  MissCounter(MatchRule rule) {
    this.rule = rule;
    columns = rule.inputColumns();
    firstRows = new BatchBuilder(rule.input().select(columns));
  }

  void add(Batch missing) {
    Batch values = missing.select(columns);
    for (int i = 0; i < columns.length; i++) {
      values = values.with(i, shortened(values.column(i)));
    }
    Column encoded = Keys.encodeExactly(values);
    boolean hasRoom = table.size() < MOST_COUNTED && table.byteSize() < MOST_BYTES;
    int[] numbers = hasRoom ? table.add(encoded) : table.find(encoded);
    for (int row = 0; row < numbers.length; row++) {
      if (numbers[row] == counts.size()) {
        counts.add(1);
        firstRows.appendRow(values, row);
      } else if (numbers[row] != KeyTable.NONE) {
        counts.elements()[numbers[row]]++;
      } else {
        leavesSomeOut = true;
      }
    }
  }

  private static Column shortened(Column column) {
    Type.Kind kind = column.type().kind();
    int longest = 0;
    for (int row = 0; kind.isBytes() && row < column.size(); row++) {
      longest = Math.max(longest, column.length(row));
    }
    if (longest <= LONGEST_VALUE) {
      return column;
    }
    ColumnBuilder out = new ColumnBuilder(column.type(), column.size());
    for (int row = 0; row < column.size(); row++) {
      if (column.length(row) > LONGEST_VALUE) {
        appendShortened(column.bytes(), column.offset(row), column.length(row), out);
      } else {
        out.appendFrom(column, row);
      }
    }
    return out.build();
  }

  private static void appendShortened(byte[] bytes, int from, int length, ColumnBuilder out) {
    int kept = LONGEST_VALUE;
    while (kept > 0 && (bytes[from + kept] & 0xC0) == 0x80) {
      // Cuts between two characters.
      kept--;
    }
    int start = out.bytes().size();
    out.bytes().write(bytes, from, kept);
    out.bytes().writeText("... (hash " + Long.toHexString(Bytes.hash(bytes, from, length)) + ")");
    out.appendWritten(out.bytes().size() - start);
  }

  /**
   * Lists the commonest. Call it once.
   *
   * @param matcher that found them missing, or null if there were no rows
   * @param isStopping whether the run ends here, with rows that no task will count
   */
  void report(StepCounts stepCounts, @Nullable Matcher matcher, boolean isStopping) {
    if (counts.isEmpty()) {
      return;
    }
    int[] commonest = IntStream.range(0, counts.size()).toArray();
    IntArrays.stableSort(
        commonest, (left, right) -> Long.compare(counts.getLong(right), counts.getLong(left)));
    Batch listed = firstRows.build().gather(commonest, Math.min(MOST_LISTED, commonest.length));
    int shortLists = leavesSomeOut || listed.size() < commonest.length ? 1 : 0;
    stepCounts.add(SHORT_LISTS, shortLists + (isStopping ? 1 : 0));
    // Only here is the fuzzy index at hand, so the best candidates are not left to the diagnosis.
    List<@Nullable String> hints =
        matcher != null && rule.isFuzzy()
            ? NearMisses.bestCandidates(rule, matcher, listed)
            : Collections.nCopies(listed.size(), null);
    for (int i = 0; i < listed.size(); i++) {
      stepCounts.add(
          new StepCounts.Miss(
              listed.texts(i),
              counts.getLong(commonest[i]),
              listed.origin(i),
              shortLists,
              hints.get(i)));
    }
  }

  /** Whether every task that left some keys out of its list did list this one. */
  static boolean isExact(StepCounts.Miss miss, StepCounts stepCounts) {
    return miss.shortLists() == stepCounts.count(SHORT_LISTS);
  }
}
