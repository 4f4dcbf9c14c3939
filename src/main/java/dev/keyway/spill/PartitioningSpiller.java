package dev.keyway.spill;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Bytes;
import dev.keyway.data.Column;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.match.Grouping;
import dev.keyway.match.KeyTable;
import dev.keyway.match.Keys;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Deals rows into files by key, so that the heap need hold only one share at a time. A share that
 * is still too large can be dealt again, one level deeper.
 */
public final class PartitioningSpiller implements AutoCloseable {
  private static final int BITS = 4;
  private static final int DEEPEST = 5;

  public static final int COUNT = 1 << BITS;

  private final Schema schema;
  private final Keys keys;
  private final int depth;
  private final List<SpillFile> files;

  public PartitioningSpiller(Schema schema, Keys keys) {
    this(schema, keys, 0);
  }

  private PartitioningSpiller(Schema schema, Keys keys, int depth) {
    this.schema = schema;
    this.keys = keys;
    this.depth = depth;
    files = Stream.generate(() -> new SpillFile(schema)).limit(COUNT).toList();
  }

  /** Keeps the rows' order within each share, and leaves out those whose key is NULL. */
  public void add(Batch rows) {
    int[] starts = new int[COUNT + 1];
    int[] sorted = Grouping.sort(shares(keys.encode(rows, Rejects.FAIL)), starts);
    for (int share = 0; share < COUNT; share++) {
      int[] dealt = Arrays.copyOfRange(sorted, starts[share], starts[share + 1]);
      files.get(share).add(rows.gather(dealt, dealt.length));
    }
  }

  private int[] shares(Column encoded) {
    int[] shares = new int[encoded.size()];
    for (int row = 0; row < shares.length; row++) {
      shares[row] = encoded.isNull(row) ? KeyTable.NONE : share(encoded, row);
    }
    return shares;
  }

  /** The hash is mixed again, so that a share's keys still spread over a hash table. */
  private int share(Column encoded, int row) {
    long hash = Bytes.mix(~Bytes.hash(encoded.bytes(), encoded.offset(row), encoded.length(row)));
    return (int) (hash >>> (depth * BITS)) & (COUNT - 1);
  }

  public SpillFile get(int share) {
    return files.get(share);
  }

  /** Whether a share that is still large must be so because of a single key. */
  public boolean isDeepest() {
    return depth == DEEPEST;
  }

  /** Deals one share again. */
  public PartitioningSpiller divide(int share) throws SQLException {
    PartitioningSpiller smaller = new PartitioningSpiller(schema, keys, depth + 1);
    try {
      // Without this, batches would shrink with every level.
      BatchBuilder full = new BatchBuilder(schema, Batch.ROWS);
      get(share)
          .rows()
          .forEach(
              batch -> {
                full.appendAll(batch);
                if (full.size() >= Batch.ROWS || full.byteSize() >= Batch.BYTES) {
                  smaller.add(full.build());
                }
              });
      smaller.add(full.build());
      return smaller;
    } catch (SQLException | RuntimeException e) {
      smaller.close();
      throw e;
    }
  }

  @Override
  public void close() {
    files.forEach(SpillFile::close);
  }
}
