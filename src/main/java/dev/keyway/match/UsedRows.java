package dev.keyway.match;

import dev.keyway.data.Batch;
import java.util.BitSet;

/**
 * The rows of a {@link Matcher}'s reference that some row of the input has matched. Under a fuzzy
 * rule those are the rows that were given; otherwise all that meet the conditions, whichever of
 * them {@link Multiple} picks. For one thread.
 */
public final class UsedRows {
  private final Matcher matcher;
  private final BitSet rows = new BitSet();

  /** The groups, or the branches of their {@link Ranges}, that have no unused row left. */
  private final BitSet exhausted = new BitSet();

  public UsedRows(Matcher matcher) {
    this.matcher = matcher;
  }

  /** Notes a batch that is given to the matcher. */
  public void addInput(Batch input) {
    matcher.markCandidates(input, rows, exhausted);
  }

  /** Notes what the matcher gave. */
  public void addResult(MatchResult matches) {
    for (int row = 0; matches.scores().length > 0 && row < matches.input().size(); row++) {
      if (matches.referenceRows()[row] != MatchResult.MISSING) {
        rows.set(matches.referenceRows()[row]);
      }
    }
  }

  /** Some columns of the used rows. */
  public Batch select(int... columns) {
    return matcher.reference().select(columns).gather(rows.stream().toArray(), rows.cardinality());
  }
}
