package dev.keyway.match.fuzzy;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;

/** Numbers distinct words from 0. Threads may share it once nothing more is added. */
final class Vocabulary {
  /** The number of a word that it lacks. */
  static final int UNKNOWN = -1;

  private final IntArrayList starts = IntArrayList.of(0);
  private char[] letters = new char[64];

  /** A word's hash in the high half, and its number plus one in the low. */
  private long[] slots = new long[16];

  int size() {
    return starts.size() - 1;
  }

  char[] letters() {
    return letters;
  }

  /** Where a word begins in {@link #letters}; the next word's start ends it. */
  int start(int word) {
    return starts.elements()[word];
  }

  /** A word's number, or {@link #UNKNOWN}. */
  int find(char[] source, int from, int to) {
    return (int) slots[slot(hash(source, from, to), source, from, to)] - 1;
  }

  /** A word's number, which is the next one if it is new. */
  int add(char[] source, int from, int to) {
    int hash = hash(source, from, to);
    int slot = slot(hash, source, from, to);
    return slots[slot] != 0 ? (int) slots[slot] - 1 : insert(slot, hash, source, from, to);
  }

  private int insert(int slot, int hash, char[] source, int from, int to) {
    int start = start(size());
    int end = start + to - from;
    if (end > letters.length) {
      letters = Arrays.copyOf(letters, end + end / 2);
    }
    System.arraycopy(source, from, letters, start, to - from);
    starts.add(end);
    slots[slot] = (long) hash << 32 | size();
    if (2 * size() > slots.length) {
      grow();
    }
    return size() - 1;
  }

  private static int hash(char[] source, int from, int to) {
    long hash = 0;
    for (int at = from; at < to; at++) {
      hash = hash * 131 + source[at];
    }
    return (int) ((hash * 0x9E3779B97F4A7C15L) >>> 32);
  }

  private int slot(int hash, char[] source, int from, int to) {
    for (int slot = hash & (slots.length - 1); ; slot = (slot + 1) & (slots.length - 1)) {
      long entry = slots[slot];
      if (entry == 0 || ((int) (entry >>> 32) == hash && is((int) entry - 1, source, from, to))) {
        return slot;
      }
    }
  }

  private boolean is(int word, char[] source, int from, int to) {
    return Arrays.equals(letters, start(word), start(word + 1), source, from, to);
  }

  private void grow() {
    long[] old = slots;
    slots = new long[2 * old.length];
    for (long entry : old) {
      if (entry != 0) {
        int slot = (int) (entry >>> 32) & (slots.length - 1);
        while (slots[slot] != 0) {
          slot = (slot + 1) & (slots.length - 1);
        }
        slots[slot] = entry;
      }
    }
  }
}
