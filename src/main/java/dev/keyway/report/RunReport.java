package dev.keyway.report;

import dev.keyway.data.KeywayException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a whole run did.
 *
 * @param title the path of the file that was run
 * @param pipelines each pass that began, in the order in which they ended
 * @param entries the other entries of {@code run} and {@code on_failure}, and those that were
 *     skipped
 * @param failure null if the run succeeded
 */
public record RunReport(
    String title,
    String runner,
    Duration time,
    List<PipelineReport> pipelines,
    List<EntryReport> entries,
    @Nullable KeywayException failure) {
  public int exitStatus() {
    return failure == null ? 0 : failure.kind().exitStatus();
  }

  /** How long it took, as {@code 3.1 s}. */
  public String seconds() {
    return String.format(Locale.ROOT, "%.1f s", time.toMillis() / 1000.0);
  }

  /** The step to which the failure belongs, if there is one. */
  public @Nullable String failedStep() {
    return pipelines.stream()
        .map(PipelineReport::failedStep)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }
}
