package dev.keyway.engine.exchange;

import dev.keyway.data.Batch;
import dev.keyway.engine.manifest.StepCounts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Emits a task's batches inside blocks, each as soon as it is full. */
public final class InlineSink extends ExchangeSink {
  /** A runner sorts whole elements, in buffers of a few megabytes. */
  private static final int BLOCK_BYTES = 512 << 10;

  /** The most that waits, in all buckets together, to fill a block. */
  private static final int PENDING_BYTES = 32 << 20;

  private final @Nullable ExchangeSample sample;
  private final Consumer<ShuffleBlock> output;
  private final List<List<Batch>> pending;

  /** {@code sample} takes a copy of the first rows, if the launcher may want to look at them. */
  public InlineSink(
      Exchange exchange, @Nullable ExchangeSample sample, Consumer<ShuffleBlock> output) {
    super(exchange);
    this.sample = sample;
    this.output = output;
    pending = Stream.<List<Batch>>generate(ArrayList::new).limit(exchange.buckets()).toList();
  }

  @Override
  void write(int bucket, Batch batch) throws IOException {
    if (exchange.isExit() || batch.size() < 2 || batch.byteSize() <= 2 * BLOCK_BYTES) {
      super.write(bucket, batch);
    } else {
      write(bucket, batch.slice(0, batch.size() / 2));
      write(bucket, batch.slice(batch.size() / 2, batch.size()));
    }
  }

  @Override
  void store(int bucket, Batch batch) {
    if (sample != null) {
      sample.add(batch);
    }
    pending.get(bucket).add(batch);
    if (pendingSize(bucket).bytes() >= Math.min(BLOCK_BYTES, PENDING_BYTES / pending.size())) {
      output.accept(takeBlock(bucket, new StepCounts()));
    }
  }

  @Override
  BlockContent takeContent(int bucket) {
    InlineBatches content = new InlineBatches(pending.get(bucket));
    pending.get(bucket).clear();
    if (!exchange.isExit()) {
      content.encode();
    }
    return content;
  }

  @Override
  void emitLast(List<ShuffleBlock> blocks) throws IOException {
    if (sample != null) {
      sample.stage(exchange);
    }
    blocks.forEach(output);
  }

  @Override
  public void close() {}
}
