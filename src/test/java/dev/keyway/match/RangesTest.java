package dev.keyway.match;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Field;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Ranges that overlap, or that lie on several axes. */
class RangesTest {
  private static final List<Relation> RELATIONS =
      List.of(
          Relation.AT_LEAST, Relation.LESS, Relation.GREATER, Relation.AT_MOST, Relation.NOT_EQUAL);

  private static Column numbers(int size, IntFunction<@Nullable Integer> value) {
    return Column.of(
        Type.INT,
        IntStream.range(0, size)
            .mapToObj(value)
            .map(number -> number == null ? null : (Long) number.longValue())
            .toArray());
  }

  private static Schema schema(int width) {
    return new Schema(
        IntStream.range(0, width).mapToObj(i -> new Field("c" + i, Type.INT)).toList());
  }

  /** Takes the column after those of the conditions. */
  private static MatchRule rule(List<Condition> conditions, Multiple multiple) {
    int width = conditions.size();
    return new MatchRule(
        schema(3), schema(width + 1), conditions, false, multiple, List.of(), new int[] {width});
  }

  private static Condition condition(int input, Relation relation, int reference) {
    return new Condition(input, relation, reference, Comparison.of(Type.INT));
  }

  @Property(tries = 400, seed = "1", shrinking = ShrinkingMode.OFF)
  void everyPolicyGivesWhatALookAtEveryRowDoes(@ForAll long seed) {
    Random random = new Random(seed);
    IntFunction<@Nullable Integer> value =
        row -> random.nextInt(30) == 0 ? null : random.nextInt(20);
    int size = 1 + random.nextInt(120);
    List<Condition> conditions =
        IntStream.range(0, 1 + random.nextInt(5))
            .mapToObj(i -> condition(random.nextInt(3), RELATIONS.get(random.nextInt(5)), i))
            .toList();
    Column[] columns = new Column[conditions.size() + 1];
    conditions.forEach(condition -> columns[condition.reference()] = numbers(size, value));
    Column taken = numbers(size, row -> random.nextInt(25) == 0 ? 1 : 0);
    columns[conditions.size()] = taken;
    Batch reference = Batch.of(columns);
    Batch input = Batch.of(numbers(30, value), numbers(30, value), numbers(30, value));
    Multiple multiple = Multiple.values()[random.nextInt(4)];

    List<Integer> expected = new ArrayList<>();
    for (int i = 0; i < input.size(); i++) {
      int row = i;
      List<Integer> all =
          IntStream.range(0, size)
              .filter(
                  its -> conditions.stream().allMatch(c -> holds(c, input, row, reference, its)))
              .boxed()
              .toList();
      if (all.isEmpty()) {
        expected.add(MatchResult.MISSING);
      } else if (multiple == Multiple.ALL) {
        expected.addAll(all);
      } else if (multiple != Multiple.FAIL
          || all.stream().map(taken::getLong).distinct().count() == 1) {
        expected.add(all.get(multiple == Multiple.LAST ? all.size() - 1 : 0));
      }
    }
    List<Integer> found = new ArrayList<>();
    new Matcher(rule(conditions, multiple), reference, Rejects.FAIL)
        .match(
            input,
            (row, problem) -> {},
            matches -> IntStream.of(matches.referenceRows()).forEach(found::add));
    assertThat(found, is(expected));
  }

  private static boolean holds(
      Condition condition, Batch input, int row, Batch reference, int its) {
    Column value = input.column(condition.input());
    Column bound = reference.column(condition.reference());
    return !value.isNull(row)
        && (bound.isNull(its)
            ? condition.relation().isBound()
            : condition.relation().holds(value.compare(row, bound, its)));
  }

  @Test
  void aSearchAmongOverlappingRangesThatAgreeVisitsFew() {
    int size = 20_000;
    List<Condition> conditions =
        List.of(condition(0, Relation.AT_LEAST, 0), condition(0, Relation.LESS, 1));
    Column[] bounds = {numbers(size, row -> row), numbers(size, row -> row + 5000)};
    Index index =
        new Index(Batch.of(bounds), rule(conditions, Multiple.FAIL).referenceKeys(), Rejects.FAIL);
    Ranges ranges =
        new Ranges(conditions, bounds, false, index, index.rows(), (row, other) -> true);
    Column value = numbers(1, row -> 12_000);
    List<Integer> visited = new ArrayList<>();
    ranges.search(
        0,
        size,
        new Column[] {value, value},
        0,
        new Ranges.Visitor() {
          @Override
          public boolean visit(int rank) {
            return visited.add(rank);
          }

          @Override
          public boolean skipsAgreeing(int rank) {
            return visited.stream().anyMatch(best -> best <= rank);
          }
        });
    assertThat(visited.contains(7001), is(true));
    assertThat(visited.size(), lessThan(30));
  }

  @Test
  void boxesAreDividedAlongTheAxisOnWhichTheyDoNotOverlap() {
    int size = 1000;
    Column[] bounds = {
      numbers(size, row -> row * 7919 % size),
      numbers(size, row -> row * 7919 % size + 500),
      numbers(size, row -> 10 * row),
      numbers(size, row -> 10 * row + 5)
    };
    Relation[] relations = {Relation.AT_LEAST, Relation.LESS, Relation.AT_LEAST, Relation.LESS};
    int[] order =
        RangeLayout.arrange(
            new int[] {0, 0, 1, 1}, relations, bounds, IntStream.range(0, size).toArray());
    assertThat(
        IntStream.range(0, size).mapToObj(at -> Math.abs(order[at] - at)).toList(),
        everyItem(lessThan(4)));
  }

  @Test
  void longTakenValuesComeInSmallPieces() {
    Schema reference = Schema.of(new Field("id", Type.INT), new Field("text", Type.TEXT));
    MatchRule rule =
        new MatchRule(
            schema(1),
            reference,
            List.of(condition(0, Relation.EQUAL, 0)),
            false,
            Multiple.FAIL,
            List.of(),
            new int[] {1});
    List<Integer> sizes = new ArrayList<>();
    new Matcher(
            rule,
            Batch.of(numbers(1, row -> 7), Column.of(Type.TEXT, "x".repeat(Batch.BYTES / 4))),
            Rejects.FAIL)
        .match(
            Batch.of(numbers(10, row -> 7)),
            Rejects.FAIL,
            matches -> sizes.add(matches.input().size()));
    assertThat(sizes, is(List.of(4, 4, 2)));
  }
}
