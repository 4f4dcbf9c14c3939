package dev.keyway.lookup;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Field;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.match.Keys;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CachesTest {
  private static final Schema SCHEMA = Schema.of(new Field("k", Type.INT));
  private static final int KEYS = 400_000;

  private static Batch numbers(IntStream values) {
    return Batch.of(Column.of(Type.INT, values.boxed().toArray()));
  }

  private static Column keys(int from, int to) {
    return Keys.encodeExactly(numbers(IntStream.range(from, to)));
  }

  /** Gives each key as many rows as it leaves over when divided by three. */
  private static void put(CandidateCache cache, int from, int to) {
    cache.put(
        new CandidateCache.Entries(
            keys(from, to),
            IntStream.range(from, to).map(key -> key % 3).toArray(),
            numbers(
                IntStream.range(from, to)
                    .flatMap(key -> IntStream.generate(() -> key).limit(key % 3)))));
  }

  private static CandidateCache filled(CandidateCache cache) {
    for (int from = 0; from < KEYS; from += 10_000) {
      put(cache, from, from + 10_000);
    }
    return cache;
  }

  private static int unknown(CandidateCache cache, int from, int to) {
    return cache.find(keys(from, to)).unknown().length;
  }

  private static List<Long> rows(CandidateCache.Answer answer) {
    return Stream.of(answer.young(), answer.old())
        .flatMap(rows -> IntStream.range(0, rows.size()).mapToObj(rows.column(0)::getLong))
        .toList();
  }

  @Test
  void givesEachKeysRowsOnceFromEitherGeneration() {
    CandidateCache cache = new CandidateCache(SCHEMA, 5);
    put(cache, 0, 6);
    put(cache, 7, 9);
    put(cache, 8, 9);
    CandidateCache.Answer answer = cache.find(keys(3, 10));
    assertThat(rows(answer), is(List.of(7L, 8L, 8L, 4L, 5L, 5L)));
    assertThat(answer.unknown(), is(new int[] {3, 6}));
    assertThat(rows(cache.find(keys(0, 6))), is(List.of(4L, 5L, 5L)));
  }

  @Test
  void growsWhileTheHeapHasRoom() {
    assertThat(unknown(filled(new Caches(512 << 20).get("step", SCHEMA)), 0, KEYS), is(0));
  }

  @Test
  void keepsOnlyTheLatestRowsBesideLargeSideInputs() {
    Caches caches = new Caches(512 << 20);
    caches.take("side input", 256 << 20);
    CandidateCache cache = filled(caches.get("step", SCHEMA));
    assertThat(unknown(cache, 0, KEYS / 2), is(KEYS / 2));
    assertThat(unknown(cache, KEYS - 75_000, KEYS), is(0));
  }

  @Test
  void keepsToASetSize() {
    assertThat(unknown(filled(new CandidateCache(SCHEMA, 1000)), 0, KEYS), is(KEYS - 10_000));
    assertThat(unknown(filled(new CandidateCache(SCHEMA, 0)), 0, KEYS), is(KEYS));
  }
}
