package dev.keyway.transforms.stream;

import dev.keyway.engine.exchange.ShuffleBlock;
import java.io.Serializable;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollectionView;

/** Where a worker gets a reference that it holds in memory. */
public sealed interface StreamReference extends Serializable {
  /** A file, a table or a query, which each worker reads again and again. */
  record Reloaded(String name, SourceLoader loader) implements StreamReference {}

  /** A bounded PCollection, which never changes. */
  record SideInput(PCollectionView<Iterable<KV<Integer, ShuffleBlock>>> view)
      implements StreamReference {}
}
