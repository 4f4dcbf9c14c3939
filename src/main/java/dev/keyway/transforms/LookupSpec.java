package dev.keyway.transforms;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Value;
import dev.keyway.data.Variables;
import dev.keyway.engine.Step;
import dev.keyway.io.Secret;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.read.RowQuery;
import dev.keyway.lookup.ConditionSpec;
import dev.keyway.lookup.JoinStrategy;
import dev.keyway.lookup.LookupSettings;
import dev.keyway.lookup.OrderBy;
import dev.keyway.transforms.row.Checks;
import dev.keyway.transforms.row.RowLayout;
import dev.keyway.transforms.stream.StreamSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.transforms.display.HasDisplayData;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Lookup}'s calls have said so far: its settings, and what a pipeline file would say
 * around them.
 *
 * @param name null until its chain has named it
 */
record LookupSpec(
    Target target,
    @Nullable String name,
    LookupSettings settings,
    Map<String, Value> parameters,
    boolean redirectsErrors,
    StreamSettings stream)
    implements HasDisplayData {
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

    /** Describes the query, whose parameters are fields of some input. */
    RowQuery plan(RowLayout input, Variables variables) {
      RowQuery query = RowQuery.of(database, sql, input.columns(), variables);
      for (int column : query.parameters()) {
        input.requireComparable(input.columns().name(column), "the input");
      }
      return query;
    }
  }

  LookupSpec(Target target) {
    this(
        target,
        null,
        new LookupSettings().withCacheRows(LookupSettings.USUAL_CACHE_ROWS),
        Map.of(),
        false,
        StreamSettings.NONE);
  }

  LookupSpec withName(String value) {
    return new LookupSpec(target, value, settings, parameters, redirectsErrors, stream);
  }

  LookupSpec withSettings(LookupSettings value) {
    return new LookupSpec(target, name, value, parameters, redirectsErrors, stream);
  }

  LookupSpec withParameters(Map<String, Value> value) {
    return new LookupSpec(target, name, settings, value, redirectsErrors, stream);
  }

  LookupSpec withErrorsRedirected() {
    return new LookupSpec(target, name, settings, parameters, true, stream);
  }

  LookupSpec withStream(StreamSettings value) {
    return new LookupSpec(target, name, settings, parameters, redirectsErrors, value);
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
    return target instanceof InRows && isAutoOrQuery();
  }

  private boolean isAutoOrQuery() {
    return settings.strategy() == JoinStrategy.AUTO || settings.strategy() == JoinStrategy.QUERY;
  }

  /** The settings for the engine, once they are known to go together. */
  LookupSettings checkedSettings() {
    List<OrderBy> order = new ArrayList<>(settings.orderBy());
    if (target instanceof InRows && settings.picksByOrder()) {
      Checks.that(
          !order.isEmpty(),
          "a PCollection has no order, so Multiple." + settings.multiple() + " needs withOrderBy");
      settings.take().values().forEach(column -> order.add(new OrderBy(column, false, null)));
    }
    Checks.that(
        !(target instanceof ByQuery)
            || (settings.match().isEmpty()
                && settings.ignore().isEmpty()
                && !settings.nullsMatch()
                && isAutoOrQuery()),
        "your own query decides what matches, so Lookup.byQuery takes no key, ignore, nulls or strategy");
    return settings.withOrderBy(order).checked();
  }

  /**
   * Refuses conditions and orders on fields that have no rule of comparison.
   *
   * @param reference null unless it is a PCollection
   */
  void requireComparable(RowLayout input, @Nullable RowLayout reference) {
    settings.match().forEach(match -> input.requireComparable(match.input(), "the input"));
    if (reference != null) {
      Stream.concat(
              settings.match().stream().map(ConditionSpec::reference),
              settings.orderBy().stream().map(OrderBy::column))
          .forEach(column -> reference.requireComparable(column, target.name()));
    }
  }

  /** Leaves out URLs, SQL and parameters, any of which may hold a secret. */
  @Override
  public void populateDisplayData(DisplayData.Builder builder) {
    String conditions =
        settings.match().stream()
            .map(each -> each.input() + " " + each.relation().symbol() + " " + each.reference())
            .collect(Collectors.joining(", "));
    builder
        .add(DisplayData.item("reference", Secret.redact(target.name())))
        .addIfNotDefault(DisplayData.item("match", conditions), "")
        .addIfNotDefault(DisplayData.item("take", String.join(", ", settings.take().keySet())), "")
        .add(DisplayData.item("missing", settings.missing().name()))
        .addIfNotNull(DisplayData.item("maxMissing", Objects.toString(settings.maxMissing(), null)))
        .add(DisplayData.item("multiple", settings.multiple().name()))
        .addIfNotDefault(
            DisplayData.item("ignore", new TreeSet<>(settings.ignore()).toString()), "[]")
        .addIfNotNull(DisplayData.item("refresh", Objects.toString(stream.refresh(), null)))
        .addIfNotNull(DisplayData.item("missingWait", Objects.toString(stream.missingWait(), null)))
        .add(DisplayData.item("strategy", settings.strategy().name()));
  }
}
