package dev.keyway.transforms;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Variables;
import dev.keyway.io.Source;
import dev.keyway.lookup.JoinStrategy;
import dev.keyway.lookup.LookupSettings;
import dev.keyway.lookup.MissingPolicy;
import dev.keyway.lookup.Reference;
import dev.keyway.lookup.StreamJoin;
import dev.keyway.transforms.row.Checks;
import dev.keyway.transforms.row.RowLayout;
import dev.keyway.transforms.stream.StreamLookup;
import dev.keyway.transforms.stream.StreamMetrics;
import dev.keyway.transforms.stream.StreamOutputs;
import dev.keyway.transforms.stream.StreamPlan;
import dev.keyway.transforms.stream.StreamReference;
import dev.keyway.transforms.stream.StreamSettings;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/** Applies a chain's lookups to unbounded rows, one after another. Use it once. */
final class StreamPlanner {
  private final Variables variables;
  private final MemoryLimit limit;
  private final Map<String, Boolean> insertsByTable = new HashMap<>();
  private long spareHeap;

  /** What differs between the kinds of reference. */
  private record Target(
      StreamJoin join, @Nullable StreamReference reference, @Nullable RowLayout layout) {}

  StreamPlanner(Variables variables, MemoryLimit limit) {
    this.variables = variables;
    this.limit = limit;
    spareHeap = limit.bytes();
  }

  LookupResult apply(List<LookupSpec> lookups, PCollection<Row> input) {
    Map<String, PCollection<Row>> missing = new LinkedHashMap<>();
    Map<String, PCollection<Row>> errors = new LinkedHashMap<>();
    PCollection<Row> rows = input;
    for (LookupSpec lookup : lookups) {
      RowLayout layout = RowLayout.ofInput(rows.getSchema());
      String name = lookup.step().name();
      PCollectionTuple outputs = rows.apply(name, new StreamLookup(plan(lookup, layout)));
      rows = outputs.get(StreamOutputs.MATCHED);
      if (lookup.settings().missing() == MissingPolicy.REDIRECT) {
        missing.put(name, outputs.get(StreamOutputs.MISSING));
      }
      if (lookup.redirectsErrors()) {
        errors.put(name, outputs.get(StreamOutputs.ERRORS));
      }
    }
    return new LookupResult(rows, missing, errors);
  }

  private StreamPlan plan(LookupSpec lookup, RowLayout input) {
    LookupSettings settings = lookup.plan(() -> checked(lookup));
    LookupGroup group = new LookupGroup(List.of(lookup), variables, limit, insertsByTable);
    PackedReferences packed = PackedReferences.of(group);
    return lookup.plan(
        () -> {
          Target target = target(group, settings, input, packed);
          return new StreamPlan(
              UUID.randomUUID().toString(),
              lookup.step(),
              target.join(),
              target.reference(),
              lookup.stream(),
              input,
              input.take(target.join().output(), settings, target.layout()),
              new StreamMetrics(Lookup.class.getName(), lookup.step().name()));
        });
  }

  private Target target(
      LookupGroup group,
      LookupSettings settings,
      RowLayout input,
      @Nullable PackedReferences packed) {
    LookupSpec lookup = group.lookups().get(0);
    if (lookup.target() instanceof LookupSpec.InSource in) {
      return inSource(group, in.stored(), settings, input);
    }
    if (lookup.target() instanceof LookupSpec.ByQuery own) {
      return new Target(
          StreamJoin.of(input.columns(), own.plan(input, variables), settings), null, null);
    }
    return inRows(lookup, settings, input, requireNonNull(packed));
  }

  /** Refuses the settings that mean nothing on a stream. */
  private static LookupSettings checked(LookupSpec lookup) {
    LookupSettings settings = lookup.checkedSettings();
    Checks.that(
        settings.maxMissing() == null,
        "withMaxMissing holds all rows back until the input ends, which a stream never does; watch the counter of missing rows instead");
    Checks.that(
        settings.strategy() != JoinStrategy.COGROUP,
        "Strategy.COGROUP joins once the input has ended, which a stream never does; use SIDE_INPUT, or QUERY for a large table");
    return settings;
  }

  private static Target inRows(
      LookupSpec lookup, LookupSettings settings, RowLayout input, PackedReferences packed) {
    Checks.that(
        lookup.stream().equals(StreamSettings.NONE),
        "a bounded PCollection never changes and is never down, so withRefresh, withMissingWait and withOutageLimit mean nothing; look up in a table or a file");
    RowLayout layout = requireNonNull(packed.layouts().get(lookup.target()));
    lookup.requireComparable(input, layout);
    Reference reference = Reference.unread(lookup.target().name(), layout.columns(), settings);
    return new Target(
        StreamJoin.of(input.columns(), reference, settings, Variables.NONE),
        new StreamReference.SideInput(
            packed.blocks().elements().apply(lookup.step().name() + " view", View.asIterable())),
        layout);
  }

  private Target inSource(
      LookupGroup group, StoredReference stored, LookupSettings settings, RowLayout input) {
    LookupSpec lookup = group.lookups().get(0);
    lookup.requireComparable(input, null);
    Source source = stored.open(variables);
    Reference reference = Reference.unread(stored.name(), source, settings);
    group.checkFresh(reference, settings.missing());
    StreamJoin join = StreamJoin.of(input.columns(), reference, settings, variables);
    Duration wait = lookup.stream().missingWait();
    Checks.that(
        wait == null || join.canQuery() || wait.compareTo(lookup.stream().refreshOrDefault()) > 0,
        stored.name()
            + " cannot be asked for single keys, so a waiting row sees a new member only after a reload; give withRefresh an interval shorter than withMissingWait");
    if (!isInMemory(settings.strategy(), join, source, reference)) {
      return new Target(join, null, null);
    }
    Variables bound = variables;
    return new Target(
        join, new StreamReference.Reloaded(stored.name(), () -> stored.open(bound)), null);
  }

  private boolean isInMemory(
      JoinStrategy strategy, StreamJoin join, Source source, Reference reference) {
    if (strategy == JoinStrategy.QUERY && join.canQuery()) {
      return false;
    }
    long needed = join.heapNeeded(source.estimate(reference.columns()));
    boolean fits = strategy == JoinStrategy.SIDE_INPUT || needed <= spareHeap;
    Checks.that(
        fits || join.canQuery(),
        "%s cannot be asked for single keys, so on a stream it must be in memory, where it takes about %s MB, more than the limit; raise withMemoryLimit, or choose Strategy.SIDE_INPUT"
            .formatted(reference.name(), needed >> 20));
    spareHeap -= fits ? needed : 0;
    return fits;
  }
}
