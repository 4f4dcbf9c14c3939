package dev.keyway.match;

import dev.keyway.match.fuzzy.Minimums;

/**
 * A row of a reference that is like a row of the input.
 *
 * @param similarity how alike they are, from 0 to 1
 * @param confidence how likely it is to be the right one, from 0 to 1
 */
public record SimilarRow(int row, double similarity, double confidence) {
  public boolean reaches(Minimums minimums) {
    return minimums.allow(similarity, confidence);
  }

  /** Whether they differ at most in case, accents, spaces and punctuation. */
  public boolean isExact() {
    return similarity == 1;
  }
}
