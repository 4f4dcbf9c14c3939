package dev.keyway.engine.beam;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.engine.Graph;
import dev.keyway.engine.Job;
import dev.keyway.engine.Reads;
import dev.keyway.engine.Root;
import dev.keyway.engine.Shuffle;
import dev.keyway.engine.StageNode;
import dev.keyway.engine.Work;
import dev.keyway.engine.WorkerCache;
import dev.keyway.engine.exchange.Exchange;
import dev.keyway.engine.exchange.ShuffleBlock;
import dev.keyway.engine.exchange.ShuffleBlockCoder;
import dev.keyway.engine.manifest.LocalManifest;
import dev.keyway.engine.manifest.TaskResult;
import dev.keyway.engine.manifest.Workspace;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.coders.VoidCoder;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.PCollectionViews;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TupleTagList;
import org.jspecify.annotations.Nullable;

/**
 * A graph as Beam transforms. Each root becomes one ParDo with all the stages beneath it, and
 * sources that wait for the same depth of side inputs share one.
 */
public final class BeamTranslator {
  /** The coder of keyed blocks. */
  public static final Coder<KV<Integer, ShuffleBlock>> BLOCKS =
      KvCoder.of(VarIntCoder.of(), new ShuffleBlockCoder());

  private static final TupleTag<KV<Integer, ShuffleBlock>> BROADCASTS =
      new TupleTag<>("broadcasts");

  private final Graph graph;
  private final Pipeline pipeline;
  private final Job job;
  private final int parallelism;
  private final @Nullable ResultListener eachResult;

  private final Map<String, FusedStages<?>> localPrograms = new HashMap<>();

  private final Set<Integer> broadcastExchanges = new HashSet<>();
  private final Map<Integer, PCollectionTuple> outputsByRoot = new HashMap<>();
  private final Map<PCollectionTuple, PCollectionView<Iterable<KV<Integer, ShuffleBlock>>>> views =
      new HashMap<>();
  private final Map<Integer, PCollection<KV<Integer, ShuffleBlock>>> blocks = new HashMap<>();
  private final List<PCollection<KV<Integer, TaskResult>>> taskResults = new ArrayList<>();

  public BeamTranslator(
      Graph graph,
      Supplier<Pipeline> pipelines,
      @Nullable Workspace workspace,
      int parallelism,
      @Nullable ResultListener eachResult) {
    this.graph = graph;
    this.parallelism = parallelism;
    this.eachResult = eachResult;
    Map<Integer, Root> roots = graph.roots();
    for (int id : roots.keySet()) {
      graph
          .fused(id)
          .forEach(
              node -> node.broadcasts().forEach(exchange -> broadcastExchanges.add(exchange.id())));
    }
    Reads reads = new Reads(graph, parallelism);
    // Flink deals keys out by their hashes, so it takes more of them to even out the load.
    int leastKeys = parallelism * (isLocal() ? 4 : 16);
    job = new Job(UUID.randomUUID().toString(), workspace, reads.places(), leastKeys);
    pipeline = pipelines.get();
    for (int id : roots.keySet().stream().sorted(Comparator.comparingInt(reads::depth)).toList()) {
      if (!outputsByRoot.containsKey(id)) {
        expand(id, requireNonNull(roots.get(id)), reads.beside(id));
      }
    }
  }

  private void expand(int id, Root root, List<Work> reads) {
    String name = graph.fused(id).get(0).step().name() + " " + id;
    if (root instanceof Root.Shuffled shuffled) {
      shuffle(name, id, shuffled.shuffle());
    } else if (root instanceof Root.Resumed resumed) {
      unpack(name, id, blocks(resumed.exchange()), List.of(resumed.exchange().schema()));
    } else if (root instanceof Root.Given given) {
      unpack(name, id, given.blocks(), given.schemas());
    } else {
      read(name, reads);
    }
  }

