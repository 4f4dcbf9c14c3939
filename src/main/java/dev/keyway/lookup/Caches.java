package dev.keyway.lookup;

import dev.keyway.data.Batch;
import dev.keyway.data.Schema;
import dev.keyway.engine.Context;
import dev.keyway.spill.HeapBudget;
import java.lang.ref.SoftReference;
import java.util.HashMap;
import java.util.Map;

/**
 * The {@link CandidateCache}s without a set size, of one job in one JVM. They grow until they and
 * the side inputs together take half the heap. One that no task holds gives way when the heap runs
 * short.
 */
final class Caches {
  /** Arrays grow by doubling, so a cache may take this many times the bytes that it holds. */
  private static final int GROWTH = 2;

  /** Keeps every column well within the size of an array. */
  private static final long MOST_BYTES = 2L << 30;

  private final Map<String, SoftReference<CandidateCache>> caches = new HashMap<>();
  private final Map<String, Long> taken = new HashMap<>();
  private final long mostBytes;

  Caches(long heap) {
    mostBytes = Math.min(MOST_BYTES, heap / 2);
  }

  static Caches of(Context context) {
    return context.shared("caches", Caches.class, () -> new Caches(HeapBudget.WHOLE.bytes()));
  }

  /** A step's cache. */
  synchronized CandidateCache get(String step, Schema schema) {
    SoftReference<CandidateCache> known = caches.get(step);
    CandidateCache cache = known == null ? null : known.get();
    if (cache == null) {
      cache =
          new CandidateCache(
              schema,
              LookupSettings.USUAL_CACHE_ROWS,
              Math.max(2L * Batch.BYTES, mostBytes / (4 * GROWTH)),
              bytes -> take("cache " + step, GROWTH * bytes));
      caches.put(step, new SoftReference<>(cache));
    }
    return cache;
  }

  /** Notes how much heap a cache or a side input now takes, and returns whether all still fit. */
  synchronized boolean take(String holder, long bytes) {
    taken.put(holder, bytes);
    return taken.values().stream().mapToLong(Long::longValue).sum() <= mostBytes;
  }
}
