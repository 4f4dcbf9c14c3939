package dev.keyway.transforms;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Value;
import dev.keyway.engine.Step;
import dev.keyway.io.Secret;
import dev.keyway.jdbc.Database;
import dev.keyway.lookup.ConditionSpec;
import dev.keyway.lookup.InsertSettings;
import dev.keyway.lookup.LookupSettings;
import dev.keyway.lookup.MissLimit;
import dev.keyway.lookup.OrderBy;
import dev.keyway.match.Ignore;
import dev.keyway.match.Multiple;
import dev.keyway.transforms.row.Checks;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.transforms.display.HasDisplayData;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/** What a {@link Lookup}'s calls have said so far. Only a fresh {@link #copy} is ever changed. */
final class LookupSpec implements HasDisplayData {
  /** Where it looks. Equal targets are read once. */
  sealed interface Target {
    /** Holds no secret. */
    String name();
  }

  /** A PCollection. */
  record InRows(PCollection<Row> rows) implements Target {
    @Override
    public String name() {
      return "the reference";
    }
  }

  /** A file, a table or a query. */
  record InSource(StoredReference stored) implements Target {
    @Override
    public String name() {
      return stored.name();
    }
  }

  /** The user's own SQL. */
  record ByQuery(Database database, String sql) implements Target {
    @Override
    public String name() {
      return "a query for each row";
    }
  }

  final Target target;
  final List<ConditionSpec> match = new ArrayList<>();
  final Map<String, String> take = new LinkedHashMap<>();
  final Map<String, @Nullable String> defaults = new LinkedHashMap<>();
  final List<OrderBy> orderBy = new ArrayList<>();
  final Set<Ignore> ignore = EnumSet.noneOf(Ignore.class);
  final Map<String, String> insertValues = new LinkedHashMap<>();
  final Map<String, Value> parameters = new LinkedHashMap<>();
  @Nullable String name;
  Missing missing = Missing.FAIL;
  @Nullable MissLimit maxMissing;
  Multiple multiple = Multiple.FAIL;
  boolean nullsMatch;
  Strategy strategy = Strategy.AUTO;
  int cacheRows = LookupSettings.USUAL_CACHE_ROWS;
  @Nullable String generate;
  @Nullable String call;
  boolean redirectsErrors;

  LookupSpec(Target target) {
    this.target = target;
  }

  LookupSpec copy() {
    LookupSpec copy = new LookupSpec(target);
    copy.match.addAll(match);
    copy.take.putAll(take);
    copy.defaults.putAll(defaults);
    copy.orderBy.addAll(orderBy);
    copy.ignore.addAll(ignore);
    copy.insertValues.putAll(insertValues);
    copy.parameters.putAll(parameters);
    copy.name = name;
    copy.missing = missing;
    copy.maxMissing = maxMissing;
    copy.multiple = multiple;
    copy.nullsMatch = nullsMatch;
    copy.strategy = strategy;
    copy.cacheRows = cacheRows;
    copy.generate = generate;
    copy.call = call;
    copy.redirectsErrors = redirectsErrors;
    return copy;
  }

  void take(String column, String as) {
    Checks.text("a taken column's name", as);
    Checks.that(
        take.keySet().stream().noneMatch(as::equalsIgnoreCase),
        KeywayException.quote(as) + " is taken twice; give one another name with withTakeAs");
    take.put(as, Checks.text("a taken column", column));
  }

  /** Its step, once its chain has named it. */
  Step step() {
    String label = requireNonNull(name);
    return new Step(label, label, redirectsErrors);
  }

  /** Does part of its planning, and puts its name before a failure. */
  <T> T plan(Supplier<T> work) {
    try {
      return work.get();
    } catch (KeywayException e) {
      throw e.in(step().label());
    }
  }

  /** Whether its strategy depends on a size that only the running job knows. */
  boolean isMeasured() {
    return target instanceof InRows && (strategy == Strategy.AUTO || strategy == Strategy.QUERY);
  }

  /** Checks the combination, and describes it to the engine. */
  LookupSettings settings(Strategy chosen) {
    List<OrderBy> order = new ArrayList<>(orderBy);
    if (target instanceof InRows && (multiple == Multiple.FIRST || multiple == Multiple.LAST)) {
      Checks.that(
          !order.isEmpty(),
          "a PCollection has no order, so Multiple." + multiple + " needs withOrderBy");
      take.values().forEach(column -> order.add(new OrderBy(column, false, null)));
    }
    Checks.that(
        !(target instanceof ByQuery)
            || (match.isEmpty()
                && ignore.isEmpty()
                && !nullsMatch
                && (strategy == Strategy.AUTO || strategy == Strategy.QUERY)),
        "your own query decides what matches, so Lookup.byQuery takes no key, ignore, nulls or strategy");
    return new LookupSettings(
        match,
        take,
        missing,
        defaults,
        maxMissing,
        multiple,
        order,
        ignore,
        nullsMatch,
        chosen,
        cacheRows,
        new InsertSettings(insertValues, generate, call));
  }

  /** Leaves out URLs, SQL and parameters, any of which may hold a secret. */
  @Override
  public void populateDisplayData(DisplayData.Builder builder) {
    String conditions =
        match.stream()
            .map(each -> each.input() + " " + each.relation().symbol() + " " + each.reference())
            .collect(Collectors.joining(", "));
    builder
        .add(DisplayData.item("reference", Secret.redact(target.name())))
        .addIfNotDefault(DisplayData.item("match", conditions), "")
        .addIfNotDefault(DisplayData.item("take", String.join(", ", take.keySet())), "")
        .add(DisplayData.item("missing", missing.name()))
        .addIfNotNull(
            DisplayData.item("maxMissing", maxMissing == null ? null : maxMissing.toString()))
        .add(DisplayData.item("multiple", multiple.name()))
        .addIfNotDefault(DisplayData.item("ignore", ignore.toString()), "[]")
        .add(DisplayData.item("strategy", strategy.name()));
  }
}
