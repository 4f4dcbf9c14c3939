package dev.keyway.transforms.row;

import dev.keyway.data.Bytes;
import dev.keyway.data.Column;
import org.jspecify.annotations.Nullable;

/**
 * Makes the Strings of text columns, and gives the same one again for a value that it saw lately.
 * It knows a short value by its bytes, and a longer one by its place in a side input's bytes, which
 * all batches share. For one thread.
 */
final class RecentStrings {
  /** A table that outgrows the processor's cache is slower than making each String anew. */
  private static final int SLOT_BITS = 14;

  private static final int LONGEST_BY_BYTES = 15;
  private static final int LONGEST_BY_PLACE = 100;
  private static final int FIRST_CREDIT = 1 << 14;
  private static final int COST_OF_A_MISS = 3;

  /** Two words for each slot. */
  private final long[] keys = new long[2 << SLOT_BITS];

  private final @Nullable String[] strings = new String[1 << SLOT_BITS];
  private int readers;

  /** A reader for one column of many batches. It stops remembering if too many values are new. */
  FieldCodec.Reader reader() {
    return new ColumnStrings(readers++)::read;
  }

  private final class ColumnStrings {
    private final long number;
    private byte @Nullable [] firstBytes;
    private long credit = FIRST_CREDIT;

    ColumnStrings(int number) {
      this.number = number;
    }

    String read(Column column, int row) {
      if (credit < 0) {
        return column.getString(row);
      }
      int length = column.length(row);
      int offset = column.offset(row);
      if (length <= LONGEST_BY_BYTES) {
        long head = Bytes.word(column.bytes(), offset, Math.min(length, 8));
        long tail = length <= 8 ? 0 : Bytes.word(column.bytes(), offset + 8, length - 8);
        return find(head, (tail << 8) | length, column, row);
      }
      if (firstBytes == null) {
        firstBytes = column.bytes();
      }
      return length <= LONGEST_BY_PLACE && column.bytes() == firstBytes
          ? find(offset, (number << 8) | length, column, row)
          : column.getString(row);
    }

    /** Equal keys mean equal text. The second word's lowest byte is the text's length. */
    private String find(long first, long second, Column column, int row) {
      int slot = (int) (Bytes.mix(first + Bytes.mix(second)) >>> (Long.SIZE - SLOT_BITS));
      String string = strings[slot];
      if (string != null && keys[2 * slot] == first && keys[2 * slot + 1] == second) {
        credit++;
        return string;
      }
      credit -= COST_OF_A_MISS;
      string = column.getString(row);
      strings[slot] = string;
      keys[2 * slot] = first;
      keys[2 * slot + 1] = second;
      return string;
    }
  }
}
