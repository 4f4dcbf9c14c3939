package dev.keyway.engine.exchange;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Column;
import dev.keyway.data.KeywayException;
import dev.keyway.engine.manifest.StepCounts;
import dev.keyway.io.Size;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/** Spooled rows, which can be read again and again. */
public final class ExchangeSource {
  private static final int INDEX_BYTES_A_ROW = 64;

  private final Exchange exchange;
  private final List<ShuffleBlock> blocks;
  private final int share;
  private final int shares;

  public ExchangeSource(Exchange exchange, List<ShuffleBlock> blocks) {
    this(
        exchange,
        blocks.stream().sorted(Comparator.comparingLong(ShuffleBlock::firstOrigin)).toList(),
        0,
        1);
  }

  private ExchangeSource(Exchange exchange, List<ShuffleBlock> blocks, int share, int shares) {
    this.exchange = exchange;
    this.blocks = blocks;
    this.share = share;
    this.shares = shares;
  }

  /** The heap that rows take while they are loaded and indexed. */
  public static long heapNeeded(Size size) {
    return size.bytes() * 3 / 2 + size.rows() * INDEX_BYTES_A_ROW;
  }

  /** One of several shares of the keys. */
  public ExchangeSource share(int number, int count) {
    return new ExchangeSource(exchange, blocks, number, count);
  }

  /** The rows of each bucket that has any, in the buckets' order. */
  public Iterable<ExchangeSource> buckets() {
    return () ->
        BlockLists.eachBucket(blocks)
            .map(bucket -> new ExchangeSource(exchange, bucket))
            .iterator();
  }

  /** How much was spooled, over all shares. */
  public Size size() {
    return blocks.stream().map(ShuffleBlock::size).reduce(new Size(0, 0), Size::plus);
  }

  /**
   * The counts of the exchange's step, over the tasks that spooled. Complete only with bucket 0.
   */
  public StepCounts counts() {
    StepCounts sum = new StepCounts();
    blocks.stream().map(ShuffleBlock::counts).forEach(sum::add);
    return sum;
  }

  /** The rows of all buckets together must be read by {@link #buckets}. */
  public void forEach(Consumer<Batch> consumer) {
    try {
      for (ShuffleBlock block : blocks) {
        block.forEach(
            exchange.schema(), shares == 1 ? consumer : batch -> consumer.accept(ownShare(batch)));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Batch ownShare(Batch batch) {
    Column keys = exchange.encodeKeys(batch);
    return batch.filter(
        row -> Exchange.bucket(batch, keys, row, exchange.buckets() * shares) % shares == share);
  }

  /**
   * All the rows as one batch. Refuses, before the heap runs out, what a heap of this size cannot
   * index.
   */
  public Batch load(long heap) {
    long limit = heap * 7 / 10;
    checkFits(new Size(size().rows() / shares, size().bytes() / shares), limit);
    BatchBuilder all = new BatchBuilder(exchange.schema(), (int) (size().rows() / shares));
    forEach(
        batch -> {
          checkFits(new Size(all.size(), all.byteSize() * 2 / 3), limit);
          all.appendAll(batch);
        });
    return all.build();
  }

  private void checkFits(Size size, long limit) {
    if (heapNeeded(size) > limit) {
      throw KeywayException.failed(
          "%s reference rows must be in memory together, which takes about %s MB, more than the heap can spare; %sgive Java more with KEYWAY_JAVA_OPTS=-Xmx..."
              .formatted(
                  size.rows(),
                  heapNeeded(size) >> 20,
                  exchange.keys() == null
                      ? "match on an equality with strategy: cogroup, or "
                      : "match on more equalities, or "));
    }
  }
}
