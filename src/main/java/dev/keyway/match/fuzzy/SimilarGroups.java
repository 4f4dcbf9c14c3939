package dev.keyway.match.fuzzy;

import dev.keyway.data.Column;
import dev.keyway.match.fuzzy.FuzzySearch.Candidate;
import java.util.Arrays;
import java.util.List;

/**
 * Finds the duplicates among some rows. Each row in turn is looked up among the first rows of the
 * groups so far, and starts a group if it misses. It joins one only if it is also like the group's
 * other members, so a row that resembles two unlike ones does not bring them together.
 */
public final class SimilarGroups {
  /** How many of a group's first members a row must resemble. */
  private static final int MEMBERS_COMPARED = 16;

  private final FuzzySearch search;
  private final Minimums minimums;

  /** For each entry so far, the first of its group. */
  private final int[] leaders;

  /** For each entry that is compared, the next such one of its group. */
  private final int[] nextMembers;

  private SimilarGroups(FuzzyIndex index, Minimums minimums) {
    this.minimums = minimums;
    search = new FuzzySearch(index, true);
    leaders = new int[index.size()];
    nextMembers = new int[index.size()];
    Arrays.fill(nextMembers, FuzzyIndex.NONE);
  }

  /**
   * Groups rows.
   *
   * @param columns as for a {@link FuzzyIndex}
   * @param rows in the order that defines "first"
   * @return for each of the rows, the first row of its group; {@link FuzzyIndex#NONE} for one
   *     without a letter or a digit
   */
  public static int[] of(Column[] columns, int[] rows, Minimums minimums) {
    if (rows.length == 1) {
      Phrase phrase = new Phrase();
      phrase.read(columns, rows[0]);
      return new int[] {phrase.size() == 0 ? FuzzyIndex.NONE : rows[0]};
    }
    int[] firstRows = new int[rows.length];
    Arrays.fill(firstRows, FuzzyIndex.NONE);
    FuzzyIndex index = new FuzzyIndex(columns, rows);
    SimilarGroups groups = new SimilarGroups(index, minimums);
    for (int entry = 0; entry < index.size(); entry++) {
      groups.leaders[entry] = groups.place(entry);
      int first = rows[index.firstPosition(groups.leaders[entry])];
      for (int at = index.firstPosition(entry);
          at != FuzzyIndex.NONE;
          at = index.nextPosition(at)) {
        firstRows[at] = first;
      }
    }
    return firstRows;
  }

  /** The first entry of the group to which an entry belongs. */
  private int place(int entry) {
    search.seek(entry);
    List<Candidate> found = search.exact(other -> other < entry);
    if (!found.isEmpty()) {
      return leaders[found.get(0).entry()];
    }
    search.addAlike(found, other -> leaders[other] == other, entry, 1);
    double allOdds = 1;
    for (Candidate candidate : found) {
      allOdds += candidate.odds();
    }
    return !found.isEmpty() && passes(found.get(0), allOdds) && join(found.get(0).entry(), entry)
        ? found.get(0).entry()
        : entry;
  }

  private boolean passes(Candidate candidate, double allOdds) {
    return minimums.allow(candidate.similarity(), Score.inexact(candidate.odds() / allOdds));
  }

  private boolean join(int leader, int entry) {
    int last = leader;
    int members = 1;
    for (; nextMembers[last] != FuzzyIndex.NONE; members++) {
      last = nextMembers[last];
      Candidate member = search.compare(last);
      if (!passes(member, 1 + member.odds())) {
        return false;
      }
    }
    if (members < MEMBERS_COMPARED) {
      nextMembers[last] = entry;
    }
    return true;
  }
}
