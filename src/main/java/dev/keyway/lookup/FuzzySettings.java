package dev.keyway.lookup;

import dev.keyway.data.KeywayException;
import dev.keyway.match.Fuzziness;
import dev.keyway.match.fuzzy.Minimums;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The settings that only a lookup with {@code ~} has. Each is null unless it is given.
 *
 * @param similarity the name of a column for it
 * @param confidence likewise
 */
public record FuzzySettings(
    @Nullable String similarity,
    @Nullable String confidence,
    @Nullable Double minSimilarity,
    @Nullable Double minConfidence,
    @Nullable Integer top) {
  public static final FuzzySettings NONE = new FuzzySettings(null, null, null, null, null);

  private static final int MOST_CANDIDATES = 100;

  public FuzzySettings {
    Minimums.check(minSimilarity, minConfidence);
    if (top != null && (top < 1 || top > MOST_CANDIDATES)) {
      throw KeywayException.invalid("top is " + top + "; it must be 1 to " + MOST_CANDIDATES);
    }
  }

  public FuzzySettings withSimilarity(String column) {
    return new FuzzySettings(column, confidence, minSimilarity, minConfidence, top);
  }

  public FuzzySettings withConfidence(String column) {
    return new FuzzySettings(similarity, column, minSimilarity, minConfidence, top);
  }

  public FuzzySettings withMinSimilarity(double least) {
    return new FuzzySettings(similarity, confidence, least, minConfidence, top);
  }

  public FuzzySettings withMinConfidence(double least) {
    return new FuzzySettings(similarity, confidence, minSimilarity, least, top);
  }

  public FuzzySettings withTop(int count) {
    return new FuzzySettings(similarity, confidence, minSimilarity, minConfidence, count);
  }

  /** The names of the columns that it adds. */
  public List<String> columns() {
    return Stream.concat(Stream.ofNullable(similarity), Stream.ofNullable(confidence)).toList();
  }

  boolean isGiven() {
    return !columns().isEmpty() || minSimilarity != null || minConfidence != null || top != null;
  }

  Fuzziness fuzziness() {
    return new Fuzziness(
        Minimums.of(minSimilarity, minConfidence, top == null ? Minimums.DEFAULT : Minimums.NONE),
        top == null ? 1 : top);
  }
}
