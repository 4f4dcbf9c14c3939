package dev.keyway.engine.exchange;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchCodec;
import dev.keyway.data.Schema;
import dev.keyway.engine.manifest.StepCounts;
import dev.keyway.io.Size;
import dev.keyway.io.Storage;
import java.io.IOException;
import java.io.Serializable;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The batches that one task gave one bucket of an exchange: a handle to them in a file or, where a
 * job has no workspace, the batches themselves.
 *
 * @param isList whether it stands for other blocks, as {@link BlockLists} says. Its bucket is then
 *     a range of buckets, and its one offset that of the list
 * @param offsets where each batch starts in the file
 * @param counts the task's counts for the exchange's step; empty but in bucket 0
 */
public record ShuffleBlock(
    int exchange,
    int bucket,
    boolean isList,
    @Nullable String path,
    long[] offsets,
    InlineBatches inline,
    Size size,
    long firstOrigin,
    StepCounts counts)
    implements Serializable {

  /** A block that holds some batches, each of which must have rows. */
  public static ShuffleBlock of(List<Batch> batches) {
    return new ShuffleBlock(
        0,
        0,
        false,
        null,
        new long[0],
        new InlineBatches(batches).encode(),
        batches.stream()
            .map(batch -> new Size(batch.size(), batch.byteSize()))
            .reduce(Size::plus)
            .orElseThrow(),
        batches.get(0).origin(0),
        new StepCounts());
  }

  public void forEach(Schema schema, Consumer<Batch> consumer) throws IOException {
    if (path == null) {
      inline.forEach(schema, consumer);
      return;
    }
    try (SeekableByteChannel file = (SeekableByteChannel) Storage.channel(path)) {
      for (long offset : offsets) {
        consumer.accept(
            requireNonNull(
                BatchCodec.read(Channels.newInputStream(file.position(offset)), schema)));
      }
    }
  }
}
