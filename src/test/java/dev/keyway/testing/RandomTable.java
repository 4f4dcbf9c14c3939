package dev.keyway.testing;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Field;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Seeded rows with many ties and NULLs, as a batch, as CSV and as the PostgreSQL table {@code t}.
 */
public final class RandomTable {
  public static final Schema SCHEMA =
      Schema.of(
          new Field("id", Type.INT),
          new Field("g", Type.INT),
          new Field("n", Type.INT),
          new Field("d", Type.DECIMAL),
          new Field("f", Type.DOUBLE),
          new Field("s", Type.TEXT),
          new Field("day", Type.DATE),
          new Field("at", Type.TIMESTAMP),
          new Field("b", Type.BOOLEAN));

  private static final String[] TEXTS = {
    "a",
    "B",
    "ab",
    "é",
    "z😀",
    "z\uFFFC",
    "seven77",
    "seven77a",
    "x".repeat(130) + "a",
    "x".repeat(130) + "b"
  };
  private static final String[] DECIMALS = {
    "0",
    "1.5",
    "1.50",
    "-1.5",
    "-1.25",
    "0.001",
    "7",
    "9223372036854775807",
    "-0.0000000000000000000001",
    "123456789012345678901234.5"
  };

  private RandomTable() {}

  /** So many rows, whose {@code id} and origin are their number. */
  public static Batch rows(Random random, int count) {
    int groups = 1 + random.nextInt(5);
    int decimals = random.nextBoolean() ? DECIMALS.length : 7;
    BatchBuilder rows = new BatchBuilder(SCHEMA);
    for (int id = 1; id <= count; id++) {
      Object[] values = {
        id,
        random.nextInt(groups),
        random.nextInt(41) - 20,
        new BigDecimal(DECIMALS[random.nextInt(decimals)]),
        (random.nextInt(200) - 100) / 4.0,
        TEXTS[random.nextInt(TEXTS.length)],
        LocalDate.of(2024, 1, 20).plusDays(random.nextInt(60)),
        LocalDateTime.of(1969, 12, 31, 23, 59, 57).plusNanos(random.nextInt(30) * 250_000_000L),
        random.nextBoolean()
      };
      for (int column = 0; column < values.length; column++) {
        rows.column(column).append(column > 0 && random.nextInt(5) == 0 ? null : values[column]);
      }
      rows.endRow(id);
    }
    return rows.build();
  }

  /** Makes them the table {@code t}, whose text is ordered by code point, as Keyway's is. */
  public static void load(Batch rows, ScratchDatabase database) {
    String values =
        IntStream.range(0, rows.size())
            .mapToObj(
                row ->
                    rows.texts(row).stream()
                        .map(text -> text == null ? "NULL" : "'" + text + "'")
                        .collect(Collectors.joining(",", "(", ")")))
            .collect(Collectors.joining(","));
    database.run(
        "DROP TABLE IF EXISTS t",
        "CREATE TABLE t (id bigint, g bigint, n bigint, d numeric, f float8, s text COLLATE \"C\", day date, at timestamp, b boolean)",
        "INSERT INTO t VALUES " + values);
  }

  /** Up to three random items for {@code ORDER BY}, each saying where NULL goes. */
  public static List<String> order(Random random) {
    return Stream.generate(
            () -> SCHEMA.name(1 + random.nextInt(SCHEMA.size() - 1)) + direction(random))
        .limit(1 + random.nextInt(3))
        .toList();
  }

  public static String direction(Random random) {
    return (random.nextBoolean() ? " asc" : " desc")
        + (random.nextBoolean() ? " nulls first" : " nulls last");
  }
}
