package dev.keyway.spill;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;

import dev.keyway.data.Batch;
import dev.keyway.io.Size;
import dev.keyway.lookup.OrderBy;
import dev.keyway.match.Order;
import dev.keyway.match.sort.RowOrder;
import dev.keyway.testing.Postgres;
import dev.keyway.testing.RandomTable;
import dev.keyway.testing.ScratchDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Holds the sorter to PostgreSQL's order, in heaps that make it merge never, once and many times.
 */
class ExternalSorterTest {
  private static final ScratchDatabase POSTGRES = Postgres.newDatabase();

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4})
  void agreesWithPostgres(long seed) throws IOException {
    Random random = new Random(seed);
    Batch rows = RandomTable.rows(random, 9000);
    RandomTable.load(rows, POSTGRES);
    for (long heap :
        new long[] {20_000, 20_000, 600_000, 600_000, 1 << 30, 1 << 30, 1 << 30, 1 << 30}) {
      List<String> order = RandomTable.order(random);
      assertThat(
          order.toString(),
          sortedIds(rows, order, heap, random),
          is(POSTGRES.rows("SELECT id FROM t ORDER BY " + String.join(", ", order) + ", id")));
    }
    try (Stream<Path> left = Files.list(folder)) {
      assertThat(left.toList(), is(empty()));
    }
  }

  private List<String> sortedIds(Batch rows, List<String> items, long heap, Random random)
      throws IOException {
    RowOrder order =
        new RowOrder(
            OrderBy.parseAll(items).stream()
                .map(
                    by ->
                        new Order(
                            RandomTable.SCHEMA.indexOf(by.column()),
                            by.descending(),
                            by.nullsFirst()))
                .toList());
    List<Batch> batches = new ArrayList<>();
    for (int from = 0; from < rows.size(); from += 100) {
      batches.add(rows.slice(from, from + 100));
    }
    if (random.nextBoolean()) {
      Collections.shuffle(batches, random);
    }
    List<String> ids = new ArrayList<>();
    try (ExternalSorter sorter =
        new ExternalSorter(RandomTable.SCHEMA, order, new Size(0, 0), heap, folder)) {
      batches.forEach(sorter::add);
      sorter.drain(
          batch ->
              IntStream.range(0, batch.size()).forEach(row -> ids.add(batch.column(0).text(row))));
    }
    return ids;
  }
}
