package dev.keyway.expression;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Column;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.TextFormat;
import dev.keyway.data.Type;
import dev.keyway.data.Variables;
import dev.keyway.expression.aggregate.Aggregation;
import dev.keyway.expression.aggregate.Merger;
import dev.keyway.expression.aggregate.Partial;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AggregationTest {
  private static final Schema SCHEMA =
      Schema.of(
          new Field("k", Type.TEXT),
          new Field("n", Type.INT),
          new Field("x", Type.DOUBLE),
          new Field("raw", Type.undeclared(new TextFormat(',', null))));
  private static final Batch ROWS =
      Batch.of(
          Column.of(SCHEMA.type(0), "b ", "a", "b", null, "a", "b"),
          Column.of(SCHEMA.type(1), 1L, 0L, 4L, null, 6L, 4L),
          Column.of(SCHEMA.type(2), 1e100, 0.1, 1.0, null, 0.2, -1e100),
          Column.of(SCHEMA.type(3), "1,5", "2", "1,50", null, "10", "3"));

  private static Aggregation parse(int[] by, String... expressions) {
    Map<String, String> compute = new LinkedHashMap<>();
    for (String expression : expressions) {
      compute.put("c" + compute.size(), expression);
    }
    return Sample.ship(Aggregation.parse(SCHEMA, by, compute, Variables.NONE));
  }

  /** Also checks that the result is the same if the rows are not reduced before the merge. */
  private static List<String> run(Aggregation aggregation, Rejects rejects, List<Batch> splits) {
    Partial partial = aggregation.partial();
    List<Batch> reduced = new ArrayList<>();
    List<Batch> passed = new ArrayList<>();
    for (Batch split : splits) {
      partial.add(split, rejects);
      reduced.add(partial.drain());
      passed.add(partial.statesOfEach(split, (row, problem) -> {}));
    }
    List<String> result = merge(aggregation, reduced);
    assertThat(merge(aggregation, passed), is(result));
    return result;
  }

  private static List<String> merge(Aggregation aggregation, List<Batch> states) {
    Merger merger = aggregation.merger();
    for (Batch batch : states) {
      BatchBuilder copy = new BatchBuilder(aggregation.partialSchema());
      copy.appendAll(batch);
      merger.add(copy.build());
    }
    Batch result = merger.finish();
    return IntStream.range(0, result.size())
        .mapToObj(row -> result.origin(row) + " " + result.texts(row))
        .toList();
  }

  private static List<String> byKey(String... expressions) {
    return run(
        parse(new int[] {0}, expressions),
        Rejects.FAIL,
        List.of(ROWS.slice(2, 6), ROWS.slice(0, 2)));
  }

  @Test
  void groupsTakeTheOrderAndSpellingOfTheirFirstRows() {
    assertThat(
        byKey(
            "COUNT(*)",
            "count(n)",
            "SUM(n)",
            "AVG(n)",
            "MIN(n)",
            "MAX(n) - MIN(n)",
            "SUM(x)",
            "UPPER(k)"),
        is(
            List.of(
                "1 [b , 3, 3, 9, 3, 1, 3, 1, B ]",
                "2 [a, 2, 2, 6, 3, 0, 6, 0.30000000000000004, A]",
                "4 [null, 1, 0, null, null, null, null, null, null]")));
  }

  @Test
  void distinctFilterAndUndeclaredText() {
    assertThat(
        byKey(
            "COUNT(DISTINCT n)",
            "SUM(DISTINCT raw)",
            "SUM(raw)",
            "SUM(12 / n) FILTER (WHERE n <> 0)",
            "COUNT(*) FILTER (WHERE n > 1)",
            "BOOL_AND(n > 0)",
            "VAR_SAMP(n)",
            "STDDEV_POP(n) > 2"),
        is(
            List.of(
                "1 [b , 2, 4.5, 6.00, 18, 2, true, 3, false]",
                "2 [a, 2, 12, 12, 2, 1, false, 18, true]",
                "4 [null, 0, null, null, null, 0, null, null, null]")));
  }

  @Test
  void extremesGoByValueWhateverTheScaleAndPreferTheLongest() {
    assertThat(
        byKey(
            "MIN(raw::decimal)",
            "MAX(raw::decimal)",
            "MAX(CASE WHEN n = 0 THEN 1e30::decimal WHEN n = 1 THEN -1e30::decimal ELSE n END)"),
        is(
            List.of(
                "1 [b , 1.50, 3, 4]",
                "2 [a, 2, 10, 1000000000000000000000000000000]",
                "4 [null, null, null, null]")));
  }

  @Test
  void joinsTextInTheOrderOfTheInput() {
    assertThat(
        byKey("STRING_AGG(raw, '|')", "STRING_AGG(DISTINCT n, '')"),
        is(List.of("1 [b , 1,5|1,50|3, 14]", "2 [a, 2|10, 06]", "4 [null, null, null]")));
  }

  @Test
  void givesOneRowWithoutKeysEvenForNoInput() {
    Aggregation totals =
        parse(new int[0], "COUNT(*)", "SUM(n)", "MAX(k)", "COUNT(DISTINCT k)", "AVG(x)");
    assertThat(totals.output().toString(), is("c0 int, c1 int, c2 text, c3 int, c4 double"));
    assertThat(run(totals, Rejects.FAIL, List.of()), is(List.of("1 [0, null, null, 0, null]")));
    assertThat(
        run(totals, Rejects.FAIL, List.of(ROWS.slice(0, 0), ROWS)),
        is(List.of("1 [6, 15, b , 2, 0.26]")));
    assertThat(run(parse(new int[] {0}, "COUNT(*)"), Rejects.FAIL, List.of()), is(List.of()));
  }

  @Test
  void rejectedRowCountsNowhere() {
    List<String> problems = new ArrayList<>();
    assertThat(
        run(
            parse(new int[0], "COUNT(*)", "SUM(12 / n)"),
            (row, problem) -> problems.add(row + " " + problem),
            List.of(ROWS)),
        is(List.of("1 [5, 20]")));
    assertThat(
        problems,
        is(
            List.of(
                "1 column \"c1\": cannot compute 12 / 0: division by zero; NULLIF(divisor, 0) gives NULL instead")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          n + 1 => "n + 1", at character 1: "n" may differ within a group; add it to by, or put it in a function such as SUM or MIN
          MAX(raw) => "MAX(raw)", at character 1: "raw" has no declared type, so 9 would sort after 10; give it one, even text, under types
          SUM(MAX(n)) => "SUM(MAX(n))", at character 5: MAX works on many rows, so it belongs in an aggregate step, outside any other aggregate function
          SUM(n, n) => "SUM(n, n)", at character 1: SUM takes one argument
          SUM(n) OVER () => "SUM(n) OVER ()", at character 1: a window function belongs in a derive step, outside any aggregate or window function; derive it as a column first
          1 / MIN(n) => for k = "a", column "c0": cannot compute 1 / 0: division by zero; NULLIF(divisor, 0) gives NULL instead
          SUM(9223372036854775807) => for k = "b ", column "c0": cannot compute SUM(27670116110564327421): the result overflows a 64-bit int; CAST a value to DECIMAL first
          """)
  void refuses(String sql, String message) {
    assertThat(assertThrows(KeywayException.class, () -> byKey(sql)).getMessage(), is(message));
  }

  @Property(seed = "13", tries = 40)
  void resultsAreExactHoweverRowsAreSplit(@ForAll long seed) {
    Random random = new Random(seed);
    BatchBuilder builder = new BatchBuilder(SCHEMA);
    BigDecimal doubles = BigDecimal.ZERO;
    BigDecimal decimals = BigDecimal.ZERO;
    for (int row = 1; row <= 300; row++) {
      double x = random.nextGaussian() * Math.pow(10, random.nextInt(60) - 30);
      BigDecimal exact =
          BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), random.nextInt(22));
      doubles = doubles.add(new BigDecimal(x));
      decimals = decimals.add(exact);
      builder.column(0).append("k" + random.nextInt(5) + " ".repeat(random.nextInt(3)));
      builder.column(1).append(random.nextInt(20));
      builder.column(2).append(x);
      builder.column(3).append(exact.toPlainString().replace('.', ','));
      builder.endRow(row);
    }
    Batch rows = builder.build();
    List<Batch> splits = new ArrayList<>();
    for (int from = 0, to; from < rows.size(); from = to) {
      to = Math.min(rows.size(), from + random.nextInt(6));
      splits.add(rows.slice(from, to));
    }
    Collections.shuffle(splits, random);
    String nearest = Column.of(Type.DOUBLE, Double.parseDouble(doubles.toString())).text(0);
    assertThat(
        run(parse(new int[0], "SUM(x)", "SUM(raw)"), Rejects.FAIL, splits),
        is(List.of("1 [" + nearest + ", " + decimals.toPlainString() + "]")));
    Aggregation grouped =
        parse(
            new int[] {0},
            "AVG(x)",
            "MIN(k)",
            "MAX(raw + 0)",
            "COUNT(DISTINCT n)",
            "STDDEV(x)",
            "STRING_AGG(n, ',')");
    assertThat(run(grouped, Rejects.FAIL, splits), is(run(grouped, Rejects.FAIL, List.of(rows))));
  }

  @Test
  void maximumOfRisingValuesNeedsNoMoreMemory() {
    Aggregation highest = parse(new int[0], "MAX(n)");
    Partial partial = highest.partial();
    for (long n = 0; n < 2000; n++) {
      partial.add(ROWS.slice(0, 1).with(1, Column.of(Type.INT, n)), Rejects.FAIL);
    }
    assertThat(partial.byteSize(), lessThan(2000L));
    assertThat(partial.drain().texts(0), is(List.of("1999")));
  }
}
