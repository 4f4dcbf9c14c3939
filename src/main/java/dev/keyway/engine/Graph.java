package dev.keyway.engine;

import dev.keyway.data.Schema;
import dev.keyway.engine.exchange.Exchange;
import dev.keyway.engine.exchange.ShuffleBlock;
import dev.keyway.io.Size;
import dev.keyway.io.Source;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.jspecify.annotations.Nullable;

/** The flows of one job, until they are translated into Beam's transforms. */
public final class Graph {
  /** The columns of a read's {@link Flow#ERRORS}. */
  public static final Schema READ_ERRORS = ReadWork.ERRORS;

  private final Workers workers;
  private final List<StageNode> nodes = new ArrayList<>();
  private final Map<Integer, Root> roots = new TreeMap<>();
  private final IntArrayList depths = new IntArrayList();
  private final BitSet dropped = new BitSet();

  public Graph(Workers workers) {
    this.workers = workers;
  }

  public Workers workers() {
    return workers;
  }

  /** All columns of a source, as the input whose progress a run shows. */
  public Flow read(Step step, Source source) {
    return read(step, new Root.Read(source, source.schema().all(), true));
  }

  /** Some columns of a source. */
  public Flow read(Step step, Source source, int[] columns) {
    return read(step, new Root.Read(source, columns, false));
  }

  private Flow read(Step step, Root.Read read) {
    Map<String, Size> once = new ConcurrentHashMap<>();
    return root(
        step,
        read,
        read.source().schema().select(read.columns()),
        () -> once.computeIfAbsent("", key -> read.source().estimate(read.columns())));
  }

  /**
   * Batches that the caller's own transforms made with {@link ShuffleBlock#of}.
   *
   * @param schemas of the blocks under each key, from 0
   * @return a flow for each key
   */
  public List<Flow> read(
      Step step, PCollection<KV<Integer, ShuffleBlock>> blocks, List<Schema> schemas) {
    Flow root = root(step, new Root.Given(blocks, schemas), schemas.get(0), () -> Size.UNKNOWN);
    return IntStream.range(0, schemas.size())
        .mapToObj(key -> root.sibling(Work.Unpack.output(key), schemas.get(key)))
        .toList();
  }

  /** Drops everything that these rows do not depend on. */
  public void keepOnly(Flow flow) {
    dropped.set(0, nodes.size());
    flow.ports().forEach(port -> dropped.clear(port.node()));
    for (int id = dropped.previousClearBit(nodes.size() - 1);
        id >= 0;
        id = dropped.previousClearBit(id - 1)) {
      StageNode node = nodes.get(id);
      node.inputs().forEach(port -> dropped.clear(port.node()));
      awaited(node).forEach(exchange -> dropped.clear(exchange.id()));
    }
  }

  /** The ids of the exchanges that stages read as side inputs. */
  public Set<Integer> broadcasts() {
    return nodes.stream()
        .filter(node -> !dropped.get(node.id()))
        .flatMap(node -> node.broadcasts().stream())
        .map(Exchange::id)
        .collect(Collectors.toSet());
  }

  /** The ids of the exchanges that lookups look in: the broadcasts, and each join's build side. */
  public Set<Integer> references() {
    Set<Integer> ids = new HashSet<>(broadcasts());
    for (Root root : roots.values()) {
      if (root instanceof Root.Shuffled shuffled && shuffled.shuffle().isJoin()) {
        ids.add(shuffled.shuffle().build().id());
      }
    }
    return ids;
  }

  Flow root(Step step, Root root, Schema schema, Supplier<Size> size) {
    int id = add(step, null, List.of(), List.of());
    roots.put(id, root);
    return new Flow(this, schema, List.of(new StageNode.Port(id, Flow.MAIN)), size);
  }

  int add(
      Step step, @Nullable Stage stage, List<StageNode.Port> inputs, List<Exchange> broadcasts) {
    nodes.add(new StageNode(nodes.size(), step, stage, inputs, broadcasts));
    depths.add(depth(inputs) + 1);
    return nodes.size() - 1;
  }

  /** The most nodes that a batch passes in one task on its way to some outputs. */
  int depth(List<StageNode.Port> ports) {
    return ports.stream().mapToInt(port -> depths.getInt(port.node())).max().orElse(0);
  }

  Exchange exchange(Step step, List<StageNode.Port> inputs, IntFunction<Exchange> withId) {
    Exchange exchange = withId.apply(nodes.size());
    add(step, new ExchangeStage(exchange), inputs, List.of());
    return exchange;
  }

  public Map<Integer, Root> roots() {
    Map<Integer, Root> kept = new TreeMap<>(roots);
    kept.keySet().removeIf(dropped::get);
    return kept;
  }

  /** A root and the nodes that run in its tasks, in order. */
  public List<StageNode> fused(int root) {
    BitSet reached = new BitSet();
    reached.set(root);
    for (StageNode node : nodes.subList(root, nodes.size())) {
      if (!dropped.get(node.id())
          && node.inputs().stream().anyMatch(port -> reached.get(port.node()))) {
        reached.set(node.id());
      }
    }
    return reached.stream().mapToObj(nodes::get).toList();
  }

  /** The roots in whose tasks a node runs. */
  public Set<Integer> rootsOf(int node) {
    BitSet reached = new BitSet();
    reached.set(node);
    for (int id = node; id >= 0; id = reached.previousSetBit(id - 1)) {
      nodes.get(id).inputs().forEach(port -> reached.set(port.node()));
    }
    return reached.stream()
        .boxed()
        .filter(roots::containsKey)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** The roots whose rows come from an exchange. */
  public List<Integer> readersOf(Exchange exchange) {
    return roots().entrySet().stream()
        .filter(root -> root.getValue().exchanges().contains(exchange))
        .map(Map.Entry::getKey)
        .toList();
  }

  private List<Exchange> awaited(StageNode node) {
    Root root = roots.get(node.id());
    return root == null ? node.broadcasts() : root.exchanges();
  }

  /** The roots whose tasks must all end before this one's can start. */
  public Set<Integer> prerequisites(int root) {
    return fused(root).stream()
        .flatMap(node -> awaited(node).stream())
        .flatMap(exchange -> rootsOf(exchange.id()).stream())
        .collect(Collectors.toSet());
  }

  /** Whether an exchange cannot be complete until a task that gives these outputs has ended. */
  boolean feeds(List<StageNode.Port> ports, Exchange exchange) {
    Set<Integer> earlier = rootsOf(exchange.id());
    Deque<Integer> pending = new ArrayDeque<>(earlier);
    while (!pending.isEmpty()) {
      prerequisites(pending.remove()).stream().filter(earlier::add).forEach(pending::add);
    }
    return ports.stream()
        .flatMap(port -> rootsOf(port.node()).stream())
        .anyMatch(earlier::contains);
  }
}
