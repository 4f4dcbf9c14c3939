package dev.keyway.engine.exchange;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.BatchCodec;
import dev.keyway.data.ByteBuilder;
import dev.keyway.data.Column;
import dev.keyway.engine.Context;
import dev.keyway.engine.Stage;
import dev.keyway.engine.manifest.StepCounts;
import dev.keyway.engine.manifest.Workspace;
import dev.keyway.io.Size;
import dev.keyway.io.Storage;
import dev.keyway.match.Grouping;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes one task's rows of a {@link Exchange} to one file, and emits a block for each bucket. */
final class ExchangeSink implements Stage.Operator {
  private static final int BUFFERED_BYTES = 8 << 20;

  /** Without a file, the most that waits in all buckets together, and in one. */
  private static final int INLINE_BYTES = 32 << 20;

  private static final int BLOCK_BYTES = 512 << 10;

  private final Exchange exchange;
  private final Context context;
  private final @Nullable String path;
  private final Bin[] bins;
  private final ByteBuilder frame = new ByteBuilder(0);
  private @Nullable OutputStream file;
  private long written;

  /** One bucket's rows: those that wait, and where the others went. */
  private final class Bin {
    final int bucket;
    final BatchBuilder waiting = new BatchBuilder(exchange.schema());
    final LongArrayList offsets = new LongArrayList();
    final List<Batch> carried = new ArrayList<>();
    Size size = new Size(0, 0);
    long firstOrigin = Long.MAX_VALUE;

    Bin(int bucket) {
      this.bucket = bucket;
    }
  }

  ExchangeSink(Exchange exchange, Context context) {
    this.exchange = exchange;
    this.context = context;
    Workspace workspace = context.task().job().workspace();
    path = workspace == null ? null : workspace.newPath(exchange.filePrefix());
    bins = new Bin[exchange.buckets()];
    Arrays.setAll(bins, bucket -> new Bin(bucket));
  }

  @Override
  public void accept(Batch batch) throws IOException {
    if (bins.length == 1) {
      write(bins[0], batch);
      return;
    }
    int[] starts = new int[bins.length + 1];
    Batch sorted = batch.gather(Grouping.sort(buckets(batch), starts), batch.size());
    for (Bin bin : bins) {
      if (starts[bin.bucket] == starts[bin.bucket + 1]) {
        continue;
      }
      bin.waiting.appendRange(sorted, starts[bin.bucket], starts[bin.bucket + 1]);
      if (bin.waiting.size() >= Batch.ROWS
          || bin.waiting.byteSize() >= BUFFERED_BYTES / bins.length) {
        write(bin, bin.waiting.build());
      }
    }
  }

  private int[] buckets(Batch batch) {
    Column keys = exchange.encodeKeys(batch);
    int[] buckets = new int[batch.size()];
    for (int row = 0; row < buckets.length; row++) {
      buckets[row] = Exchange.bucket(batch, keys, row, bins.length);
    }
    return buckets;
  }

  private void write(Bin bin, Batch batch) throws IOException {
    if (batch.size() == 0) {
      return;
    }
    bin.offsets.add(written);
    bin.size = bin.size.plus(new Size(batch.size(), batch.byteSize()));
    bin.firstOrigin = Math.min(bin.firstOrigin, batch.origin(0));
    if (path == null) {
      bin.carried.add(batch);
      if (bin.size.bytes() >= Math.min(BLOCK_BYTES, INLINE_BYTES / bins.length)) {
        context.task().emit(take(bin, new StepCounts()));
      }
      return;
    }
    if (file == null) {
      file = Storage.create(path);
    }
    BatchCodec.encode(batch, frame);
    written += frame.size();
    frame.drainTo(file);
  }

  @Override
  public void finish() throws IOException {
    for (Bin bin : bins) {
      write(bin, bin.waiting.build());
    }
    close();
    List<ShuffleBlock> blocks = new ArrayList<>();
    for (Bin bin : bins) {
      // Bucket 0 always goes, so that what follows a shuffle runs even when there are no rows.
      if (bin.bucket == 0 || !bin.offsets.isEmpty()) {
        blocks.add(
            take(bin, bin.bucket == 0 ? context.stepCounts().countsAndMisses() : new StepCounts()));
      }
    }
    (file == null ? blocks : BlockLists.write(blocks, bins.length, context.task().job()))
        .forEach(context.task()::emit);
  }

  /** Empties a bin into a block. */
  private ShuffleBlock take(Bin bin, StepCounts counts) {
    InlineBatches inline = new InlineBatches(bin.carried);
    ShuffleBlock block =
        new ShuffleBlock(
            exchange.id(),
            bin.bucket,
            false,
            bin.offsets.isEmpty() ? null : path,
            bin.offsets.toLongArray(),
            exchange.isExit() ? inline : inline.encode(),
            bin.size,
            bin.firstOrigin,
            counts);
    bin.offsets.clear();
    bin.carried.clear();
    bin.size = new Size(0, 0);
    bin.firstOrigin = Long.MAX_VALUE;
    return block;
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }
}
