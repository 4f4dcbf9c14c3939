package dev.keyway.match.fuzzy;

/**
 * The ways in which an input row can differ from an entry, and what one unit of each costs. A cost
 * of 1 divides the odds of a match by e. The costs were fitted together with those of {@link
 * NoMatch}, by multinomial logistic regression; docs/fuzzy.md names the data.
 */
enum Difference {
  /** A misspelt word: its rarity, times the share of its letters that are wrong. */
  TYPO(1.23),
  /** Each error in a word after its first. */
  FURTHER_TYPO(0.42),
  /** A misspelling that is itself a word of the reference. */
  TYPO_IS_A_WORD(0.36),
  /** A misspelt word with digits. */
  TYPO_IN_A_NUMBER(1.10),
  /** A misspelling in the first letter. */
  TYPO_AT_THE_START(0.86),
  /** A misspelling that turns one decisive word into another. */
  TYPO_IS_DECISIVE(3.56),
  /** An initial, a shortened word or an acronym, on either side. */
  ABBREVIATION(2.08),
  /** An abbreviation that leaves out inner letters, as Ltd does. */
  CONTRACTION(0.65),
  /** Words in another order. Held at a half or more, so that the same order wins a tie. */
  REORDERED(0.50),
  /** A word in another column. */
  MOVED(0.32),
  /** Words that only the input has: their share of its importance. */
  ADDED(6.71),
  /** Such a word at the start of a column. */
  ADDED_FIRST(0.99),
  /** Such a word at the end of a column, brackets aside. */
  ADDED_LAST(0.89),
  /** Such a word in brackets. */
  ADDED_IN_BRACKETS(0.58),
  /** Words that only the entry has: their share of its importance. */
  DROPPED(2.60),
  /** Such a word at the start of a column. */
  DROPPED_FIRST(0.49),
  /** The same, as far as the reference is too small to show which words are decisive. */
  DROPPED_FIRST_UNTESTED(1.97),
  /** Such a word between two paired ones. */
  DROPPED_INSIDE(0.72),
  /** Such a word at the end of a column, brackets aside. */
  DROPPED_LAST(0.55),
  /** The most decisive word that only one side has, for each side and column. */
  DECISIVE(2.62),
  /** The rarity of unpaired words, as far as the other side has their letters elsewhere. */
  SCATTERED(0.10),
  /** A number on one side, where the other has another. */
  OTHER_NUMBER(0.23),
  /** A replaced or misspelt number, as far as the reference is small. */
  OTHER_NUMBER_UNTESTED(4.40),
  /** A word that nearly always tells two entries apart, where the other side has another. */
  OTHER_DECISIVE_WORD(0.76),
  /** A replaced word, as far as the reference is small. Held high, to prefer a miss. */
  OTHER_WORD_UNTESTED(2.20),
  /** Each replaced word of a row with several columns, whose other columns may well be shared. */
  OTHER_WORD_IN_A_RECORD(1.84),
  /** A column that is empty on one side. */
  EMPTY_COLUMN(0.82),
  /** The rarity of the input's words in columns that the entry leaves empty. */
  UNCONFIRMED(0.84);

  final double cost;

  Difference(double cost) {
    this.cost = cost;
  }
}
