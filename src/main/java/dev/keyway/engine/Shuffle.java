package dev.keyway.engine;

import dev.keyway.engine.exchange.BlockContent;
import dev.keyway.engine.exchange.BlockLists;
import dev.keyway.engine.exchange.Exchange;
import dev.keyway.engine.exchange.ExchangeSource;
import dev.keyway.engine.exchange.ShuffleBlock;
import dev.keyway.engine.manifest.TaskResult;
import dev.keyway.match.Keys;
import dev.keyway.spill.HeapBudget;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Brings the blocks of each bucket together, from one exchange or from the two sides of a cogroup.
 *
 * @param probe the second side of a cogroup, or null
 * @param isSingle whether all buckets go to one task
 */
public record Shuffle(Exchange build, @Nullable Exchange probe, boolean isSingle, BucketStage stage)
    implements Serializable {

  /** The blocks under one key of the shuffle. */
  public record Group(List<ShuffleBlock> build, List<ShuffleBlock> probe) {}

  public List<Exchange> exchanges() {
    return probe == null ? List.of(build) : List.of(build, probe);
  }

  /** Whether it pairs two sides by key, and not by numbers that a stage has chosen. */
  boolean isJoin() {
    return probe != null && build.keys() != null;
  }

  /** The work for one group: a task for each of its buckets, unless one is to take them all. */
  public Stream<Work> works(int root, Group group) {
    if (isSingle) {
      return Stream.of(new BucketWork(root, this, group));
    }
    Map<Integer, List<ShuffleBlock>> first = BlockLists.byBucket(group.build());
    Map<Integer, List<ShuffleBlock>> second = BlockLists.byBucket(group.probe());
    return Stream.concat(first.keySet().stream(), second.keySet().stream())
        .distinct()
        .sorted()
        .map(
            bucket ->
                new Group(
                    first.getOrDefault(bucket, List.of()), second.getOrDefault(bucket, List.of())))
        .map(bucket -> new BucketWork(root, this, bucket));
  }

  /** Gives one bucket to the stage. One that was sized too small is read in several passes. */
  private record BucketWork(int root, Shuffle shuffle, Group group) implements Work {
    @Override
    public long order() {
      return (shuffle.probe == null ? group.build() : group.probe())
          .stream().mapToLong(ShuffleBlock::firstOrigin).min().orElse(Long.MAX_VALUE);
    }

    @Override
    public List<TaskResult> earlierResults() {
      List<TaskResult> results = new ArrayList<>();
      for (ShuffleBlock block :
          Stream.concat(group.build().stream(), group.probe().stream()).toList()) {
        if (block.content() instanceof BlockContent.Finished finished) {
          results.add(finished.result());
        }
      }
      return results;
    }

    @Override
    public void run(Context context) throws IOException {
      if (shuffle.isJoin()) {
        context.task().taskResult().noteJoined();
      }
      ExchangeSource build = new ExchangeSource(shuffle.build, group.build());
      ExchangeSource probe =
          new ExchangeSource(
              Objects.requireNonNullElse(shuffle.probe, shuffle.build), group.probe());
      Keys keys = shuffle.build.keys();
      boolean isDivisible = !shuffle.isSingle && keys != null && keys.positions().length > 0;
      int passes =
          isDivisible
              ? (int) (ExchangeSource.heapNeeded(build.size()) / HeapBudget.BUCKET.bytes()) + 1
              : 1;
      for (int pass = 0; pass < passes; pass++) {
        shuffle.stage.process(build.share(pass, passes), probe.share(pass, passes), context);
      }
    }
  }
}
