package dev.keyway.engine.beam;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.io.BoundedSource;
import org.apache.beam.sdk.io.Read;
import org.apache.beam.sdk.options.PipelineOptions;

/**
 * A range of numbers that splits into one source for each, so that a runner hands them out one by
 * one, with no shuffle.
 */
final class SplitIndexSource extends BoundedSource<Integer> {
  private static final long serialVersionUID = 1L;

  private final int from;
  private final int to;

  /** Reads the numbers from 0. */
  static Read.Bounded<Integer> read(int count) {
    return Read.from(new SplitIndexSource(0, count));
  }

  private SplitIndexSource(int from, int to) {
    this.from = from;
    this.to = to;
  }

  @Override
  public List<SplitIndexSource> split(long desiredBundleSizeBytes, PipelineOptions options) {
    return IntStream.range(from, to)
        .mapToObj(number -> new SplitIndexSource(number, number + 1))
        .toList();
  }

  @Override
  public long getEstimatedSizeBytes(PipelineOptions options) {
    return (long) to - from;
  }

  @Override
  public Coder<Integer> getOutputCoder() {
    return VarIntCoder.of();
  }

  @Override
  public BoundedReader<Integer> createReader(PipelineOptions options) {
    return new BoundedReader<>() {
      private int current = from;

      @Override
      public boolean start() {
        return current < to;
      }

      @Override
      public boolean advance() {
        return ++current < to;
      }

      @Override
      public Integer getCurrent() {
        return current;
      }

      @Override
      public BoundedSource<Integer> getCurrentSource() {
        return SplitIndexSource.this;
      }

      @Override
      public void close() {}
    };
  }
}
