package dev.keyway.transforms.stream;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.apache.beam.sdk.coders.BigEndianLongCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.StructuredCoder;
import org.apache.beam.sdk.values.Row;

/**
 * A row in a shard's state. Times are in milliseconds.
 *
 * @param deadline the processing time at which it stops waiting for its member
 */
record PendingRow(Row row, long timestamp, long deadline) {
  /** The same row, which waits no longer. */
  PendingRow overdue() {
    return new PendingRow(row, timestamp, Long.MIN_VALUE);
  }

  /** A change to these bytes needs a new version in {@link ShardSummary.VersionedCoder}. */
  static final class PendingRowCoder extends StructuredCoder<PendingRow> {
    private static final long serialVersionUID = 1L;
    private static final Coder<Long> TIME = BigEndianLongCoder.of();
    private final Coder<Row> rows;

    PendingRowCoder(Coder<Row> rows) {
      this.rows = rows;
    }

    @Override
    public void encode(PendingRow pending, OutputStream out) throws IOException {
      rows.encode(pending.row(), out);
      TIME.encode(pending.timestamp(), out);
      TIME.encode(pending.deadline(), out);
    }

    @Override
    public PendingRow decode(InputStream in) throws IOException {
      return new PendingRow(rows.decode(in), TIME.decode(in), TIME.decode(in));
    }

    @Override
    public List<Coder<Row>> getCoderArguments() {
      return List.of(rows);
    }

    @Override
    public void verifyDeterministic() throws NonDeterministicException {
      rows.verifyDeterministic();
    }
  }
}
