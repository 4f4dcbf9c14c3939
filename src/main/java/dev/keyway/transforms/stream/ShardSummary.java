package dev.keyway.transforms.stream;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.apache.beam.sdk.coders.AtomicCoder;
import org.apache.beam.sdk.coders.CoderException;

/**
 * The backlogs of one shard.
 *
 * @param arrived rows that have not been looked up yet
 * @param waiting rows that have missed, and wait for their member
 */
record ShardSummary(Backlog arrived, Backlog waiting) {
  static final ShardSummary EMPTY = new ShardSummary(Backlog.EMPTY, Backlog.EMPTY);

  boolean isEmpty() {
    return arrived.rows() == 0 && waiting.rows() == 0;
  }

  long earliest() {
    return Math.min(arrived.earliest(), waiting.earliest());
  }

  long due() {
    return Math.min(arrived.due(), waiting.due());
  }

  /** A savepoint keeps these bytes, so they begin with the version of all of a shard's state. */
  static final class VersionedCoder extends AtomicCoder<ShardSummary> {
    private static final long serialVersionUID = 1L;
    private static final int VERSION = 1;

    @Override
    public void encode(ShardSummary summary, OutputStream stream) throws IOException {
      DataOutputStream out = new DataOutputStream(stream);
      out.writeByte(VERSION);
      for (Backlog backlog : List.of(summary.arrived(), summary.waiting())) {
        out.writeInt(backlog.rows());
        out.writeLong(backlog.earliest());
        out.writeLong(backlog.due());
      }
    }

    @Override
    public ShardSummary decode(InputStream stream) throws IOException {
      DataInputStream in = new DataInputStream(stream);
      if (in.readByte() != VERSION) {
        throw new CoderException(
            "a newer Keyway wrote this lookup's state; drain the job with that version first");
      }
      return new ShardSummary(backlog(in), backlog(in));
    }

    private static Backlog backlog(DataInputStream in) throws IOException {
      return new Backlog(in.readInt(), in.readLong(), in.readLong());
    }
  }
}
