package dev.keyway.transforms.stream;

import static java.util.Objects.requireNonNullElse;

import dev.keyway.jdbc.OutageRetry;
import java.io.Serializable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The settings that only a lookup on a stream has. Each is null unless the user gave it. */
public record StreamSettings(
    @Nullable Duration refresh, @Nullable Duration missingWait, @Nullable Duration outageLimit)
    implements Serializable {
  public static final StreamSettings NONE = new StreamSettings(null, null, null);

  private static final Duration DEFAULT_REFRESH = Duration.ofMinutes(5);

  /** Less than the ten minutes after which Flink gives up a checkpoint that rows hold up. */
  private static final Duration DEFAULT_OUTAGE_LIMIT = Duration.ofMinutes(5);

  public StreamSettings withRefresh(Duration value) {
    return new StreamSettings(value, missingWait, outageLimit);
  }

  public StreamSettings withMissingWait(Duration value) {
    return new StreamSettings(refresh, value, outageLimit);
  }

  public StreamSettings withOutageLimit(Duration value) {
    return new StreamSettings(refresh, missingWait, value);
  }

  public Duration refreshOrDefault() {
    return requireNonNullElse(refresh, DEFAULT_REFRESH);
  }

  OutageRetry retry() {
    return new OutageRetry(requireNonNullElse(outageLimit, DEFAULT_OUTAGE_LIMIT));
  }
}
