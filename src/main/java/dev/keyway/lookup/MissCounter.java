package dev.keyway.lookup;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Column;
import dev.keyway.engine.manifest.StepCounts;
import dev.keyway.match.KeyTable;
import dev.keyway.match.Keys;
import dev.keyway.match.MatchRule;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.stream.IntStream;

/**
 * Counts one task's missing keys, in bounded memory: exactly for the first ten thousand that it
 * meets.
 */
final class MissCounter {
  private static final int MOST_COUNTED = 10_000;
  private static final int MOST_REPORTED = 100;

  private final int[] columns;

  private final KeyTable table = new KeyTable(0);
  private final BatchBuilder firstRows;
  private final LongArrayList counts = new LongArrayList();

  MissCounter(MatchRule rule) {
    columns = rule.inputColumns();
    firstRows = new BatchBuilder(rule.input().select(columns));
  }

  void add(Batch missing) {
    Batch values = missing.select(columns);
    Column encoded = Keys.encodeExactly(values);
    int[] numbers = table.size() < MOST_COUNTED ? table.add(encoded) : table.find(encoded);
    for (int row = 0; row < numbers.length; row++) {
      if (numbers[row] == counts.size()) {
        counts.add(1);
        firstRows.appendRow(values, row);
      } else if (numbers[row] != KeyTable.NONE) {
        counts.elements()[numbers[row]]++;
      }
    }
  }

  /** Hands the commonest to a tally. Call it once. */
  void report(StepCounts stepCounts) {
    Batch rows = firstRows.build();
    int[] commonest = IntStream.range(0, rows.size()).toArray();
    IntArrays.stableSort(
        commonest, (left, right) -> Long.compare(counts.getLong(right), counts.getLong(left)));
    for (int i = 0; i < Math.min(MOST_REPORTED, commonest.length); i++) {
      int key = commonest[i];
      stepCounts.add(new StepCounts.Miss(rows.texts(key), counts.getLong(key), rows.origin(key)));
    }
  }
}
