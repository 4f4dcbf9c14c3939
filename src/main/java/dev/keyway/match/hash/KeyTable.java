package dev.keyway.match.hash;

import dev.keyway.data.ByteBuilder;
import dev.keyway.data.Bytes;
import dev.keyway.data.Column;
import java.util.Arrays;

/**
 * Numbers distinct encoded keys from 0, in the order in which they come. Threads may share it once
 * nothing more is added.
 *
 * <p>A slot is two words. A key of up to eleven bytes lies in its slot, so finding it costs one
 * cache miss; a longer one leaves its span and part of its hash there.
 */
public final class KeyTable {
  /** The number of a key that is NULL or absent. */
  public static final int NONE = -1;

  private static final int LONGEST_INLINE = 11;
  private static final int OUT_OF_LINE = 0xFF000000;
  private static final int RUN = 256;
  private static final int FITS_IN_CACHE = 1 << 17;

  private final ByteBuilder longKeys = new ByteBuilder(0);
  private long[] slots;
  private int shift;
  private int size;

  public KeyTable(int expectedKeys) {
    // A small table can afford to be sparse, which spares it collisions.
    int spare = expectedKeys < 2048 ? 3 * expectedKeys : expectedKeys / 2;
    int capacity = Integer.highestOneBit(Math.max(8, expectedKeys + spare) - 1) * 2;
    slots = new long[capacity * 2];
    shift = Long.SIZE - Integer.numberOfTrailingZeros(capacity);
  }

  public int size() {
    return size;
  }

  /** The heap that it takes. */
  public long byteSize() {
    return (long) Long.BYTES * slots.length + longKeys.size();
  }

  /** Each key's number, giving new keys the next ones. */
  public int[] add(Column keys) {
    return probeAll(keys, true);
  }

  /** Each key's number. */
  public int[] find(Column keys) {
    return probeAll(keys, false);
  }

  private int[] probeAll(Column keys, boolean add) {
    int[] numbers = new int[keys.size()];
    for (int from = 0; from < numbers.length; from += RUN) {
      int to = Math.min(from + RUN, numbers.length);
      if (slots.length > FITS_IN_CACHE) {
        hashRun(keys, from, to, numbers);
        fetchRun(from, to, numbers);
      }
      probeRun(keys, from, to, numbers, add);
    }
    return numbers;
  }

  private void hashRun(Column keys, int from, int to, int[] homes) {
    byte[] bytes = keys.bytes();
    for (int row = from; row < to; row++) {
      int offset = keys.offset(row);
      int length = keys.length(row);
      homes[row] =
          home(
              length <= LONGEST_INLINE
                  ? hashInline(Bytes.word(bytes, offset, length), tail(bytes, offset, length))
                  : Bytes.hash(bytes, offset, length));
    }
  }

  /** Brings slots into the cache. These reads depend on nothing, so their misses overlap. */
  private void fetchRun(int from, int to, int[] homes) {
    for (int row = from; row < to; row++) {
      homes[row] = (int) slots[homes[row]];
    }
  }

  private void probeRun(Column keys, int from, int to, int[] numbers, boolean add) {
    byte[] bytes = keys.bytes();
    for (int row = from; row < to; row++) {
      int offset = keys.offset(row);
      int length = keys.length(row);
      if (length > LONGEST_INLINE) {
        numbers[row] = probeLong(bytes, offset, length, add);
      } else if (length == 0 && keys.isNull(row)) {
        numbers[row] = NONE;
      } else {
        numbers[row] =
            probeInline(Bytes.word(bytes, offset, length), tail(bytes, offset, length), add);
      }
    }
  }

  private int probeInline(long head, int tail, boolean add) {
    long[] table = slots;
    for (int slot = home(hashInline(head, tail)); ; slot = (slot + 2) & (table.length - 1)) {
      long entry = table[slot + 1];
      if (entry == 0) {
        return add ? insert(slot, head, tail) : NONE;
      }
      if (table[slot] == head && (int) (entry >>> 32) == tail) {
        return (int) entry - 1;
      }
    }
  }

  private int probeLong(byte[] bytes, int from, int length, boolean add) {
    long hash = Bytes.hash(bytes, from, length);
    int tail = OUT_OF_LINE | (int) (hash >>> 8);
    for (int slot = home(hash); ; slot = (slot + 2) & (slots.length - 1)) {
      long entry = slots[slot + 1];
      if (entry == 0) {
        return add ? insert(slot, store(bytes, from, length), tail) : NONE;
      }
      if ((int) (entry >>> 32) == tail && isStored(slots[slot], bytes, from, length)) {
        return (int) entry - 1;
      }
    }
  }

  /** The slot at which the search for a key starts. */
  private int home(long hash) {
    return (int) (hash >>> shift) * 2;
  }

  /** The length of a key that lies in its slot, and its bytes after the eighth. */
  private static int tail(byte[] bytes, int from, int length) {
    return (length << 24) | (length > 8 ? (int) Bytes.word(bytes, from + 8, length - 8) : 0);
  }

  private static long hashInline(long head, int tail) {
    return Bytes.mix(head + tail * 0xD6E8FEB86659FD93L);
  }

  private boolean isStored(long span, byte[] bytes, int from, int length) {
    int offset = (int) (span >>> 32);
    return Arrays.equals(longKeys.array(), offset, offset + (int) span, bytes, from, from + length);
  }

  private long store(byte[] bytes, int from, int length) {
    longKeys.write(bytes, from, length);
    return Column.span(longKeys.size() - length, length);
  }

  private int insert(int slot, long head, int tail) {
    slots[slot] = head;
    slots[slot + 1] = ((long) tail << 32) | ++size;
    if (size * 3L > slots.length) {
      grow();
    }
    return size - 1;
  }

  private void grow() {
    long[] old = slots;
    slots = new long[old.length * 2];
    shift--;
    for (int at = 0; at < old.length; at += 2) {
      if (old[at + 1] != 0) {
        int tail = (int) (old[at + 1] >>> 32);
        long hash =
            tail < 0
                ? Bytes.hash(longKeys.array(), (int) (old[at] >>> 32), (int) old[at])
                : hashInline(old[at], tail);
        int slot = home(hash);
        while (slots[slot + 1] != 0) {
          slot = (slot + 2) & (slots.length - 1);
        }
        slots[slot] = old[at];
        slots[slot + 1] = old[at + 1];
      }
    }
  }
}
