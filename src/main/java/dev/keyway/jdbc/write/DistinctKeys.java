package dev.keyway.jdbc.write;

import dev.keyway.data.Batch;
import dev.keyway.data.Bytes;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.match.KeyTable;
import dev.keyway.match.Keys;
import dev.keyway.spill.Batches;
import dev.keyway.spill.PartitioningSpiller;
import dev.keyway.spill.SpillFile;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.sql.SQLException;
import java.util.BitSet;

/**
 * Finds the rows that repeat an earlier one, and fails if two rows of a key differ. Many rows are
 * checked in {@link PartitioningSpiller}, so the heap holds little more than a bit a row.
 */
public final class DistinctKeys {
  private static final int SHARE_OF_HEAP = 8;
  private static final int BYTES_A_KEY = 100;

  /** A row is checked as its key's columns and then a digest of all its values. */
  private final Schema digested;

  private final Keys keys;
  private final long keysAtOnce;
  private final BitSet repeats = new BitSet();

  private DistinctKeys(Schema key, long keysAtOnce) {
    this.keysAtOnce = keysAtOnce;
    digested = key.append(new Field("digest", Type.INT));
    keys = encoding(key, key.all());
  }

  /** The encoding of a write's keys, which is NULL for a key with a NULL. */
  public static Keys encoding(Schema schema, int[] key) {
    Keys grouping = Keys.grouping(schema, key);
    return new Keys(grouping.fields(), key, grouping.comparisons(), false);
  }

  /** The failure for two different rows with a key, which is given as a message shows it. */
  public static KeywayException conflict(String key) {
    return KeywayException.failed(
        "two different rows have the key %s; keep one of them with distinct or aggregate, or add to key"
            .formatted(key));
  }

  /**
   * The positions of the rows that repeat an earlier one. A key with a NULL repeats nothing.
   *
   * @param count how many rows there are
   */
  static BitSet repeats(Batches rows, long count, Schema schema, int[] key) throws SQLException {
    return repeats(
        rows, count, schema, key, Runtime.getRuntime().maxMemory() / SHARE_OF_HEAP / BYTES_A_KEY);
  }

  public static BitSet repeats(Batches rows, long count, Schema schema, int[] key, long keysAtOnce)
      throws SQLException {
    if (count >= Integer.MAX_VALUE) {
      throw KeywayException.failed(
          "one update or upsert takes at most "
              + (Integer.MAX_VALUE - 1)
              + " rows; load them in several runs");
    }
    DistinctKeys distinct = new DistinctKeys(schema.select(key), keysAtOnce);
    Keys values = Keys.grouping(schema, schema.all());
    Batches digests =
        rows.positioned()
            .map(
                batch ->
                    batch.select(key).with(key.length, digest(values.encode(batch, Rejects.FAIL))));
    if (count <= keysAtOnce) {
      distinct.mark(digests, count);
    } else {
      try (PartitioningSpiller shares = new PartitioningSpiller(distinct.digested, distinct.keys)) {
        digests.forEach(shares::add);
        distinct.mark(shares);
      }
    }
    return distinct.repeats;
  }

  private static Column digest(Column encoded) {
    ColumnBuilder digests = new ColumnBuilder(Type.INT, encoded.size());
    for (int row = 0; row < encoded.size(); row++) {
      digests.appendLong(Bytes.hash(encoded.bytes(), encoded.offset(row), encoded.length(row)));
    }
    return digests.build();
  }

  private void mark(PartitioningSpiller shares) throws SQLException {
    for (int share = 0; share < PartitioningSpiller.COUNT; share++) {
      try (SpillFile file = shares.get(share)) {
        if (file.size() <= keysAtOnce || shares.isDeepest()) {
          mark(file.rows(), Math.min(file.size(), keysAtOnce));
        } else {
          try (PartitioningSpiller smaller = shares.divide(share)) {
            mark(smaller);
          }
        }
      }
    }
  }

  private void mark(Batches rows, long expectedKeys) throws SQLException {
    KeyTable seen = new KeyTable((int) expectedKeys);
    LongArrayList digests = new LongArrayList();
    rows.forEach(batch -> mark(batch, seen.add(keys.encode(batch, Rejects.FAIL)), digests));
  }

  private void mark(Batch batch, int[] numbers, LongArrayList digests) {
    Column digest = batch.column(batch.width() - 1);
    for (int row = 0; row < numbers.length; row++) {
      if (numbers[row] == digests.size()) {
        digests.add(digest.getLong(row));
      } else if (numbers[row] != KeyTable.NONE) {
        if (digests.getLong(numbers[row]) != digest.getLong(row)) {
          throw conflict(
              Keys.describe(
                  digested.select(keys.positions()).names(),
                  batch.select(keys.positions()).texts(row)));
        }
        repeats.set((int) batch.origin(row));
      }
    }
  }
}
