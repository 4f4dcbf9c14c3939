package dev.keyway.transforms;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Value;
import dev.keyway.data.Variables;
import dev.keyway.engine.Flow;
import dev.keyway.engine.beam.Preparation;
import dev.keyway.jdbc.ConnectionPool;
import dev.keyway.lookup.MissingPolicy;
import dev.keyway.transforms.row.Blocks;
import dev.keyway.transforms.row.Checks;
import dev.keyway.transforms.row.PackRows;
import dev.keyway.transforms.row.Packed;
import dev.keyway.transforms.row.RowLayout;
import dev.keyway.transforms.row.StowedWindows;
import dev.keyway.transforms.stream.StreamSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PValue;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TupleTag;
import org.jspecify.annotations.Nullable;

/**
 * Lookups applied in turn, from {@link Lookup#all}, with the guarantees of {@link Lookup}.
 * Immutable.
 */
public final class LookupChain extends PTransform<PCollection<Row>, LookupResult> {
  static final String DEFAULT_NAME = "lookup";

  private static final long serialVersionUID = 1L;

  private final transient List<LookupSpec> lookups = new ArrayList<>();
  private final transient @Nullable Long memoryLimit;

  LookupChain(List<LookupSpec> given, @Nullable Long memoryLimit) {
    this.memoryLimit = memoryLimit;
    Set<String> names = new HashSet<>();
    for (LookupSpec spec : given) {
      String name =
          Objects.requireNonNullElse(
              spec.name(),
              given.size() == 1 ? DEFAULT_NAME : DEFAULT_NAME + " " + (lookups.size() + 1));
      Checks.that(
          names.add(name),
          "two lookups are called " + KeywayException.quote(name) + "; give each its own name");
      lookups.add(spec.withName(name));
    }
  }

  /**
   * How many bytes of each worker's heap {@link Strategy#AUTO} may fill with these lookups'
   * references. Default: a quarter of the heap, and at most 256 MB.
   */
  public LookupChain withMemoryLimit(long bytes) {
    Checks.that(bytes >= 0, "withMemoryLimit is " + bytes + "; it must be 0 or more");
    return new LookupChain(lookups, bytes);
  }

  @Override
  public LookupResult expand(PCollection<Row> input) {
    Checks.hasSchema("the input of a lookup", input);
    StowedWindows windows = new StowedWindows(input);
    try {
      PCollection<Row> rows = windows.stow();
      LookupResult result =
          input.isBounded() == PCollection.IsBounded.BOUNDED
              ? lookUp(rows)
              : new StreamPlanner(variables(), new MemoryLimit(memoryLimit, 1))
                  .apply(lookups, rows);
      return result.map(windows::restore);
    } finally {
      ConnectionPool.closeAll();
    }
  }

  private LookupResult lookUp(PCollection<Row> input) {
    for (LookupSpec lookup : lookups) {
      Checks.that(
          lookup.stream().equals(StreamSettings.NONE),
          lookup.name()
              + ": withRefresh, withMissingWait and withOutageLimit are for unbounded input; bounded rows all look in one reading of the reference");
    }
    boolean inserts =
        lookups.stream().anyMatch(lookup -> lookup.settings().missing() == MissingPolicy.INSERT);
    RowLayout layout = RowLayout.ofInput(input.getSchema());
    PackRows packer = new PackRows(0, layout, inserts);
    Packed rows = new Packed(Blocks.pack("pack", input, packer), layout);
    Preparation.generateInvoker(packer);
    List<List<LookupSpec>> groups = groups();
    MemoryLimit limit = new MemoryLimit(memoryLimit, groups.size());
    Variables variables = variables();
    Map<LookupGroup.Output, Packed> outputs = new LinkedHashMap<>();
    List<PCollection<Void>> checks = new ArrayList<>();
    Map<String, Boolean> insertsByTable = new HashMap<>();
    for (List<LookupSpec> group : groups) {
      LookupGroup.Result result =
          new LookupGroup(group, variables, limit, insertsByTable).apply(rows);
      rows = requireNonNull(result.outputs().get(LookupGroup.Output.MATCHED));
      outputs.putAll(result.outputs());
      checks.addAll(result.checks());
    }
    Map<String, PCollection<Row>> missing = new LinkedHashMap<>();
    Map<String, PCollection<Row>> errors = new LinkedHashMap<>();
    outputs.remove(LookupGroup.Output.MATCHED);
    outputs.forEach(
        (output, packed) ->
            (output.name().equals(Flow.ERRORS) ? errors : missing)
                .put(output.lookup(), packed.unpack(output.toString(), checks)));
    return new LookupResult(rows.unpack("matched", checks), missing, errors);
  }

  /** Cuts the chain into runs of lookups of which all, or none, are measured as the job runs. */
  private List<List<LookupSpec>> groups() {
    List<List<LookupSpec>> groups = new ArrayList<>();
    int start = 0;
    for (int end = 1; end <= lookups.size(); end++) {
      if (end == lookups.size()
          || lookups.get(end).isMeasured() != lookups.get(start).isMeasured()) {
        groups.add(lookups.subList(start, end));
        start = end;
      }
    }
    return groups;
  }

  private Variables variables() {
    Variables given = Variables.NONE;
    for (LookupSpec lookup : lookups) {
      for (Map.Entry<String, Value> parameter : lookup.parameters().entrySet()) {
        Value earlier = given.find(parameter.getKey());
        Checks.that(
            earlier == null || Objects.deepEquals(earlier.object(), parameter.getValue().object()),
            "the parameter :"
                + parameter.getKey()
                + " has two values; chained lookups share their parameters, so rename one");
        given = given.with(parameter.getKey(), parameter.getValue());
      }
    }
    Variables all = Variables.atStart();
    for (Map.Entry<String, Value> parameter : given.values().entrySet()) {
      all = all.with(parameter.getKey(), parameter.getValue());
    }
    return all;
  }

  @Override
  public Map<TupleTag<?>, PValue> getAdditionalInputs() {
    Map<TupleTag<?>, PValue> references = new LinkedHashMap<>();
    for (LookupSpec lookup : lookups) {
      if (lookup.target() instanceof LookupSpec.InRows in && !references.containsValue(in.rows())) {
        references.put(new TupleTag<>("reference of " + lookup.name()), in.rows());
      }
    }
    return references;
  }

  @Override
  public void populateDisplayData(DisplayData.Builder builder) {
    lookups.forEach(lookup -> builder.include(lookup.step().name(), lookup));
    builder.addIfNotNull(DisplayData.item("memoryLimit", memoryLimit));
  }
}