  private void shuffle(String name, int id, Shuffle shuffle) {
    if (shuffle.streamed() == null) {
      segment(
          name,
          List.of(id),
          shuffle.group(name, blocks(shuffle.held())),
          key -> shuffle.works(id, requireNonNull(key).getValue()));
    } else if (shuffle.stage().spreadsHotKeys() && !graph.carriesRows()) {
      // Flink spreads by sorting, and refuses to sort a group that holds megabytes of rows.
      segment(
          name,
          List.of(id),
          Shuffle.spread(name, shuffle.cogroup(name, this::blocks)),
          piece -> shuffle.works(id, requireNonNull(piece)));
    } else {
      segment(
          name,
          List.of(id),
          shuffle.cogroup(name, this::blocks),
          key ->
              Shuffle.pieces(requireNonNull(key).getValue())
                  .flatMap(piece -> shuffle.works(id, piece)));
    }
  }

  /**
   * Each split is an element, except in the launcher's own JVM. The Direct Runner tries every
   * waiting element again at each step of a side input, and ends up taking them in any order. So
   * there an element stands for a thread, which takes the first split that is not yet begun.
   */
  private void read(String name, List<Work> reads) {
    int count = isLocal() ? Math.min(parallelism, reads.size()) : reads.size();
    Queue<Work> unread = new ConcurrentLinkedQueue<>(reads);
    SerializableFunction<Integer, Stream<Work>> inTurn =
        number -> Stream.generate(unread::poll).takeWhile(Objects::nonNull);
    segment(
        name,
        reads.stream().map(Work::root).distinct().toList(),
        pipeline.apply(name + " splits", SplitIndexSource.upTo(count, job.workspace() != null)),
        isLocal() ? inTurn : number -> Stream.of(reads.get(requireNonNull(number))));
  }

  /** Whether each task runs once, in this JVM. */
  private boolean isLocal() {
    return eachResult instanceof LocalManifest;
  }

  private void unpack(
      String name, int id, PCollection<KV<Integer, ShuffleBlock>> input, List<Schema> schemas) {
    segment(
        name,
        List.of(id),
        input,
        block -> {
          int key = requireNonNull(block).getKey();
          return Stream.of(new Work.Unpack(id, key, schemas.get(key), block.getValue()));
        });
  }

  private <T> void segment(
      String name,
      List<Integer> roots,
      PCollection<T> input,
      SerializableFunction<T, Stream<Work>> works) {
    Map<Integer, List<StageNode>> nodes = new HashMap<>();
    Map<Integer, TupleTag<KV<Integer, ShuffleBlock>>> tags = new TreeMap<>();
    Set<PCollectionView<Iterable<KV<Integer, ShuffleBlock>>>> sideInputs = new LinkedHashSet<>();
    for (int root : roots) {
      List<StageNode> fused = graph.fused(root);
      nodes.put(root, fused);
      for (StageNode node : fused) {
        if (node.stage() instanceof Exchange exchange) {
          tags.put(exchange.id(), tag(exchange));
        }
        node.broadcasts()
            .forEach(
                exchange -> writersOf(exchange).forEach(writer -> sideInputs.add(view(writer))));
      }
    }
    Set<TupleTag<KV<Integer, ShuffleBlock>>> outputs = new LinkedHashSet<>(tags.values());
    List<TupleTag<?>> all = new ArrayList<>(outputs);
    if (eachResult == null || all.isEmpty()) {
      all.add(0, FusedStagesFn.RESULTS);
    }
    String key = "program " + name;
    FusedStages<T> program =
        new FusedStages<>(job, works, nodes, tags, List.copyOf(sideInputs), eachResult);
    PCollectionTuple result =
        input.apply(
            name,
            ParDo.of(new FusedStagesFn<T>(job.id(), key, pack(key, program)))
                .withSideInputs(List.<PCollectionView<?>>copyOf(sideInputs))
                .withOutputTags(
                    new TupleTag<>(all.get(0).getId()),
                    TupleTagList.of(List.copyOf(all.subList(1, all.size())))));
    outputs.forEach(tag -> result.get(tag).setCoder(BLOCKS));
    if (all.contains(FusedStagesFn.RESULTS)) {
      taskResults.add(
          result
              .get(FusedStagesFn.RESULTS)
              .setCoder(KvCoder.of(VarIntCoder.of(), new MessageCoder<>(TaskResult.class))));
    }
    roots.forEach(root -> outputsByRoot.put(root, result));
  }

