package dev.keyway.engine.exchange;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Schema;
import dev.keyway.engine.Context;
import dev.keyway.engine.Stage;
import dev.keyway.engine.manifest.Workspace;
import dev.keyway.io.Part;
import dev.keyway.match.Keys;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Where a flow's rows leave their DoFn, sorted into buckets by key. It is both the handle by which
 * later stages ask for the rows and the stage that writes them.
 *
 * @param keys null for one bucket that is not meant to be divided
 * @param isExit whether the rows leave the graph, for a DoFn that may well be fused with theirs
 */
public record Exchange(int id, Schema schema, @Nullable Keys keys, int buckets, boolean isExit)
    implements Stage {
  @Override
  public Operator open(Context context) {
    return new ExchangeSink(this, context);
  }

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

  String filePrefix() {
    return "spool-" + id + "-";
  }

  /**
   * Reads what a job has spooled here, in the launcher. Retried tasks may repeat rows, so it serves
   * for diagnosis only.
   */
  public void scan(Workspace workspace, Consumer<Batch> consumer) throws IOException {
    for (String path : workspace.list(filePrefix())) {
      new Part(path, 0, 0).forEachBatch(schema, consumer);
    }
  }
}
