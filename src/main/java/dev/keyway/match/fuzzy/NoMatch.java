package dev.keyway.match.fuzzy;

/**
 * The terms of what it costs to say that a row is not in the reference at all. That is the rival of
 * every candidate, and it is dearer the more the row says and the smaller the reference is.
 */
enum NoMatch {
  CONSTANT(1.07),
  /** The logarithm of the summed rarity of the row's words. */
  LOG_RARITY(3.77),
  /** The logarithm of the number of words. */
  LOG_WORDS(-1.18),
  /** The filled columns after the first, up to three. */
  COLUMNS(1.29),
  /** The logarithm of the reference's size. */
  LOG_SIZE(-2.57);

  final double cost;

  NoMatch(double cost) {
    this.cost = cost;
  }

  double amount(AlignedPhrase row, WordWeights weights) {
    return switch (this) {
      case CONSTANT -> 1;
      case LOG_RARITY -> StrictMath.log(1 + row.rarity);
      case LOG_WORDS -> StrictMath.log(1 + row.phrase.size());
      case COLUMNS -> Math.min(3, Long.bitCount(row.columns) - 1);
      case LOG_SIZE -> weights.logSize() / 4;
    };
  }
}
