package dev.keyway.engine.exchange;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchCodec;
import dev.keyway.data.ByteBuilder;
import dev.keyway.data.Schema;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * The batches inside a block. They are encoded only when asked or serialized, so a runner that
 * fuses two DoFns hands them over as they are.
 */
final class InlineBatches implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Batches until they are encoded, and then a {@code byte[]} for each. */
  private volatile List<?> items;

  InlineBatches(List<?> items) {
    this.items = List.copyOf(items);
  }

  /** Lets go of the batches, which may share their bytes with much that is not needed. */
  InlineBatches encode() {
    ByteBuilder frame = new ByteBuilder(0);
    items =
        items.stream()
            .map(item -> item instanceof Batch batch ? bytes(batch, frame) : item)
            .toList();
    return this;
  }

  private static byte[] bytes(Batch batch, ByteBuilder frame) {
    frame.resize(0);
    BatchCodec.encode(batch, frame);
    return frame.toArray();
  }

  void forEach(Schema schema, Consumer<Batch> consumer) throws IOException {
    for (Object item : items) {
      consumer.accept(
          item instanceof Batch batch
              ? batch
              : requireNonNull(BatchCodec.read(new ByteArrayInputStream((byte[]) item), schema)));
    }
  }

  void write(DataOutput out) throws IOException {
    List<?> encoded = encode().items;
    out.writeInt(encoded.size());
    for (Object item : encoded) {
      out.writeInt(((byte[]) item).length);
      out.write((byte[]) item);
    }
  }

  static InlineBatches read(DataInput in) throws IOException {
    List<byte[]> encoded = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      byte[] item = new byte[in.readInt()];
      in.readFully(item);
      encoded.add(item);
    }
    return new InlineBatches(encoded);
  }

  private void writeObject(ObjectOutputStream out) throws IOException {
    encode();
    out.defaultWriteObject();
  }
}
