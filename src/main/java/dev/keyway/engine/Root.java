package dev.keyway.engine;

import dev.keyway.data.Schema;
import dev.keyway.engine.exchange.Exchange;
import dev.keyway.engine.exchange.ShuffleBlock;
import dev.keyway.io.Source;
import java.util.List;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;

/** Where rows enter a DoFn. */
public sealed interface Root {
  /** The spools that must be written before it can run. */
  default List<Exchange> exchanges() {
    return List.of();
  }

  /** The splits of a source. */
  record Read(Source source, int[] columns, boolean showsProgress) implements Root {}

  /** The buckets of a shuffle. */
  record Shuffled(Shuffle shuffle) implements Root {
    @Override
    public List<Exchange> exchanges() {
      return shuffle.exchanges();
    }
  }

  /** The blocks of an exchange, as they were written. */
  record Resumed(Exchange exchange) implements Root {
    @Override
    public List<Exchange> exchanges() {
      return List.of(exchange);
    }
  }

  /** Blocks from a caller's own transforms, with the schema of each key. */
  record Given(PCollection<KV<Integer, ShuffleBlock>> blocks, List<Schema> schemas)
      implements Root {}
}
