package dev.keyway.run.entry;

import dev.keyway.data.Durations;
import dev.keyway.data.KeywayException;
import dev.keyway.io.Storage;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;

/** {@code wait_for}: ends once a path or a glob matches a file. */
record FileWait(String glob, Duration timeout) implements Action {
  private static final long POLL_MILLIS = 500;

  @Override
  public String describe() {
    return "wait for " + Storage.shorten(glob);
  }

  @Override
  public String run(Consumer<String> output) throws IOException, InterruptedException {
    long start = System.nanoTime();
    while (Storage.match(glob).isEmpty()) {
      if (Duration.ofNanos(System.nanoTime() - start).compareTo(timeout) >= 0) {
        throw KeywayException.failed(
            "%s has not arrived within the timeout of %s"
                .formatted(Storage.shorten(glob), Durations.spell(timeout)));
      }
      Thread.sleep(POLL_MILLIS);
    }
    return "it is there";
  }
}
