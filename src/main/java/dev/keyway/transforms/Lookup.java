package dev.keyway.transforms;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import dev.keyway.lookup.ConditionSpec;
import dev.keyway.lookup.FuzzySettings;
import dev.keyway.lookup.InsertSettings;
import dev.keyway.lookup.JoinStrategy;
import dev.keyway.lookup.LookupSettings;
import dev.keyway.lookup.MissLimit;
import dev.keyway.lookup.MissingPolicy;
import dev.keyway.lookup.OrderBy;
import dev.keyway.match.Ignore;
import dev.keyway.match.Multiple;
import dev.keyway.match.Relation;
import dev.keyway.transforms.row.Checks;
import java.math.BigDecimal;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PValue;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TupleTag;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Adds columns from a reference to each {@link Row}, with the policies, strategies and rule of
 * comparison of a pipeline file's {@code lookup} step.
 *
 * <pre>{@code
 * LookupResult result =
 *     sales.apply(
 *         Lookup.in(customers)
 *             .withKey("customer_id")
 *             .withTake("name", "city")
 *             .withMissing(Missing.REDIRECT));
 * PCollection<Row> known = result.matched();
 * PCollection<Row> unknown = result.missing();
 * }</pre>
 *
 * <p><b>No row is lost quietly.</b> By default the job fails for a row with no match, and for one
 * whose candidates disagree. Input fields of any type, and element timestamps, pass through
 * unchanged. Every strategy and runner gives the same rows.
 *
 * <p><b>Inputs</b> need a schema. Each row keeps its window and pane. A file or a table is examined
 * when the transform is applied. For bounded input it is read once when the job runs; later changes
 * are not seen, except by {@link Strategy#QUERY}. Any part of the work is safe for a runner to
 * repeat.
 *
 * <p><b>On a stream</b>, each worker reads the reference again {@link #withRefresh at an interval},
 * a row can {@link #withMissingWait wait for its member}, and a database may be {@link
 * #withOutageLimit down for a while}. Rows that need the database are batched for a tenth of a
 * second.
 *
 * <p>Instances are immutable: each {@code with} method returns a copy. A wrong value throws {@link
 * dev.keyway.data.KeywayException} at once, and a wrong combination when the transform is applied.
 * For several lookups in a row, use {@link #all}.
 */
public final class Lookup extends PTransform<PCollection<Row>, LookupResult> {
  private static final long serialVersionUID = 1L;

  private final transient LookupSpec spec;

  private Lookup(LookupSpec spec) {
    this.spec = spec;
  }

  /** Looks up in other rows. Taken fields keep their Beam types. */
  public static Lookup in(PCollection<Row> reference) {
    return new Lookup(new LookupSpec(new LookupSpec.InRows(requireNonNull(reference))));
  }

  /** Looks up in a {@link FileReference}, or in a table or a query of a {@link JdbcConnection}. */
  public static Lookup in(StoredReference reference) {
    return new Lookup(new LookupSpec(new LookupSpec.InSource(requireNonNull(reference))));
  }

  /**
   * Asks a database with your own SQL, in which {@code :name} binds an input field. It takes no
   * key, and the database's rule of comparison applies.
   */
  public static Lookup byQuery(JdbcConnection connection, String sql) {
    return new Lookup(
        new LookupSpec(
            new LookupSpec.ByQuery(connection.database(), Checks.text("the query", sql))));
  }

  /**
   * Applies lookups in turn, each to the matched rows of the one before. This is faster than
   * applying them one by one, because each row is taken apart once and built once.
   */
  public static LookupChain all(Lookup... lookups) {
    return all(List.of(lookups));
  }

  /** The same as {@link #all(Lookup...)}. */
  public static LookupChain all(List<Lookup> lookups) {
    Checks.that(!lookups.isEmpty(), "Lookup.all needs at least one lookup");
    return new LookupChain(lookups.stream().map(lookup -> lookup.spec).toList(), null);
  }

  private LookupSettings settings() {
    return spec.settings();
  }

  private Lookup with(LookupSettings settings) {
    return new Lookup(spec.withSettings(settings));
  }

  private Lookup with(InsertSettings insert) {
    return with(settings().withInsert(insert));
  }

  private Lookup with(FuzzySettings fuzzy) {
    return with(settings().withFuzzy(fuzzy));
  }

  private Lookup withConditions(Stream<ConditionSpec> more) {
    return with(settings().withMatch(Stream.concat(settings().match().stream(), more).toList()));
  }

  private static <V> Map<String, V> plus(Map<String, V> map, String key, V value) {
    Map<String, V> more = new LinkedHashMap<>(map);
    more.put(key, value);
    return more;
  }

  /**
   * Names it in messages, metrics and {@link LookupResult}. Default: {@code lookup}, or {@code
   * lookup 2} for the second of several.
   */
  public Lookup withName(String name) {
    return new Lookup(spec.withName(Checks.text("a lookup's name", name)));
  }

  /** Adds an equality on a column that has one name on both sides. Names ignore case. */
  public Lookup withKey(String column) {
    return withKey(column, column);
  }

  /** Adds an equality between a field of the input and a column of the reference. */
  public Lookup withKey(String input, String reference) {
    return withConditions(
        Stream.of(
            new ConditionSpec(
                Checks.text("a key", input), Relation.EQUAL, Checks.text("a key", reference))));
  }

  /**
   * Adds conditions such as {@code sold_on >= valid_from}, with the input on the left and one of
   * {@code = <> < <= > >=}. A NULL bound in the reference is open.
   */
  public Lookup withMatch(String... conditions) {
    return withConditions(Stream.of(conditions).map(ConditionSpec::parse));
  }

  /**
   * Adds a fuzzy condition: the input's field is spelt like the reference's column. A row gets the
   * most similar candidate, if the confidence that it is right is at least 0.55.
   */
  public Lookup withSimilar(String input, String reference) {
    return withConditions(
        Stream.of(
            new ConditionSpec(
                Checks.text("a similar field", input),
                Relation.SIMILAR,
                Checks.text("a similar column", reference))));
  }

  /** Adds a DOUBLE field for how alike a row and its fuzzy match are, from 0 to 1. */
  public Lookup withSimilarityAs(String name) {
    return with(settings().fuzzy().withSimilarity(Checks.text("a field's name", name)));
  }

  /** Adds a DOUBLE field for how likely a fuzzy match is to be right, from 0 to 1. */
  public Lookup withConfidenceAs(String name) {
    return with(settings().fuzzy().withConfidence(Checks.text("a field's name", name)));
  }

  /** Makes a less similar candidate a miss, and turns off the default minimum of confidence. */
  public Lookup withMinSimilarity(double least) {
    return with(settings().fuzzy().withMinSimilarity(least));
  }

  /** Makes a less certain candidate a miss. Default: 0.55. */
  public Lookup withMinConfidence(double least) {
    return with(settings().fuzzy().withMinConfidence(least));
  }

  /**
   * Gives a row for each of the best fuzzy candidates, up to this many, from 1 to 100. The minimums
   * then default to 0.
   */
  public Lookup withTop(int count) {
    return with(settings().fuzzy().withTop(count));
  }

  /**
   * Adds columns of the reference, replacing fields of the same name. Default: none, which checks
   * only that a match exists.
   */
  public Lookup withTake(String... columns) {
    Lookup lookup = this;
    for (String column : columns) {
      lookup = lookup.withTakeAs(column, column);
    }
    return lookup;
  }

  /** Adds a column of the reference under another name. */
  public Lookup withTakeAs(String column, String name) {
    Checks.text("a taken column's name", name);
    Checks.that(
        settings().take().keySet().stream().noneMatch(name::equalsIgnoreCase),
        KeywayException.quote(name) + " is taken twice; give one another name with withTakeAs");
    return with(
        settings().withTake(plus(settings().take(), name, Checks.text("a taken column", column))));
  }

  /**
   * What becomes of a row with no match. Default: {@link Missing#FAIL}.
   *
   * <p>{@link Missing#INSERT} adds each new key to the table exactly once, whatever is retried, and
   * those rows join the matched ones. Members may outlive a failed job.
   */
  public Lookup withMissing(Missing missing) {
    return with(settings().withMissing(MissingPolicy.valueOf(missing.name())));
  }

  /** What a taken column holds for a row that goes on with no match. Default: NULL. */
  public Lookup withDefault(String name, Object value) {
    Map<String, @Nullable String> defaults = new LinkedHashMap<>(settings().defaults());
    defaults.put(Checks.text("a default's column", name), Checks.value(value).asText());
    return with(settings().withDefaults(defaults));
  }

  /**
   * Fails the job, before any row leaves the transform, if more rows than this find no match.
   * Default: no limit.
   */
  public Lookup withMaxMissing(long rows) {
    Checks.that(rows >= 0, "withMaxMissing is " + rows + "; it must be 0 or more");
    return with(settings().withMaxMissing(new MissLimit(BigDecimal.valueOf(rows), false)));
  }

  /** The same as {@link #withMaxMissing}, as a percentage of the rows looked up. */
  public Lookup withMaxMissingPercent(double percent) {
    Checks.that(
        percent >= 0 && percent <= 100,
        "withMaxMissingPercent is " + percent + "; it must be 0 to 100");
    return with(
        settings()
            .withMaxMissing(new MissLimit(BigDecimal.valueOf(percent).stripTrailingZeros(), true)));
  }

  /**
   * What a row with several candidates gets. Default: {@link Multiple#FAIL}. A PCollection has no
   * order, so there {@link Multiple#FIRST} and {@link Multiple#LAST} need {@link #withOrderBy}.
   */
  public Lookup withMultiple(Multiple multiple) {
    return with(settings().withMultiple(requireNonNull(multiple)));
  }

  /**
   * Ranks candidates by columns such as {@code valid_from desc}. Default, and on a tie: the order
   * of a file or a query, a table's primary key, or a PCollection's taken values, ascending.
   */
  public Lookup withOrderBy(String... columns) {
    Stream<OrderBy> more =
        Stream.of(columns)
            .map(column -> OrderBy.parse(Checks.text("a column to order by", column)));
    return with(
        settings().withOrderBy(Stream.concat(settings().orderBy().stream(), more).toList()));
  }

  /** Overlooks differences between texts. Default: only trailing spaces and Unicode forms. */
  public Lookup withIgnore(Ignore... differences) {
    Set<Ignore> ignore = new HashSet<>(settings().ignore());
    ignore.addAll(List.of(differences));
    return with(settings().withIgnore(ignore));
  }

  /** Lets NULL equal NULL. By default a NULL key has no match. */
  public Lookup withNullsMatching() {
    return with(settings().withNullsMatch(true));
  }

  /**
   * How rows meet their candidates. The default, {@link Strategy#AUTO}, uses a side input if the
   * reference is within {@link LookupChain#withMemoryLimit}, and otherwise a CoGroupByKey. A
   * PCollection is measured while the job runs, so the job's graph holds both ways and one stays
   * idle.
   */
  public Lookup withStrategy(Strategy strategy) {
    return with(settings().withStrategy(JoinStrategy.valueOf(strategy.name())));
  }

  /**
   * How many rows {@link Strategy#QUERY} and {@link #byQuery} remember; 0 for none. Default:
   * 100,000.
   */
  public Lookup withCacheRows(int rows) {
    Checks.that(rows >= 0, "withCacheRows is " + rows + "; it must be 0 or more");
    return with(settings().withCacheRows(rows));
  }

  /**
   * Gives a column of an inserted member the value of a SQL expression over an input row. Of the
   * rows that bring one key, a hash of their values picks one: the same one on every run, runner
   * and order of the input.
   */
  public Lookup withInsertValue(String column, String expression) {
    InsertSettings insert = settings().insert();
    Map<String, String> values =
        plus(
            insert.values(),
            Checks.text("a member's column", column),
            Checks.text("an expression", expression));
    return with(new InsertSettings(values, insert.generate(), insert.call()));
  }

  /**
   * Gives an inserted member this column's greatest value plus one, for a table with no identity.
   */
  public Lookup withGeneratedKey(String column) {
    InsertSettings insert = settings().insert();
    return with(
        new InsertSettings(insert.values(), Checks.text("a generated key", column), insert.call()));
  }

  /**
   * Inserts a member by a call such as {@code CALL add_customer(:name, :id)}, whose OUT parameters
   * are the taken columns.
   */
  public Lookup withInsertCall(String call) {
    InsertSettings insert = settings().insert();
    return with(
        new InsertSettings(insert.values(), insert.generate(), Checks.text("a call", call)));
  }

  /** Binds {@code :name} in the SQL and expressions of this lookup and of those chained with it. */
  public Lookup withParameter(String name, Object value) {
    return new Lookup(
        spec.withParameters(
            plus(spec.parameters(), Checks.text("a parameter's name", name), Checks.value(value))));
  }

  /**
   * Sends a row that would fail the job to {@link LookupResult#errors()}: one with an unreadable
   * key, with candidates that disagree, or with no match under {@link Missing#FAIL}.
   */
  public Lookup withErrorsRedirected() {
    return new Lookup(spec.withErrorsRedirected());
  }

  /**
   * On a stream: reads a table, a query or a file again this long after each read has ended, and
   * forgets what {@link Strategy#QUERY} has remembered. No row sees half of a reload, or waits for
   * one. Default: five minutes.
   */
  public Lookup withRefresh(Duration interval) {
    return new Lookup(
        spec.withStream(spec.stream().withRefresh(Checks.duration("withRefresh", interval))));
  }

  /**
   * On a stream: a row with no match waits this long for its member, in processing time, while
   * other rows flow. Then {@link #withMissing} applies. The row is kept in Beam's state, and holds
   * the watermark. Default: no wait.
   */
  public Lookup withMissingWait(Duration wait) {
    return new Lookup(
        spec.withStream(spec.stream().withMissingWait(Checks.duration("withMissingWait", wait))));
  }

  /**
   * On a stream: how long a database may be down, or reloads may fail, before the job fails.
   * Meanwhile rows look in the last good copy, and those that need the database wait for it.
   * Default: five minutes.
   */
  public Lookup withOutageLimit(Duration limit) {
    return new Lookup(
        spec.withStream(spec.stream().withOutageLimit(Checks.duration("withOutageLimit", limit))));
  }

  @Override
  public LookupResult expand(PCollection<Row> input) {
    return all(this).expand(input);
  }

  @Override
  public Map<TupleTag<?>, PValue> getAdditionalInputs() {
    return all(this).getAdditionalInputs();
  }

  @Override
  public void populateDisplayData(DisplayData.Builder builder) {
    spec.populateDisplayData(builder);
  }
}
