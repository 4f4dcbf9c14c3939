package dev.keyway.engine.exchange;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Schema;
import dev.keyway.engine.manifest.Workspace;
import dev.keyway.io.Part;
import dev.keyway.match.Keys;
import java.io.IOException;
import java.io.Serializable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Where a flow's rows leave their DoFn, divided into buckets by key. An {@link ExchangeSink} writes
 * them, and later tasks read them from an {@link ExchangeSource}.
 *
 * @param keys null if no bucket is to be divided further; where there are several, each row's last
 *     column then holds the number of its bucket
 * @param isExit whether the rows leave the graph, for a DoFn that may well be fused with theirs
 */
public record Exchange(int id, Schema schema, @Nullable Keys keys, int buckets, boolean isExit)
    implements Serializable {

  /** Unreadable keys count as NULL here; the stage that uses the rows rejects them. */
  Column encodeKeys(Batch batch) {
    return requireNonNull(keys).encode(batch, (row, problem) -> {});
  }

  /** Rows whose key is NULL meet no others, so they are spread by their origins. */
  static int bucket(Batch batch, Column keys, int row, int buckets) {
    return keys.isNull(row)
        ? Keys.bucket(batch.origin(row), buckets)
        : Keys.bucket(keys, row, buckets);
  }

  /** What the names of this exchange's files begin with. */
  String filePrefix() {
    return "exchange-" + id + "-";
  }

  /**
   * Reads, in the launcher, what a job has left of these rows: its spill files, or else their
   * {@link ExchangeSample}. Retried tasks may repeat rows, so it serves for diagnosis only.
   */
  public void scan(Workspace workspace, Consumer<Batch> consumer) throws IOException {
    for (String path : workspace.list(filePrefix())) {
      new Part(path, 0, 0).forEachBatch(schema, consumer);
    }
  }
}
