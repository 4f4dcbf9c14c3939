package dev.keyway.pipeline.plan;

import dev.keyway.lookup.ConditionSpec;
import dev.keyway.lookup.InsertSettings;
import dev.keyway.lookup.LookupSettings;
import dev.keyway.lookup.MissLimit;
import dev.keyway.lookup.OrderBy;
import dev.keyway.match.Ignore;
import dev.keyway.match.Multiple;
import dev.keyway.pipeline.PipelineSchema;
import dev.keyway.pipeline.Scope;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.transforms.Missing;
import dev.keyway.transforms.Strategy;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the settings of a lookup step. */
public final class LookupReader {
  /** What a NULL in a key does. */
  public enum Nulls {
    MISSING,
    MATCH
  }

  private LookupReader() {}

  static LookupSettings read(ConfigNode lookup, Scope scope) {
    if (lookup.has("query")) {
      lookup.allowOnly(
          PipelineSchema.LOOKUP_POLICIES.and(PipelineSchema.OWN_SQL).names(),
          "a lookup with its own query");
    } else {
      lookup.allowOnly(PipelineSchema.LOOKUP_BY_REFERENCE.names(), "a lookup with from");
      lookup.get("from");
    }

    return new LookupSettings(
        lookup.list("match").stream()
            .map(match -> match.locate(() -> ConditionSpec.parse(scope.text(match))))
            .toList(),
        lookup.find("take").map(scope::renames).orElse(Map.of()),
        scope.choice(lookup, "missing", Missing.FAIL),
        scope.textsByName(lookup, "defaults"),
        lookup
            .find("max_missing")
            .map(limit -> limit.locate(() -> MissLimit.parse(scope.text(limit))))
            .orElse(null),
        scope.choice(lookup, "multiple", Multiple.FAIL),
        scope.texts(lookup, "order_by").stream().flatMap(LookupReader::orders).toList(),
        lookup.list("ignore").stream()
            .map(ignore -> scope.choice(ignore, Ignore.class))
            .collect(Collectors.toSet()),
        scope.choice(lookup, "nulls", Nulls.MISSING) == Nulls.MATCH,
        scope.choice(lookup, "strategy", Strategy.AUTO),
        scope.number(lookup, "cache_rows", LookupSettings.CACHE_WHAT_FITS),
        lookup
            .find("insert")
            .map(
                insert ->
                    new InsertSettings(
                        Scope.sqlByName(insert.map("values")),
                        scope.text(insert, "generate"),
                        Scope.sql(insert, "call")))
            .orElse(InsertSettings.PLAIN));
  }

  /** As in SQL, one text may list several columns. */
  private static Stream<OrderBy> orders(String text) {
    return (text.contains("\"") ? Stream.of(text) : Arrays.stream(text.split(",", -1)))
        .map(OrderBy::parse);
  }
}
