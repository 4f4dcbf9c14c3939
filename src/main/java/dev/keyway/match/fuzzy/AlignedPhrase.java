package dev.keyway.match.fuzzy;

import java.util.Arrays;

/** One side of an {@link Alignment}: a phrase, and which of its words are paired so far. */
final class AlignedPhrase {
  static final int UNPAIRED = -1;

  private static final int RUN_BITS = 11;

  final Phrase phrase = new Phrase();

  /** For each word, a word of the other side or {@link #UNPAIRED}. */
  int[] partners = {};

  /** A bit for each column that has a word. */
  long columns;

  /** The summed rarity of the words. */
  double rarity;

  /** Their summed {@link #importance}. */
  double importance;

  /** A bit for the hash of each run of three letters. */
  private final long[] runs = new long[(1 << RUN_BITS) / Long.SIZE];

  /** Call it whenever the phrase has changed. */
  void survey(WordWeights weights) {
    if (partners.length < phrase.size()) {
      partners = new int[2 * phrase.size()];
    }
    columns = 0;
    rarity = 0;
    importance = 0;
    for (int word = 0; word < phrase.size(); word++) {
      double its = weights.rarity(phrase.ids[word]);
      columns |= 1L << phrase.column(word);
      rarity += its;
      importance += importance(word, its);
    }
    Arrays.fill(runs, 0);
    for (int at = 0, end = phrase.start(phrase.size()) - 2; at < end; at++) {
      int run = run(phrase.letters, at);
      runs[run / Long.SIZE] |= 1L << run;
    }
  }

  /** The rarest words say nearly all about what a row names, unless they stand in brackets. */
  double importance(int word, double itsRarity) {
    return itsRarity * itsRarity * itsRarity / (phrase.isInBrackets(word) ? 2 : 1);
  }

  private static int run(char[] letters, int at) {
    int hash = (letters[at] * 131 + letters[at + 1]) * 131 + letters[at + 2];
    return (hash * 0x9E3779B9) >>> (Integer.SIZE - RUN_BITS);
  }

  /** The share of another phrase's word that this one has somewhere, by runs of three letters. */
  double shareOf(Phrase other, int word) {
    int found = 0;
    for (int at = other.start(word); at + 2 < other.start(word + 1); at++) {
      int run = run(other.letters, at);
      found += (int) (runs[run / Long.SIZE] >>> run) & 1;
    }
    return (double) found / Math.max(2, other.length(word) - 2);
  }

  void unpair() {
    Arrays.fill(partners, 0, phrase.size(), UNPAIRED);
  }

  boolean isFree(int word) {
    return partners[word] == UNPAIRED;
  }

  boolean fills(int column) {
    return (columns & (1L << column)) != 0;
  }
}
