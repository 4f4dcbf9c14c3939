package dev.keyway.match.fuzzy;

/**
 * The ways in which an input row can differ from an entry, and what one unit of each costs. A cost
 * of 1 divides the odds of a match by e. The costs were fitted together with those of {@link
 * NoMatch}, by multinomial logistic regression; docs/fuzzy.md names the data.
 */
enum Difference {
  /** A misspelt word: its rarity, times the share of its letters that are wrong. */
  TYPO(0.96),
  /** A misspelling that is itself a word of the reference. */
  TYPO_IS_A_WORD(0.34),
  /** A misspelt word with digits. */
  TYPO_IN_A_NUMBER(1.22),
  /** A misspelling in the first letter. */
  TYPO_AT_THE_START(1.14),
  /** A misspelling that turns one decisive word into another. */
  TYPO_IS_DECISIVE(3.53),
  /** An initial, a shortened word or an acronym, on either side. */
  ABBREVIATION(2.08),
  /** Words in another order. Held at a half or more, so that the same order wins a tie. */
  REORDERED(0.50),
  /** A word in another column. */
  MOVED(0.78),
  /** The same for the first word of a column, which is seldom a mere addition. */
  ADDED_FIRST(0.24),
  /** Words that only the input has: their share of its rarity. */
  ADDED(5.75),
  /** The same, leaving out all that stands in brackets. */
  ADDED_OUTSIDE_BRACKETS(3.21),
  /** Words that only the entry has: their rarity. */
  DROPPED(0.01),
  /** Their share of the entry's rarity, leaving out all that stands in brackets. */
  DROPPED_OUTSIDE_BRACKETS(3.50),
  /** The most decisive word that only one side has, for each side and column. */
  DECISIVE(1.78),
  /** The rarity of unpaired words, as far as the other side has their letters elsewhere. */
  SCATTERED(0.10),
  /** A number on one side, where the other has another. */
  OTHER_NUMBER(0.74),
  /** A word that nearly always tells two entries apart, where the other side has another. */
  OTHER_DECISIVE_WORD(1.67),
  /** A column that begins with another word. */
  OTHER_FIRST_WORD(0.28),
  /** The rarity of words in brackets, where the other side's brackets hold others. */
  OTHER_QUALIFIER(0.22),
  /** A replaced word, as far as the reference is too small to show which words are decisive. */
  OTHER_WORD_UNTESTED(1.11),
  /** A number that is replaced or misspelt, likewise. */
  OTHER_NUMBER_UNTESTED(4.08),
  /** A column whose first word the input lacks, likewise. */
  DROPPED_FIRST_WORD_UNTESTED(2.13),
  /** Each replaced word of a row with several columns, whose other columns may well be shared. */
  OTHER_WORD_IN_A_RECORD(2.65),
  /** A column that is empty on one side. */
  EMPTY_COLUMN(0.84),
  /** The rarity of the input's words in columns that the entry leaves empty. */
  UNCONFIRMED(0.80);

  final double cost;

  Difference(double cost) {
    this.cost = cost;
  }
}
