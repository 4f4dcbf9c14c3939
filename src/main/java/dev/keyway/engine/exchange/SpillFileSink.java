package dev.keyway.engine.exchange;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchCodec;
import dev.keyway.data.ByteBuilder;
import dev.keyway.engine.manifest.Workspace;
import dev.keyway.io.Storage;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes a task's batches to one local file, and emits their offsets when the task ends. */
public final class SpillFileSink extends ExchangeSink {
  private final Workspace workspace;
  private final int leastKeys;
  private final Consumer<ShuffleBlock> output;
  private final String path;
  private final LongArrayList[] offsets;
  private final ByteBuilder frame = new ByteBuilder(0);
  private @Nullable OutputStream file;
  private long written;

  /** {@code leastKeys} is how many keys the shuffle needs to keep every thread busy. */
  public SpillFileSink(
      Exchange exchange, Workspace workspace, int leastKeys, Consumer<ShuffleBlock> output) {
    super(exchange);
    this.workspace = workspace;
    this.leastKeys = leastKeys;
    this.output = output;
    path = workspace.newLocalPath(exchange.filePrefix());
    offsets = new LongArrayList[exchange.buckets()];
    Arrays.setAll(offsets, bucket -> new LongArrayList());
  }

  @Override
  void store(int bucket, Batch batch) throws IOException {
    if (file == null) {
      file = Storage.create(path);
    }
    offsets[bucket].add(written);
    BatchCodec.encode(batch, frame);
    written += frame.size();
    frame.drainTo(file);
  }

  @Override
  BlockContent takeContent(int bucket) {
    return offsets[bucket].isEmpty()
        ? new InlineBatches(List.of())
        : new BlockContent.InFile(path, offsets[bucket].toLongArray());
  }

  @Override
  void emitLast(List<ShuffleBlock> blocks) throws IOException {
    close();
    // A task without rows has only its block of bucket 0, which needs no list.
    (file == null ? blocks : BlockLists.write(blocks, exchange.buckets(), leastKeys, workspace))
        .forEach(output);
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }
}
