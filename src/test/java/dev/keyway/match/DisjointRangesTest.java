package dev.keyway.match;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Field;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.data.convert.Conversions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** Holds the search of ranges, with and without its short cut, to a look at every row. */
class DisjointRangesTest {
  private static final List<List<String>> LADDERS =
      List.of(
          List.of(
              "decimal",
              "-1e30",
              "-999999999999999999",
              "-7",
              "-0.5",
              "-0.0000001",
              "0",
              "0.25",
              "0.250000000001",
              "3",
              "3.00",
              "1000000000000",
              "9223372036854775807",
              "1e30"),
          List.of(
              "int",
              "-9223372036854775808",
              "-1000000000000000000",
              "-1",
              "0",
              "1",
              "2",
              "999999999999999999",
              "1000000000000000000",
              "1000000000000000001",
              "9223372036854775807"),
          List.of(
              "date",
              "0001-01-01",
              "1969-12-31",
              "1970-01-01",
              "2024-02-29",
              "2024-03-01",
              "9999-12-31"),
          List.of("time", "00:00", "00:00:00.000000001", "12:00", "23:59:59.999999999"),
          List.of(
              "timestamp",
              "-999999999-01-01",
              "1969-12-31 23:59:59.9999995",
              "1970-01-01",
              "2024-01-01",
              "2024-01-01 00:00:00.000000001",
              "2024-01-01 00:00:00.000001",
              "2024-01-01 23:59:59.997",
              "2024-01-02",
              "+999999999-12-31"));

  @Property(tries = 2000, seed = "1", shrinking = ShrinkingMode.OFF)
  void findsTheFirstRowWhoseBoundsHoldTheValue(@ForAll long seed) {
    Random random = new Random(seed);
    List<String> ladder = LADDERS.get(random.nextInt(LADDERS.size()));
    Type type = Type.parse(ladder.get(0));
    Object[] values =
        Stream.concat(
                ladder.stream().skip(1).map(text -> Conversions.parse(text, type)),
                Stream.of((Object) null))
            .toArray();
    Column input = Column.of(type, values);
    Batch bands = bands(random, input);
    Relation lower = random.nextBoolean() ? Relation.AT_LEAST : Relation.GREATER;
    Relation upper = random.nextBoolean() ? Relation.LESS : Relation.AT_MOST;
    Comparison comparison = Comparison.of(type);
    MatchRule rule =
        new MatchRule(
            Schema.of(new Field("value", type)),
            Schema.of(new Field("low", type), new Field("high", type)),
            List.of(new Condition(0, lower, 0, comparison), new Condition(0, upper, 1, comparison)),
            false,
            Multiple.FIRST,
            List.of(),
            new int[0]);

    List<Integer> found = new ArrayList<>();
    new Matcher(rule, bands, Rejects.FAIL)
        .match(
            Batch.of(input),
            Rejects.FAIL,
            matches -> Arrays.stream(matches.referenceRows()).forEach(found::add));

    List<Integer> expected = new ArrayList<>();
    for (int i = 0; i < input.size(); i++) {
      int row = i;
      expected.add(
          IntStream.range(0, bands.size())
              .filter(
                  band ->
                      holds(lower, input, row, bands.column(0), band)
                          && holds(upper, input, row, bands.column(1), band))
              .findFirst()
              .orElse(MatchResult.MISSING));
    }
    assertThat(found, is(expected));
  }

  /** Bands between rungs of a ladder that mostly follow each other, some of them open or empty. */
  private static Batch bands(Random random, Column ladder) {
    int rungs = ladder.size() - 1;
    List<int[]> bands = new ArrayList<>();
    int low = random.nextInt(3) - 1;
    do {
      int high = low + random.nextInt(3);
      bands.add(new int[] {low, high >= rungs ? -1 : high});
      low = high + (random.nextInt(12) == 0 ? -1 : random.nextInt(2));
    } while (low < rungs && random.nextInt(6) > 0);
    Collections.shuffle(bands, random);
    return Batch.of(
        ladder.gather(
            bands.stream().mapToInt(band -> Math.max(-1, band[0])).toArray(), bands.size()),
        ladder.gather(
            bands.stream().mapToInt(band -> Math.max(-1, band[1])).toArray(), bands.size()));
  }

  private static boolean holds(Relation relation, Column input, int row, Column bound, int band) {
    return !input.isNull(row)
        && (bound.isNull(band) || relation.holds(input.compare(row, bound, band)));
  }
}
