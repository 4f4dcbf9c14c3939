package dev.keyway.transforms.stream;

import dev.keyway.testing.LoopbackFlink;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.beam.sdk.options.PipelineOptions;

class FlinkStreamTest extends StreamScenarios {
  @Override
  PipelineOptions options(Path folder) throws IOException {
    return LoopbackFlink.options(folder);
  }

  @Override
  boolean hasTestClock() {
    return false;
  }
}
