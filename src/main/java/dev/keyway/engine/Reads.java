package dev.keyway.engine;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Origins;
import dev.keyway.io.Split;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The read tasks of a graph, numbered by split. A root's depth is how many rounds of other tasks
 * must end before its own can start.
 */
public final class Reads {
  private final Graph graph;
  private final List<String> places = new ArrayList<>();
  private final Map<Integer, Integer> depths = new HashMap<>();
  private final Map<Integer, List<Work>> worksByDepth = new HashMap<>();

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
                    .addAll(split(id, read));
              }
            });
  }

  private List<Work> split(int id, Root.Read read) {
    List<Work> works = new ArrayList<>();
    try {
      for (Split split : read.source().splits(read.columns(), graph.workers().parallelism())) {
        if (places.size() == Origins.MOST_SPLITS) {
          throw KeywayException.invalid(
              "one pipeline reads at most "
                  + Origins.MOST_SPLITS
                  + " files and parts of files; load them in several runs");
        }
        works.add(new ReadWork(id, places.size(), split, read.showsProgress()));
        places.add(split.place());
      }
    } catch (KeywayException e) {
      throw e.in(graph.fused(id).get(0).step().label());
    }
    return works.isEmpty() ? List.of(new ReadWork(id, 0, null, false)) : works;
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
