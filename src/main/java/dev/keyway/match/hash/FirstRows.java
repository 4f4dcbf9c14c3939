package dev.keyway.match.hash;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Column;
import dev.keyway.data.Schema;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;

/** Keeps the row with the lowest origin of each key, in whatever order the rows come. */
public final class FirstRows implements KeptRows {
  private final KeyTable table = new KeyTable(Batch.ROWS);
  private final BatchBuilder kept;
  private final IntArrayList positions = new IntArrayList();
  private final LongArrayList origins = new LongArrayList();
  private long highestOrigin = Long.MIN_VALUE;

  public FirstRows(Schema schema) {
    kept = new BatchBuilder(schema);
  }

  /** Rows whose key is NULL are passed over. */
  @Override
  public int[] add(Batch batch, Column keys) {
    int[] numbers = table.add(keys);
    for (int row = 0; row < numbers.length; row++) {
      int number = numbers[row];
      long origin = batch.origin(row);
      // Rows mostly come in order, which spares a look at the kept row's origin.
      if (number == positions.size()
          || (origin < highestOrigin
              && number != KeyTable.NONE
              && origin < origins.getLong(number))) {
        keep(number, batch, row);
      }
    }
    return numbers;
  }

  private void keep(int number, Batch batch, int row) {
    if (number == positions.size()) {
      positions.add(0);
      origins.add(0);
    }
    positions.set(number, kept.size());
    origins.set(number, batch.origin(row));
    highestOrigin = Math.max(highestOrigin, batch.origin(row));
    kept.appendRow(batch, row);
  }

  @Override
  public int size() {
    return table.size();
  }

  @Override
  public long byteSize() {
    return kept.byteSize() + 48L * size();
  }

  @Override
  public Batch build() {
    return buildByNumber().sortByOrigin();
  }

  /** The first rows, in the order of their keys' numbers. */
  public Batch buildByNumber() {
    Batch rows = kept.snapshot();
    return rows.size() == size() ? rows : rows.gather(positions.elements(), size());
  }
}
