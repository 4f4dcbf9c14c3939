package dev.keyway.lookup;

import dev.keyway.data.KeywayException;
import dev.keyway.match.Ignore;
import dev.keyway.match.Multiple;
import dev.keyway.transforms.Missing;
import dev.keyway.transforms.Strategy;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A lookup as its user describes it, by column names.
 *
 * @param take the reference's column for each output column, in order
 * @param defaults by output column, as text
 * @param cacheRows how many rows the query strategy remembers, or {@link #CACHE_WHAT_FITS}
 */
public record LookupSettings(
    List<ConditionSpec> match,
    Map<String, String> take,
    Missing missing,
    Map<String, @Nullable String> defaults,
    @Nullable MissLimit maxMissing,
    Multiple multiple,
    List<OrderBy> orderBy,
    Set<Ignore> ignore,
    boolean nullsMatch,
    Strategy strategy,
    int cacheRows,
    InsertSettings insert)
    implements Serializable {
  /** In place of a number of rows to remember: 100,000, and more while the heap has room. */
  public static final int CACHE_WHAT_FITS = -1;

  /** What a cache without a set size holds at least, and all that it holds if it may not grow. */
  public static final int USUAL_CACHE_ROWS = 100_000;

  public LookupSettings {
    if (!defaults.isEmpty() && missing != Missing.KEEP && missing != Missing.INSERT) {
      throw KeywayException.invalid(
          "defaults are for rows that go on without a match, so they need missing: keep or missing: insert");
    }
    if (maxMissing != null && missing == Missing.FAIL) {
      throw KeywayException.invalid(
          "max_missing needs to know what happens to the rows below the limit; set missing to keep, drop, redirect or insert");
    }
    if (!insert.isPlain() && missing != Missing.INSERT) {
      throw KeywayException.invalid(
          "insert says how to make a new member, so it needs missing: insert");
    }
    if (!orderBy.isEmpty() && multiple == Multiple.FAIL) {
      throw KeywayException.invalid(
          "order_by ranks several candidates, so it needs multiple: first, last or all");
    }
  }

  /** Whether the reference's own order matters. */
  boolean ranksCandidates() {
    return multiple != Multiple.FAIL;
  }

  /** Whether the order of the reference's rows can decide which candidate a row gets. */
  public boolean picksByOrder() {
    return multiple == Multiple.FIRST || multiple == Multiple.LAST;
  }

  /** The reference's columns that it names. */
  public Stream<String> referenceColumns() {
    return Stream.of(
            match.stream().map(ConditionSpec::reference),
            take.values().stream(),
            orderBy.stream().map(OrderBy::column))
        .flatMap(names -> names);
  }
}
