package dev.keyway.transforms;

import static java.util.Objects.requireNonNull;

import dev.keyway.engine.Flow;
import dev.keyway.engine.Graph;
import dev.keyway.engine.Root;
import dev.keyway.engine.Step;
import dev.keyway.engine.Workers;
import dev.keyway.engine.beam.BeamTranslator;
import dev.keyway.engine.exchange.Exchange;
import dev.keyway.engine.exchange.ShuffleBlock;
import dev.keyway.lookup.JoinStrategy;
import dev.keyway.lookup.LookupBuilder;
import dev.keyway.lookup.LookupSettings;
import dev.keyway.lookup.Reference;
import dev.keyway.transforms.row.Blocks;
import dev.keyway.transforms.row.Packed;
import dev.keyway.transforms.row.RowLayout;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.jspecify.annotations.Nullable;

/** Plans a {@link LookupGroup} on the engine, as one {@link Graph}. Use it once. */
final class LookupGraph {
  /** Into how many splits a file or a partitioned table is cut, at least. */
  private static final int SPLITS = 8;

  private final LookupGroup group;
  private final String name;
  private final @Nullable JoinStrategy forced;
  private final Map<LookupSpec.Target, RowLayout> layouts;
  private final Graph graph = new Graph(Workers.unknown(SPLITS));
  private final LookupBuilder lookups;
  private final Map<LookupSpec.Target, Reference> references = new HashMap<>();
  private final Map<LookupGroup.Output, Onward> exits = new LinkedHashMap<>();

  /** Rows between two lookups, or on their way out. */
  private record Onward(Flow flow, RowLayout layout) {}

  /**
   * Starts on a group.
   *
   * @param forced the strategy of every lookup, or null for each one's own
   * @param packed the references that are PCollections, if there are any
   */
  LookupGraph(
      LookupGroup group,
      String name,
      @Nullable JoinStrategy forced,
      @Nullable PackedReferences packed) {
    this.group = group;
    this.name = name;
    this.forced = forced;
    // Lookups gives half of a heap to side inputs.
    lookups =
        new LookupBuilder(
            group.variables(), 2 * Math.min(group.limit().bytes(), Long.MAX_VALUE / 2), true);
    layouts = packed == null ? Map.of() : packed.layouts();
    if (packed != null) {
      Iterator<Flow> flows = read("references", packed.blocks(), layouts.values());
      for (LookupSpec.Target target : layouts.keySet()) {
        references.put(
            target,
            Reference.of(Step.named(target.name()), flows.next(), new int[0], group.users(target)));
      }
    }
  }

  /**
   * Applies the lookups.
   *
   * @param shuffled what the same lookups gave by another way, which joins the outputs as it is
   */
  LookupGroup.Result expand(Packed input, LookupGroup.Result shuffled) {
    List<Blocks> parts = new ArrayList<>(List.of(input.blocks()));
    List<Packed> finished = List.copyOf(shuffled.outputs().values());
    if (!finished.isEmpty()) {
      parts.addAll(Blocks.rewind(name, finished.stream().map(Packed::blocks).toList(), 1));
    }
    Blocks blocks = Blocks.flatten(name + " either way", parts);
    Iterator<Flow> flows =
        read(
            "rows",
            blocks,
            Stream.concat(Stream.of(input), finished.stream()).map(Packed::layout).toList());
    Onward rows = new Onward(flows.next(), input.layout());
    for (LookupSpec lookup : group.lookups()) {
      Onward before = rows;
      rows = lookup.plan(() -> add(lookup, before));
    }
    exits.put(LookupGroup.Output.MATCHED, rows);
    Map<String, Exchange> exchanges = new LinkedHashMap<>();
    exits.forEach(
        (output, exit) -> {
          // Both ways list their outputs in the same order.
          Flow flow = flows.hasNext() ? exit.flow().rejoin(flows.next()) : exit.flow();
          exchanges.put(output.toString(), flow.exit(Step.named(name + " " + output)));
        });
    Totals totals = Totals.of(group);
    // What the way by cogroup gives is rewound as it joins the other way.
    Expand expand = new Expand(graph, exchanges, totals, forced != JoinStrategy.COGROUP);
    PCollectionTuple expanded = blocks.elements().apply(name, expand);
    Map<LookupGroup.Output, Packed> outputs = new LinkedHashMap<>();
    exits.forEach(
        (output, exit) ->
            outputs.put(
                output, new Packed(new Blocks(expanded.get(output.toString())), exit.layout())));
    List<PCollection<Void>> checks = new ArrayList<>(shuffled.checks());
    if (totals.hasLimit()) {
      checks.add(expanded.get(Expand.CHECKED));
    }
    return new LookupGroup.Result(outputs, checks);
  }

