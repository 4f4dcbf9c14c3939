package dev.keyway.engine.exchange;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchCodec;
import dev.keyway.data.Schema;
import dev.keyway.engine.manifest.TaskResult;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Where the batches of a {@link ShuffleBlock} are. */
public sealed interface BlockContent
    permits InlineBatches,
        BlockContent.InFile,
        BlockContent.Spilled,
        BlockContent.Listed,
        BlockContent.Finished {

  /** Reads the batches, which can be done any number of times. */
  void forEach(Schema schema, Consumer<Batch> consumer) throws IOException;

  /** In the spill file of the task that wrote them, each at one of the offsets. */
  record InFile(String path, long[] offsets) implements BlockContent {
    @Override
    public void forEach(Schema schema, Consumer<Batch> consumer) throws IOException {
      try (FileChannel file = FileChannel.open(Path.of(path))) {
        new Spilled(file, offsets).forEach(schema, consumer);
      }
    }
  }

  /** In an open file of the task that received them. Such a block goes no further. */
  record Spilled(FileChannel file, long[] offsets) implements BlockContent {
    @Override
    public void forEach(Schema schema, Consumer<Batch> consumer) throws IOException {
      for (long offset : offsets) {
        consumer.accept(
            requireNonNull(
                BatchCodec.read(Channels.newInputStream(file.position(offset)), schema)));
      }
    }
  }

  /** No batches, but the result of a task that has succeeded. */
  record Finished(TaskResult result) implements BlockContent {
    @Override
    public void forEach(Schema schema, Consumer<Batch> consumer) {}
  }

  /** In other blocks, which a file lists from an offset on: see {@link BlockLists}. */
  record Listed(String path, long offset) implements BlockContent {
    @Override
    public void forEach(Schema schema, Consumer<Batch> consumer) throws IOException {
      for (ShuffleBlock block : BlockLists.read(this)) {
        block.forEach(schema, consumer);
      }
    }
  }
}
