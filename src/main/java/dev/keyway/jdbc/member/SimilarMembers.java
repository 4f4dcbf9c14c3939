package dev.keyway.jdbc.member;

import dev.keyway.data.Batch;
import dev.keyway.data.Rejects;
import dev.keyway.match.MatchRule;
import dev.keyway.match.Matcher;
import dev.keyway.match.SimilarRow;
import dev.keyway.match.SimilarText;
import dev.keyway.match.fuzzy.Minimums;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Says which rows of a fuzzy lookup's input become members. */
final class SimilarMembers {
  private SimilarMembers() {}

  /**
   * The first row of each group among those that have no member yet.
   *
   * @param present all the table's rows with those rows' equalities
   */
  static int[] needed(MatchRule rule, Batch rows, Batch present) {
    Minimums minimums = rule.fuzziness().minimums();
    // As for an exact key, a member in any version counts.
    IntFunction<List<SimilarRow>> candidates =
        new Matcher(rule.withConditions(rule.memberConditions()), present, Rejects.FAIL)
            .similarRows(rows);
    int[] absent =
        IntStream.range(0, rows.size())
            .filter(row -> !hasMember(candidates.apply(row), minimums))
            .toArray();
    int[] firsts =
        SimilarText.firstOfGroups(
            rows.gather(absent, absent.length),
            rule.inputKeys(),
            rule.similarInputColumns(),
            minimums);
    return IntStream.range(0, absent.length)
        .filter(i -> firsts[i] == i)
        .map(i -> absent[i])
        .toArray();
  }

  /** A row that equals two members misses both, and a third would not help it. */
  private static boolean hasMember(List<SimilarRow> candidates, Minimums minimums) {
    return !candidates.isEmpty()
        && (candidates.get(0).isExact() || candidates.get(0).reaches(minimums));
  }
}
