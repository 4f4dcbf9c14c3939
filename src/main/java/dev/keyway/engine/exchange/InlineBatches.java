package dev.keyway.engine.exchange;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchCodec;
import dev.keyway.data.ByteBuilder;
import dev.keyway.data.Schema;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/**
 * Batches that travel inside their block. They are encoded only when asked, so a runner that fuses
 * two DoFns hands them over as they are.
 */
final class InlineBatches implements BlockContent {
  /** Batches until they are encoded, and then a {@code byte[]} for each. */
  private volatile List<?> items;

  InlineBatches(List<?> items) {
    this.items = List.copyOf(items);
  }

  /** Each batch as bytes. Lets go of the batches, which may share arrays with much else. */
  List<byte[]> encode() {
    ByteBuilder frame = new ByteBuilder(0);
    List<byte[]> encoded =
        items.stream()
            .map(item -> item instanceof Batch batch ? bytes(batch, frame) : (byte[]) item)
            .toList();
    items = encoded;
    return encoded;
  }

  private static byte[] bytes(Batch batch, ByteBuilder frame) {
    frame.resize(0);
    BatchCodec.encode(batch, frame);
    return frame.toArray();
  }

  @Override
  public void forEach(Schema schema, Consumer<Batch> consumer) throws IOException {
    for (Object item : items) {
      consumer.accept(
          item instanceof Batch batch
              ? batch
              : requireNonNull(BatchCodec.read(new ByteArrayInputStream((byte[]) item), schema)));
    }
  }
}
