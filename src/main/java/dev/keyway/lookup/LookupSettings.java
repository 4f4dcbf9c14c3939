package dev.keyway.lookup;

import dev.keyway.data.KeywayException;
import dev.keyway.match.Ignore;
import dev.keyway.match.Multiple;
import dev.keyway.match.Relation;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A lookup as its user describes it, by column names, in a pipeline file or the Java API. It starts
 * with every default. Immutable: each {@code with} method returns a copy, which keeps its argument.
 */
public final class LookupSettings implements Cloneable {
  /** In place of a number of rows to remember: 100,000, and more while the heap has room. */
  public static final int CACHE_WHAT_FITS = -1;

  /** What a cache without a set size holds at least, and all that it holds if it may not grow. */
  public static final int USUAL_CACHE_ROWS = 100_000;

  private List<ConditionSpec> match = List.of();
  private Map<String, String> take = Map.of();
  private MissingPolicy missing = MissingPolicy.FAIL;
  private Map<String, @Nullable String> defaults = Map.of();
  private @Nullable MissLimit maxMissing;
  private Multiple multiple = Multiple.FAIL;
  private List<OrderBy> orderBy = List.of();
  private Set<Ignore> ignore = Set.of();
  private boolean nullsMatch;
  private JoinStrategy strategy = JoinStrategy.AUTO;
  private int cacheRows = CACHE_WHAT_FITS;
  private InsertSettings insert = InsertSettings.PLAIN;
  private FuzzySettings fuzzy = FuzzySettings.NONE;
  private boolean listsUnused;

  private LookupSettings with(Consumer<LookupSettings> change) {
    try {
      LookupSettings copy = (LookupSettings) super.clone();
      change.accept(copy);
      return copy;
    } catch (CloneNotSupportedException impossible) {
      throw new AssertionError(impossible);
    }
  }

  public List<ConditionSpec> match() {
    return match;
  }

  public LookupSettings withMatch(List<ConditionSpec> value) {
    return with(copy -> copy.match = value);
  }

  /** The reference's column for each output column, in order. */
  public Map<String, String> take() {
    return take;
  }

  public LookupSettings withTake(Map<String, String> value) {
    return with(copy -> copy.take = value);
  }

  public MissingPolicy missing() {
    return missing;
  }

  public LookupSettings withMissing(MissingPolicy value) {
    return with(copy -> copy.missing = value);
  }

  /** By output column, as text. */
  public Map<String, @Nullable String> defaults() {
    return defaults;
  }

  public LookupSettings withDefaults(Map<String, @Nullable String> value) {
    return with(copy -> copy.defaults = value);
  }

  public @Nullable MissLimit maxMissing() {
    return maxMissing;
  }

  public LookupSettings withMaxMissing(@Nullable MissLimit value) {
    return with(copy -> copy.maxMissing = value);
  }

  public Multiple multiple() {
    return multiple;
  }

  public LookupSettings withMultiple(Multiple value) {
    return with(copy -> copy.multiple = value);
  }

  public List<OrderBy> orderBy() {
    return orderBy;
  }

  public LookupSettings withOrderBy(List<OrderBy> value) {
    return with(copy -> copy.orderBy = value);
  }

  public Set<Ignore> ignore() {
    return ignore;
  }

  public LookupSettings withIgnore(Set<Ignore> value) {
    return with(copy -> copy.ignore = value);
  }

  public boolean nullsMatch() {
    return nullsMatch;
  }

  public LookupSettings withNullsMatch(boolean value) {
    return with(copy -> copy.nullsMatch = value);
  }

  public JoinStrategy strategy() {
    return strategy;
  }

  public LookupSettings withStrategy(JoinStrategy value) {
    return with(copy -> copy.strategy = value);
  }

  /** How many rows the query strategy remembers, or {@link #CACHE_WHAT_FITS}. */
  public int cacheRows() {
    return cacheRows;
  }

  public LookupSettings withCacheRows(int value) {
    return with(copy -> copy.cacheRows = value);
  }

  public InsertSettings insert() {
    return insert;
  }

  public LookupSettings withInsert(InsertSettings value) {
    return with(copy -> copy.insert = value);
  }

  public FuzzySettings fuzzy() {
    return fuzzy;
  }

  public LookupSettings withFuzzy(FuzzySettings value) {
    return with(copy -> copy.fuzzy = value);
  }

  /** Whether it has the output {@link LookupBuilder#UNUSED}. */
  public boolean listsUnused() {
    return listsUnused;
  }

  public LookupSettings withListsUnused(boolean value) {
    return with(copy -> copy.listsUnused = value);
  }

  /** Returns itself, or throws {@code invalid} if the settings do not go together. */
  public LookupSettings checked() {
    if (!defaults.isEmpty() && missing != MissingPolicy.KEEP && missing != MissingPolicy.INSERT) {
      throw KeywayException.invalid(
          "defaults are for rows that go on without a match, so they need missing: keep or missing: insert");
    }
    if (maxMissing != null && missing == MissingPolicy.FAIL) {
      throw KeywayException.invalid(
          "max_missing needs to know what happens to the rows below the limit; set missing to keep, drop, redirect or insert");
    }
    if (!insert.isPlain() && missing != MissingPolicy.INSERT) {
      throw KeywayException.invalid(
          "insert says how to make a new member, so it needs missing: insert");
    }
    if (!orderBy.isEmpty() && multiple == Multiple.FAIL) {
      throw KeywayException.invalid(
          "order_by ranks several candidates, so it needs multiple: first, last or all");
    }
    checkFuzzy();
    return this;
  }

  private void checkFuzzy() {
    if (fuzzy.isGiven() && !isFuzzy()) {
      throw KeywayException.invalid(
          "similarity, confidence, their minimums and top are for a fuzzy lookup; write a condition such as name ~ name");
    }
    if (fuzzy.top() != null && (missing == MissingPolicy.INSERT || multiple == Multiple.ALL)) {
      throw KeywayException.invalid(
          "top lists a row's best candidates for review, so it does not go with missing: insert or multiple: all");
    }
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    names.addAll(take.keySet());
    for (String score : fuzzy.columns()) {
      if (!names.add(score)) {
        throw KeywayException.invalid(
            "the column "
                + KeywayException.quote(score)
                + " is named twice; give one another name");
      }
    }
  }

  private boolean isFuzzy() {
    return match.stream().anyMatch(condition -> condition.relation() == Relation.SIMILAR);
  }

  /** Whether the reference's own order matters. */
  boolean ranksCandidates() {
    return multiple != Multiple.FAIL || isFuzzy();
  }

  /** Whether the order of the reference's rows can decide which candidate a row gets. */
  public boolean dependsOnOrder() {
    return picksByOrder() || isFuzzy();
  }

  /** Whether it takes the first or the last of several candidates. */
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
