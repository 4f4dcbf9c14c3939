package dev.keyway.spill;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Bytes;
import dev.keyway.data.Column;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.match.Keys;
import dev.keyway.match.hash.Grouping;
import dev.keyway.match.hash.KeyTable;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Divides rows among files by key, so that the heap need hold only one partition at a time. A
 * partition that is still too large can be divided again, one level deeper.
 */
public final class PartitioningSpiller implements AutoCloseable {
  private static final int BITS = 4;
  private static final int DEEPEST = 5;

  public static final int COUNT = 1 << BITS;

  private final Schema schema;
  private final Keys keys;
  private final Path folder;
  private final int depth;
  private final List<SpillFile> files;

  public PartitioningSpiller(Schema schema, Keys keys, Path folder) {
    this(schema, keys, folder, 0);
  }

  private PartitioningSpiller(Schema schema, Keys keys, Path folder, int depth) {
    this.folder = folder;
    this.schema = schema;
    this.keys = keys;
    this.depth = depth;
    files = Stream.generate(() -> new SpillFile(schema, folder)).limit(COUNT).toList();
  }

  /** Keeps the rows' order within each partition, and leaves out those whose key is NULL. */
  public void add(Batch rows) {
    int[] starts = new int[COUNT + 1];
    int[] sorted = Grouping.sort(partitions(keys.encode(rows, Rejects.FAIL)), starts);
    for (int partition = 0; partition < COUNT; partition++) {
      int[] chosen = Arrays.copyOfRange(sorted, starts[partition], starts[partition + 1]);
      files.get(partition).add(rows.gather(chosen, chosen.length));
    }
  }

  private int[] partitions(Column encoded) {
    int[] partitions = new int[encoded.size()];
    for (int row = 0; row < partitions.length; row++) {
      partitions[row] = encoded.isNull(row) ? KeyTable.NONE : partition(encoded, row);
    }
    return partitions;
  }

  /** The hash is mixed again, so that a partition's keys still spread over a hash table. */
  private int partition(Column encoded, int row) {
    long hash = Bytes.mix(~Bytes.hash(encoded.bytes(), encoded.offset(row), encoded.length(row)));
    return (int) (hash >>> (depth * BITS)) & (COUNT - 1);
  }

  public SpillFile get(int partition) {
    return files.get(partition);
  }

  /** Whether a partition that is still large must be so because of a single key. */
  public boolean isDeepest() {
    return depth == DEEPEST;
  }

  /** Divides one partition again. */
  public PartitioningSpiller divide(int partition) throws SQLException {
    PartitioningSpiller smaller = new PartitioningSpiller(schema, keys, folder, depth + 1);
    try {
      // Without this, batches would shrink with every level.
      BatchBuilder full = new BatchBuilder(schema, Batch.ROWS);
      get(partition)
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
