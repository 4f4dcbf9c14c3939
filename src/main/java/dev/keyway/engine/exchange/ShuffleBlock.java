package dev.keyway.engine.exchange;

import dev.keyway.data.Batch;
import dev.keyway.data.Schema;
import dev.keyway.engine.manifest.StepCounts;
import dev.keyway.engine.manifest.TaskResult;
import dev.keyway.io.Size;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/**
 * Batches that one task gave one bucket of an exchange. It is the element that Beam shuffles or
 * broadcasts.
 *
 * @param bucket for a {@link BlockContent.Listed} block, the number of a range of buckets
 * @param counts the task's counts for the exchange's step; empty but in its last block of bucket 0
 */
public record ShuffleBlock(
    int exchange,
    int bucket,
    BlockContent content,
    Size size,
    long firstOrigin,
    StepCounts counts) {

  /** A block that holds some batches, each of which must have rows. */
  public static ShuffleBlock of(List<Batch> batches) {
    InlineBatches content = new InlineBatches(batches);
    content.encode();
    return new ShuffleBlock(
        0,
        0,
        content,
        batches.stream()
            .map(batch -> new Size(batch.size(), batch.byteSize()))
            .reduce(Size::plus)
            .orElseThrow(),
        batches.get(0).origin(0),
        new StepCounts());
  }

  /** A block without rows, whose result the task that takes bucket 0 passes on. */
  public static ShuffleBlock finished(int exchange, TaskResult result) {
    return new ShuffleBlock(
        exchange,
        0,
        new BlockContent.Finished(result),
        new Size(0, 0),
        Long.MAX_VALUE,
        new StepCounts());
  }

  public void forEach(Schema schema, Consumer<Batch> consumer) throws IOException {
    content.forEach(schema, consumer);
  }

  ShuffleBlock withContent(BlockContent moved) {
    return new ShuffleBlock(exchange, bucket, moved, size, firstOrigin, counts);
  }
}
