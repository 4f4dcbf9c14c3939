package dev.keyway.file.text;

import dev.keyway.data.Bytes;

/** Where the delimiters, quotes and line breaks of a buffer are, as one bit a byte. */
final class Marks {
  /** Gathers the top bits of a word's bytes in its top byte. */
  private static final long GATHER = 0x0002040810204081L;

  private static final int BLOCKS_AT_A_TIME = 128;

  private final byte delimiter;
  private final byte quote;
  private byte[] flags = {};
  private long[] blocks = {};
  private byte[] bytes = {};
  private int count;
  private int found;

  Marks(TextSyntax syntax) {
    delimiter = syntax.delimiterByte();
    quote = syntax.quote() == 0 ? delimiter : (byte) syntax.quote();
  }

  /** Starts on the first bytes of a buffer, which has 64 more after them. */
  void reset(byte[] buffer, int length) {
    bytes = buffer;
    count = length / Long.SIZE + 1;
    found = 0;
    if (blocks.length < count) {
      blocks = new long[count];
      flags = new byte[count * Long.SIZE];
    }
  }

  /** Marks some more blocks, so that who reads only a header pays for little else. */
  private void findMore() {
    int end = Math.min(count, found + BLOCKS_AT_A_TIME);
    flag(found * Long.SIZE, end * Long.SIZE);
    for (int block = found; block < end; block++) {
      blocks[block] = gather(flags, block * Long.SIZE);
    }
    found = end;
  }

  /**
   * Sets a flag's top bit for each byte of interest, in a form that the JIT vectorizes. It does not
   * if the delimiter and the quote are parameters.
   */
  private void flag(int from, int to) {
    for (int at = from; at < to; at++) {
      byte next = bytes[at];
      flags[at] =
          (byte)
              ((((next ^ delimiter) - 1)
                      | ((next ^ quote) - 1)
                      | ((next ^ '\n') - 1)
                      | ((next ^ '\r') - 1))
                  & ~next);
    }
  }

  private static long gather(byte[] flags, int from) {
    long bits = 0;
    for (int at = 0; at < Long.SIZE; at += 8) {
      bits |= (((Bytes.word(flags, from + at) & Bytes.HIGH_BITS) * GATHER) >>> 56) << at;
    }
    return bits;
  }

  /** The marks of 64 bytes, the first in the lowest bit. */
  long block(int block) {
    while (block >= found && found < count) {
      findMore();
    }
    return blocks[block];
  }

  /** The first mark at or after a position. There must be one. */
  int next(int from) {
    int block = from >>> 6;
    long bits = block(block) & (-1L << from);
    while (bits == 0) {
      bits = block(++block);
    }
    return (block << 6) + Long.numberOfTrailingZeros(bits);
  }
}
