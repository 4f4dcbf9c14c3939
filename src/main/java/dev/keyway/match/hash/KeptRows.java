package dev.keyway.match.hash;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;

/** Keeps one row for each key, whatever the order in which the rows come. */
public interface KeptRows {
  /** Adds rows with their encoded keys, and returns the keys' numbers in a {@link KeyTable}. */
  int[] add(Batch batch, Column keys);

  /** The number of distinct keys. */
  int size();

  long byteSize();

  /** The kept rows, in the order of their origins. */
  Batch build();
}
