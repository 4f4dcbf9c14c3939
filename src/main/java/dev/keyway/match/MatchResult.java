package dev.keyway.match;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Rows of a batch, in order, each with the reference's row that it gets.
 *
 * @param input the batch without its rejected rows, and with a row repeated for each candidate
 *     under {@link Multiple#ALL}
 * @param referenceRows for each of those rows, its candidate, or {@link #MISSING}
 * @param scores of a fuzzy rule, the {@link #SIMILARITY} and the {@link #CONFIDENCE} of each row;
 *     otherwise none
 */
public record MatchResult(Batch input, int[] referenceRows, Column... scores) {
  public static final int MISSING = -1;
  public static final int SIMILARITY = 0;
  public static final int CONFIDENCE = 1;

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
    return gather(rows, count);
  }

  /** Some of the rows. Takes over the array. */
  private MatchResult gather(int[] rows, int count) {
    Batch kept = input.gather(rows, count);
    Column[] keptScores = new Column[scores.length];
    for (int i = 0; i < scores.length; i++) {
      keptScores[i] = scores[i].gather(rows, count);
    }
    for (int i = 0; i < count; i++) {
      rows[i] = referenceRows[rows[i]];
    }
    return new MatchResult(kept, rows, keptScores);
  }

  /**
   * Hands on these rows in pieces of about {@link Batch#BYTES}. Long values cost nothing to repeat
   * here, but whatever copies a batch needs room for them all.
   *
   * @param taken the reference's columns that the rows will get
   */
  void forEachPiece(Batch taken, Consumer<MatchResult> consumer) {
    int from = 0;
    long bytes = 0;
    for (int row = 0; row < input.size(); row++) {
      bytes += textBytes(input, row);
      bytes += referenceRows[row] == MISSING ? 0 : textBytes(taken, referenceRows[row]);
      if (bytes >= Batch.BYTES || row + 1 == input.size()) {
        int count = row + 1 - from;
        consumer.accept(
            count == input.size()
                ? this
                : gather(IntStream.rangeClosed(from, row).toArray(), count));
        from = row + 1;
        bytes = 0;
      }
    }
  }

  private static long textBytes(Batch batch, int row) {
    long bytes = 0;
    for (int i = 0; i < batch.width(); i++) {
      bytes += batch.column(i).type().kind().isBytes() ? batch.column(i).length(row) : 0;
    }
    return bytes;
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
