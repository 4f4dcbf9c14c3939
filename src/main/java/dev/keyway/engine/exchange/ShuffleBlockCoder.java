package dev.keyway.engine.exchange;

import dev.keyway.engine.manifest.StepCounts;
import dev.keyway.io.Size;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Objects;
import org.apache.beam.sdk.coders.CustomCoder;

/** Blocks as plain bytes. Runners copy them often, and Java serialization is slow to start. */
public final class ShuffleBlockCoder extends CustomCoder<ShuffleBlock> {
  private static final long serialVersionUID = 1L;

  @Override
  public void encode(ShuffleBlock block, OutputStream stream) throws IOException {
    DataOutputStream out = new DataOutputStream(stream);
    out.writeInt(block.exchange());
    out.writeInt(block.bucket());
    out.writeBoolean(block.isList());
    out.writeUTF(Objects.requireNonNullElse(block.path(), ""));
    out.writeInt(block.offsets().length);
    for (long offset : block.offsets()) {
      out.writeLong(offset);
    }
    block.inline().write(out);
    out.writeLong(block.size().rows());
    out.writeLong(block.size().bytes());
    out.writeLong(block.firstOrigin());
    block.counts().write(out);
  }

  @Override
  public ShuffleBlock decode(InputStream stream) throws IOException {
    DataInputStream in = new DataInputStream(stream);
    int exchange = in.readInt();
    int bucket = in.readInt();
    boolean isList = in.readBoolean();
    String path = in.readUTF();
    long[] offsets = new long[in.readInt()];
    for (int i = 0; i < offsets.length; i++) {
      offsets[i] = in.readLong();
    }
    return new ShuffleBlock(
        exchange,
        bucket,
        isList,
        path.isEmpty() ? null : path,
        offsets,
        InlineBatches.read(in),
        new Size(in.readLong(), in.readLong()),
        in.readLong(),
        StepCounts.read(in));
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof ShuffleBlockCoder;
  }

  @Override
  public int hashCode() {
    return ShuffleBlockCoder.class.getName().hashCode();
  }
}
