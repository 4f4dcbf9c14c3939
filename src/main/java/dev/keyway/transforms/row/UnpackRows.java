package dev.keyway.transforms.row;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Batch;
import dev.keyway.engine.exchange.ShuffleBlock;
import java.io.IOException;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/** Turns blocks into rows, each at its own time, which is never before the block's. */
final class UnpackRows extends DoFn<KV<Integer, ShuffleBlock>, Row> {
  private static final long serialVersionUID = 1L;

  /** Few enough to be in the processor's cache still when the next transform reads them. */
  private static final int ROWS_AT_ONCE = 128;

  private final RowLayout layout;
  private transient FieldCodec.Reader @Nullable [] readers;

  UnpackRows(RowLayout layout) {
    this.layout = layout;
  }

  @Setup
  public void setUp() {
    readers = layout.readers();
  }

  @ProcessElement
  public void process(ProcessContext context) throws IOException {
    context.element().getValue().forEach(layout.columns(), batch -> output(batch, context));
  }

  private void output(Batch batch, ProcessContext context) {
    for (int from = 0; from < batch.size(); from += ROWS_AT_ONCE) {
      int to = Math.min(batch.size(), from + ROWS_AT_ONCE);
      int next = from;
      for (Row row : layout.read(batch, from, to, requireNonNull(readers))) {
        context.outputWithTimestamp(row, Instant.ofEpochMilli(layout.timestamp(batch, next++)));
      }
    }
  }
}
