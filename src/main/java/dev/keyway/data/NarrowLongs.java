package dev.keyway.data;

import java.nio.ByteBuffer;

/**
 * Longs as their distances from the least, each in as few bytes as the greatest needs. Low bits
 * that they all share, as origins do, are left out.
 */
final class NarrowLongs {
  private NarrowLongs() {}

  static void write(long[] values, int size, ByteBuilder out) {
    long least = Long.MAX_VALUE;
    long greatest = Long.MIN_VALUE;
    long differences = 0;
    for (int i = 0; i < size; i++) {
      least = Math.min(least, values[i]);
      greatest = Math.max(greatest, values[i]);
      differences |= values[i] ^ values[0];
    }
    int shift = Long.numberOfTrailingZeros(differences) % Long.SIZE;
    int width = Long.BYTES - Long.numberOfLeadingZeros((greatest - least) >>> shift) / Byte.SIZE;
    out.write(width);
    out.write(shift);
    out.writeLong(least);
    byte[] bytes = out.reserve(size * width + Long.BYTES);
    int at = out.size();
    for (int i = 0; width > 0 && i < size; i++) {
      Bytes.putWord(bytes, at + i * width, (values[i] - least) >>> shift);
    }
    out.resize(at + size * width);
  }

  /** Reads from a little-endian buffer that wraps all of {@code bytes}. */
  static long[] read(ByteBuffer in, byte[] bytes, int size) {
    int width = in.get();
    int shift = in.get();
    long least = Long.reverseBytes(in.getLong());
    int at = in.position();
    long[] values = new long[size];
    for (int i = 0; i < size; i++) {
      values[i] = least + (Bytes.word(bytes, at + i * width, width) << shift);
    }
    in.position(at + size * width);
    return values;
  }
}
