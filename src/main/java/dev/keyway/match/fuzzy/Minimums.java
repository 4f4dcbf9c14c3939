package dev.keyway.match.fuzzy;

import dev.keyway.data.KeywayException;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** What a candidate must reach to be a match. */
public record Minimums(double similarity, double confidence) implements Serializable {
  /** Above a half, so that a tie is a miss. About nine in ten of the matches are then right. */
  public static final Minimums DEFAULT = new Minimums(0, 0.55);

  public static final Minimums NONE = new Minimums(0, 0);

  /** A user's minimums. Giving one turns the other's default off. */
  public static Minimums of(
      @Nullable Double similarity, @Nullable Double confidence, Minimums otherwise) {
    check(similarity, confidence);
    return similarity == null && confidence == null
        ? otherwise
        : new Minimums(similarity == null ? 0 : similarity, confidence == null ? 0 : confidence);
  }

  /** Throws {@code invalid} for a user's minimum that is out of range. */
  public static void check(@Nullable Double similarity, @Nullable Double confidence) {
    check("min_similarity", similarity);
    check("min_confidence", confidence);
  }

  private static void check(String name, @Nullable Double least) {
    if (least != null && !(least >= 0 && least <= 1)) {
      throw KeywayException.invalid(name + " is " + least + "; it must be 0 to 1, such as 0.8");
    }
  }

  public boolean allow(double itsSimilarity, double itsConfidence) {
    return itsSimilarity >= similarity && itsConfidence >= confidence;
  }
}
