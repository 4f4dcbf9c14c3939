package dev.keyway.match;

import dev.keyway.data.Batch;

/**
 * Rows of a batch, in order, each with the reference's row that it gets.
 *
 * @param input the batch without its rejected rows, and with a row repeated for each candidate
 *     under {@link Multiple#ALL}
 * @param referenceRows for each of those rows, its candidate, or {@link #MISSING}
 */
public record MatchResult(Batch input, int[] referenceRows) {
  public static final int MISSING = -1;

  /** How many rows have no candidate. */
  public int countMissing() {
    int count = 0;
    for (int row = 0; row < input.size(); row++) {
      count += referenceRows[row] >>> 31;
    }
    return count;
  }

  /** The rows that have no candidate. */
  public Batch missing() {
    int[] rows = new int[input.size()];
    return input.gather(rows, select(rows, 0));
  }

  /** The rows that have a candidate. */
  public MatchResult withoutMissing() {
    int[] rows = new int[input.size()];
    int count = select(rows, 1);
    Batch kept = input.gather(rows, count);
    for (int i = 0; i < count; i++) {
      rows[i] = referenceRows[rows[i]];
    }
    return new MatchResult(kept, rows);
  }

  /** Lists the rows that are missing or, if {@code flip} is 1, the others, without a branch. */
  private int select(int[] rows, int flip) {
    int count = 0;
    for (int row = 0; row < rows.length; row++) {
      rows[count] = row;
      count += (referenceRows[row] >>> 31) ^ flip;
    }
    return count;
  }
}
