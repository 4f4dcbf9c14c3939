package dev.keyway.file.parquet;

import dev.keyway.data.ByteBuilder;
import dev.keyway.data.Column;
import dev.keyway.match.hash.KeyTable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the texts of one column of one part, for as long as they repeat and fit. Each page brings
 * the entries that it adds, so the dictionary itself need not be staged.
 */
final class ParquetDictionary {
  private static final int TABLE_BYTES_AN_ENTRY = 32;

  /** A batch with fewer repeated values than one in so many ends the dictionary. */
  private static final int RAREST_REPEATS = 50;

  /**
   * What a page adds to its dictionary.
   *
   * @param before the entries that earlier pages added
   * @param after the entries with this page's; 0 for a page that uses no dictionary
   * @param added its entries, as a dictionary page holds them
   */
  record Growth(int before, int after, byte[] added) {
    static final Growth NONE = new Growth(0, 0, new byte[0]);

    boolean startsDictionary() {
      return before == 0 && after > 0;
    }
  }

  private final KeyTable table = new KeyTable(0);
  private long room;

  ParquetDictionary(long mostBytes) {
    room = mostBytes;
  }

  /** A page of the values' numbers, or null if they are better stored as they are from here on. */
  @Nullable ParquetPage encode(Column values) throws IOException {
    int before = table.size();
    int[] numbers = table.add(values);
    ByteBuilder added = new ByteBuilder(0);
    int count = 0;
    for (int row = 0, next = before; row < numbers.length; row++) {
      if (numbers[row] == next) {
        ParquetPage.putText(values, row, added);
        next++;
      }
      numbers[count] = numbers[row];
      count += numbers[row] == KeyTable.NONE ? 0 : 1;
    }
    int after = table.size();
    room -= added.size() + (long) TABLE_BYTES_AN_ENTRY * (after - before);
    if (room < 0 || after == 0 || count - (after - before) < count / RAREST_REPEATS) {
      return null;
    }
    return ParquetPage.ofNumbers(
        values, numbers, count, new Growth(before, after, added.toArray()));
  }
}
