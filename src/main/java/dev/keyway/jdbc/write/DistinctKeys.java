package dev.keyway.jdbc.write;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Bytes;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.match.Keys;
import dev.keyway.match.Order;
import dev.keyway.match.hash.KeyTable;
import dev.keyway.match.sort.RowOrder;
import dev.keyway.spill.Batches;
import dev.keyway.spill.HeapBudget;
import dev.keyway.spill.PartitioningSpiller;
import dev.keyway.spill.SpillFile;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * Keeps one row of each key: the last in an order or, without one, the first of rows that are all
 * equal. Many rows are checked in partitions, so the heap holds little more than a bit a row.
 */
public final class DistinctKeys {

  private static final int BYTES_A_KEY = 100;

  /**
   * A partition with up to so many times as many rows as keys fit is tried before it is divided.
   */
  private static final int LIKELY_ROWS_A_KEY = 4;

  private final Schema schema;
  private final int[] key;
  private final RowOrder order;
  private final boolean isOrdered;
  private final Path spillFolder;

  /** What rows of a key are compared by: the order's columns, or else a digest of all values. */
  private final Schema ranks;

  /** The encoding of keys in rows that have the ranks, and then the key's columns. */
  private final Keys keys;

  /** For rows with this schema. */
  public DistinctKeys(Schema schema, int[] key, List<Order> order, Path spillFolder) {
    this.schema = schema;
    this.key = key;
    this.order = new RowOrder(order);
    isOrdered = !order.isEmpty();
    this.spillFolder = spillFolder;
    ranks = isOrdered ? this.order.keySchema(schema) : Schema.of(new Field("digest", Type.INT));
    keys = encoding(ranked(), IntStream.range(ranks.size(), ranks.size() + key.length).toArray());
  }

  private Schema ranked() {
    return new Schema(
        Stream.concat(ranks.fields().stream(), schema.select(key).fields().stream()).toList());
  }

  /** The encoding of a write's keys, which is NULL for a key with a NULL. */
  public static Keys encoding(Schema schema, int[] key) {
    Keys grouping = Keys.grouping(schema, key);
    return new Keys(grouping.fields(), key, grouping.comparisons(), false);
  }

  /** The failure for two different rows with a key, which is given as a message shows it. */
  public static KeywayException conflict(String key) {
    return KeywayException.failed(
        "two different rows have the key %s; if they are changes of one row, say with order_by which is the last (and with delete_when which delete it), and otherwise add to key"
            .formatted(key));
  }

  /**
   * The origins of the rows that give way to another. A key with a NULL gives way to none.
   *
   * @param rows with their positions as origins
   * @param count about how many they are
   */
  BitSet superseded(Batches rows, long count) throws SQLException {
    return superseded(rows, count, HeapBudget.DISTINCT_KEYS.bytes() / BYTES_A_KEY);
  }

  /** The same, holding at most about so many keys at a time. */
  public BitSet superseded(Batches rows, long count, long keysAtOnce) throws SQLException {
    Keys values = Keys.grouping(schema, schema.all());

    Batches ranked =
        rows.map(
            batch -> {
              Batch narrow =
                  isOrdered
                      ? order.keys(batch)
                      : batch.withColumns(digest(values.encode(batch, Rejects.FAIL)));
              for (int column : key) {
                narrow = narrow.with(narrow.width(), batch.column(column));
              }
              return narrow;
            });
    BitSet superseded = new BitSet();
    if (count <= keysAtOnce) {
      ranked.forEach(new Winners((int) count, superseded)::add);
      return superseded;
    }
    try (PartitioningSpiller partitions = new PartitioningSpiller(ranked(), keys, spillFolder)) {
      ranked.forEach(partitions::add);
      int half = PartitioningSpiller.COUNT / 2;
      // The database is idle meanwhile, so a second thread takes half the partitions.
      CompletableFuture<BitSet> others =
          CompletableFuture.supplyAsync(
              () -> {
                try {
                  return mark(
                      partitions, half, PartitioningSpiller.COUNT, keysAtOnce, new BitSet());
                } catch (SQLException e) {
                  throw new CompletionException(e);
                }
              });
      try {
        mark(partitions, 0, half, keysAtOnce, superseded).or(others.join());
      } catch (CompletionException e) {
        ExceptionUtils.rethrow(requireNonNull(e.getCause()));
      } finally {
        others.exceptionally(toldAbove -> superseded).join();
      }
    }
    return superseded;
  }

