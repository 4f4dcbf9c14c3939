package dev.keyway.engine.exchange;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Column;
import dev.keyway.engine.manifest.StepCounts;
import dev.keyway.io.Size;
import dev.keyway.match.hash.Grouping;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Divides one task's rows among the buckets of an {@link Exchange}, and emits them as blocks. */
public abstract sealed class ExchangeSink implements Closeable permits SpillFileSink, InlineSink {
  /** The most that waits, in all buckets together, to fill a batch. */
  private static final int BUFFERED_BYTES = 8 << 20;

  final Exchange exchange;
  private final Bucket[] buckets;

  /** One bucket's rows: those that wait to fill a batch, and the size of its next block. */
  private final class Bucket {
    final BatchBuilder waiting = new BatchBuilder(exchange.schema());
    Size size = new Size(0, 0);
    long firstOrigin = Long.MAX_VALUE;
  }

  ExchangeSink(Exchange exchange) {
    this.exchange = exchange;
    buckets = new Bucket[exchange.buckets()];
    Arrays.setAll(buckets, number -> new Bucket());
  }

  public final void add(Batch batch) throws IOException {
    if (buckets.length == 1) {
      write(0, batch);
      return;
    }
    int[] starts = new int[buckets.length + 1];
    Batch sorted = batch.gather(Grouping.sort(bucketsOf(batch), starts), batch.size());
    for (int number = 0; number < buckets.length; number++) {
      if (starts[number] == starts[number + 1]) {
        continue;
      }
      BatchBuilder waiting = buckets[number].waiting;
      waiting.appendRange(sorted, starts[number], starts[number + 1]);
      if (waiting.size() >= Batch.ROWS || waiting.byteSize() >= BUFFERED_BYTES / buckets.length) {
        write(number, waiting.build());
      }
    }
  }

  private int[] bucketsOf(Batch batch) {
    int[] numbers = new int[batch.size()];
    if (exchange.keys() == null) {
      Column chosen = batch.column(batch.width() - 1);
      Arrays.setAll(numbers, row -> (int) chosen.getLong(row));
      return numbers;
    }
    Column keys = exchange.encodeKeys(batch);
    for (int row = 0; row < numbers.length; row++) {
      numbers[row] = Exchange.bucket(batch, keys, row, buckets.length);
    }
    return numbers;
  }

  /** Adds a batch to a bucket's next block. */
  void write(int number, Batch batch) throws IOException {
    if (batch.size() > 0) {
      Bucket bucket = buckets[number];
      bucket.size = bucket.size.plus(new Size(batch.size(), batch.byteSize()));
      bucket.firstOrigin = Math.min(bucket.firstOrigin, batch.origin(0));
      store(number, batch);
    }
  }

  /** Emits the last blocks, and with them the task's counts. */
  public final void finish(StepCounts counts) throws IOException {
    List<ShuffleBlock> blocks = new ArrayList<>();
    for (int number = 0; number < buckets.length; number++) {
      write(number, buckets[number].waiting.build());
      // Bucket 0 always goes, so that what follows a shuffle runs even when there are no rows.
      if (number == 0 || pendingSize(number).rows() > 0) {
        blocks.add(takeBlock(number, number == 0 ? counts : new StepCounts()));
      }
    }
    emitLast(blocks);
  }

  /** The size of a bucket's next block so far. */
  final Size pendingSize(int number) {
    return buckets[number].size;
  }

  /** Ends a bucket's block. */
  final ShuffleBlock takeBlock(int number, StepCounts counts) {
    Bucket bucket = buckets[number];
    ShuffleBlock block =
        new ShuffleBlock(
            exchange.id(), number, takeContent(number), bucket.size, bucket.firstOrigin, counts);
    bucket.size = new Size(0, 0);
    bucket.firstOrigin = Long.MAX_VALUE;
    return block;
  }

  abstract void store(int bucket, Batch batch) throws IOException;

  /** The batches that a bucket has stored since the last call. */
  abstract BlockContent takeContent(int bucket);

  abstract void emitLast(List<ShuffleBlock> blocks) throws IOException;
}
