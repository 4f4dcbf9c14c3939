package dev.keyway.match.fuzzy;

import dev.keyway.data.Bytes;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;

/**
 * Finds the words of a vocabulary that are spelt like a given one. A word is indexed by its runs of
 * three letters. Those may be common, and one error can spoil all of a short word's. So a short
 * word is also indexed without each letter in turn, and a long one by its two ends. Immutable.
 */
final class SimilarWords {
  private static final int LONGEST_SHORT_WORD = 8;
  private static final int END_LETTERS = 5;
  private static final int LETTERS_INDEXED = 24;
  private static final int MOST_POSTINGS_READ = 4000;
  private static final int MOST_COMPARED = 24;
  private static final double LEAST_LIKENESS = 0.35;
  private static final double MOST_BEHIND = 0.15;

  private final Vocabulary vocabulary;
  private final int keyMask;
  private final Postings postings;

  /** Takes the words that are found. */
  interface Found {
    /** The likeness is above 0 and below 1. */
    void accept(int word, double likeness);
  }

  SimilarWords(Vocabulary vocabulary) {
    this.vocabulary = vocabulary;
    keyMask = Integer.highestOneBit(Math.min(Math.max(16, vocabulary.size()), 1 << 18)) * 16 - 1;
    IntArrayList keys = new IntArrayList();
    int[] ends = new int[vocabulary.size()];
    for (int word = 0; word < ends.length; word++) {
      addKeys(vocabulary.letters(), vocabulary.start(word), vocabulary.start(word + 1), keys);
      ends[word] = keys.size();
    }
    postings = Postings.of(keys.elements(), ends, ends.length, keyMask + 1);
  }

  /** Adds a word's keys, and returns how many of them, the first, are runs of letters. */
  private int addKeys(char[] letters, int from, int to, IntArrayList keys) {
    int end = Math.min(to, from + LETTERS_INDEXED);
    long run = letters[from];
    for (int at = from + 1; at <= end; at++) {
      run = (run << Character.SIZE | (at < end ? letters[at] : 0)) & 0xFFFF_FFFF_FFFFL;
      keys.add(key(run));
    }
    int length = to - from;
    // A word one longer than a short one can lose a letter and be one. The last turn drops nothing.
    for (int without = from;
        length > 1 && length <= LONGEST_SHORT_WORD + 1 && without <= to;
        without++) {
      keys.add(key(hash(letters, from, to, without)));
    }
    if (length > LONGEST_SHORT_WORD) {
      keys.add(key(hash(letters, from, from + END_LETTERS, to) + 1));
      keys.add(key(hash(letters, to - END_LETTERS, to, to) + 2));
    }
    return end - from;
  }

  private static long hash(char[] letters, int from, int to, int without) {
    long hash = -1;
    for (int at = from; at < to; at++) {
      hash = at == without ? hash : hash * 0x100000001B3L + letters[at];
    }
    return hash;
  }

  private int key(long value) {
    return (int) (Bytes.mix(value) >>> 32) & keyMask;
  }

  /** A search's working memory. For one thread. */
  final class Search {
    private static final int ONE_EDIT = 64;

    private final Spelling spelling = new Spelling();
    private final IntArrayList keys = new IntArrayList();
    private final IntArrayList met = new IntArrayList();
    private final IntArrayList close = new IntArrayList();
    private final double[] likenesses = new double[MOST_COMPARED];

    /** For each word, how many runs it shares, and {@link #ONE_EDIT} if it may be that near. */
    private final byte[] shared = new byte[vocabulary.size()];

    void find(char[] letters, int from, int to, Found found) {
      keys.clear();
      int runs = addKeys(letters, from, to, keys);
      int[] each = keys.elements();
      IntArrays.quickSort(each, 0, runs, (a, b) -> postings.count(a) - postings.count(b));
      int unread = MOST_POSTINGS_READ;
      int runsRead = 0;
      for (; runsRead < runs && postings.count(each[runsRead]) <= unread; runsRead++) {
        unread -= postings.count(each[runsRead]);
        mark(each[runsRead], 1);
      }
      for (int key = runs; key < keys.size(); key++) {
        mark(each[key], ONE_EDIT);
      }
      keepClosest(Math.max(1, (runsRead + 2) / 4));
      double best = 0;
      for (int i = 0; i < close.size(); i++) {
        likenesses[i] = likeness(letters, from, to, close.getInt(i));
        best = Math.max(best, likenesses[i]);
      }
      for (int i = 0; i < close.size(); i++) {
        if (likenesses[i] >= Math.max(LEAST_LIKENESS, best - MOST_BEHIND)) {
          found.accept(close.getInt(i), likenesses[i]);
        }
      }
      for (int i = 0; i < met.size(); i++) {
        shared[met.getInt(i)] = 0;
      }
      met.clear();
    }

    private void mark(int key, int amount) {
      int[] words = postings.items();
      int from = postings.starts()[key];
      int to = from + Math.min(postings.count(key), MOST_POSTINGS_READ);
      for (int at = from; at < to; at++) {
        int word = words[at];
        if (shared[word] == 0) {
          met.add(word);
        }
        if (at == from || word != words[at - 1]) {
          shared[word] = (byte) (amount == ONE_EDIT ? shared[word] | amount : shared[word] + 1);
        }
      }
    }

    private void keepClosest(int leastShared) {
      close.clear();
      for (int i = 0; i < met.size(); i++) {
        if (shared[met.getInt(i)] >= leastShared) {
          close.add(met.getInt(i));
        }
      }
      if (close.size() > MOST_COMPARED) {
        int[] words = close.elements();
        IntArrays.quickSort(
            words,
            0,
            close.size(),
            (a, b) -> shared[a] != shared[b] ? shared[b] - shared[a] : a - b);
        close.size(MOST_COMPARED);
      }
    }

    /** 0 for the word itself. */
    private double likeness(char[] letters, int from, int to, int word) {
      int start = vocabulary.start(word);
      int end = vocabulary.start(word + 1);
      int edits = spelling.edits(letters, from, to, vocabulary.letters(), start, end);
      int longest = Math.max(to - from, end - start);
      if (edits == Spelling.UNLIKE) {
        return Math.min(0.7, 2.0 * (shared[word] % ONE_EDIT) / (to - from + end - start));
      }
      return edits == 0 ? 0 : 1 - (double) edits / (longest + 1);
    }
  }
}
