package dev.keyway.engine.beam;

import dev.keyway.engine.Job;
import dev.keyway.engine.Shuffle;
import dev.keyway.engine.Work;
import dev.keyway.engine.exchange.Exchange;
import dev.keyway.engine.exchange.ExchangeMode;
import dev.keyway.engine.exchange.ReceivedBlocks;
import dev.keyway.engine.exchange.ShuffleBlock;
import dev.keyway.engine.exchange.ShuffleBlockCoder;
import dev.keyway.spill.HeapBudget;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CustomCoder;
import org.apache.beam.sdk.coders.ListCoder;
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

/** A {@link Shuffle} as Beam transforms: what groups its blocks, and the tasks of each group. */
record ShuffleTranslator(String name, int root, Shuffle shuffle) implements Serializable {
  private static final TupleTag<ShuffleBlock> BUILD = new TupleTag<>("build");
  private static final TupleTag<ShuffleBlock> PROBE = new TupleTag<>("probe");
  private static final long SMALLEST_PIECE = 64 << 20;

  /** Whether it has two sides of offsets, which are small enough for a CoGbkResult. */
  boolean isCoGroup(ExchangeMode mode) {
    return shuffle.probe() != null && mode == ExchangeMode.SPILL_FILES;
  }

  /**
   * Groups the blocks of all sides by key. For a join, this is how CoGroupByKey expands, less its
   * CoGbkResult: that holds 10,000 elements in lists, and needs to read a larger group twice, which
   * Flink refuses. {@link ReceivedBlocks} takes its place, so a key may have any number of rows.
   */
  TaskInput<KV<Integer, Iterable<ShuffleBlock>>> group(
      PCollection<KV<Integer, ShuffleBlock>> blocks) {
    PCollection<KV<Integer, ShuffleBlock>> keyed =
        shuffle.isSingle()
            ? blocks
                .apply(name + " as one", ParDo.of(new UnderOneKey()))
                .setCoder(blocks.getCoder())
            : blocks;
    return new TaskInput<>(keyed.apply(name + " group", GroupByKey.create()), this::runGroup);
  }

  private void runGroup(KV<Integer, Iterable<ShuffleBlock>> key, Job job, Consumer<Work> runner)
      throws IOException {
    try (ReceivedBlocks received =
        new ReceivedBlocks(job.scratch(), HeapBudget.RECEIVED_BLOCKS.bytes())) {
      for (ShuffleBlock block : key.getValue()) {
        received.add(block);
      }
      Exchange probe = shuffle.probe();
      run(
          new Shuffle.Group(
              received.of(shuffle.build()), probe == null ? List.of() : received.of(probe)),
          runner);
    }
  }

  private void run(Shuffle.Group group, Consumer<Work> runner) {
    shuffle.works(root, group).forEachOrdered(runner);
  }

  /** Pairs the offsets of two sides, and may share a hot key's probe side among the threads. */
  TaskInput<?> coGroup(
      PCollection<KV<Integer, ShuffleBlock>> build, PCollection<KV<Integer, ShuffleBlock>> probe) {
    PCollection<KV<Integer, CoGbkResult>> keys =
        KeyedPCollectionTuple.of(BUILD, build)
            .and(PROBE, probe)
            .apply(name + " cogroup", CoGroupByKey.create());
    if (!shuffle.stage().spreadsHotKeys()) {
      return new TaskInput<>(
          keys,
          (key, job, runner) ->
              run(
                  new Shuffle.Group(side(key.getValue(), BUILD), side(key.getValue(), PROBE)),
                  runner));
    }
    return new TaskInput<>(
        keys.apply(name + " cut", ParDo.of(new Cut()))
            .setCoder(new GroupCoder())
            .apply(name + " spread", Redistribute.arbitrarily()),
        (piece, job, runner) -> run(piece, runner));
  }

  private static List<ShuffleBlock> side(CoGbkResult key, TupleTag<ShuffleBlock> tag) {
    List<ShuffleBlock> blocks = new ArrayList<>();
    key.getAll(tag).forEach(blocks::add);
    return blocks;
  }

  /** Cuts a large probe side into pieces that each get the whole build side. */
  private static List<Shuffle.Group> pieces(CoGbkResult key) {
    List<ShuffleBlock> build = side(key, BUILD);
    long pieceBytes =
        Math.max(SMALLEST_PIECE, 2 * build.stream().mapToLong(block -> block.size().bytes()).sum());
    List<Shuffle.Group> pieces = new ArrayList<>();
    Iterator<ShuffleBlock> probe = key.getAll(PROBE).iterator();
    do {
      List<ShuffleBlock> piece = new ArrayList<>();
      for (long left = pieceBytes; left > 0 && probe.hasNext(); ) {
        ShuffleBlock block = probe.next();
        piece.add(block);
        left -= block.size().bytes();
      }
      pieces.add(new Shuffle.Group(build, piece));
    } while (probe.hasNext());
    return pieces;
  }

  private static final class UnderOneKey
      extends DoFn<KV<Integer, ShuffleBlock>, KV<Integer, ShuffleBlock>> {
    private static final long serialVersionUID = 1L;

    @ProcessElement
    public void process(ProcessContext context) {
      context.output(KV.of(0, context.element().getValue()));
    }
  }

  private static final class Cut extends DoFn<KV<Integer, CoGbkResult>, Shuffle.Group> {
    private static final long serialVersionUID = 1L;

    @ProcessElement
    public void process(ProcessContext context) {
      pieces(context.element().getValue()).forEach(context::output);
    }
  }

  private static final class GroupCoder extends CustomCoder<Shuffle.Group> {
    private static final long serialVersionUID = 1L;
    private static final Coder<List<ShuffleBlock>> SIDE = ListCoder.of(new ShuffleBlockCoder());

    @Override
    public void encode(Shuffle.Group group, OutputStream out) throws IOException {
      SIDE.encode(group.build(), out);
      SIDE.encode(group.probe(), out);
    }

    @Override
    public Shuffle.Group decode(InputStream in) throws IOException {
      return new Shuffle.Group(SIDE.decode(in), SIDE.decode(in));
    }
  }
}
