package dev.keyway.match.fuzzy;

import java.util.Arrays;

/**
 * Pairs the words of an input row with those of an entry, and measures each {@link Difference}.
 * Equal words pair first, then joined ones, then like spellings; and words of one column before
 * words of different ones. For one thread.
 */
final class Alignment {
  private static final Difference[] DIFFERENCES = Difference.values();

  /** Between the most edits of a misspelling and {@link Spelling#UNLIKE}. */
  private static final int ABBREVIATED = 4;

  /** The cost of rows that differ only in ways that are free, such as where a space falls. */
  private static final double LEAST_COST = 0.1;

  /** A misspelt word is no less likely a slip for being rarer than this. */
  private static final double MOST_TYPO_RARITY = 8;

  final AlignedPhrase input = new AlignedPhrase();
  final AlignedPhrase entry = new AlignedPhrase();

  /** How much there is of each difference, by its ordinal. */
  final double[] amounts = new double[DIFFERENCES.length];

  private final WordWeights weights;
  private final Spelling spelling = new Spelling();
  private final Leftover added = new Leftover();
  private final Leftover dropped = new Leftover();
  private final int ownCount;
  private final double ignorance;

  /** The unpaired words of one side in one column. A word counts as far as its letters are new. */
  private final class Leftover {
    int next;
    double words;
    double numbers;
    double share;
    double decisive;
    double first;
    double inside;
    double last;
    double inBrackets;

    /** Moves on to a later column. */
    void sumUp(AlignedPhrase side, int column, AlignedPhrase other) {
      Phrase phrase = side.phrase;
      words = 0;
      numbers = 0;
      share = 0;
      decisive = 0;
      first = 0;
      inside = 0;
      last = 0;
      inBrackets = 0;
      boolean followsPair = false;
      for (; next < phrase.size() && phrase.column(next) == column; next++) {
        if (!other.fills(column)) {
          add(Difference.UNCONFIRMED, side == input && side.isFree(next) ? rarity(phrase) : 0);
        } else if (side.isFree(next)) {
          addWord(side, 1 - other.shareOf(phrase, next));
        } else if (!phrase.isInBrackets(next)) {
          inside = followsPair ? Math.max(inside, last) : inside;
          last = 0;
          followsPair = true;
        }
      }
      add(Difference.DECISIVE, decisive);
    }

    private double rarity(Phrase phrase) {
      return weights.rarity(phrase.ids[next]);
    }

    private void addWord(AlignedPhrase side, double lost) {
      Phrase phrase = side.phrase;
      add(Difference.SCATTERED, (1 - lost) * rarity(phrase));
      share += lost * side.importance(next, rarity(phrase)) / side.importance;
      numbers += phrase.hasDigit(next) ? lost : 0;
      first += phrase.startsColumn(next) ? lost : 0;
      decisive = Math.max(decisive, lost > 0 ? weights.decisiveness(phrase.ids[next]) : 0);
      if (phrase.isInBrackets(next)) {
        inBrackets = Math.max(inBrackets, lost);
      } else {
        words += lost;
        last = lost;
      }
    }
  }

  /**
   * Starts on an index.
   *
   * @param isGrouping whether the input rows are its own entries. Then a row's words prove nothing
   *     by being in it, and its duplicates hide which words are decisive
   */
  Alignment(WordWeights weights, boolean isGrouping) {
    this.weights = weights;
    ownCount = isGrouping ? 1 : 0;
    ignorance = isGrouping ? 1 : weights.ignorance();
  }

