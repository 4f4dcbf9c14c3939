package dev.keyway.transforms.row;

import dev.keyway.data.Batch;
import java.util.function.BiConsumer;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Instant;

/** Turns batches into Beam rows, each with its own timestamp. For one thread. */
public final class RowEmitter {
  /** Few enough to be in the processor's cache still when the next transform reads them. */
  private static final int ROWS_AT_ONCE = 128;

  private final RowLayout layout;
  private final FieldCodec.Reader[] readers;

  public RowEmitter(RowLayout layout) {
    this.layout = layout;
    readers = layout.readers();
  }

  public void emit(Batch batch, BiConsumer<Row, Instant> output) {
    for (int from = 0; from < batch.size(); from += ROWS_AT_ONCE) {
      int to = Math.min(batch.size(), from + ROWS_AT_ONCE);
      int next = from;
      for (Row row : layout.read(batch, from, to, readers)) {
        output.accept(row, Instant.ofEpochMilli(layout.timestamp(batch, next++)));
      }
    }
  }
}
