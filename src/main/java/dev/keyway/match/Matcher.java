package dev.keyway.match;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.match.fuzzy.Minimums;
import dev.keyway.match.hash.KeyTable;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.ints.IntComparator;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Applies a {@link MatchRule} to some rows of a reference. A strategy only has to supply every row
 * that could match. Immutable, so threads can share it.
 */
public final class Matcher {
  private static final Rejects IGNORED = (row, problem) -> {};

  private final MatchRule rule;
  private final Keys keys;
  private final Batch reference;
  private final Index index;
  private final List<Condition> inequalities;
  private final int[] ranked;
  private final boolean isUnique;
  private final @Nullable Ranges ranges;
  private final @Nullable DisjointRanges disjoint;
  private final @Nullable SimilarRows similar;
  private final long longestTaken;
  private final BitSet disputed = new BitSet();

  /** Indexes the rows itself. {@code rejects} hears of the reference's unreadable values. */
  public Matcher(MatchRule rule, Batch reference, Rejects rejects) {
    this(rule, reference, new Index(reference, rule.referenceKeys(), rejects), rejects);
  }

  /** Uses an index of the rows by the rule's {@link MatchRule#referenceKeys}. */
  public Matcher(MatchRule rule, Batch reference, Index index, Rejects rejects) {
    this.rule = rule;
    this.reference = reference;
    this.index = index;
    keys = rule.inputKeys();
    longestTaken = longestTaken();
    inequalities =
        rule.inequalities().stream()
            .sorted(Comparator.comparing(condition -> !condition.relation().isBound()))
            .toList();
    isUnique = index.groups() == index.rows().length;
    ranked = isUnique ? index.rows() : rank();
    similar = rule.isFuzzy() ? new SimilarRows(rule, reference, index, ranked, this::agree) : null;
    if (inequalities.isEmpty()) {
      ranges = null;
      disjoint = null;
      if (rule.multiple() == Multiple.FAIL && !isUnique && similar == null) {
        findDisputes();
      }
    } else {
      Column[] bounds = prepare(reference, rule.reference(), Condition::reference, rejects);
      ranges = new Ranges(inequalities, bounds, rule.nullsMatch(), index, ranked, this::agree);
      disjoint =
          rule.multiple() == Multiple.ALL ? null : DisjointRanges.of(inequalities, bounds, index);
    }
  }

  public Batch reference() {
    return reference;
  }

  /** The most bytes of text that one row can take. */
  private long longestTaken() {
    long sum = 0;
    for (int taken : rule.taken()) {
      Column column = reference.column(taken);
      int longest = 0;
      for (int row = 0; column.type().kind().isBytes() && row < column.size(); row++) {
        longest = Math.max(longest, column.length(row));
      }
      sum += longest;
    }
    return sum;
  }

  private Column[] prepare(
      Batch batch, Schema schema, ToIntFunction<Condition> side, Rejects rejects) {
    Column[] columns = new Column[inequalities.size()];
    // A date is usually held against two bounds, and need be read only once.
    Map<List<Object>, Column> prepared = new HashMap<>();
    for (int i = 0; i < columns.length; i++) {
      int position = side.applyAsInt(inequalities.get(i));
      Comparison comparison = inequalities.get(i).comparison();
      columns[i] =
          prepared.computeIfAbsent(
              List.of(position, comparison),
              key ->
                  comparison.prepare(
                      batch.column(position), rejects.inColumn(schema.name(position))));
    }
    return columns;
  }

  /** The index's rows, with the candidate that wins first in each group. */
  private int[] rank() {
    Order[] orders = rule.order().toArray(Order[]::new);
    Column[] columns = new Column[orders.length];
    for (int i = 0; i < columns.length; i++) {
      Column column = reference.column(orders[i].column());
      columns[i] = orderingOf(orders[i].column()).prepare(column, IGNORED);
    }
    int direction = rule.multiple() == Multiple.LAST ? -1 : 1;
    IntComparator byRank = (left, right) -> direction * order(orders, columns, left, right);
    int[] rows = index.rows().clone();
    for (int group = 0; group < index.groups(); group++) {
      int from = index.start(group);
      int to = index.start(group + 1);
      // Rows mostly come in order.
      int sorted = from + 1;
      while (sorted < to && byRank.compare(rows[sorted - 1], rows[sorted]) < 0) {
        sorted++;
      }
      if (sorted < to) {
        IntArrays.quickSort(rows, from, to, byRank);
      }
    }
    return rows;
  }

