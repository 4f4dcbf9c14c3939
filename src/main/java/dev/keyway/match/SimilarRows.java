package dev.keyway.match;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Type;
import dev.keyway.match.fuzzy.FuzzyIndex;
import dev.keyway.match.fuzzy.FuzzySearch;
import dev.keyway.match.fuzzy.FuzzySearch.Candidate;
import dev.keyway.match.fuzzy.Score;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Matcher}'s candidates for the conditions with {@link Relation#SIMILAR}. The rows of each
 * key are indexed on their own, when they are first needed. So a result does not depend on which
 * other keys a strategy has brought along. Threads can share it.
 */
final class SimilarRows {
  /** Fewer rows are indexed anew for each search, which takes less heap than keeping an index. */
  private static final int FEWEST_KEPT = 16;

  /** A search of fewer rows needs so little memory that it is not used again. */
  private static final int FEWEST_POOLED = 1024;

  /** Of the rows that have the same words, only so many are ranked, unless all are wanted. */
  private static final int MOST_ROWS_AN_ENTRY = 256;

  /** The most candidates whose odds count against each other. */
  private static final int MOST_RIVALS = 32;

  private final MatchRule rule;
  private final Batch reference;
  private final Index index;
  private final int[] ranked;
  private final Ranges.Agreement agreement;
  private final int[] inputColumns;
  private final int[] referenceColumns;
  private final Column[] texts;
  private final Map<Integer, Group> groups = new ConcurrentHashMap<>();

  /** Whether {@link Multiple} picks among equal rows, so that they are not each other's rivals. */
  private final boolean picks;

  private record Group(FuzzyIndex index, Queue<FuzzySearch> idle) {}

  /** How nearly two rows are the same, the nearest first. */
  private enum Sameness {
    VERBATIM,
    BUT_FOR_CASE,
    BUT_FOR_PUNCTUATION,
    ALIKE
  }

  private record Option(int rank, Candidate candidate, Sameness sameness) {}

  /**
   * Takes the matcher's own index.
   *
   * @param ranked the rows by rank: group after group, the first candidate first
   * @param agreement whether two rows have the same taken values
   */
  SimilarRows(
      MatchRule rule, Batch reference, Index index, int[] ranked, Ranges.Agreement agreement) {
    this.rule = rule;
    this.reference = reference;
    this.index = index;
    this.ranked = ranked;
    this.agreement = agreement;
    inputColumns = rule.similarInputColumns();
    referenceColumns = rule.similarReferenceColumns();
    texts = SimilarText.of(reference, referenceColumns);
    picks = rule.multiple() != Multiple.FAIL || rule.taken().length == 0;
  }

  private Group group(int number) {
    boolean isKept = index.start(number + 1) - index.start(number) >= FEWEST_KEPT;
    return isKept ? groups.computeIfAbsent(number, this::build) : build(number);
  }

  private Group build(int number) {
    int[] rows = Arrays.copyOfRange(ranked, index.start(number), index.start(number + 1));
    return new Group(new FuzzyIndex(texts, rows), new ConcurrentLinkedQueue<>());
  }

  /** The search for one batch's candidates. */
  final class Probe {
    private final Batch input;
    private final Column[] inputTexts;

    Probe(Batch input) {
      this.input = input;
      inputTexts = SimilarText.of(input, inputColumns);
    }

