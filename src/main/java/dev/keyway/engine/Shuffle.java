package dev.keyway.engine;

import static java.util.Objects.requireNonNull;

import dev.keyway.engine.beam.MessageCoder;
import dev.keyway.engine.exchange.BlockLists;
import dev.keyway.engine.exchange.Exchange;
import dev.keyway.engine.exchange.ExchangeSource;
import dev.keyway.engine.exchange.ShuffleBlock;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Redistribute;
import org.apache.beam.sdk.transforms.join.CoGbkResult;
import org.apache.beam.sdk.transforms.join.CoGroupByKey;
import org.apache.beam.sdk.transforms.join.KeyedPCollectionTuple;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TupleTag;
import org.jspecify.annotations.Nullable;

/**
 * Brings the blocks of each bucket together, from one exchange or from two.
 *
 * @param streamed the second side of a join, or null
 * @param isSingle whether all buckets go to one task
 */
public record Shuffle(
    Exchange held, @Nullable Exchange streamed, boolean isSingle, BucketStage stage)
    implements Serializable {
  private static final TupleTag<ShuffleBlock> HELD = new TupleTag<>("held");
  private static final TupleTag<ShuffleBlock> STREAMED = new TupleTag<>("streamed");
  private static final long SMALLEST_PIECE = 64 << 20;
  private static final int HEAP_SHARES_A_CORE = 4;

  /** The blocks of one key, or of one task. */
  public record Group(List<ShuffleBlock> held, List<ShuffleBlock> streamed)
      implements Serializable {}

  List<Exchange> exchanges() {
    return streamed == null ? List.of(held) : List.of(held, streamed);
  }

  /** The blocks of the one exchange, by key. */
  public PCollection<KV<Integer, Iterable<ShuffleBlock>>> group(
      String name, PCollection<KV<Integer, ShuffleBlock>> blocks) {
    PCollection<KV<Integer, ShuffleBlock>> keyed =
        isSingle
            ? blocks
                .apply(name + " as one", ParDo.of(new UnderOneKey()))
                .setCoder(blocks.getCoder())
            : blocks;
    return keyed.apply(name + " group", GroupByKey.create());
  }

  /** The blocks of the two exchanges, by key. */
  public PCollection<KV<Integer, CoGbkResult>> cogroup(
      String name, Function<Exchange, PCollection<KV<Integer, ShuffleBlock>>> blocks) {
    return KeyedPCollectionTuple.of(HELD, blocks.apply(held))
        .and(STREAMED, blocks.apply(requireNonNull(streamed)))
        .apply(name + " cogroup", CoGroupByKey.create());
  }

  /** Deals out the {@link #pieces} of each key, so that a hot one is shared among the workers. */
  public static PCollection<Group> spread(String name, PCollection<KV<Integer, CoGbkResult>> keys) {
    return keys.apply(name + " cut", ParDo.of(new Cut()))
        .setCoder(new MessageCoder<>(Group.class))
        .apply(name + " spread", Redistribute.arbitrarily());
  }

  /** Cuts a large streamed side into pieces that each get the whole held side. Reads it lazily. */
  public static Stream<Group> pieces(CoGbkResult key) {
    List<ShuffleBlock> held = list(key.getAll(HELD));
    long pieceBytes =
        Math.max(SMALLEST_PIECE, 2 * held.stream().mapToLong(block -> block.size().bytes()).sum());
    Iterator<ShuffleBlock> streamed = key.getAll(STREAMED).iterator();
    return Stream.iterate(
            take(streamed, pieceBytes),
            Objects::nonNull,
            last -> streamed.hasNext() ? take(streamed, pieceBytes) : null)
        .map(piece -> new Group(held, piece));
  }

  private static List<ShuffleBlock> take(Iterator<ShuffleBlock> blocks, long bytes) {
    List<ShuffleBlock> taken = new ArrayList<>();
    long left = bytes;
    while (left > 0 && blocks.hasNext()) {
      ShuffleBlock next = blocks.next();
      taken.add(next);
      left -= next.size().bytes();
    }
    return taken;
  }

  /** The work for one key of the one exchange. */
  public Stream<Work> works(int root, Iterable<ShuffleBlock> blocks) {
    return works(root, new Group(list(blocks), List.of()));
  }

  /** The work for one group: a task for each of its buckets, unless one is to take them all. */
  public Stream<Work> works(int root, Group group) {
    if (isSingle) {
      return Stream.of(work(root, group));
    }
    Map<Integer, List<ShuffleBlock>> first = BlockLists.byBucket(group.held());
    Map<Integer, List<ShuffleBlock>> second = BlockLists.byBucket(group.streamed());
    return Stream.concat(first.keySet().stream(), second.keySet().stream())
        .distinct()
        .sorted()
        .map(
            bucket ->
                new Group(
                    first.getOrDefault(bucket, List.of()), second.getOrDefault(bucket, List.of())))
        .map(bucket -> work(root, bucket));
  }

  /** A bucket that was sized too small is read in several passes. */
  private Work work(int root, Group group) {
    return new Work() {
      @Override
      public int root() {
        return root;
      }

      @Override
      public long order() {
        return (streamed == null ? group.held() : group.streamed())
            .stream().mapToLong(ShuffleBlock::firstOrigin).min().orElse(Long.MAX_VALUE);
      }

      @Override
      public void run(Context context) throws IOException {
        ExchangeSource first = new ExchangeSource(held, group.held());
        ExchangeSource second =
            new ExchangeSource(streamed == null ? held : streamed, group.streamed());
        Runtime runtime = Runtime.getRuntime();
        long budget =
            runtime.maxMemory() / ((long) HEAP_SHARES_A_CORE * runtime.availableProcessors());
        boolean isDivisible =
            !isSingle && held.keys() != null && held.keys().positions().length > 0;
        int passes = isDivisible ? (int) (ExchangeSource.heapNeeded(first.size()) / budget) + 1 : 1;
        for (int pass = 0; pass < passes; pass++) {
          stage.process(first.share(pass, passes), second.share(pass, passes), context);
        }
      }
    };
  }

  private static List<ShuffleBlock> list(Iterable<ShuffleBlock> blocks) {
    List<ShuffleBlock> list = new ArrayList<>();
    blocks.forEach(list::add);
    return list;
  }

  private static final class UnderOneKey
      extends DoFn<KV<Integer, ShuffleBlock>, KV<Integer, ShuffleBlock>> {
    private static final long serialVersionUID = 1L;

    @ProcessElement
    public void process(ProcessContext context) {
      context.output(KV.of(0, context.element().getValue()));
    }
  }

  private static final class Cut extends DoFn<KV<Integer, CoGbkResult>, Group> {
    private static final long serialVersionUID = 1L;

    @ProcessElement
    public void process(ProcessContext context) {
      pieces(context.element().getValue()).forEach(context::output);
    }
  }
}
