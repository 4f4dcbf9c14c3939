package dev.keyway.match.fuzzy;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongHeapPriorityQueue;
import java.util.Arrays;
import java.util.function.IntPredicate;

/**
 * Picks the few entries that are worth comparing closely with a phrase. For one thread.
 *
 * <p>An entry's <i>loss</i> is the rarity of the phrase's words that it lacks, less where it has a
 * like spelling, and a little for each word that it adds. The entries of the rarest word are read
 * first. Those not met yet lack every word read so far, so the search ends once that loss alone is
 * too great, and a common word is seldom read. Most entries are dismissed by their signatures.
 */
final class Shortlist {
  /** Losses are whole numbers, in this many parts of a unit of rarity. */
  private static final int UNIT = 16;

  private static final int EXTRA_WORD = UNIT;

  /** How much more than the best entry another may lose, and still be a rival. */
  private static final int MARGIN = 9 * UNIT;

  /** Bounds the work for one phrase, however common its words. */
  private static final int MOST_POSTINGS_READ = 1 << 16;

  /** Entries that lose more than this share of a phrase are seldom its match, so few are read. */
  private static final double HOPELESS = 0.5;

  private static final double IMPLAUSIBLE = 0.55;
  private static final int MOST_READ_WITHOUT_HOPE = 1 << 11;

  /** A word in so few entries may itself be misspelt, so like spellings are searched too. */
  private static final int FEW = 3;

  /** The likeness of two words to the one that they make without their space. */
  private static final double JOINED = 0.9;

  private static final int LONGEST_JOINED = 40;
  private static final int BLOCK = 1024;
  private static final int TRIED_AT_ONCE = 3;
  private static final int WAITING_FOR_EACH_WANTED = 2;

  private final FuzzyIndex index;
  private final boolean onlyPlausible;
  private final SimilarWords.Search similarWords;
  private final long[] signatures;
  private final long[] bounds;

  // The variants: words of the index that can stand for a word of the phrase.
  private final IntArrayList variants = new IntArrayList();
  private final IntArrayList owners = new IntArrayList();
  private final IntArrayList credits = new IntArrayList();
  private long variantBits;

  private Term[] terms = {};
  private int termCount;
  private int[] order = {};

  private final IntArrayList entries = new IntArrayList();
  private final IntArrayList losses = new IntArrayList();

  /** Entries that may be of interest: the least that each can lose and its number, negated. */
  private final LongHeapPriorityQueue waiting = new LongHeapPriorityQueue();

  private final LongArrayList promising = new LongArrayList();
  private int waitingLimit;
  private IntPredicate isAllowed = entry -> true;
  private int wanted;
  private int margin;

  /** The loss from which on an entry is of no interest. */
  private int limit;

  /** A word of the phrase. */
  private static final class Term {
    int weight;
    int firstVariant;
    int endVariant;
    int postings;
    int mostCredit;
    int credit;
  }

  /** With {@code onlyPlausible}, it may find none although some entries share a word. */
  Shortlist(FuzzyIndex index, boolean onlyPlausible) {
    this.onlyPlausible = onlyPlausible;
    this.index = index;
    similarWords = index.similarWords.new Search();
    signatures = new long[Math.min(BLOCK, index.entriesByWord.items().length)];
    bounds = new long[signatures.length];
  }

  /**
   * The allowed entries that lose least, in a list that the next call changes.
   *
   * @param below the number from which on entries are left out
   * @param onlyRivals whether to leave out those that are far behind the best
   */
  IntArrayList find(Phrase phrase, IntPredicate allowed, int below, int most, boolean onlyRivals) {
    isAllowed = allowed;
    wanted = most;
    margin = onlyRivals ? MARGIN : Integer.MAX_VALUE / 2;
    waitingLimit = Integer.MAX_VALUE;
    entries.clear();
    losses.clear();
    findTerms(phrase);
    int unread = MOST_POSTINGS_READ;
    int lost = 0;
    int whole = 0;
    for (int rank = 0; rank < termCount; rank++) {
      lost += terms[rank].weight - terms[rank].mostCredit;
      whole += terms[rank].weight;
    }
    limit = onlyPlausible ? (int) (IMPLAUSIBLE * whole) + 3 * EXTRA_WORD : Integer.MAX_VALUE;
    for (int rank = 0; rank < termCount && isOfInterest(lost); rank++) {
      Term term = terms[order[rank]];
      if (lost > HOPELESS * whole) {
        unread = Math.min(unread, MOST_READ_WITHOUT_HOPE);
      }
      for (int variant = term.firstVariant; variant < term.endVariant; variant++) {
        int word = variants.getInt(variant);
        int from = index.entriesByWord.starts()[word];
        int to = from + Math.min(unread, index.entriesByWord.countBelow(word, below));
        int least = lost + term.mostCredit - credits.getInt(variant);
        for (int at = from; at < to && isOfInterest(least); at += BLOCK) {
          read(at, Math.min(BLOCK, to - at), rank, least);
          unread -= Math.min(BLOCK, to - at);
        }
      }
      lost += term.mostCredit;
    }
    settle();
    return entries;
  }

