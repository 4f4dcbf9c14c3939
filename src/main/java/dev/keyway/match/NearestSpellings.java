package dev.keyway.match;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Column;
import dev.keyway.data.Type;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Looks up some missing keys again, with {@code ~} in place of {@code =} between words. */
final class NearestSpellings {
  private static final int MOST_ROWS = 100_000;
  private static final long MOST_BYTES = 16 << 20;

  /** Lower than a fuzzy lookup's minimums, since a person judges the suggestion. */
  private static final double LEAST_SIMILARITY = 0.75;

  private final MatchRule rule;
  private final Batch missing;
  private final BatchBuilder rows;
  private final boolean hasWords;

  NearestSpellings(MatchRule exact, Batch missing) {
    this.missing = missing;
    List<Condition> conditions =
        exact.equalities().stream()
            .map(
                equality ->
                    hasWords(equality, missing.column(equality.input()))
                        ? new Condition(
                            equality.input(),
                            Relation.SIMILAR,
                            equality.reference(),
                            equality.comparison())
                        : equality)
            .toList();
    rule =
        new MatchRule(
            exact.input(),
            exact.reference(),
            conditions,
            exact.nullsMatch(),
            Multiple.FIRST,
            List.of(),
            new int[0]);
    hasWords = rule.isFuzzy();
    rows = new BatchBuilder(rule.reference());
  }

  /** A code such as C1043 is near to many others, and that says nothing. */
  private static boolean hasWords(Condition equality, Column values) {
    return equality.comparison().type().kind() == Type.Kind.TEXT
        && IntStream.range(0, values.size())
            .filter(row -> !values.isNull(row))
            .mapToObj(values::getString)
            .anyMatch(
                text ->
                    text.codePoints().filter(Character::isLetter).count()
                        > Math.max(2, text.codePoints().filter(Character::isDigit).count()));
  }

  /** Keeps the reference's first rows. */
  void consider(Batch reference) {
    if (hasWords && rows.size() < MOST_ROWS && rows.byteSize() < MOST_BYTES) {
      rows.appendAll(reference);
    }
  }

  /** Gives, for the position of a missing key, the row that is spelt most like it, or no row. */
  IntFunction<Batch> nearest() {
    Batch reference = rows.build();
    IntFunction<List<SimilarRow>> candidates =
        hasWords
            ? new Matcher(rule, reference, (row, problem) -> {}).similarRows(missing)
            : key -> List.of();
    return key -> {
      int[] found =
          candidates.apply(key).stream()
              .filter(candidate -> candidate.similarity() >= LEAST_SIMILARITY)
              .mapToInt(SimilarRow::row)
              .toArray();
      return reference.gather(found, found.length);
    };
  }
}
