package dev.keyway.transforms.row;

import dev.keyway.engine.exchange.ShuffleBlock;
import java.io.IOException;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.Row;

/** Turns blocks into rows, each at its own time, which is never before the block's. */
final class UnpackRows extends DoFn<KV<Integer, ShuffleBlock>, Row> {
  private static final long serialVersionUID = 1L;

  private final RowLayout layout;
  private transient RowEmitter emitter;

  UnpackRows(RowLayout layout) {
    this.layout = layout;
  }

  @Setup
  public void setUp() {
    emitter = new RowEmitter(layout);
  }

  @ProcessElement
  public void process(ProcessContext context) throws IOException {
    context
        .element()
        .getValue()
        .forEach(layout.columns(), batch -> emitter.emit(batch, context::outputWithTimestamp));
  }
}