  private void findTerms(Phrase phrase) {
    if (terms.length < 3 * phrase.size()) {
      terms = new Term[4 * phrase.size()];
      Arrays.setAll(terms, word -> new Term());
      order = new int[terms.length];
    }
    termCount = 0;
    variants.clear();
    owners.clear();
    credits.clear();
    variantBits = 0;
    for (int word = 0; word < phrase.size(); word++) {
      addTerm(phrase, word);
      if (phrase.ids[word] == Vocabulary.UNKNOWN) {
        addParts(phrase.letters, phrase.start(word), phrase.start(word + 1));
      }
    }
    IntArrays.quickSort(order, 0, termCount, (a, b) -> terms[a].postings - terms[b].postings);
  }

  private void addTerm(Phrase phrase, int word) {
    int id = phrase.ids[word];
    startTerm(index.weights.rarity(id));
    addVariant(id, 1);
    for (int first = Math.max(0, word - 1); first <= word && first + 1 < phrase.size(); first++) {
      int joined =
          index.vocabulary.find(phrase.letters, phrase.start(first), phrase.start(first + 2));
      addVariant(joined, JOINED);
    }
    if (index.weights.count(id) <= FEW) {
      similarWords.find(
          phrase.letters, phrase.start(word), phrase.start(word + 1), this::addVariant);
    }
  }

  /** Adds a term for each half of a word that is two of the index's, without their space. */
  private void addParts(char[] letters, int from, int to) {
    for (int cut = from + 2; cut <= to - 2 && to - from <= LONGEST_JOINED; cut++) {
      int first = index.vocabulary.find(letters, from, cut);
      int second = first == Vocabulary.UNKNOWN ? first : index.vocabulary.find(letters, cut, to);
      if (second != Vocabulary.UNKNOWN) {
        for (int part : new int[] {first, second}) {
          startTerm(index.weights.rarity(part) / 2);
          addVariant(part, 1);
        }
        return;
      }
    }
  }

  private void startTerm(double rarity) {
    Term term = terms[termCount];
    term.weight = (int) (UNIT * rarity);
    term.firstVariant = variants.size();
    term.endVariant = variants.size();
    term.postings = 0;
    term.mostCredit = 0;
    order[termCount] = termCount;
    termCount++;
  }

  /** Adds to the latest term. */
  private void addVariant(int word, double likeness) {
    if (word != Vocabulary.UNKNOWN) {
      Term term = terms[termCount - 1];
      int credit = (int) (likeness * Math.min(term.weight, UNIT * index.weights.rarity(word)));
      variants.add(word);
      owners.add(termCount - 1);
      credits.add(credit);
      term.endVariant++;
      term.mostCredit = Math.max(term.mostCredit, credit);
      term.postings += Math.min(MOST_POSTINGS_READ, index.entriesByWord.count(word));
      variantBits |= FuzzyIndex.bits(word);
    }
  }

