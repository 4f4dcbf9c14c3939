package dev.keyway.transforms.external;

import static dev.keyway.transforms.external.ConfigurationRow.choice;
import static dev.keyway.transforms.external.ConfigurationRow.choose;

import dev.keyway.match.Ignore;
import dev.keyway.match.Multiple;
import dev.keyway.step.RowLimit;
import dev.keyway.transforms.Lookup;
import dev.keyway.transforms.Missing;
import dev.keyway.transforms.Strategy;
import dev.keyway.transforms.row.Checks;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A lookup under the names of a pipeline file. Python cannot have a field called {@code from}, so
 * {@code reference} holds the reference itself; and a field has one type, so {@code take} is a list
 * and {@code take_as} a map.
 */
final class LookupConfiguration {
  private static final Schema INSERT =
      Schema.builder()
          .addNullableMapField("values", FieldType.STRING, FieldType.STRING)
          .addNullableStringField("generate")
          .addNullableStringField("call")
          .build();

  static final Schema SCHEMA =
      Schema.builder()
          .addNullableStringField("name")
          .addNullableRowField("connection", ReferenceConfiguration.CONNECTION)
          .addNullableRowField("reference", ReferenceConfiguration.REFERENCE)
          .addNullableStringField("query")
          .addNullableArrayField("match", FieldType.STRING)
          .addNullableArrayField("take", FieldType.STRING)
          .addNullableMapField("take_as", FieldType.STRING, FieldType.STRING)
          .addNullableStringField("missing")
          .addNullableMapField("defaults", FieldType.STRING, FieldType.STRING)
          .addNullableStringField("max_missing")
          .addNullableStringField("multiple")
          .addNullableArrayField("order_by", FieldType.STRING)
          .addNullableArrayField("ignore", FieldType.STRING)
          .addNullableStringField("nulls")
          .addNullableStringField("strategy")
          .addNullableInt32Field("cache_rows")
          .addNullableRowField("insert", INSERT)
          .addNullableMapField("params", FieldType.STRING, FieldType.STRING)
          .addNullableStringField("errors")
          .addNullableStringField("similarity")
          .addNullableStringField("confidence")
          .addNullableDoubleField("min_similarity")
          .addNullableDoubleField("min_confidence")
          .addNullableInt32Field("top")
          .addNullableInt32Field("refresh_seconds")
          .addNullableInt32Field("missing_wait_seconds")
          .addNullableInt32Field("outage_limit_seconds")
          .build();

  private final ConfigurationRow settings;

  LookupConfiguration(Row row) {
    settings = new ConfigurationRow(row);
  }

  /** Whether {@code missing} or {@code errors} asks for an output of its own. */
  boolean redirects(String setting) {
    return settings.text(setting).filter("redirect"::equals).isPresent();
  }

  /**
   * The transform.
   *
   * @param rows the input called {@code reference}, if there is one
   */
  Lookup lookup(@Nullable PCollection<Row> rows) {
    Lookup lookup =
        start(rows)
            .withMatch(settings.list("match").toArray(String[]::new))
            .withTake(settings.list("take").toArray(String[]::new))
            .withOrderBy(settings.list("order_by").toArray(String[]::new))
            .withIgnore(
                settings.list("ignore").stream()
                    .map(word -> choice("ignore", word, Ignore.class))
                    .toArray(Ignore[]::new));
    lookup = settings.apply(lookup, "name", String.class, Lookup::withName);
    lookup = settings.applyEach(lookup, "take_as", (of, as, column) -> of.withTakeAs(column, as));
    lookup = settings.applyEach(lookup, "defaults", Lookup::withDefault);
    lookup = settings.applyEach(lookup, "params", Lookup::withParameter);
    lookup = settings.apply(lookup, "cache_rows", Integer.class, Lookup::withCacheRows);
    lookup = settings.apply(lookup, "max_missing", String.class, LookupConfiguration::withLimit);
    lookup =
        lookup
            .withMissing(choice("missing", settings.text("missing").orElse("fail"), Missing.class))
            .withMultiple(
                choice("multiple", settings.text("multiple").orElse("fail"), Multiple.class))
            .withStrategy(
                choice("strategy", settings.text("strategy").orElse("auto"), Strategy.class));
    lookup = isOn("nulls", "missing", "match") ? lookup.withNullsMatching() : lookup;
    lookup = isOn("errors", "fail", "redirect") ? lookup.withErrorsRedirected() : lookup;
    lookup = settings.apply(lookup, "insert", Row.class, LookupConfiguration::withInsert);
    return withStreamSettings(withFuzzySettings(lookup));
  }

  private Lookup withFuzzySettings(Lookup plain) {
    Lookup lookup = settings.apply(plain, "similarity", String.class, Lookup::withSimilarityAs);
    lookup = settings.apply(lookup, "confidence", String.class, Lookup::withConfidenceAs);
    lookup = settings.apply(lookup, "min_similarity", Double.class, Lookup::withMinSimilarity);
    lookup = settings.apply(lookup, "min_confidence", Double.class, Lookup::withMinConfidence);
    return settings.apply(lookup, "top", Integer.class, Lookup::withTop);
  }

  private Lookup withStreamSettings(Lookup plain) {
    Lookup lookup = withSeconds(plain, "refresh_seconds", Lookup::withRefresh);
    lookup = withSeconds(lookup, "missing_wait_seconds", Lookup::withMissingWait);
    return withSeconds(lookup, "outage_limit_seconds", Lookup::withOutageLimit);
  }

  private Lookup withSeconds(
      Lookup lookup, String name, BiFunction<Lookup, Duration, Lookup> setter) {
    return settings.apply(
        lookup,
        name,
        Integer.class,
        (of, seconds) -> setter.apply(of, Duration.standardSeconds(seconds)));
  }

  private Lookup start(@Nullable PCollection<Row> rows) {
    Checks.that(
        (rows != null ? 1 : 0)
                + (settings.has("reference") ? 1 : 0)
                + (settings.has("query") ? 1 : 0)
            == 1,
        "a lookup needs exactly one of the setting reference, an input called reference, and query");
    if (rows != null) {
      return Lookup.in(rows);
    }
    return settings
        .section("reference")
        .map(reference -> Lookup.in(ReferenceConfiguration.reference(settings, reference)))
        .orElseGet(
            () ->
                Lookup.byQuery(
                    ReferenceConfiguration.connection(settings),
                    settings.text("query").orElseThrow()));
  }

  private boolean isOn(String setting, String off, String on) {
    return choose(setting, settings.text(setting).orElse(off), List.of(off, on)) == 1;
  }

  private static Lookup withLimit(Lookup lookup, String text) {
    RowLimit limit = RowLimit.parse(text);
    return limit.isPercentage()
        ? lookup.withMaxMissingPercent(limit.amount().doubleValue())
        : lookup.withMaxMissing(limit.amount().longValueExact());
  }

  private static Lookup withInsert(Lookup plain, Row section) {
    ConfigurationRow insert = new ConfigurationRow(section);
    Lookup lookup = insert.applyEach(plain, "values", Lookup::withInsertValue);
    lookup = insert.apply(lookup, "generate", String.class, Lookup::withGeneratedKey);
    return insert.apply(lookup, "call", String.class, Lookup::withInsertCall);
  }
}
