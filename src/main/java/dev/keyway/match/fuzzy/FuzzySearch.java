package dev.keyway.match.fuzzy;

import dev.keyway.data.Column;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * Searches a {@link FuzzyIndex}. The result depends only on the index and on the row that is
 * sought. For one thread.
 */
public final class FuzzySearch {
  /** How many entries are compared closely, unless more are wanted. */
  private static final int COMPARED = 20;

  /** About the cost of two rows that have nothing in common. */
  private static final double UNRELATED = 15;

  private static final double EACH_FURTHER_COLUMN = 8;

  private static final NoMatch[] NO_MATCH = NoMatch.values();

  final Alignment alignment;

  private final FuzzyIndex index;
  private final Shortlist shortlist;
  private final IntArrayList sameLetters = new IntArrayList();
  private double noMatchCost;

  /**
   * An entry that is like the row.
   *
   * @param cost of their differences; 0 if they have the same letters and digits
   * @param similarity from 0 to 1, to three places. Only an exact one has 1
   * @param odds how many times as likely it is to be right as no entry is, rivals aside
   */
  public record Candidate(int entry, double cost, double similarity, double odds) {
    public boolean isExact() {
      return cost == 0;
    }
  }

  public FuzzySearch(FuzzyIndex index) {
    this(index, false);
  }

  /** One for grouping seeks the index's own entries, and has no use for a poor best candidate. */
  FuzzySearch(FuzzyIndex index, boolean isGrouping) {
    this.index = index;
    alignment = new Alignment(index.weights, isGrouping);
    shortlist = new Shortlist(index, isGrouping);
  }

  /**
   * The allowed entries that are most like a row, the best first and ties in their order.
   *
   * @param columns as for the index
   * @param wanted 1 for the best and its rivals; more for at least so many, if they are at all
   *     alike
   */
  public List<Candidate> find(Column[] columns, int row, IntPredicate allowed, int wanted) {
    Phrase phrase = alignment.input.phrase;
    phrase.read(columns, row);
    if (phrase.size() == 0) {
      return List.of();
    }
    for (int word = 0; word < phrase.size(); word++) {
      phrase.ids[word] =
          index.vocabulary.find(phrase.letters, phrase.start(word), phrase.start(word + 1));
    }
    start();
    List<Candidate> found = exact(allowed);
    return found.isEmpty() || wanted > 1 ? addAlike(found, allowed, index.size(), wanted) : found;
  }

  /**
   * Seeks one of the index's own entries, for {@link #exact}, {@link #addAlike} or {@link
   * #compare}.
   */
  void seek(int entry) {
    index.load(entry, alignment.input.phrase);
    start();
  }

  private void start() {
    alignment.input.survey(index.weights);
    noMatchCost = 0;
    for (NoMatch term : NO_MATCH) {
      noMatchCost += term.cost * term.amount(alignment.input, index.weights);
    }
  }

  /** The allowed entries with the same letters and digits. */
  List<Candidate> exact(IntPredicate allowed) {
    List<Candidate> found = new ArrayList<>();
    sameLetters.clear();
    index.findSameLetters(alignment.input.phrase, sameLetters);
    for (int i = 0; i < sameLetters.size(); i++) {
      if (allowed.test(sameLetters.getInt(i))) {
        insert(compare(sameLetters.getInt(i)), found);
      }
    }
    found.removeIf(candidate -> !candidate.isExact());
    return found;
  }

  /** Adds the other likely entries below a number. */
  List<Candidate> addAlike(List<Candidate> found, IntPredicate allowed, int below, int wanted) {
    IntArrayList entries =
        shortlist.find(
            alignment.input.phrase, allowed, below, Math.max(COMPARED, 2 * wanted), wanted == 1);
    for (int i = 0; i < entries.size(); i++) {
      Candidate candidate = compare(entries.getInt(i));
      if (!candidate.isExact()) {
        insert(candidate, found);
      }
    }
    return found;
  }

  Candidate compare(int entry) {
    index.load(entry, alignment.entry.phrase);
    double cost = alignment.cost();
    double unrelated =
        UNRELATED + EACH_FURTHER_COLUMN * (Long.bitCount(alignment.input.columns) - 1);
    double similarity = cost == 0 ? 1 : Score.inexact(1 - cost / unrelated);
    return new Candidate(entry, cost, similarity, StrictMath.exp(noMatchCost - cost));
  }

  private static void insert(Candidate candidate, List<Candidate> sorted) {
    int place = sorted.size();
    while (place > 0 && precedes(candidate, sorted.get(place - 1))) {
      place--;
    }
    sorted.add(place, candidate);
  }

  private static boolean precedes(Candidate one, Candidate other) {
    return one.cost() != other.cost() ? one.cost() < other.cost() : one.entry() < other.entry();
  }
}
