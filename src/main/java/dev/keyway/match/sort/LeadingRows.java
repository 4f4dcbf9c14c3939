package dev.keyway.match.sort;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Column;
import dev.keyway.data.Schema;
import dev.keyway.match.hash.KeptRows;
import dev.keyway.match.hash.KeyTable;
import it.unimi.dsi.fastutil.ints.IntArrayList;

/** Keeps the row of each key that comes first in some order. No key may be NULL. */
public final class LeadingRows implements KeptRows {
  private final RowOrder order;
  private final KeyTable table = new KeyTable(Batch.ROWS);

  /** The rows that have led their key, and their sort keys. */
  private final BatchBuilder kept;

  private final BatchBuilder keptKeys;

  /**
   * Each key's leader: its place among the kept rows, or the complement of one in the batch in
   * hand.
   */
  private final IntArrayList leaders = new IntArrayList();

  public LeadingRows(Schema schema, RowOrder order) {
    this.order = order;
    kept = new BatchBuilder(schema);
    keptKeys = new BatchBuilder(order.keySchema(schema));
  }

  @Override
  public int[] add(Batch batch, Column keys) {
    int[] numbers = table.add(keys);
    Batch sortKeys = order.keys(batch);
    challenge(numbers, sortKeys, keptKeys.snapshot());
    int[] winners = new int[numbers.length];
    int count = 0;
    for (int row = 0; row < numbers.length; row++) {
      if (leaders.getInt(numbers[row]) == ~row) {
        leaders.set(numbers[row], kept.size() + count);
        winners[count++] = row;
      }
    }
    kept.appendAll(batch.gather(winners, count));
    keptKeys.appendAll(sortKeys.gather(winners, count));
    if (kept.size() > 2 * size()) {
      dropBeaten();
    }
    return numbers;
  }

  private void challenge(int[] numbers, Batch sortKeys, Batch earlier) {
    for (int row = 0; row < numbers.length; row++) {
      if (numbers[row] == leaders.size()) {
        leaders.add(~row);
        continue;
      }
      int leader = leaders.getInt(numbers[row]);
      if (order.compare(
              sortKeys, row, leader < 0 ? sortKeys : earlier, leader < 0 ? ~leader : leader)
          < 0) {
        leaders.set(numbers[row], ~row);
      }
    }
  }

  private void dropBeaten() {
    kept.appendAll(kept.build().gather(leaders.elements(), size()));
    keptKeys.appendAll(keptKeys.build().gather(leaders.elements(), size()));
    for (int number = 0; number < size(); number++) {
      leaders.set(number, number);
    }
  }

  @Override
  public int size() {
    return table.size();
  }

  @Override
  public long byteSize() {
    return kept.byteSize() + keptKeys.byteSize() + 48L * size();
  }

  @Override
  public Batch build() {
    Batch rows = kept.snapshot().gather(leaders.elements(), size());
    return rows.gather(RowOrder.BY_ORIGIN.sort(rows.select()), rows.size());
  }
}
