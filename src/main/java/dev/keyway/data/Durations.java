package dev.keyway.data;

import java.time.Duration;
import java.util.Locale;

/** How the units in which a {@link Column} stores dates and times relate to each other. */
public final class Durations {
  public static final int SECONDS_A_DAY = 86_400;
  public static final long NANOS_A_SECOND = 1_000_000_000;
  public static final long NANOS_A_DAY = SECONDS_A_DAY * NANOS_A_SECOND;

  private Durations() {}

  /** A length of time as settings write it, such as {@code 30m}. */
  public static String spell(Duration time) {
    return time.toString().substring("PT".length()).toLowerCase(Locale.ROOT);
  }
}
