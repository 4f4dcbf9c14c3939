package dev.keyway.engine.beam;

import static java.util.Objects.requireNonNull;

import dev.keyway.engine.ExchangeStage;
import dev.keyway.engine.Graph;
import dev.keyway.engine.Root;
import dev.keyway.engine.StageNode;
import dev.keyway.engine.exchange.Exchange;
import dev.keyway.engine.exchange.ExchangeMode;
import dev.keyway.engine.exchange.ShuffleBlock;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.TupleTag;
import org.jspecify.annotations.Nullable;

/**
 * Gives each DoFn as few outputs as can be. Flink streams a single output into the next shuffle,
 * but with several it first writes all the DoFn's elements to disk, and reads them for each.
 */
final class OutputTags {
  /** All of a DoFn's broadcasts share one view too, since each view costs start-up time. */
  static final TupleTag<KV<Integer, ShuffleBlock>> BROADCASTS = new TupleTag<>("broadcasts");

  private final Graph graph;
  private final Set<Integer> broadcasts;
  private final boolean isInline;

  OutputTags(Graph graph) {
    this.graph = graph;
    broadcasts = graph.broadcasts();
    isInline = graph.workers().exchangeMode() == ExchangeMode.INLINE;
  }

  /** Exchanges that the same roots read share a tag, as the two sides of a join do. */
  TupleTag<KV<Integer, ShuffleBlock>> of(Exchange exchange) {
    if (broadcasts.contains(exchange.id())) {
      return BROADCASTS;
    }
    List<Integer> readers = isInline ? graph.readersOf(exchange) : List.of();
    return new TupleTag<>(readers.isEmpty() ? "exchange " + exchange.id() : "to " + readers);
  }

  /** The tag of each exchange that some roots write, by its id. */
  Map<Integer, TupleTag<KV<Integer, ShuffleBlock>>> byExchange(List<Integer> roots) {
    Map<Integer, TupleTag<KV<Integer, ShuffleBlock>>> tags = new TreeMap<>();
    written(roots).forEach(exchange -> tags.put(exchange.id(), of(exchange)));
    return tags;
  }

  private List<Exchange> written(List<Integer> roots) {
    return roots.stream()
        .flatMap(root -> graph.fused(root).stream())
        .map(StageNode::stage)
        .filter(ExchangeStage.class::isInstance)
        .map(stage -> ((ExchangeStage) requireNonNull(stage)).exchange())
        .toList();
  }

  /** References are read by a DoFn of their own, or their side input would be a second output. */
  boolean canShare(int root, int other) {
    return !isInline || onlyBroadcasts(root) == onlyBroadcasts(other);
  }

  private boolean onlyBroadcasts(int root) {
    return Set.copyOf(byExchange(List.of(root)).values()).equals(Set.of(BROADCASTS));
  }

  /** An exchange that can take the tasks' results along, if they write only to one shuffle. */
  @Nullable Integer carrier(List<Integer> roots) {
    List<Exchange> exchanges = written(roots);
    if (exchanges.stream().map(this::of).distinct().count() != 1) {
      return null;
    }
    List<Integer> readers = graph.readersOf(exchanges.get(0));
    return readers.size() == 1 && graph.roots().get(readers.get(0)) instanceof Root.Shuffled
        ? exchanges.get(0).id()
        : null;
  }
}
