package dev.keyway.transforms;

import dev.keyway.engine.exchange.ExchangeSource;
import dev.keyway.engine.exchange.ShuffleBlock;
import dev.keyway.spill.HeapBudget;
import dev.keyway.transforms.row.Blocks;
import java.io.Serializable;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollectionView;
import org.jspecify.annotations.Nullable;

/**
 * The heap that one {@link LookupGroup} may fill with side inputs.
 *
 * @param given the user's limit for the whole chain, if there is one
 */
record MemoryLimit(@Nullable Long given, int legs) implements Serializable {
  private static final long MOST_BY_DEFAULT = 256 << 20;

  /** The whole limit, in the unit of shares. */
  private static final long WHOLE = 1L << 32;

  /** The limit as the JVM that asks sees it. */
  long bytes() {
    return (given != null ? given : Math.min(MOST_BY_DEFAULT, HeapBudget.WHOLE.bytes() / 4)) / legs;
  }

  Verdict weigh(String name, Blocks references) {
    return new Verdict(
        references
            .elements()
            .apply(name + " weigh", ParDo.of(new Weigh(this)))
            .apply(name + " weights", View.asIterable()));
  }

  /**
   * Whether some references fit. Workers agree on it even if their heaps differ, since they all sum
   * the same numbers.
   *
   * @param shares how much of the limit each block takes
   */
  record Verdict(PCollectionView<Iterable<Long>> shares) {
    /** All the blocks if the references fit, and otherwise none. */
    Blocks ifFits(String name, Blocks blocks) {
      return blocks.apply(name + " for side input", new Gate(shares, true), shares);
    }

    /** All the blocks if the references do not fit, and otherwise none. */
    Blocks otherwise(String name, Blocks blocks) {
      return blocks.apply(name + " for cogroup", new Gate(shares, false), shares);
    }
  }

  private static final class Weigh extends DoFn<KV<Integer, ShuffleBlock>, Long> {
    private static final long serialVersionUID = 1L;

    private final MemoryLimit limit;

    Weigh(MemoryLimit limit) {
      this.limit = limit;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      double share =
          (double) ExchangeSource.heapNeeded(context.element().getValue().size()) / limit.bytes();
      context.output((long) Math.ceil(Math.min(share, 2) * WHOLE));
    }
  }

  private static final class Gate
      extends DoFn<KV<Integer, ShuffleBlock>, KV<Integer, ShuffleBlock>> {
    private static final long serialVersionUID = 1L;

    private final PCollectionView<Iterable<Long>> shares;
    private final boolean opensIfFits;
    private transient @Nullable Boolean fits;

    Gate(PCollectionView<Iterable<Long>> shares, boolean opensIfFits) {
      this.shares = shares;
      this.opensIfFits = opensIfFits;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      if (fits == null) {
        long total = 0;
        for (long share : context.sideInput(shares)) {
          total += share;
        }
        fits = total <= WHOLE;
      }
      if (fits == opensIfFits) {
        context.output(context.element());
      }
    }
  }
}
