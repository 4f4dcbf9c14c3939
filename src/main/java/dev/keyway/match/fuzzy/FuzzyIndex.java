package dev.keyway.match.fuzzy;

import dev.keyway.data.ByteBuilder;
import dev.keyway.data.Bytes;
import dev.keyway.data.Column;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;

/**
 * Some rows of text, indexed by their words. Rows with the same words are one <i>entry</i>, and
 * entries are numbered in the order of their first rows. All that it learns comes from these rows.
 * Immutable, so threads can share it; each needs its own {@link FuzzySearch}.
 */
public final class FuzzyIndex {
  /** The most columns of a row. */
  public static final int MOST_COLUMNS = 64;

  /** In place of an entry or a position, where there is none. */
  public static final int NONE = -1;

  final Vocabulary vocabulary = new Vocabulary();
  final SimilarWords similarWords;
  final Postings entriesByWord;
  final WordWeights weights;

  /** The entries' words, one entry after another. */
  final int[] words;

  /** Beside each item of {@link #entriesByWord}, the {@link #bits} of that entry's words. */
  final long[] signatures;

  private final byte[] places;
  private final int[] ends;
  private final int[] firstPositions;
  private final int[] nextPositions;

  /** A hash table: part of an entry's {@link Phrase#hash}, then its number plus one. */
  private final long[] slots;

  private int size;

  /**
   * Indexes rows. Those without a letter or a digit are in no entry.
   *
   * @param columns text whose case and accents are folded
   * @param rows the rows to index; a <i>position</i> is a place in this array
   */
  public FuzzyIndex(Column[] columns, int[] rows) {
    ends = new int[rows.length];
    firstPositions = new int[rows.length];
    nextPositions = new int[rows.length];
    slots = new long[Integer.highestOneBit(rows.length + rows.length / 2 + 1) * 2];
    Loader loader = new Loader(rows.length, columns.length);
    for (int position = 0; position < rows.length; position++) {
      loader.add(columns, rows[position], position);
    }
    words = loader.allWords.elements();
    places = loader.allPlaces.array();
    entriesByWord = Postings.of(words, ends, size, vocabulary.size());
    signatures = new long[entriesByWord.items().length];
    for (int at = 0; at < signatures.length; at++) {
      signatures[at] = loader.entrySignatures[entriesByWord.items()[at]];
    }
    similarWords = new SimilarWords(vocabulary);
    weights = new WordWeights(this);
  }

  private final class Loader {
    private final Phrase phrase = new Phrase();
    private final IntArrayList allWords;
    private final ByteBuilder allPlaces;
    private final int[] lastPositions;
    private final long[] entrySignatures;

    Loader(int rows, int columns) {
      allWords = new IntArrayList(rows * Math.min(2 * columns, 8));
      allPlaces = new ByteBuilder(allWords.elements().length);
      lastPositions = new int[rows];
      entrySignatures = new long[rows];
    }

    void add(Column[] columns, int row, int position) {
      nextPositions[position] = NONE;
      phrase.read(columns, row);
      if (phrase.size() == 0) {
        return;
      }
      long hash = phrase.hash();
      int slot = home(hash);
      // Read before the words are numbered, so that the wait for memory overlaps with that.
      long first = slots[slot];
      for (int word = 0; word < phrase.size(); word++) {
        phrase.ids[word] =
            vocabulary.add(phrase.letters, phrase.start(word), phrase.start(word + 1));
      }
      for (long found = first; found != 0; found = slots[slot]) {
        int entry = (int) found - 1;
        if (found >>> 32 == hash >>> 32 && hasSameWords(entry)) {
          nextPositions[lastPositions[entry]] = position;
          lastPositions[entry] = position;
          return;
        }
        slot = (slot + 1) & (slots.length - 1);
      }
      slots[slot] = (hash >>> 32) << 32 | (size + 1);
      addEntry(position);
    }

    private boolean hasSameWords(int entry) {
      int start = start(entry);
      boolean isSame =
          Arrays.equals(allWords.elements(), start, end(entry), phrase.ids, 0, phrase.size());
      for (int word = 0; isSame && word < phrase.size(); word++) {
        isSame = Phrase.columnOf(allPlaces.array()[start + word]) == phrase.column(word);
      }
      return isSame;
    }

    private void addEntry(int position) {
      long signature = 0;
      for (int word = 0; word < phrase.size(); word++) {
        allWords.add(phrase.ids[word]);
        allPlaces.write(phrase.place(word));
        signature |= bits(phrase.ids[word]);
      }
      entrySignatures[size] = signature;
      firstPositions[size] = position;
      lastPositions[size] = position;
      ends[size++] = allWords.size();
    }
  }

  /** A word's two bits in a signature. The top bit is never one. */
  static long bits(int word) {
    long hash = Bytes.mix(word + 1L);
    return ((1L << (hash >>> 58)) | (1L << (hash >>> 52))) & Long.MAX_VALUE;
  }

  private int home(long hash) {
    return (int) (hash >>> 32) & (slots.length - 1);
  }

  /** The number of entries. */
  public int size() {
    return size;
  }

  /** The position of an entry's first row. */
  public int firstPosition(int entry) {
    return firstPositions[entry];
  }

  /** The position of the same entry's next row, or {@link #NONE}. */
  public int nextPosition(int position) {
    return nextPositions[position];
  }

  /** Where an entry begins in {@link #words}. */
  int start(int entry) {
    return entry == 0 ? 0 : ends[entry - 1];
  }

  int end(int entry) {
    return ends[entry];
  }

  /** Fills a phrase with an entry's words. */
  void load(int entry, Phrase phrase) {
    phrase.clear();
    for (int at = start(entry); at < end(entry); at++) {
      int word = words[at];
      phrase.append(
          word,
          places[at],
          vocabulary.letters(),
          vocabulary.start(word),
          vocabulary.start(word + 1));
    }
  }

  /** Lists every entry that has a phrase's letters, and perhaps a few others. */
  void findSameLetters(Phrase phrase, IntArrayList entries) {
    long hash = phrase.hash();
    for (int slot = home(hash); slots[slot] != 0; slot = (slot + 1) & (slots.length - 1)) {
      if (slots[slot] >>> 32 == hash >>> 32) {
        entries.add((int) slots[slot] - 1);
      }
    }
  }
}
