package dev.keyway.engine.beam;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Schema;
import dev.keyway.engine.Graph;
import dev.keyway.engine.Job;
import dev.keyway.engine.Reads;
import dev.keyway.engine.Root;
import dev.keyway.engine.StageNode;
import dev.keyway.engine.Work;
import dev.keyway.engine.WorkerHook;
import dev.keyway.engine.exchange.Exchange;
import dev.keyway.engine.exchange.ShuffleBlock;
import dev.keyway.engine.exchange.ShuffleBlockCoder;
import dev.keyway.engine.manifest.MessageCoder;
import dev.keyway.engine.manifest.ResultListener;
import dev.keyway.engine.manifest.TaskResult;
import dev.keyway.engine.manifest.Workspace;
import dev.keyway.io.Part;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.coders.VoidCoder;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TupleTagList;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.jspecify.annotations.Nullable;

/**
 * A graph as Beam transforms. Each root becomes one ParDo with all the stages beneath it, and
 * sources that wait for the same depth of side inputs share one where {@link OutputTags} lets them.
 */
public final class BeamTranslator {
  /** The coder of keyed blocks. */
  public static final Coder<KV<Integer, ShuffleBlock>> BLOCKS =
      KvCoder.of(VarIntCoder.of(), new ShuffleBlockCoder());

  private final Graph graph;
  private final Pipeline pipeline;
  private final Job job;
  private final WorkerHook hook;
  private final @Nullable ResultListener eachResult;
  private final OutputTags outputTags;
  private final Map<String, FusedStages<?>> localStages = new HashMap<>();
  private final Map<Integer, PCollectionTuple> outputsByRoot = new HashMap<>();
  private final Map<PCollectionTuple, PCollectionView<Iterable<KV<Integer, ShuffleBlock>>>> views =
      new HashMap<>();
  private final List<PCollection<KV<Integer, TaskResult>>> results = new ArrayList<>();
  private @Nullable PCollection<KV<Integer, Iterable<TaskResult>>> gathered;

  /**
   * Adds a graph's transforms to a caller's pipeline.
   *
   * @param eachResult takes each task's result in the task's own DoFn, which spares the DoFn an
   *     output and leaves the job without a manifest; or null
   */
  public static BeamTranslator into(
      Pipeline pipeline, Graph graph, @Nullable ResultListener eachResult) {
    return new BeamTranslator(graph, () -> pipeline, null, WorkerHook.NONE, eachResult);
  }

  BeamTranslator(
      Graph graph,
      Supplier<Pipeline> pipelines,
      @Nullable Workspace workspace,
      WorkerHook hook,
      @Nullable ResultListener eachResult) {
    this.graph = graph;
    this.hook = hook;
    this.eachResult = eachResult;
    outputTags = new OutputTags(graph);
    Reads reads = new Reads(graph);
    job =
        new Job(
            UUID.randomUUID().toString(),
            workspace,
            graph.workers(),
            reads.places(),
            graph.references());
    pipeline = pipelines.get();
    Map<Integer, Root> roots = graph.roots();
    for (int id : roots.keySet().stream().sorted(Comparator.comparingInt(reads::depth)).toList()) {
      if (!outputsByRoot.containsKey(id)) {
        translate(id, requireNonNull(roots.get(id)), reads);
      }
    }
  }

  private void translate(int id, Root root, Reads all) {
    String name = graph.fused(id).get(0).step().name() + " " + id;
    if (root instanceof Root.Shuffled shuffled) {
      fuse(name, List.of(id), shuffle(new ShuffleTranslator(name, id, shuffled.shuffle())));
    } else if (root instanceof Root.Resumed resumed) {
      Exchange exchange = resumed.exchange();
      PCollection<KV<Integer, ShuffleBlock>> blocks = blocks(name + " branches", List.of(exchange));
      fuse(name, List.of(id), unpack(id, blocks, List.of(exchange.schema())));
    } else if (root instanceof Root.Given given) {
      fuse(name, List.of(id), unpack(id, given.blocks(), given.schemas()));
    } else {
      List<Integer> ids =
          all.beside(id).stream()
              .map(Work::root)
              .distinct()
              .filter(other -> outputTags.canShare(id, other))
              .toList();
      List<Work> reads = all.beside(id).stream().filter(read -> ids.contains(read.root())).toList();
      boolean waits = ids.stream().anyMatch(read -> !graph.prerequisites(read).isEmpty());
      fuse(name, ids, ReadTranslator.of(pipeline, name, reads, job.workers(), waits));
    }
  }

  private TaskInput<?> shuffle(ShuffleTranslator translator) {
    List<Exchange> sides = translator.shuffle().exchanges();
    return translator.isCoGroup(job.workers().exchangeMode())
        ? translator.coGroup(
            blocks(translator.name() + " build", List.of(sides.get(0))),
            blocks(translator.name() + " probe", List.of(sides.get(1))))
        : translator.group(blocks(translator.name() + " sides", sides));
  }

  private static TaskInput<?> unpack(
      int id, PCollection<KV<Integer, ShuffleBlock>> blocks, List<Schema> schemas) {
    return new TaskInput<>(
        blocks,
        (block, job, runner) ->
            runner.accept(
                new Work.Unpack(
                    id, block.getKey(), schemas.get(block.getKey()), block.getValue())));
  }

