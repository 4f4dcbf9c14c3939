package dev.keyway.run.runner;

import dev.keyway.io.Storage;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How to run, whatever the pipeline.
 *
 * @param runner {@code direct}, {@code flink}, or the name of another Beam runner
 * @param flinkMaster a cluster's {@code HOST:PORT}; null for embedded Flink
 * @param parallelism null for as many tasks at once as the runner has room for
 * @param beam further Beam options, by name
 * @param tempDir the folder or the URL under which each run stages its rows
 * @param refresh whether reference caches are rebuilt whatever their age
 */
public record RunOptions(
    String runner,
    @Nullable String flinkMaster,
    @Nullable Integer parallelism,
    Map<String, String> beam,
    String tempDir,
    boolean refresh) {

  int parallelismOr(int room) {
    return parallelism == null ? room : parallelism;
  }

  int parallelismOrCores() {
    return parallelismOr(Runtime.getRuntime().availableProcessors());
  }

  /** Where this machine's own temporary files go. */
  public Path localTempDir() {
    return Path.of(Storage.isLocal(tempDir) ? tempDir : System.getProperty("java.io.tmpdir"));
  }
}
