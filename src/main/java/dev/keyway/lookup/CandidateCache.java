package dev.keyway.lookup;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Column;
import dev.keyway.data.Schema;
import dev.keyway.match.hash.KeyTable;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/**
 * The candidates of the most recently used keys, for all threads of a JVM. A key without candidates
 * counts as one row.
 *
 * <p>It keeps two generations. A key that is used moves to the young one; when that has {@code
 * leastRows} and there is no room for more, the old one is dropped. So the latest {@code leastRows}
 * rows are always there, and no row is an object.
 */
final class CandidateCache {
  private final Schema schema;
  private final int leastRows;
  private final long leastBytes;
  private final LongPredicate hasRoom;
  private boolean remembersMisses = true;
  private Generation young;
  private Generation old;

  /**
   * The candidates of some distinct keys.
   *
   * @param counts how many of the rows each key has, in the order of both
   */
  record Entries(Column keys, int[] counts, Batch rows) {
    /** Without the keys that have no candidate. */
    Entries hits() {
      int[] found = IntStream.range(0, counts.length).filter(key -> counts[key] > 0).toArray();
      return new Entries(
          keys.gather(found, found.length),
          Arrays.stream(found).map(key -> counts[key]).toArray(),
          rows);
    }
  }

  /**
   * What the cache has for some keys.
   *
   * @param unknown the positions of the keys that it does not know
   */
  record Answer(Batch young, Batch old, int[] unknown) {}

  private final class Generation {
    final KeyTable keys = new KeyTable(0);
    final IntArrayList starts = IntArrayList.of(0);
    final BatchBuilder rows = new BatchBuilder(schema);
    long weight;

    /** Adds the entries whose keys are new to it. */
    void add(Entries entries) {
      int[] numbers = keys.add(entries.keys());
      IntArrayList added = new IntArrayList(entries.rows().size());
      for (int key = 0, row = 0; key < numbers.length; row += entries.counts()[key++]) {
        int count = entries.counts()[key];
        if (numbers[key] == starts.size() - 1) {
          addRange(added, row, row + count);
          starts.add(rows.size() + added.size());
          weight += Math.max(1, count);
        }
      }
      rows.appendAll(entries.rows().gather(added.elements(), added.size()));
    }

    /** The entries of those keys that it has. Lists the positions of the others. */
    Entries find(Column wanted, IntArrayList absent) {
      int[] numbers = keys.find(wanted);
      IntArrayList present = new IntArrayList(numbers.length);
      for (int key = 0; key < numbers.length; key++) {
        (numbers[key] == KeyTable.NONE ? absent : present).add(key);
      }
      int[] firsts = new int[present.size()];
      int[] counts = new int[present.size()];
      for (int i = 0; i < firsts.length; i++) {
        int number = numbers[present.getInt(i)];
        firsts[i] = starts.getInt(number);
        counts[i] = starts.getInt(number + 1) - firsts[i];
      }
      IntArrayList found = new IntArrayList(firsts.length);
      for (int i = 0; i < firsts.length; i++) {
        addRange(found, firsts[i], firsts[i] + counts[i]);
      }
      return new Entries(
          wanted.gather(present.elements(), present.size()),
          counts,
          rows.snapshot().gather(found.elements(), found.size()));
    }

    long byteSize() {
      return keys.byteSize() + (long) Integer.BYTES * starts.size() + rows.byteSize();
    }
  }

  /** A cache of a set size. */
  CandidateCache(Schema schema, int rows) {
    this(schema, rows, Long.MAX_VALUE, bytes -> false);
  }

  /**
   * Asks {@code hasRoom} whether it may hold so many bytes. A generation of long rows ends early,
   * at {@code leastBytes}.
   */
  CandidateCache(Schema schema, int leastRows, long leastBytes, LongPredicate hasRoom) {
    this.leastBytes = leastBytes;
    this.schema = schema;
    this.leastRows = leastRows;
    this.hasRoom = hasRoom;
    young = new Generation();
    old = new Generation();
  }

  /** A cache of a set size for a table that gains members, so it remembers no miss. */
  static CandidateCache ofHits(Schema schema, int rows) {
    CandidateCache cache = new CandidateCache(schema, rows);
    cache.remembersMisses = false;
    return cache;
  }

  private static void addRange(IntArrayList list, int from, int to) {
    for (int value = from; value < to; value++) {
      list.add(value);
    }
  }

  /** Looks for distinct keys. */
  synchronized Answer find(Column keys) {
    IntArrayList notYoung = new IntArrayList();
    Entries inYoung = young.find(keys, notYoung);
    IntArrayList notOld = new IntArrayList();
    Entries inOld = old.find(keys.gather(notYoung.elements(), notYoung.size()), notOld);
    put(inOld);
    return new Answer(
        inYoung.rows(), inOld.rows(), notOld.intStream().map(notYoung::getInt).toArray());
  }

  synchronized void put(Entries entries) {
    if (leastRows == 0 || entries.keys().size() == 0) {
      return;
    }
    young.add(remembersMisses ? entries : entries.hits());
    if (!hasRoom.test(young.byteSize() + old.byteSize())
        && (young.weight > leastRows || young.byteSize() > leastBytes)) {
      old = young;
      young = new Generation();
    }
  }
}