  /** Considers some entries of a term, each of which loses at least so much if it is new. */
  private void read(int from, int count, int rank, int least) {
    int[] items = index.entriesByWord.items();
    int most = least;
    for (int later = rank + 1; later < termCount; later++) {
      most += terms[order[later]].mostCredit;
    }
    gather(from, count, most);
    for (int later = rank + 1; later < termCount; later++) {
      Term term = terms[order[later]];
      for (int variant = term.firstVariant; variant < term.endVariant; variant++) {
        credit(count, FuzzyIndex.bits(variants.getInt(variant)), credits.getInt(variant));
      }
    }
    // The likeliest go first, since they lower the limit for the others.
    for (int tries = 0; tries < Math.min(TRIED_AT_ONCE, count); tries++) {
      int likeliest = lowest(count);
      if (bounds[likeliest] + UNIT > (entries.isEmpty() ? limit : losses.getInt(0))) {
        break;
      }
      consider(items[from + likeliest]);
      bounds[likeliest] = Integer.MAX_VALUE;
    }
    for (int i = nextBelow(0, count); i < count; i = nextBelow(i + 1, count)) {
      if (isAllowed.test(items[from + i])) {
        postpone(items[from + i], bounds[i]);
      }
    }
  }

  private void postpone(int entry, long bound) {
    waiting.enqueue(-(bound << Integer.SIZE | entry));
    if (waiting.size() > WAITING_FOR_EACH_WANTED * wanted) {
      waitingLimit = (int) (-waiting.dequeueLong() >> Integer.SIZE);
    }
  }

  /** Considers the waiting entries, the lowest bound first. */
  private void settle() {
    promising.clear();
    while (!waiting.isEmpty()) {
      long next = -waiting.dequeueLong();
      if (next >> Integer.SIZE < limit) {
        promising.add(next);
      }
    }
    for (int i = 0; i < promising.size(); i++) {
      // Only fills the cache. These reads depend on nothing, so their misses overlap.
      bounds[0] += index.words[index.start((int) promising.getLong(i))];
    }
    for (int i = promising.size() - 1;
        i >= 0 && promising.getLong(i) >> Integer.SIZE < limit;
        i--) {
      consider((int) promising.getLong(i));
    }
  }

  private boolean isOfInterest(long bound) {
    return bound < Math.min(limit, waitingLimit);
  }

  private void gather(int from, int count, int most) {
    System.arraycopy(index.signatures, from, signatures, 0, count);
    long others = ~variantBits;
    for (int i = 0; i < count; i++) {
      bounds[i] = most + EXTRA_WORD / 2L * Long.bitCount(signatures[i] & others);
    }
  }

  /** Without a branch, so that the loop runs on vectors. */
  private void credit(int count, long bits, long credit) {
    long[] each = signatures;
    long[] sums = bounds;
    for (int i = 0; i < count; i++) {
      sums[i] -= ((((each[i] & bits) ^ bits) - 1) >> 63) & credit;
    }
  }

  private int lowest(int count) {
    int lowest = 0;
    long bound = bounds[0];
    for (int i = 1; i < count; i++) {
      if (bounds[i] < bound) {
        bound = bounds[i];
        lowest = i;
      }
    }
    return lowest;
  }

  private int nextBelow(int from, int count) {
    for (int i = from; i < count; i++) {
      if (isOfInterest(bounds[i])) {
        return i;
      }
    }
    return count;
  }

  private void consider(int entry) {
    if (entries.contains(entry) || !isAllowed.test(entry)) {
      return;
    }
    int loss = loss(entry);
    if (loss >= limit) {
      return;
    }
    int place = entries.size();
    while (place > 0 && losses.getInt(place - 1) > loss) {
      place--;
    }
    entries.add(place, entry);
    losses.add(place, loss);
    limit = Math.min(limit, losses.getInt(0) + margin);
    int kept = Math.min(wanted, entries.size());
    while (losses.getInt(kept - 1) >= limit) {
      kept--;
    }
    entries.size(kept);
    losses.size(kept);
    limit = kept == wanted ? losses.getInt(kept - 1) : limit;
  }

  private int loss(int entry) {
    int loss = 0;
    int[] ids = variants.elements();
    for (int at = index.start(entry), end = index.end(entry); at < end; at++) {
      int word = index.words[at];
      boolean isExtra = true;
      int count = (FuzzyIndex.bits(word) & ~variantBits) != 0 ? 0 : variants.size();
      for (int variant = 0; variant < count; variant++) {
        if (ids[variant] == word) {
          Term term = terms[owners.getInt(variant)];
          term.credit = Math.max(term.credit, credits.getInt(variant));
          isExtra = false;
        }
      }
      loss += isExtra ? EXTRA_WORD : 0;
    }
    for (int word = 0; word < termCount; word++) {
      loss += terms[word].weight - terms[word].credit;
      terms[word].credit = 0;
    }
    return loss;
  }
}