  private static Column digest(Column encoded) {
    ColumnBuilder digests = new ColumnBuilder(Type.INT, encoded.size());
    for (int row = 0; row < encoded.size(); row++) {
      digests.appendLong(Bytes.hash(encoded.bytes(), encoded.offset(row), encoded.length(row)));
    }
    return digests.build();
  }

  /** Adds to a set the superseded rows of a range of partitions, and returns it. */
  private BitSet mark(
      PartitioningSpiller partitions, int from, int to, long keysAtOnce, BitSet superseded)
      throws SQLException {
    for (int partition = from; partition < to; partition++) {
      try (SpillFile file = partitions.get(partition)) {
        boolean isSettled =
            partitions.isDeepest()
                ? mark(file, keysAtOnce, Long.MAX_VALUE, superseded)
                : file.size() <= LIKELY_ROWS_A_KEY * keysAtOnce
                    && mark(file, keysAtOnce, keysAtOnce, superseded);
        if (!isSettled) {
          try (PartitioningSpiller smaller = partitions.divide(partition)) {
            mark(smaller, 0, PartitioningSpiller.COUNT, keysAtOnce, superseded);
          }
        }
      }
    }
    return superseded;
  }

  /** Returns false if it met too many keys. What it has marked by then stays true. */
  private boolean mark(SpillFile file, long expectedKeys, long mostKeys, BitSet superseded)
      throws SQLException {
    Winners winners = new Winners((int) Math.min(file.size(), expectedKeys), superseded);
    file.rows()
        .forEach(
            batch -> {
              if (winners.seen.size() <= mostKeys) {
                winners.add(batch);
              }
            });
    return winners.seen.size() <= mostKeys;
  }

  /** The ranks of the row that counts so far for each key of one partition. */
  private final class Winners {
    private final KeyTable seen;
    private final BitSet superseded;
    private final BatchBuilder held = new BatchBuilder(ranks);

    /** For each key's number, its row among those held. */
    private final IntArrayList best = new IntArrayList();

    Winners(int expectedKeys, BitSet superseded) {
      this.superseded = superseded;
      seen = new KeyTable(expectedKeys);
    }

    void add(Batch batch) {
      int[] numbers = seen.add(keys.encode(batch, Rejects.FAIL));
      int start = held.size();
      held.appendAll(batch.select(ranks.all()));
      Batch rows = held.snapshot();
      for (int row = 0; row < numbers.length; row++) {
        int number = numbers[row];
        if (number == best.size()) {
          best.add(start + row);
        } else if (number != KeyTable.NONE) {
          int rival = best.getInt(number);
          if (!isOrdered && !rows.column(0).same(start + row, rows.column(0), rival)) {
            throw conflict(
                Keys.describe(
                    schema.select(key).names(), batch.select(keys.positions()).texts(row)));
          }
          boolean wins = isOrdered && order.compare(rows, start + row, rows, rival) > 0;
          superseded.set((int) rows.origin(wins ? best.set(number, start + row) : start + row));
        }
      }
      if (held.size() > 2 * best.size() + Batch.ROWS) {
        forgetLosers();
      }
    }

    private void forgetLosers() {
      held.appendAll(held.build().gather(best.elements(), best.size()));
      for (int number = 0; number < best.size(); number++) {
        best.set(number, number);
      }
    }
  }
}