  /** A program that stays in this JVM is not packed, which spares the start-up some time. */
  private byte @Nullable [] pack(String key, FusedStages<?> program) {
    if (!isLocal()) {
      return program.pack();
    }
    assert program.canTravel();
    localPrograms.put(key, program);
    return null;
  }

  /** A segment's broadcasts share one output and one view, since each view costs start-up time. */
  private TupleTag<KV<Integer, ShuffleBlock>> tag(Exchange exchange) {
    return broadcastExchanges.contains(exchange.id())
        ? BROADCASTS
        : new TupleTag<>("spool " + exchange.id());
  }

  private List<PCollectionTuple> writersOf(Exchange exchange) {
    return graph.rootsOf(exchange.id()).stream()
        .map(root -> requireNonNull(outputsByRoot.get(root)))
        .distinct()
        .toList();
  }

  private PCollectionView<Iterable<KV<Integer, ShuffleBlock>>> view(PCollectionTuple writer) {
    String name = "references " + views.size();
    return views.computeIfAbsent(writer, outputs -> view(name, outputs.get(BROADCASTS)));
  }

  /** The launcher's two runners are spared the copy that {@link View#asIterable} begins with. */
  private <T> PCollectionView<Iterable<T>> view(String name, PCollection<T> elements) {
    if (job.workspace() == null) {
      return elements.apply(name, View.asIterable());
    }
    PCollectionView<Iterable<T>> view =
        PCollectionViews.iterableView(
            elements,
            elements.getCoder()::getEncodedTypeDescriptor,
            elements.getWindowingStrategy());
    elements.apply(name, View.CreatePCollectionView.of(view));
    return view;
  }

  /** The blocks of an exchange that is not a broadcast, by bucket. */
  public PCollection<KV<Integer, ShuffleBlock>> blocks(Exchange exchange) {
    return blocks.computeIfAbsent(
        exchange.id(),
        id ->
            flatten(
                "branches " + id,
                writersOf(exchange).stream().map(writer -> writer.get(tag(exchange))).toList()));
  }

  private static <T> PCollection<T> flatten(String name, List<PCollection<T>> branches) {
    return branches.size() == 1
        ? branches.get(0)
        : PCollectionList.of(branches).apply(name, Flatten.pCollections());
  }

  /** Takes a result, or the sum of them all, on a worker. */
  @FunctionalInterface
  public interface ResultListener extends Serializable {
    void accept(TaskResult taskResult) throws IOException;
  }

  /**
   * Sums the results once every task has ended, and gives the sum to a function.
   *
   * @return no elements, but it is complete only once the function has returned
   */
  public PCollection<Void> onManifest(ResultListener reader) {
    return flatten("receipts", taskResults)
        .apply("gather receipts", GroupByKey.create())
        .apply("manifest", ParDo.of(new SumResults(reader)))
        .setCoder(VoidCoder.of());
  }

  /**
   * Runs the pipeline and returns its manifest. When it returns or throws, no task of the job is at
   * work in this JVM, which the Direct Runner alone does not promise.
   */
  public TaskResult run() throws IOException {
    Workspace workspace = requireNonNull(job.workspace());
    if (eachResult == null) {
      onManifest(workspace::writeManifest);
    }
    WorkerCache shared = WorkerCache.acquire(job.id());
    try {
      localPrograms.forEach((key, program) -> shared.get(key, Object.class, () -> program));
      PipelineResult.State state = pipeline.run().waitUntilFinish();
      if (state != PipelineResult.State.DONE) {
        throw KeywayException.failed("the job ended in the state " + state);
      }
      return eachResult instanceof LocalManifest local ? local.sum() : workspace.readManifest();
    } finally {
      shared.stop();
      WorkerCache.release(job.id());
    }
  }

  private static final class SumResults extends DoFn<KV<Integer, Iterable<TaskResult>>, Void> {
    private static final long serialVersionUID = 1L;

    private final ResultListener reader;

    SumResults(ResultListener reader) {
      this.reader = reader;
    }

    @ProcessElement
    public void process(ProcessContext context) throws IOException {
      TaskResult manifest = new TaskResult();
      context.element().getValue().forEach(manifest::add);
      reader.accept(manifest);
    }
  }
}