  /**
   * The cost of all differences between the two phrases: 0 only if they have the same letters. The
   * input must be surveyed.
   */
  double cost() {
    Arrays.fill(amounts, 0);
    if (input.phrase.hasSameLetters(entry.phrase)) {
      return 0;
    }
    entry.survey(weights);
    input.unpair();
    entry.unpair();
    pairEqual(true);
    pairJoined(input, entry);
    pairJoined(entry, input);
    pairAlike(true);
    if (Long.bitCount(input.columns | entry.columns) > 1) {
      pairEqual(false);
      pairAlike(false);
    }
    add(Difference.REORDERED, isInOrder() ? 0 : 1);
    measureUnpaired();
    double cost = 0;
    for (Difference difference : DIFFERENCES) {
      cost += difference.cost * amounts[difference.ordinal()];
    }
    return Math.max(LEAST_COST, cost);
  }

  private void add(Difference difference, double amount) {
    amounts[difference.ordinal()] += amount;
  }

  private void pair(int word, int its, boolean inColumn) {
    input.partners[word] = its;
    entry.partners[its] = word;
    add(Difference.MOVED, inColumn ? 0 : 1);
  }

  private boolean mayPair(int word, int its, boolean inColumn) {
    return entry.isFree(its) && (input.phrase.column(word) == entry.phrase.column(its)) == inColumn;
  }

  private void pairEqual(boolean inColumn) {
    for (int word = 0; word < input.phrase.size(); word++) {
      int id = input.phrase.ids[word];
      for (int its = 0; input.isFree(word) && its < entry.phrase.size(); its++) {
        if (entry.phrase.ids[its] == id && mayPair(word, its, inColumn)) {
          pair(word, its, inColumn);
        }
      }
    }
  }

  /** Pairs each word of one side with several of the other that it joins, or is the acronym of. */
  private void pairJoined(AlignedPhrase one, AlignedPhrase many) {
    Phrase whole = one.phrase;
    Phrase parts = many.phrase;
    for (int word = 0; word < whole.size(); word++) {
      for (int first = 0; one.isFree(word) && first + 1 < parts.size(); first++) {
        if (!many.isFree(first) || parts.initial(first) != whole.initial(word)) {
          continue;
        }
        int count = joined(whole, word, many, first);
        if (count < 2 && isAcronym(whole, word, many, first)) {
          count = whole.length(word);
          add(Difference.ABBREVIATION, 1);
        }
        if (count >= 2) {
          one.partners[word] = first;
          Arrays.fill(many.partners, first, first + count, word);
        }
      }
    }
  }

  /** How many free words, from one on, spell a word; or 0. */
  private static int joined(Phrase whole, int word, AlignedPhrase many, int first) {
    Phrase parts = many.phrase;
    int end = first;
    while (end < parts.size()
        && many.isFree(end)
        && parts.start(end) - parts.start(first) < whole.length(word)) {
      end++;
    }
    boolean isEqual =
        Arrays.equals(
            whole.letters,
            whole.start(word),
            whole.start(word + 1),
            parts.letters,
            parts.start(first),
            parts.start(end));
    return isEqual ? end - first : 0;
  }

  private static boolean isAcronym(Phrase whole, int word, AlignedPhrase many, int first) {
    int length = whole.length(word);
    boolean fits = length > 1 && first + length <= many.phrase.size() && !whole.hasDigit(word);
    for (int i = 0; fits && i < length; i++) {
      fits =
          many.isFree(first + i)
              && many.phrase.initial(first + i) == whole.letters[whole.start(word) + i];
    }
    return fits;
  }

  private void pairAlike(boolean inColumn) {
    for (int word = 0; word < input.phrase.size(); word++) {
      int best = AlignedPhrase.UNPAIRED;
      int fewest = Spelling.UNLIKE;
      for (int its = 0; input.isFree(word) && its < entry.phrase.size(); its++) {
        int edits = mayPair(word, its, inColumn) ? edits(word, its, inColumn) : Spelling.UNLIKE;
        if (edits < fewest) {
          fewest = edits;
          best = its;
        }
      }
      if (best != AlignedPhrase.UNPAIRED) {
        pair(word, best, inColumn);
        measureAlike(word, best, fewest);
      }
    }
  }

