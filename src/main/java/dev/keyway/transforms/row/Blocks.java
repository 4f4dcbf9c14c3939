package dev.keyway.transforms.row;

import dev.keyway.engine.beam.BeamTranslator;
import dev.keyway.engine.exchange.ShuffleBlock;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.Impulse;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;

/**
 * A PCollection of blocks, and the transforms that move them. Each transform costs a runner
 * start-up time, so blocks of several layouts travel together, under a key for each layout.
 */
public record Blocks(PCollection<KV<Integer, ShuffleBlock>> elements) {
  /** Lets a DoFn emit at any time. Each one that uses it says why no row becomes late. */
  public static final Duration ANY_SKEW = Duration.millis(Long.MAX_VALUE);

  public static Blocks pack(String name, PCollection<Row> rows, PackRows packer) {
    return coded(rows.apply(name, ParDo.of(packer)));
  }

  /** Adds no transform for a single part. */
  public static Blocks flatten(String name, List<Blocks> parts) {
    return parts.size() == 1
        ? parts.get(0)
        : coded(
            PCollectionList.of(parts.stream().map(Blocks::elements).toList())
                .apply(name, Flatten.pCollections()));
  }

  private static Blocks coded(PCollection<KV<Integer, ShuffleBlock>> elements) {
    return new Blocks(elements.setCoder(BeamTranslator.BLOCKS));
  }

  /** Applies a DoFn that reads a side input. */
  public Blocks apply(
      String name,
      DoFn<KV<Integer, ShuffleBlock>, KV<Integer, ShuffleBlock>> fn,
      PCollectionView<?> view) {
    return coded(elements.apply(name, ParDo.of(fn).withSideInputs(view)));
  }

  /** These blocks, once some PCollections that have no elements are complete. */
  Blocks after(String name, List<PCollection<Void>> signals) {
    return signals.isEmpty()
        ? this
        : apply(
            name,
            new Pass(),
            PCollectionList.of(signals)
                .apply(name + " signals", Flatten.pCollections())
                .apply(name + " view", View.asIterable()));
  }

  /**
   * Moves shuffled blocks, which a GroupByKey has stamped with the end of the window, back to the
   * start of time. Otherwise windows downstream would drop their rows as late. An element that
   * waits for them all holds the watermark there meanwhile.
   *
   * @param firstKey the key of the first part; the others count on from it
   * @return the parts, and what holds the watermark, to be flattened together
   */
  public static List<Blocks> rewind(String name, List<Blocks> parts, int firstKey) {
    List<Blocks> rewound = new ArrayList<>();
    List<PCollectionView<?>> signals = new ArrayList<>();
    for (Blocks part : parts) {
      int key = firstKey + rewound.size();
      String label = name + " rewind " + key;
      Blocks early = coded(part.elements.apply(label, ParDo.of(new Rewind(key))));
      rewound.add(early);
      signals.add(
          coded(early.elements.apply(label + " signal", ParDo.of(new Discard<>())))
              .elements
              .apply(label + " view", View.asIterable()));
    }
    rewound.add(
        coded(
            parts
                .get(0)
                .elements
                .getPipeline()
                .apply(name + " hold", Impulse.create())
                .apply(
                    name + " release", ParDo.of(new Discard<byte[]>()).withSideInputs(signals))));
    return rewound;
  }

  private static final class Pass
      extends DoFn<KV<Integer, ShuffleBlock>, KV<Integer, ShuffleBlock>> {
    private static final long serialVersionUID = 1L;

    @ProcessElement
    public void process(ProcessContext context) {
      context.output(context.element());
    }
  }

  private static final class Discard<T> extends DoFn<T, KV<Integer, ShuffleBlock>> {
    private static final long serialVersionUID = 1L;

    @ProcessElement
    public void process() {}
  }

  private static final class Rewind
      extends DoFn<KV<Integer, ShuffleBlock>, KV<Integer, ShuffleBlock>> {
    private static final long serialVersionUID = 1L;

    private final int key;

    Rewind(int key) {
      this.key = key;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      context.outputWithTimestamp(
          KV.of(key, context.element().getValue()), BoundedWindow.TIMESTAMP_MIN_VALUE);
    }

    @Override
    @SuppressWarnings("deprecation")
    public Duration getAllowedTimestampSkew() {
      return ANY_SKEW;
    }
  }
}