  /** Text that a condition reads as a number or a date is ordered as one. */
  private Comparison orderingOf(int column) {
    return rule.conditions().stream()
        .filter(condition -> condition.reference() == column && condition.relation().isBound())
        .map(Condition::comparison)
        .findFirst()
        .orElse(Comparison.of(rule.reference().type(column)));
  }

  private int order(Order[] orders, Column[] columns, int left, int right) {
    for (int i = 0; i < orders.length; i++) {
      Column column = columns[i];
      int order;
      if (column.isNull(left) || column.isNull(right)) {
        order =
            Boolean.compare(column.isNull(left), column.isNull(right))
                * (orders[i].nullsFirst() ? -1 : 1);
      } else {
        order =
            orders[i].descending()
                ? column.compare(right, column, left)
                : column.compare(left, column, right);
      }
      if (order != 0) {
        return order;
      }
    }
    int order = Long.compare(reference.origin(left), reference.origin(right));
    return order != 0 ? order : Integer.compare(left, right);
  }

  private void findDisputes() {
    for (int group = 0; group < index.groups(); group++) {
      int first = index.start(group);
      for (int rank = first + 1; rank < index.start(group + 1) && !disputed.get(group); rank++) {
        if (disagreement(ranked[first], ranked[rank]) >= 0) {
          disputed.set(group);
        }
      }
    }
  }

  /** Whether it makes no difference, but for their ranks, which of two candidates a row gets. */
  private boolean agree(int left, int right) {
    return rule.multiple() != Multiple.FAIL || disagreement(left, right) < 0;
  }

  /** A taken column in which two rows differ, or -1. */
  private int disagreement(int left, int right) {
    for (int taken : rule.taken()) {
      if (!reference.column(taken).same(left, reference.column(taken), right)) {
        return taken;
      }
    }
    return -1;
  }

  /**
   * Matches a batch, giving each row that it does not reject to the consumer, in order and in
   * pieces whose rows and bytes, with all that they take, are bounded.
   */
  public void match(Batch input, Rejects rejects, Consumer<MatchResult> consumer) {
    boolean mayBeLarge =
        rule.multiple() == Multiple.ALL
            || similar != null
            || longestTaken * input.size() > Batch.BYTES / 2;
    find(
        input,
        rejects,
        mayBeLarge
            ? matches -> matches.forEachPiece(reference.select(rule.taken()), consumer)
            : consumer);
  }

  private void find(Batch input, Rejects rejects, Consumer<MatchResult> consumer) {
    BitSet rejected = new BitSet();
    Rejects noting =
        (row, problem) -> {
          rejected.set(row);
          rejects.reject(row, problem);
        };
    int[] groups = index.find(keys.encode(input, noting));
    Column[] inputs = prepare(input, rule.input(), Condition::input, noting);
    Search search = new Search(input, inputs, noting);
    if (similar != null || rule.multiple() == Multiple.ALL) {
      Copies copies = new Copies(input, consumer);
      if (similar != null) {
        matchSimilar(similarRows(input, groups, inputs), input.size(), rejected, copies);
      } else {
        search.all(groups, rejected, copies);
      }
      copies.flush();
      return;
    }
    if (isUnique && ranges == null) {
      // Without NULL keys either, a group's number is already its row.
      for (int row = 0; ranked.length != reference.size() && row < groups.length; row++) {
        groups[row] = groups[row] == KeyTable.NONE ? MatchResult.MISSING : ranked[groups[row]];
      }
    } else {
      search.each(groups);
    }
    if (rejected.isEmpty()) {
      consumer.accept(new MatchResult(input, groups));
    } else {
      int[] kept = IntStream.range(0, groups.length).filter(row -> !rejected.get(row)).toArray();
      consumer.accept(
          new MatchResult(
              input.gather(kept, kept.length),
              Arrays.stream(kept).map(row -> groups[row]).toArray()));
    }
  }

  private void matchSimilar(
      IntFunction<List<SimilarRow>> candidates, int size, BitSet rejected, Copies copies) {
    Minimums minimums = rule.fuzziness().minimums();
    for (int row = rejected.nextClearBit(0); row < size; row = rejected.nextClearBit(row + 1)) {
      List<SimilarRow> found = candidates.apply(row);
      int passing = 0;
      while (passing < found.size() && found.get(passing).reaches(minimums)) {
        passing++;
      }
      copies.add(row, found.subList(0, passing));
    }
  }

  /**
   * Gives the best candidates of any row of a batch under a fuzzy rule, whether or not they reach
   * its minimums. A value that cannot be read finds none.
   */
  public IntFunction<List<SimilarRow>> similarRows(Batch input) {
    return similarRows(
        input,
        index.find(keys.encode(input, IGNORED)),
        prepare(input, rule.input(), Condition::input, IGNORED));
  }

