package dev.keyway.engine.exchange;

import dev.keyway.engine.manifest.MessageCoder;
import dev.keyway.engine.manifest.StepCounts;
import dev.keyway.engine.manifest.TaskResult;
import dev.keyway.io.Size;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.coders.CustomCoder;

/** Blocks as plain bytes. Runners copy them often, and Java serialization is slow to start. */
public final class ShuffleBlockCoder extends CustomCoder<ShuffleBlock> {
  private static final long serialVersionUID = 1L;
  private static final int INLINE = 0;
  private static final int IN_FILE = 1;
  private static final int LISTED = 2;
  private static final int FINISHED = 3;
  private static final MessageCoder<TaskResult> RESULT = new MessageCoder<>(TaskResult.class);

  @Override
  public void encode(ShuffleBlock block, OutputStream stream) throws IOException {
    DataOutputStream out = new DataOutputStream(stream);
    out.writeInt(block.exchange());
    out.writeInt(block.bucket());
    write(block.content(), out);
    out.writeLong(block.size().rows());
    out.writeLong(block.size().bytes());
    out.writeLong(block.firstOrigin());
    block.counts().write(out);
  }

  private static void write(BlockContent content, DataOutputStream out) throws IOException {
    if (content instanceof InlineBatches inline) {
      List<byte[]> batches = inline.encode();
      out.writeByte(INLINE);
      out.writeInt(batches.size());
      for (byte[] batch : batches) {
        out.writeInt(batch.length);
        out.write(batch);
      }
    } else if (content instanceof BlockContent.InFile file) {
      out.writeByte(IN_FILE);
      out.writeUTF(file.path());
      out.writeInt(file.offsets().length);
      for (long offset : file.offsets()) {
        out.writeLong(offset);
      }
    } else if (content instanceof BlockContent.Listed list) {
      out.writeByte(LISTED);
      out.writeUTF(list.path());
      out.writeLong(list.offset());
    } else if (content instanceof BlockContent.Finished finished) {
      out.writeByte(FINISHED);
      RESULT.encode(finished.result(), out);
    } else {
      throw new IllegalArgumentException("a spilled block cannot leave its task");
    }
  }

  @Override
  public ShuffleBlock decode(InputStream stream) throws IOException {
    DataInputStream in = new DataInputStream(stream);
    return new ShuffleBlock(
        in.readInt(),
        in.readInt(),
        readContent(in),
        new Size(in.readLong(), in.readLong()),
        in.readLong(),
        StepCounts.read(in));
  }

  private static BlockContent readContent(DataInputStream in) throws IOException {
    return switch (in.readByte()) {
      case INLINE -> readInline(in);
      case IN_FILE -> new BlockContent.InFile(in.readUTF(), readOffsets(in));
      case FINISHED -> new BlockContent.Finished(RESULT.decode(in));
      default -> new BlockContent.Listed(in.readUTF(), in.readLong());
    };
  }

  private static InlineBatches readInline(DataInput in) throws IOException {
    List<byte[]> batches = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      byte[] batch = new byte[in.readInt()];
      in.readFully(batch);
      batches.add(batch);
    }
    return new InlineBatches(batches);
  }

  private static long[] readOffsets(DataInput in) throws IOException {
    long[] offsets = new long[in.readInt()];
    for (int i = 0; i < offsets.length; i++) {
      offsets[i] = in.readLong();
    }
    return offsets;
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