  /** Applies the one ParDo that runs some roots' tasks. */
  private <T> void fuse(String name, List<Integer> roots, TaskInput<T> input) {
    Map<Integer, List<StageNode>> nodes = new HashMap<>();
    Map<Integer, TupleTag<KV<Integer, ShuffleBlock>>> tags = outputTags.byExchange(roots);
    Set<PCollectionView<Iterable<KV<Integer, ShuffleBlock>>>> sideInputs = new LinkedHashSet<>();
    for (int root : roots) {
      List<StageNode> fused = graph.fused(root);
      nodes.put(root, fused);
      for (StageNode node : fused) {
        for (Exchange broadcast : node.broadcasts()) {
          writersOf(broadcast).forEach(writer -> sideInputs.add(view(writer)));
        }
      }
    }
    Set<TupleTag<KV<Integer, ShuffleBlock>>> outputs = new LinkedHashSet<>(tags.values());
    List<TupleTag<?>> all = new ArrayList<>(outputs);
    Integer carrier = eachResult == null ? outputTags.carrier(roots) : null;
    if ((eachResult == null && carrier == null) || all.isEmpty()) {
      all.add(0, FusedStagesFn.RESULTS);
    }
    String key = "stages " + name;
    FusedStages<T> stages =
        new FusedStages<>(
            job, hook, input.tasks(), nodes, tags, List.copyOf(sideInputs), eachResult, carrier);
    PCollectionTuple result =
        input
            .elements()
            .apply(
                name,
                ParDo.of(new FusedStagesFn<T>(job.id(), key, pack(key, stages)))
                    .withSideInputs(List.<PCollectionView<?>>copyOf(sideInputs))
                    .withOutputTags(
                        new TupleTag<>(all.get(0).getId()),
                        TupleTagList.of(List.copyOf(all.subList(1, all.size())))));
    outputs.forEach(tag -> result.get(tag).setCoder(BLOCKS));
    if (all.contains(FusedStagesFn.RESULTS)) {
      results.add(
          result
              .get(FusedStagesFn.RESULTS)
              .setCoder(KvCoder.of(VarIntCoder.of(), new MessageCoder<>(TaskResult.class))));
    }
    roots.forEach(root -> outputsByRoot.put(root, result));
  }

  /** Stages that stay in this JVM are not packed, which spares the start-up some time. */
  private byte @Nullable [] pack(String key, FusedStages<?> stages) {
    if (!job.workers().isLocal()) {
      return stages.pack();
    }
    assert stages.canTravel();
    localStages.put(key, stages);
    return null;
  }

  private List<PCollectionTuple> writersOf(Exchange exchange) {
    return graph.rootsOf(exchange.id()).stream()
        .map(root -> requireNonNull(outputsByRoot.get(root)))
        .distinct()
        .toList();
  }

  private PCollectionView<Iterable<KV<Integer, ShuffleBlock>>> view(PCollectionTuple writer) {
    String name = "references " + views.size();
    return views.computeIfAbsent(
        writer, outputs -> outputs.get(OutputTags.BROADCASTS).apply(name, View.asIterable()));
  }

  /** The blocks of an exchange that is not a broadcast, from each of some roots that writes it. */
  public List<PCollection<KV<Integer, ShuffleBlock>>> branches(
      Exchange exchange, Predicate<Root> isWanted) {
    Map<Integer, Root> roots = graph.roots();
    return graph.rootsOf(exchange.id()).stream()
        .filter(root -> isWanted.test(requireNonNull(roots.get(root))))
        .map(root -> requireNonNull(outputsByRoot.get(root)).get(outputTags.of(exchange)))
        .distinct()
        .toList();
  }

  private PCollection<KV<Integer, ShuffleBlock>> blocks(String name, List<Exchange> exchanges) {
    return flatten(
        name,
        exchanges.stream()
            .flatMap(exchange -> branches(exchange, root -> true).stream())
            .distinct()
            .toList());
  }

  private static <T> PCollection<T> flatten(String name, List<PCollection<T>> branches) {
    return branches.size() == 1
        ? branches.get(0)
        : PCollectionList.of(branches).apply(name, Flatten.pCollections());
  }

  /**
   * Sums the results once every task has ended, and gives the sum to a listener.
   *
   * @return no elements, but it is complete only once the listener has returned
   */
  public PCollection<Void> onManifest(ResultListener listener) {
    return gathered()
        .apply("manifest", ParDo.of(new SumResults(listener)))
        .setCoder(VoidCoder.of());
  }

  /** The parts of one step in the manifest, as one element. */
  PCollection<List<Part>> parts(String step) {
    return gathered()
        .apply(
            "parts of " + step,
            MapElements.into(TypeDescriptors.lists(TypeDescriptor.of(Part.class)))
                .via(all -> sum(all.getValue()).stepCounts(step).parts()))
        .setCoder(ListCoder.of(SerializableCoder.of(Part.class)));
  }

  private PCollection<KV<Integer, Iterable<TaskResult>>> gathered() {
    if (gathered == null) {
      gathered = flatten("results", results).apply("gather results", GroupByKey.create());
    }
    return gathered;
  }

  private static TaskResult sum(Iterable<TaskResult> all) {
    TaskResult manifest = new TaskResult();
    all.forEach(manifest::add);
    return manifest;
  }

  Pipeline pipeline() {
    return pipeline;
  }

  Job job() {
    return job;
  }

  /** The stages that were not packed into their DoFns, by the names that those look for. */
  Map<String, FusedStages<?>> localStages() {
    return localStages;
  }

  private static final class SumResults extends DoFn<KV<Integer, Iterable<TaskResult>>, Void> {
    private static final long serialVersionUID = 1L;
    private final ResultListener listener;

    SumResults(ResultListener listener) {
      this.listener = listener;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      listener.accept(sum(context.element().getValue()));
    }
  }
}
