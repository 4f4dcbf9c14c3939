package dev.keyway.expression.window;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Column;
import dev.keyway.data.Rejects;
import dev.keyway.data.Variables;
import dev.keyway.data.convert.Conversions;
import dev.keyway.expression.derive.Derivation;
import dev.keyway.testing.Postgres;
import dev.keyway.testing.RandomTable;
import dev.keyway.testing.ScratchDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Holds window functions to PostgreSQL's answers, over pages of a few rows, in memory and spilled.
 */
class WindowPropertyTest {
  private static final ScratchDatabase POSTGRES = Postgres.newDatabase();

  /**
   * Those whose result does not depend on the order of rows that tie, in a frame of {@code RANGE}.
   */
  private static final List<String> BY_PEERS =
      List.of(
          "RANK()",
          "DENSE_RANK()",
          "PERCENT_RANK()",
          "CUME_DIST()",
          "COUNT(*)",
          "COUNT(s)",
          "SUM(n)",
          "SUM(d)",
          "SUM(f)",
          "SUM(n * 2) FILTER (WHERE b)",
          "MIN(n)",
          "MAX(s)",
          "MIN(s)",
          "MAX(at)",
          "MIN(f)",
          "BOOL_OR(b)",
          "AVG(f)");

  private static final List<String> BY_ROWS =
      List.of(
          "ROW_NUMBER()",
          "NTILE(7)",
          "LAG(s)",
          "LAG(n, 3, id)",
          "LEAD(d, 2)",
          "LEAD(n, 0)",
          "FIRST_VALUE(s)",
          "LAST_VALUE(d)",
          "NTH_VALUE(n, 3)",
          "STRING_AGG(s, ', ')");

  /** PostgreSQL has no IGNORE NULLS, so it picks from an array of the frame's values. */
  private static final String KNOWN = "array_remove(array_agg(n) OVER (%s), NULL)";

  @TempDir Path folder;

  static LongStream seeds() {
    return LongStream.range(0, 12);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void agreesWithPostgres(long seed) throws IOException {
    Random random = new Random(seed);
    Batch rows = RandomTable.rows(random, 1 + random.nextInt(150));
    RandomTable.load(rows, POSTGRES);
    for (int i = 0; i < 15; i++) {
      String partition = pick(random, "", "PARTITION BY g ", "PARTITION BY b, g % 2 ");
      String order = partition + "ORDER BY " + String.join(", ", RandomTable.order(random));
      String frame = frame(random, "ROWS", "1", "4", "40");
      // Keyway breaks ties by the source's order, which PostgreSQL must be told.
      for (String function : BY_ROWS) {
        check(
            rows,
            random,
            function + " OVER (" + order + frame + ")",
            function + " OVER (" + order + ", id" + frame + ")");
      }
      checkIgnoringNulls(rows, random, order, frame);
      String range = partition + range(random);
      for (String function : BY_PEERS) {
        String window = pick(random, partition, order, order + ", id" + frame, range, range);
        check(
            rows, random, function + " OVER (" + window + ")", function + " OVER (" + window + ")");
      }
    }
  }

  private void checkIgnoringNulls(Batch rows, Random random, String order, String frame)
      throws IOException {
    String inFrame = KNOWN.formatted(order + ", id" + frame);
    String before =
        KNOWN.formatted(order + ", id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING");
    String after = KNOWN.formatted(order + ", id ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING");
    String over = " OVER (" + order + frame + ")";
    check(rows, random, "FIRST_VALUE(n) IGNORE NULLS" + over, "(" + inFrame + ")[1]");
    check(rows, random, "NTH_VALUE(n, 2) IGNORE NULLS" + over, "(" + inFrame + ")[2]");
    check(
        rows,
        random,
        "LAST_VALUE(n IGNORE NULLS)" + over,
        "(" + inFrame + ")[cardinality(" + inFrame + ")]");
    check(
        rows,
        random,
        "LAG(n, 2) IGNORE NULLS" + over,
        "(" + before + ")[cardinality(" + before + ") - 1]");
    check(rows, random, "LEAD(n) IGNORE NULLS" + over, "(" + after + ")[1]");
  }

  private static String range(Random random) {
    String direction = RandomTable.direction(random);
    return switch (random.nextInt(5)) {
      case 0 -> "ORDER BY n" + direction + frame(random, "RANGE", "0", "2", "15");
      case 1 -> "ORDER BY d" + direction + frame(random, "RANGE", "0.25", "3");
      case 2 -> "ORDER BY f" + direction + frame(random, "RANGE", "0.5", "9");
      case 3 ->
          "ORDER BY day"
              + direction
              + frame(
                  random, "RANGE", "INTERVAL '3' DAY", "INTERVAL '36 hours'", "INTERVAL '1 month'");
      default -> "ORDER BY at" + direction + frame(random, "RANGE", "INTERVAL '1 second'");
    };
  }

  private static String frame(Random random, String unit, String... offsets) {
    String[] bounds = {
      "UNBOUNDED PRECEDING", "%s PRECEDING", "CURRENT ROW", "%s FOLLOWING", "UNBOUNDED FOLLOWING"
    };
    int start = random.nextInt(4);
    int end = random.nextInt(Math.max(1, start), 5);
    return (" " + unit + " BETWEEN " + bounds[start] + " AND " + bounds[end])
        .formatted(pick(random, offsets), pick(random, offsets));
  }

  private static String pick(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private void check(Batch rows, Random random, String sql, String inPostgres) throws IOException {
    Column actual = compute(rows, random, sql);
    Object[] expected =
        POSTGRES.rows("SELECT (" + inPostgres + ")::text FROM t ORDER BY id").stream()
            .map(text -> Conversions.parse(text.equals("null") ? null : text, actual.type()))
            .toArray();
    assertThat(
        sql, IntStream.range(0, actual.size()).mapToObj(actual::get).toArray(), is(expected));
  }

  private Column compute(Batch rows, Random random, String sql) throws IOException {
    Derivation derivation =
        Derivation.parse(RandomTable.SCHEMA, Map.of("result", sql), Variables.NONE);
    Windows windows = derivation.windows();
    Window window = windows.all().get(0);
    Batch prepared = windows.prepare(rows, Rejects.FAIL);
    Batch sorted = prepared.gather(window.order().sort(window.order().keys(prepared)), rows.size());
    BatchBuilder results = new BatchBuilder(derivation.output());
    window.compute(
        windows.preparedSchema(),
        pages -> {
          for (int from = 0, to; from < sorted.size(); from = to) {
            to = Math.min(sorted.size(), from + 1 + random.nextInt(12));
            pages.accept(sorted.slice(from, to));
          }
        },
        random.nextInt(30_000),
        folder,
        page -> results.appendAll(derivation.apply(page, Rejects.FAIL)));
    return results.build().sortByOrigin().column(RandomTable.SCHEMA.size());
  }
}