  private Iterator<Flow> read(String subject, Blocks blocks, Collection<RowLayout> byKey) {
    return graph
        .read(
            Step.named(name + " " + subject),
            blocks.elements(),
            byKey.stream().map(RowLayout::columns).toList())
        .iterator();
  }

  private Onward add(LookupSpec lookup, Onward input) {
    Step step = lookup.step();
    LookupSettings settings =
        forced == null ? lookup.checkedSettings() : lookup.checkedSettings().withStrategy(forced);
    RowLayout rows = layouts.get(lookup.target());
    lookup.requireComparable(input.layout(), rows);
    LookupBuilder.Planned planned;
    if (lookup.target() instanceof LookupSpec.ByQuery own) {
      planned =
          lookups.apply(step, input.flow(), own.plan(input.layout(), group.variables()), settings);
    } else {
      Reference reference = references.computeIfAbsent(lookup.target(), this::open);
      group.checkFresh(reference, settings.missing());
      planned = lookups.apply(step, input.flow(), reference, settings);
    }
    planned
        .outputs()
        .forEach(
            (output, flow) -> {
              if (!output.equals(Flow.MAIN)) {
                exits.put(
                    new LookupGroup.Output(step.name(), output),
                    new Onward(flow, input.layout().widen(flow.schema())));
              }
            });
    Flow matched = requireNonNull(planned.outputs().get(Flow.MAIN));
    return new Onward(matched, input.layout().take(matched.schema(), settings, rows));
  }

  private Reference open(LookupSpec.Target target) {
    return Reference.of(
        graph,
        Step.named(target.name()),
        ((LookupSpec.InSource) target).stored().open(group.variables()),
        group.users(target));
  }

  /** Gives the graph's transforms a scope of their own. */
  private static final class Expand
      extends PTransform<PCollection<KV<Integer, ShuffleBlock>>, PCollectionTuple> {
    static final String CHECKED = "checked";
    private static final long serialVersionUID = 1L;

    private final transient Graph graph;
    private final transient Map<String, Exchange> exits;
    private final transient Totals totals;
    private final boolean rewinds;

    Expand(Graph graph, Map<String, Exchange> exits, Totals totals, boolean rewinds) {
      this.rewinds = rewinds;
      this.graph = graph;
      this.exits = exits;
      this.totals = totals;
    }

    @Override
    public PCollectionTuple expand(PCollection<KV<Integer, ShuffleBlock>> input) {
      BeamTranslator expansion =
          BeamTranslator.into(input.getPipeline(), graph, totals.hasLimit() ? null : totals);
      PCollectionTuple outputs = PCollectionTuple.empty(input.getPipeline());
      for (Map.Entry<String, Exchange> exit : exits.entrySet()) {
        outputs = outputs.and(exit.getKey(), gather(exit.getKey(), exit.getValue(), expansion));
      }
      return totals.hasLimit() ? outputs.and(CHECKED, expansion.onManifest(totals)) : outputs;
    }

    /** Only the branches that were shuffled are rewound, since Flink writes those to disk. */
    private PCollection<KV<Integer, ShuffleBlock>> gather(
        String name, Exchange exit, BeamTranslator expansion) {
      Predicate<Root> isLate = root -> rewinds && !(root instanceof Root.Given);
      List<Blocks> parts = new ArrayList<>();
      expansion.branches(exit, isLate.negate()).forEach(branch -> parts.add(new Blocks(branch)));
      List<Blocks> late = expansion.branches(exit, isLate).stream().map(Blocks::new).toList();
      if (!late.isEmpty()) {
        parts.addAll(Blocks.rewind(name, List.of(Blocks.flatten(name + " shuffled", late)), 0));
      }
      return Blocks.flatten(name + " branches", parts).elements();
    }
  }
}
