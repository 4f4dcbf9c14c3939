package dev.keyway.engine.beam;

import dev.keyway.engine.Job;
import dev.keyway.engine.Work;
import java.io.IOException;
import java.io.Serializable;
import java.util.function.Consumer;
import org.apache.beam.sdk.values.PCollection;

/** The main input of a {@link FusedStagesFn}, with the tasks that each element stands for. */
record TaskInput<T>(PCollection<T> elements, Tasks<T> tasks) {
  /** Hands an element's tasks, one at a time, to what runs them. */
  @FunctionalInterface
  interface Tasks<T> extends Serializable {
    void forEach(T element, Job job, Consumer<Work> runner) throws IOException;
  }
}
