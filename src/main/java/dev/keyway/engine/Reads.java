package dev.keyway.engine;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Origins;
import dev.keyway.io.Split;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The read tasks of a graph. A root's depth is how many rounds of other tasks must end before its
 * own can start.
 */
public final class Reads {
  /** Fewer splits than these may be of very different sizes, and are best dealt out one by one. */
  private static final int LEAST_SPLITS_A_TASK = 4;

  private static final int MOST_SPLITS_A_TASK = 24;

  private final Graph graph;
  private final List<String> places = new ArrayList<>();
  private final Map<Integer, Integer> depths = new HashMap<>();
  private final Map<Integer, List<Work>> worksByDepth = new HashMap<>();
  private int turns;

  /** Splits every source. */
  public Reads(Graph graph) {
    this.graph = graph;
    graph
        .roots()
        .forEach(
            (id, root) -> {
              if (root instanceof Root.Read read) {
                worksByDepth
                    .computeIfAbsent(depth(id), depth -> new ArrayList<>())
                    .addAll(divide(id, read));
              }
            });
  }

  private List<Work> divide(int id, Root.Read read) {
    int first = places.size();
    List<Split> splits = split(id, read);
    int tasks = Math.max(1, countTasks(id, splits.size()));
    List<Work> works = new ArrayList<>();
    for (long task = 0; task < tasks; task++) {
      int from = (int) (splits.size() * task / tasks);
      int to = (int) (splits.size() * (task + 1) / tasks);
      List<Split> own = List.copyOf(splits.subList(from, to));
      works.add(new ReadWork(id, turns++, first + from, own, read.showsProgress()));
    }
    return works;
  }

  /**
   * Rows that go straight to a sink are read a split at a time, so that they are published soon.
   * For a shuffle, longer tasks are quicker: they reduce more rows to one, and fill their blocks.
   */
  private int countTasks(int id, int splits) {
    int threads = graph.workers().parallelism();
    boolean hasSink = graph.fused(id).stream().anyMatch(node -> node.stage() instanceof SinkStage);
    return hasSink || splits < threads * LEAST_SPLITS_A_TASK
        ? splits
        : threads * (splits / (threads * MOST_SPLITS_A_TASK) + 1);
  }

  private List<Split> split(int id, Root.Read read) {
    try {
      List<Split> splits = read.source().splits(read.columns(), graph.workers().parallelism());
      if (places.size() + splits.size() > Origins.MOST_SPLITS) {
        throw KeywayException.invalid(
            "one pipeline reads at most "
                + Origins.MOST_SPLITS
                + " files and parts of files; load them in several runs");
      }
      splits.forEach(split -> places.add(split.place()));
      return splits;
    } catch (KeywayException e) {
      throw e.in(graph.fused(id).get(0).step().label());
    }
  }

  public int depth(int root) {
    Integer depth = depths.get(root);
    if (depth == null) {
      depth = graph.prerequisites(root).stream().mapToInt(this::depth).max().orElse(-1) + 1;
      depths.put(root, depth);
    }
    return depth;
  }

  /** The tasks of all the sources that are as deep as a root. */
  public List<Work> beside(int root) {
    return worksByDepth.getOrDefault(depth(root), List.of());
  }

  /** What a message calls each split, by its number. */
  public List<String> places() {
    return List.copyOf(places);
  }
}
