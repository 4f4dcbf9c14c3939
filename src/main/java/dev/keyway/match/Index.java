package dev.keyway.match;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Rejects;
import dev.keyway.match.hash.Grouping;
import dev.keyway.match.hash.KeyTable;

/** A reference's rows, grouped by their key. Immutable, so lookups and threads can share it. */
public final class Index {
  private final KeyTable table;
  private final int[] starts;
  private final int[] rows;

  /** Rows whose key is NULL are left out. With no key column, all rows are one group. */
  public Index(Batch reference, Keys keys, Rejects rejects) {
    Column encoded = keys.encode(reference, rejects);
    table = new KeyTable(keys.positions().length == 0 ? 1 : reference.size());
    int[] groups = table.add(encoded);
    starts = new int[table.size() + 1];
    rows = Grouping.sort(groups, starts);
  }

  /** The group of each encoded key, or {@link KeyTable#NONE}. */
  public int[] find(Column keys) {
    return table.find(keys);
  }

  public int groups() {
    return table.size();
  }

  /** Where a group's rows begin among the positions; the next group's start ends them. */
  public int start(int group) {
    return starts[group];
  }

  /** The reference's row at a position. */
  public int row(int position) {
    return rows[position];
  }

  /** The rows by position, which the caller must not change. */
  int[] rows() {
    return rows;
  }
}
