package dev.keyway.engine.beam;

import dev.keyway.engine.Job;
import dev.keyway.engine.StageNode;
import dev.keyway.engine.WorkerHook;
import dev.keyway.engine.exchange.ShuffleBlock;
import dev.keyway.engine.manifest.ResultListener;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.util.SerializableUtils;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.TupleTag;
import org.jspecify.annotations.Nullable;

/**
 * What the tasks of one DoFn do. Immutable, so each JVM has one for all its threads.
 *
 * @param eachResult takes each task's result; null if Beam is to deliver the results
 * @param carrier the exchange that takes those to the next DoFn; null if they are an output
 */
record FusedStages<T>(
    Job job,
    WorkerHook hook,
    TaskInput.Tasks<T> tasks,
    Map<Integer, List<StageNode>> nodesByRoot,
    Map<Integer, TupleTag<KV<Integer, ShuffleBlock>>> tagsByExchange,
    List<PCollectionView<Iterable<KV<Integer, ShuffleBlock>>>> views,
    @Nullable ResultListener eachResult,
    @Nullable Integer carrier)
    implements Serializable {

  byte[] pack() {
    return SerializableUtils.serializeToByteArray(this);
  }

  static FusedStages<?> unpack(byte[] packed) {
    return (FusedStages<?>) SerializableUtils.deserializeFromByteArray(packed, "stages");
  }

  /** Throws unless it could be sent to another JVM, but for its listener. */
  boolean canTravel() {
    return unpack(
            new FusedStages<>(job, hook, tasks, nodesByRoot, tagsByExchange, views, null, carrier)
                .pack())
        .job()
        .equals(job);
  }
}
