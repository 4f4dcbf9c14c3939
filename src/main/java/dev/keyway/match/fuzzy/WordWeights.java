package dev.keyway.match.fuzzy;

import dev.keyway.data.Bytes;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;

/**
 * What a reference teaches about its words: how rare each is, and how decisive.
 *
 * <p>Different entries are taken to be different things. So where two differ in one word alone, as
 * two seasons do in their year, that word is decisive: it makes another thing, and is no slip.
 */
final class WordWeights {
  /** A small reference says little about rarity, so it counts as part of one this much larger. */
  private static final int UNSEEN_ENTRIES = 200;

  /** The most words of a reference from which decisiveness is learnt. */
  private static final int MOST_SAMPLED = 1 << 18;

  private final Postings entries;
  private final double logSize;
  private final float[] rarities;
  private final float[] decisiveness;
  private final double ignorance;

  WordWeights(FuzzyIndex index) {
    entries = index.entriesByWord;
    double size = index.size() + (double) UNSEEN_ENTRIES;
    logSize = StrictMath.log(size);
    rarities = new float[index.vocabulary.size()];
    decisiveness = new float[rarities.length];
    Siblings siblings = new Siblings(index);
    for (int entry = 0; entry < index.size(); entry++) {
      siblings.add(entry);
    }
    for (int word = 0; word < rarities.length; word++) {
      rarities[word] = (float) StrictMath.log(Math.max(2, size / (entries.count(word) + 0.5)));
      // One pair alone may be a duplicate.
      decisiveness[word] =
          (float) Math.sqrt(Math.max(0, siblings.decided[word] - 1) / (siblings.seen[word] + 2.0));
    }
    ignorance = UNSEEN_ENTRIES / size;
  }

  /** How many entries have a word; 0 for {@link Vocabulary#UNKNOWN}. */
  int count(int word) {
    return word == Vocabulary.UNKNOWN ? 0 : entries.count(word);
  }

  /** The natural logarithm of how many entries there are for each that has the word. */
  double rarity(int word) {
    return word == Vocabulary.UNKNOWN ? logSize : rarities[word];
  }

  /** The square root of the share of a word's entries that it alone tells from another. */
  double decisiveness(int word) {
    return word == Vocabulary.UNKNOWN ? 0 : decisiveness[word];
  }

  /** Near 1 for a reference too small to show which words are decisive, near 0 for a large one. */
  double ignorance() {
    return ignorance;
  }

  double logSize() {
    return logSize;
  }

  /** Finds the entries that are equal but for one word, by hashing each without each word. */
  private static final class Siblings {
    private static final int COUNTED = -1;
    private static final int ABSENT = -2;

    final int[] seen;
    final int[] decided;

    /** A hash is sampled if it has none of these bits, so siblings are sampled together. */
    private final int sampling;

    private final FuzzyIndex index;
    private final long[] hashes;
    private final Long2IntOpenHashMap firstWords;

    Siblings(FuzzyIndex index) {
      this.index = index;
      int total = index.entriesByWord.items().length;
      seen = new int[index.vocabulary.size()];
      decided = new int[seen.length];
      hashes = new long[seen.length];
      for (int word = 0; word < hashes.length; word++) {
        hashes[word] = Bytes.mix(~word);
      }
      sampling = Integer.highestOneBit(2 * (total / MOST_SAMPLED) + 1) - 1;
      firstWords = new Long2IntOpenHashMap(total / (sampling + 1));
      firstWords.defaultReturnValue(ABSENT);
    }

    void add(int entry) {
      int from = index.start(entry);
      int to = index.end(entry);
      long whole = 0;
      for (int at = from; at < to; at++) {
        whole += hashes[index.words[at]];
      }
      for (int at = from; at < to && to - from > 1; at++) {
        long rest = whole - hashes[index.words[at]];
        if (((rest >>> 32) & sampling) == 0) {
          count(rest, index.words[at]);
        }
      }
    }

    private void count(long rest, int word) {
      seen[word]++;
      int first = firstWords.putIfAbsent(rest, word);
      if (first != ABSENT && first != word) {
        decided[word]++;
        if (first != COUNTED) {
          decided[first]++;
          firstWords.put(rest, COUNTED);
        }
      }
    }
  }
}
