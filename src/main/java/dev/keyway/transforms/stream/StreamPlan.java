package dev.keyway.transforms.stream;

import dev.keyway.engine.RowErrors;
import dev.keyway.engine.Step;
import dev.keyway.lookup.StreamJoin;
import dev.keyway.transforms.row.RowLayout;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * All that the workers know of one lookup on a stream.
 *
 * @param id unique to this use of the lookup; a JVM's DoFns share their reference under it
 * @param reference null if every row is looked up in the database
 */
public record StreamPlan(
    String id,
    Step step,
    StreamJoin join,
    @Nullable StreamReference reference,
    StreamSettings settings,
    RowLayout input,
    RowLayout matched,
    StreamMetrics metrics)
    implements Serializable {
  RowLayout errors() {
    return input.widen(RowErrors.schema(input.columns()));
  }

  /** Whether a row that misses in memory needs more than can be done at once. */
  boolean defersMisses() {
    return join.inserts() || settings.missingWait() != null;
  }
}
