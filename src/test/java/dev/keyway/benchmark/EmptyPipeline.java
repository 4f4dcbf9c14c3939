package dev.keyway.benchmark;

import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.TypeDescriptors;

/**
 * A Beam job that does nothing: one element through one ParDo on the Direct Runner. The system
 * property {@code jobs} repeats it.
 */
final class EmptyPipeline {
  private EmptyPipeline() {}

  public static void main(String[] args) {
    System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "off");
    for (int job = 0; job < Integer.getInteger("jobs", 1); job++) {
      Pipeline pipeline = Pipeline.create(PipelineOptionsFactory.create());
      pipeline
          .apply(Create.of(1))
          .apply(MapElements.into(TypeDescriptors.integers()).via(one -> one));
      pipeline.run().waitUntilFinish();
    }
    System.exit(0);
  }
}
