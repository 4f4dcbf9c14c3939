package dev.keyway.pipeline.plan;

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
import dev.keyway.pipeline.LookupShapes;
import dev.keyway.pipeline.LookupShapes.Nulls;
import dev.keyway.pipeline.Scope;
import dev.keyway.pipeline.yaml.ConfigNode;
import java.util.Map;
import java.util.stream.Collectors;

/** Reads the settings of a lookup step. */
final class LookupReader {
  private LookupReader() {}

  static LookupSettings read(ConfigNode lookup, Scope scope) {
    if (lookup.has("query")) {
      lookup.allowOnly(LookupShapes.BY_QUERY.names(), "a lookup with its own query");
    } else {
      lookup.allowOnly(LookupShapes.BY_REFERENCE.names(), "a lookup with from");
      lookup.get("from");
    }

    return new LookupSettings()
        .withMatch(
            lookup.list("match").stream()
                .map(match -> match.locate(() -> ConditionSpec.parse(scope.text(match))))
                .toList())
        .withTake(lookup.find("take").map(scope::renames).orElse(Map.of()))
        .withMissing(scope.choice(lookup, "missing", MissingPolicy.FAIL))
        .withDefaults(scope.textsByName(lookup, "defaults"))
        .withMaxMissing(
            lookup
                .find("max_missing")
                .map(limit -> limit.locate(() -> MissLimit.parse(scope.text(limit))))
                .orElse(null))
        .withMultiple(scope.choice(lookup, "multiple", Multiple.FAIL))
        .withOrderBy(OrderBy.parseAll(scope.texts(lookup, "order_by")))
        .withIgnore(
            lookup.list("ignore").stream()
                .map(ignore -> scope.choice(ignore, Ignore.class))
                .collect(Collectors.toSet()))
        .withNullsMatch(scope.choice(lookup, "nulls", Nulls.MISSING) == Nulls.MATCH)
        .withStrategy(scope.choice(lookup, "strategy", JoinStrategy.AUTO))
        .withCacheRows(scope.number(lookup, "cache_rows", LookupSettings.CACHE_WHAT_FITS))
        .withInsert(
            lookup
                .find("insert")
                .map(
                    insert ->
                        new InsertSettings(
                            Scope.sqlByName(insert.map("values")),
                            scope.text(insert, "generate"),
                            Scope.sql(insert, "call")))
                .orElse(InsertSettings.PLAIN))
        .withFuzzy(
            new FuzzySettings(
                scope.text(lookup, "similarity"),
                scope.text(lookup, "confidence"),
                scope.fraction(lookup, "min_similarity"),
                scope.fraction(lookup, "min_confidence"),
                lookup.find("top").map(scope::number).orElse(null)))
        .checked();
  }
}