  private IntFunction<List<SimilarRow>> similarRows(Batch input, int[] groups, Column[] inputs) {
    SimilarRows.Probe probe = requireNonNull(similar).new Probe(input);
    Ranges others = ranges;
    return row ->
        groups[row] == KeyTable.NONE
            ? List.of()
            : probe.find(
                row, groups[row], others == null ? null : its -> others.holds(inputs, row, its));
  }

  /** For {@link UsedRows}: marks every row that meets the conditions for a row of a batch. */
  void markCandidates(Batch input, BitSet rows, BitSet exhausted) {
    if (similar != null) {
      return;
    }
    int[] groups = index.find(keys.encode(input, IGNORED));
    Column[] inputs = prepare(input, rule.input(), Condition::input, IGNORED);
    for (int row = 0; row < groups.length; row++) {
      int group = groups[row];
      if (group == KeyTable.NONE) {
        continue;
      }
      if (ranges != null) {
        ranges.mark(index.start(group), index.start(group + 1), inputs, row, rows, exhausted);
      } else if (!exhausted.get(group)) {
        exhausted.set(group);
        Arrays.stream(ranked, index.start(group), index.start(group + 1)).forEach(rows::set);
      }
    }
  }

  /** The search for one batch's candidates. */
  private final class Search implements Ranges.Visitor {
    private static final int NO_RANK = Integer.MAX_VALUE;

    private final Batch input;
    private final Column[] inputs;
    private final Rejects rejects;
    private int best;
    private int rival;

    Search(Batch input, Column[] inputs, Rejects rejects) {
      this.input = input;
      this.inputs = inputs;
      this.rejects = rejects;
    }

    @Override
    public boolean visit(int rank) {
      if (best != NO_RANK && !agree(ranked[best], ranked[rank])) {
        rival = rank;
        return false;
      }
      best = Math.min(best, rank);
      return true;
    }

    @Override
    public boolean skipsAgreeing(int rank) {
      return rank >= best && agree(ranked[best], ranked[rank]);
    }

    /** Replaces each row's group by its candidate. */
    void each(int[] groups) {
      for (int row = 0; row < groups.length; row++) {
        groups[row] = groups[row] == KeyTable.NONE ? MatchResult.MISSING : one(row, groups[row]);
      }
    }

    private int one(int row, int group) {
      if (ranges == null && !disputed.get(group)) {
        return ranked[index.start(group)];
      }
      int found =
          disjoint == null ? DisjointRanges.UNDECIDED : disjoint.find(group, inputs[0], row);
      if (found != DisjointRanges.UNDECIDED) {
        return found;
      }
      best = NO_RANK;
      rival = -1;
      candidates(row, group, this);
      if (rival >= 0) {
        rejectRivals(row, ranked[Math.min(best, rival)], ranked[Math.max(best, rival)]);
      }
      return best == NO_RANK ? MatchResult.MISSING : ranked[best];
    }

    private void candidates(int row, int group, Ranges.Visitor visitor) {
      int end = index.start(group + 1);
      int rank = index.start(group);
      if (ranges != null) {
        ranges.search(rank, end, inputs, row, visitor);
        return;
      }
      while (rank < end && visitor.visit(rank)) {
        rank++;
      }
    }

    private void rejectRivals(int row, int one, int other) {
      int taken = disagreement(one, other);
      Column column = reference.column(taken);
      rejects.reject(
          row,
          "%s matches several rows that disagree: %s is %s in one and %s in another. Mend the reference, or set multiple to first, last or all"
              .formatted(
                  rule.describe(input, row),
                  rule.reference().name(taken),
                  KeywayException.quote(column.text(one)),
                  KeywayException.quote(column.text(other))));
    }

    void all(int[] groups, BitSet rejected, Copies copies) {
      IntArrayList found = new IntArrayList();
      for (int row = rejected.nextClearBit(0);
          row < groups.length;
          row = rejected.nextClearBit(row + 1)) {
        found.clear();
        if (groups[row] != KeyTable.NONE) {
          candidates(row, groups[row], found::add);
        }
        Arrays.sort(found.elements(), 0, found.size());
        for (int i = 0; i < Math.max(1, found.size()); i++) {
          copies.add(
              row,
              i,
              found.size(),
              found.isEmpty() ? MatchResult.MISSING : ranked[found.getInt(i)]);
        }
      }
    }
  }
}
