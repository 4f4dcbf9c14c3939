package dev.keyway.engine.exchange;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;
import static org.hamcrest.Matchers.startsWith;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.match.Comparison;
import dev.keyway.match.Keys;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ExchangeSourceTest {
  private static final Schema SCHEMA = Schema.of(new Field("k", Type.INT));

  private static ExchangeSource rows(boolean nullsMatch, Object... values) {
    Keys keys =
        new Keys(SCHEMA.fields(), SCHEMA.all(), List.of(Comparison.of(Type.INT)), nullsMatch);
    return new ExchangeSource(
        new Exchange(0, SCHEMA, keys, 1, false),
        List.of(ShuffleBlock.of(List.of(Batch.of(Column.of(Type.INT, values))))));
  }

  private static List<Object> share(ExchangeSource rows, int number) {
    Batch batch = rows.share(number, 3).load(Long.MAX_VALUE / 10);
    return IntStream.range(0, batch.size()).mapToObj(batch.column(0)::get).toList();
  }

  @Test
  void eachKeyIsWhollyInOneShare() {
    ExchangeSource rows =
        rows(true, IntStream.range(0, 600).mapToObj(n -> n % 100 == 0 ? null : n % 100).toArray());
    List<List<Object>> shares =
        IntStream.range(0, 3).mapToObj(number -> share(rows, number)).toList();
    assertThat(shares.stream().mapToInt(List::size).sum(), is(600));
    assertThat(
        shares.stream().mapToLong(share -> share.stream().distinct().count()).sum(), is(100L));
    shares.forEach(share -> assertThat(share.size(), greaterThan(60)));
  }

  @Test
  void nullKeysThatMatchNothingAreSpreadOverTheShares() {
    ExchangeSource rows = rows(false, new Object[600]);
    IntStream.range(0, 3)
        .forEach(
            number ->
                assertThat(share(rows, number).size(), allOf(greaterThan(100), lessThan(300))));
  }

  @Test
  void rowsThatTheHeapCannotHoldAreRefusedBeforeItRunsOut() {
    ExchangeSource rows = rows(true, Collections.nCopies(100_000, 7).toArray());
    assertThat(
        assertThrows(KeywayException.class, () -> rows.load(4 << 20)).getMessage(),
        startsWith("100000 reference rows must be in memory together, which takes about 8 MB"));
  }
}
