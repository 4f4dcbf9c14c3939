package dev.keyway.engine.exchange;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchCodec;
import dev.keyway.data.ByteBuilder;
import dev.keyway.engine.manifest.Workspace;
import dev.keyway.io.Storage;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A copy of the first rows that a task sends through Beam. The launcher never sees a shuffle or a
 * side input, so it searches these for near misses of the keys that a lookup did not find.
 */
public final class ExchangeSample {
  /** How much of one exchange all the tasks of a worker copy. */
  public static final long BYTES_A_WORKER = 8 << 20;

  private final Workspace workspace;
  private final AtomicLong bytesLeft;
  private final ByteBuilder encoded = new ByteBuilder(0);

  /** The tasks of a worker share {@code bytesLeft}. */
  public ExchangeSample(Workspace workspace, AtomicLong bytesLeft) {
    this.workspace = workspace;
    this.bytesLeft = bytesLeft;
  }

  void add(Batch batch) {
    if (bytesLeft.get() > 0) {
      int before = encoded.size();
      BatchCodec.encode(batch, encoded);
      bytesLeft.addAndGet(before - encoded.size());
    }
  }

  void stage(Exchange exchange) throws IOException {
    if (encoded.size() > 0) {
      // Each file also counts, so that a reference in thousands of files gives few of them.
      bytesLeft.addAndGet(-BYTES_A_WORKER / 64);
      try (OutputStream out = Storage.create(workspace.newPath(exchange.filePrefix()))) {
        encoded.drainTo(out);
      }
    }
  }
}