  private int edits(int word, int its, boolean mayAbbreviate) {
    Phrase one = input.phrase;
    Phrase other = entry.phrase;
    if (Math.max(one.length(word), other.length(its)) <= 2
        && one.initial(word) != other.initial(its)
        && !one.hasDigit(word)) {
      // Jr is not a misspelling of Sr.
      return Spelling.UNLIKE;
    }
    int edits =
        spelling.edits(
            one.letters,
            one.start(word),
            one.start(word + 1),
            other.letters,
            other.start(its),
            other.start(its + 1));
    boolean isShortened =
        mayAbbreviate
            && edits > 1
            && (one.abbreviates(word, other, its) || other.abbreviates(its, one, word));
    return isShortened ? ABBREVIATED : edits;
  }

  private void measureAlike(int word, int its, int edits) {
    Phrase one = input.phrase;
    Phrase other = entry.phrase;
    if (edits == ABBREVIATED) {
      add(Difference.ABBREVIATION, 1);
      add(Difference.CONTRACTION, one.startsAlike(word, other, its) ? 0 : 1);
      return;
    }
    add(Difference.FURTHER_TYPO, edits - 1);
    int id = one.ids[word];
    add(
        Difference.TYPO,
        Math.min(weights.rarity(id), MOST_TYPO_RARITY)
            * edits
            / Math.max(one.length(word), other.length(its)));
    add(Difference.TYPO_IS_A_WORD, weights.count(id) > ownCount ? 1 : 0);
    add(Difference.TYPO_AT_THE_START, one.initial(word) != other.initial(its) ? 1 : 0);
    add(
        Difference.TYPO_IS_DECISIVE,
        Math.min(weights.decisiveness(id), weights.decisiveness(other.ids[its])));
    if (one.hasDigit(word) && other.hasDigit(its)) {
      add(Difference.TYPO_IN_A_NUMBER, 1);
      add(Difference.OTHER_NUMBER_UNTESTED, ignorance);
    }
  }

  private boolean isInOrder() {
    int last = AlignedPhrase.UNPAIRED;
    for (int word = 0; word < input.phrase.size(); word++) {
      if (!input.isFree(word) && input.partners[word] < last) {
        return false;
      }
      last = Math.max(last, input.partners[word]);
    }
    return true;
  }

  private void measureUnpaired() {
    added.next = 0;
    dropped.next = 0;
    for (long rest = input.columns | entry.columns; rest != 0; rest &= rest - 1) {
      int column = Long.numberOfTrailingZeros(rest);
      added.sumUp(input, column, entry);
      dropped.sumUp(entry, column, input);
      if (input.fills(column) && entry.fills(column)) {
        measureLeftovers();
      } else {
        add(Difference.EMPTY_COLUMN, 1);
      }
    }
  }

  private void measureLeftovers() {
    add(Difference.ADDED, added.share);
    add(Difference.ADDED_FIRST, added.first);
    add(Difference.ADDED_LAST, added.last);
    add(Difference.ADDED_IN_BRACKETS, added.inBrackets);
    add(Difference.DROPPED, dropped.share);
    add(Difference.DROPPED_FIRST, dropped.first);
    add(Difference.DROPPED_FIRST_UNTESTED, dropped.first * ignorance);
    add(Difference.DROPPED_INSIDE, dropped.inside);
    add(Difference.DROPPED_LAST, dropped.last);
    double numbers = Math.min(added.numbers, dropped.numbers);
    add(Difference.OTHER_NUMBER, numbers);
    add(Difference.OTHER_NUMBER_UNTESTED, numbers * ignorance);
    double decisive = Math.min(added.decisive, dropped.decisive);
    add(Difference.OTHER_DECISIVE_WORD, decisive * decisive * decisive * decisive);
    double replaced = Math.min(added.words, dropped.words);
    add(Difference.OTHER_WORD_UNTESTED, Math.min(1, replaced) * ignorance);
    add(Difference.OTHER_WORD_IN_A_RECORD, Long.bitCount(input.columns) > 1 ? replaced : 0);
  }
}
