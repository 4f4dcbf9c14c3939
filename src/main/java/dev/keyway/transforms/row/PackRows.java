package dev.keyway.transforms.row;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.engine.exchange.ShuffleBlock;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/** Copies a bundle's rows into blocks, each at the time of its earliest row. */
public final class PackRows extends DoFn<Row, KV<Integer, ShuffleBlock>> {
  private static final long serialVersionUID = 1L;

  /** Each block is one task of the engine and one element of a shuffle, so they are large. */
  private static final int BATCHES = 8;

  /** Flink refuses to sort an element that is larger than its share of memory. */
  private static final int BYTES = 2 << 20;

  private final int key;
  private final RowLayout layout;
  private final boolean needsOrder;
  private transient @Nullable BatchBuilder rows;
  private transient @Nullable List<Batch> batches;
  private long bytes;
  private long earliest;

  /**
   * Packs rows under a key.
   *
   * @param needsOrder whether it will matter which row is first
   */
  public PackRows(int key, RowLayout layout, boolean needsOrder) {
    this.key = key;
    this.layout = layout;
    this.needsOrder = needsOrder;
  }

  @StartBundle
  public void start() {
    rows = new BatchBuilder(layout.columns());
    startBlock();
  }

  private void startBlock() {
    batches = new ArrayList<>();
    bytes = 0;
    earliest = Long.MAX_VALUE;
  }

  @ProcessElement
  public void process(ProcessContext context) {
    BatchBuilder batch = requireNonNull(rows);
    long timestamp = context.timestamp().getMillis();
    layout.write(context.element(), timestamp, batch);
    earliest = Math.min(earliest, timestamp);
    if (batch.isFull(BYTES - bytes)) {
      endBatch();
      if (requireNonNull(batches).size() == BATCHES || bytes >= BYTES) {
        context.outputWithTimestamp(block(), Instant.ofEpochMilli(earliest));
        startBlock();
      }
    }
  }

  @FinishBundle
  public void finish(FinishBundleContext context) {
    if (requireNonNull(rows).size() > 0) {
      endBatch();
    }
    if (bytes > 0) {
      context.output(block(), Instant.ofEpochMilli(earliest), GlobalWindow.INSTANCE);
    }
  }

  private void endBatch() {
    bytes += requireNonNull(rows).byteSize();
    Batch batch = rows.build();
    requireNonNull(batches).add(needsOrder ? layout.orderByContent(batch) : batch);
  }

  private KV<Integer, ShuffleBlock> block() {
    return KV.of(key, ShuffleBlock.of(requireNonNull(batches)));
  }

  /** An unfinished bundle holds the watermark at its earliest row. */
  @Override
  @SuppressWarnings("deprecation")
  public Duration getAllowedTimestampSkew() {
    return Blocks.ANY_SKEW;
  }
}
