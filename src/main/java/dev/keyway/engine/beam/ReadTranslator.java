package dev.keyway.engine.beam;

import dev.keyway.engine.Work;
import dev.keyway.engine.Workers;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.Read;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.Redistribute;
import org.apache.beam.sdk.transforms.Values;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.util.construction.SplittableParDo;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TypeDescriptors;

/** The splits of a graph's sources as Beam elements. */
final class ReadTranslator {
  private ReadTranslator() {}

  /** {@code waits} says whether the tasks read side inputs. */
  static TaskInput<?> of(
      Pipeline pipeline, String name, List<Work> reads, Workers workers, boolean waits) {
    if (workers.kind() == Workers.Kind.DIRECT) {
      // That runner tries every waiting element again at each step of a side input, so few are
      // best.
      int threads = Math.min(workers.parallelism(), reads.size());
      return new TaskInput<>(
          pipeline.apply(name + " splits", primitive(SplitIndexSource.read(threads))),
          inTurn(reads));
    }
    PCollection<Integer> splits =
        pipeline.apply(name + " splits", SplitIndexSource.read(reads.size()));
    return new TaskInput<>(
        waits && reads.size() > 1 ? spread(name, splits) : splits,
        workers.isLocal()
            ? inTurn(reads)
            : (split, job, runner) -> runner.accept(reads.get(split)));
  }

  /**
   * A runner takes its elements in any order, and the launcher publishes in that of the splits. So
   * a local thread, whichever element it has, takes the first split that is not yet begun.
   */
  private static TaskInput.Tasks<Integer> inTurn(List<Work> reads) {
    Queue<Work> unread = new ConcurrentLinkedQueue<>(reads);
    return (element, job, runner) -> {
      for (Work read = unread.poll(); read != null; read = unread.poll()) {
        runner.accept(read);
      }
    };
  }

  /**
   * The read that the Direct Runner would rewrite {@link Read} to, which saves about 70 ms of a
   * run's start. It is internal to Beam, so this falls back to the public way.
   */
  private static PTransform<PBegin, PCollection<Integer>> primitive(Read.Bounded<Integer> read) {
    try {
      return new SplittableParDo.PrimitiveBoundedRead<>(read);
    } catch (LinkageError beamHasChanged) {
      return read;
    }
  }

  /**
   * Flink does not fuse a step that has side inputs with its source, so the first source task to
   * start would take every split for its own slot.
   */
  private static PCollection<Integer> spread(String name, PCollection<Integer> splits) {
    return splits
        .apply(
            name + " keys",
            WithKeys.<Integer, Integer>of(split -> split).withKeyType(TypeDescriptors.integers()))
        .apply(name + " spread", Redistribute.byKey())
        .apply(name + " values", Values.create());
  }
}