    /**
     * The candidates that a row gets if they reach the minimums, the best first.
     *
     * @param meets the other conditions, as a test of a row of the reference; null for none
     */
    List<SimilarRow> find(int row, int groupNumber, @Nullable IntPredicate meets) {
      Group group = group(groupNumber);
      FuzzyIndex entries = group.index();
      int start = index.start(groupNumber);
      FuzzySearch search = group.idle().poll();
      search = search != null ? search : new FuzzySearch(entries);
      IntPredicate allowed =
          meets == null
              ? entry -> true
              : entry ->
                  next(entries, entries.firstPosition(entry), start, meets) != FuzzyIndex.NONE;
      List<Candidate> candidates = search.find(inputTexts, row, allowed, rule.fuzziness().top());
      if (entries.size() >= FEWEST_POOLED) {
        group.idle().add(search);
      }

      List<Option> options = new ArrayList<>();
      int most = rule.multiple() == Multiple.ALL ? Integer.MAX_VALUE : MOST_ROWS_AN_ENTRY;
      for (Candidate candidate : candidates) {
        int at = next(entries, entries.firstPosition(candidate.entry()), start, meets);
        for (int count = 0; at != FuzzyIndex.NONE && count < most; count++) {
          Sameness sameness =
              candidate.isExact() ? sameness(row, ranked[start + at]) : Sameness.ALIKE;
          options.add(new Option(start + at, candidate, sameness));
          at = next(entries, entries.nextPosition(at), start, meets);
        }
      }
      if (options.size() > 1 && options.get(0).candidate().isExact()) {
        options.sort(
            Comparator.comparing(Option::sameness)
                .thenComparingInt(option -> option.candidate().isExact() ? option.rank() : 0));
      }
      return options.isEmpty() ? List.of() : score(options);
    }

    /** The first position of an entry, from one on, whose row meets the other conditions. */
    private int next(FuzzyIndex entries, int from, int start, @Nullable IntPredicate meets) {
      int at = from;
      while (at != FuzzyIndex.NONE && meets != null && !meets.test(ranked[start + at])) {
        at = entries.nextPosition(at);
      }
      return at;
    }

    /** For rows with the same letters and digits. */
    private Sameness sameness(int row, int its) {
      boolean isVerbatim = true;
      for (int i = 0; i < texts.length; i++) {
        if (!texts[i].same(its, inputTexts[i], row)) {
          return Sameness.BUT_FOR_PUNCTUATION;
        }
        Column value = input.column(inputColumns[i]);
        Column stored = reference.column(referenceColumns[i]);
        boolean isText =
            value.type().kind() == Type.Kind.TEXT && stored.type().kind() == Type.Kind.TEXT;
        isVerbatim &= !isText || value.same(row, stored, its);
      }
      return isVerbatim ? Sameness.VERBATIM : Sameness.BUT_FOR_CASE;
    }
  }

  /** Shares out the confidence among the options and "none of them", and lists those wanted. */
  private List<SimilarRow> score(List<Option> options) {
    Option best = options.get(0);
    double allOdds = best.candidate().isExact() ? 0 : 1;
    List<Option> rivals = new ArrayList<>();
    for (int i = 0; i < options.size() && rivals.size() < MOST_RIVALS; i++) {
      if (isNewAnswer(options.get(i), rivals)) {
        rivals.add(options.get(i));
        allOdds += odds(options.get(i), best);
      }
    }
    List<Option> wanted;
    if (rule.multiple() == Multiple.ALL) {
      wanted = options.stream().filter(option -> isEqualText(option, best)).toList();
    } else {
      wanted = new ArrayList<>();
      for (int i = 0; i < options.size() && wanted.size() < rule.fuzziness().top(); i++) {
        if (!picks || isNewAnswer(options.get(i), wanted)) {
          wanted.add(options.get(i));
        }
      }
    }
    List<SimilarRow> rows = new ArrayList<>(wanted.size());
    for (Option option : wanted) {
      double share = odds(option, best) / allOdds;
      rows.add(
          new SimilarRow(
              ranked[option.rank()],
              option.candidate().similarity(),
              option.candidate().isExact() ? Score.of(share) : Score.inexact(share)));
    }
    return rows;
  }

  /** An exact match leaves no odds to anything less. */
  private static double odds(Option option, Option best) {
    if (best.candidate().isExact()) {
      return option.sameness() == best.sameness() ? 1 : 0;
    }
    return option.candidate().odds();
  }

  private boolean isNewAnswer(Option option, List<Option> known) {
    for (Option other : known) {
      if (picks
          ? isEqualText(option, other)
          : agreement.test(ranked[option.rank()], ranked[other.rank()])) {
        return false;
      }
    }
    return true;
  }

  private static boolean isEqualText(Option one, Option other) {
    return one.sameness() == other.sameness()
        && (one.candidate().isExact() || one.candidate().entry() == other.candidate().entry());
  }
}
