package dev.keyway.engine;

import dev.keyway.data.Batch;
import dev.keyway.data.Schema;
import dev.keyway.engine.exchange.Exchange;
import dev.keyway.engine.exchange.ExchangeMode;
import dev.keyway.engine.exchange.ExchangeSource;
import dev.keyway.engine.manifest.StepCounts;
import dev.keyway.io.Size;
import dev.keyway.match.Keys;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Rows on their way: the outputs that give them, with the stages so far still pending. Immutable.
 */
public final class Flow {
  /** The output on which rows go on. */
  public static final String MAIN = "";

  /** The output for rows that a step cannot process. */
  public static final String ERRORS = "errors";

  private static final long BUCKET_HEAP = 48 << 20;
  private static final int MOST_BUCKETS = 1024;

  /** A stage calls the next, so this many in a row still leave a thread most of its stack. */
  private static final int DEEPEST_FUSION = 300;

  private final Graph graph;
  private final Schema schema;
  private final List<StageNode.Port> ports;
  private final Supplier<Size> size;

  private final Sorting sorting;

  /** Whether a sort has ordered the rows, and whether they still come in that order. */
  private enum Sorting {
    NONE,
    KEPT,
    LOST;

    Sorting disturbed() {
      return this == NONE ? NONE : LOST;
    }
  }

  Flow(Graph graph, Schema schema, List<StageNode.Port> ports, Supplier<Size> size) {
    this(graph, schema, ports, size, Sorting.NONE);
  }

  private Flow(
      Graph graph,
      Schema schema,
      List<StageNode.Port> ports,
      Supplier<Size> size,
      Sorting sorting) {
    this.sorting = sorting;
    this.graph = graph;
    this.schema = schema;
    this.ports = ports;
    this.size = size;
  }

  /** The rows of several flows that have the same columns. */
  public static Flow flatten(List<Flow> flows) {
    Flow first = flows.get(0);
    return new Flow(
        first.graph,
        first.schema,
        flows.stream().flatMap(flow -> flow.ports.stream()).toList(),
        () -> flows.stream().map(Flow::size).reduce(Size::plus).orElseThrow(),
        flows.stream().allMatch(flow -> flow.sorting == Sorting.NONE)
            ? Sorting.NONE
            : Sorting.LOST);
  }

  /** These rows, with a branch that left them earlier. */
  public Flow rejoin(Flow branch) {
    return new Flow(graph, schema, flatten(List.of(this, branch)).ports, size, sorting.disturbed());
  }

  public Schema schema() {
    return schema;
  }

  /** An estimate from the sources, which may have to ask a database. */
  public Size size() {
    return size.get();
  }

  /**
   * The same rows, with the caller's promise that they are sorted: each task gives a run of their
   * origins, in order.
   */
  public Flow sorted() {
    return with(Sorting.KEPT);
  }

  /** Whether the rows were sorted, but have since been shuffled or mixed with others. */
  public boolean hasLostItsOrder() {
    return sorting == Sorting.LOST;
  }

  private Flow with(Sorting changed) {
    return new Flow(graph, schema, ports, size, changed);
  }

  /**
   * The same rows, in a DoFn of their own if so many stages lie behind them that more might
   * overflow the stack.
   */
  public Flow shallow(Step step) {
    return graph.depth(ports) < DEEPEST_FUSION ? this : resumed(step);
  }

  private Flow resumed(Step step) {
    return graph.root(step, new Root.Resumed(exchange(step)), schema, size).with(sorting);
  }

  /** The main output of a stage applied to these rows. */
  public Flow apply(Step step, Stage stage, Schema output) {
    return new Flow(
        graph,
        output,
        List.of(new StageNode.Port(graph.add(step, stage, ports, List.of()), MAIN)),
        size,
        sorting);
  }

  /** Applies a stage that reads a broadcast through {@link Context#rows}. */
  public Flow apply(Step step, Stage stage, Schema output, Exchange broadcast) {
    // A DoFn cannot wait for its own output, so such rows are spooled and picked up by another.
    Flow input = graph.feeds(ports, broadcast) ? resumed(step) : this;
    return new Flow(
        graph,
        output,
        List.of(new StageNode.Port(graph.add(step, stage, input.ports, List.of(broadcast)), MAIN)),
        size,
        sorting);
  }

  /** Another output of the stages that give these rows. */
  public Flow sibling(String name, Schema output) {
    return new Flow(
        graph,
        output,
        ports.stream().map(port -> new StageNode.Port(port.node(), name)).toList(),
        size,
        name.equals(ERRORS) ? sorting.disturbed() : sorting);
  }

  /** The same rows, counted. */
  public Flow count(Step step, String counter) {
    Stage counting =
        context -> {
          Consumer<Batch> output = context.output(MAIN);
          StepCounts stepCounts = context.stepCounts();
          return batch -> {
            stepCounts.add(counter, batch.size());
            output.accept(batch);
          };
        };
    return apply(step, counting, schema);
  }

  /** Spools these rows as they come, for a broadcast. */
  public Exchange exchange(Step step) {
    return graph.exchange(step, ports, id -> new Exchange(id, schema, null, 1, false));
  }

  /** Lets these rows leave the graph, for a caller's own transforms. */
  public Exchange exit(Step step) {
    return graph.exchange(step, ports, id -> new Exchange(id, schema, null, 1, true));
  }

  /** Spools these rows into buckets by key. */
  public Exchange exchange(Step step, Keys keys, int buckets) {
    int count = keys.positions().length == 0 ? 1 : buckets;
    return graph.exchange(step, ports, id -> new Exchange(id, schema, keys, count, false));
  }

  /**
   * Spools these rows into the buckets that their last column names. With one bucket, they need no
   * such column.
   */
  public Exchange exchangeByLastColumn(Step step, int buckets) {
    return graph.exchange(step, ports, id -> new Exchange(id, schema, null, buckets, false));
  }

  /** Whether these rows themselves cross Beam's shuffle, and not their offsets in files. */
  public boolean isCarried() {
    return graph.workers().exchangeMode() == ExchangeMode.INLINE;
  }

  /** How many buckets make each small enough to hold. The same on every runner and heap. */
  public int buckets() {
    return (int) Math.min(MOST_BUCKETS, ExchangeSource.heapNeeded(size()) / BUCKET_HEAP + 1);
  }

  /**
   * Gives each bucket of an exchange to a stage. The result is taken to be as large as this flow.
   */
  public Flow group(Step step, Exchange exchange, BucketStage stage, Schema output) {
    return shuffled(step, new Shuffle(exchange, null, false, stage), output);
  }

  /** Gives all buckets of an exchange to one call of a stage. */
  public Flow groupAll(Step step, Exchange exchange, BucketStage stage, Schema output) {
    return shuffled(step, new Shuffle(exchange, null, true, stage), output);
  }

  /** Gives the matching buckets of two exchanges to a stage, by CoGroupByKey. */
  public Flow cogroup(Step step, Exchange build, Exchange probe, BucketStage stage, Schema output) {
    return shuffled(step, new Shuffle(build, probe, false, stage), output);
  }

  private Flow shuffled(Step step, Shuffle shuffle, Schema output) {
    return graph.root(step, new Root.Shuffled(shuffle), output, size).with(sorting.disturbed());
  }

  List<StageNode.Port> ports() {
    return ports;
  }
}
