package dev.keyway.report;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;

import dev.keyway.engine.manifest.Workspace;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProgressTest {
  private final StringWriter err = new StringWriter();
  private Duration now = Duration.ZERO;
  private final Progress progress = new Progress(new PrintWriter(err), () -> now);
  private final ProgressMeter meter = new ProgressMeter(Duration.ZERO);

  private void tickUntil(int seconds, boolean isLive) {
    while (now.toSeconds() < seconds) {
      now = now.plusSeconds(1);
      progress.tick(isLive);
    }
  }

  private String measure(int seconds, long rows, long total) {
    return meter.describe(Duration.ofSeconds(seconds), rows, OptionalLong.of(total), false);
  }

  @Test
  void shortPipelinesShowNothingHoweverManyTheyAre() {
    for (int file = 1; file <= 20; file++) {
      progress.preparing("load.yaml");
      tickUntil(file, true);
      progress.pause();
    }
    progress.close();
    assertThat(err.toString(), is(""));
  }

  @Test
  void aLogGetsAPlainLineEveryTenSeconds(@TempDir Path folder) {
    progress.preparing("load\033.yaml");
    tickUntil(12, false);
    progress.reading(new Workspace(folder.toString()), List.of());
    tickUntil(25, false);
    progress.publishing();
    tickUntil(39, false);
    progress.close();
    assertThat(
        err.toString().lines().toList(),
        contains(
            "0:10 load<U+001B>.yaml: preparing",
            "0:20 load<U+001B>.yaml: starting",
            "0:30 load<U+001B>.yaml: publishing"));
  }

  @Test
  void aTerminalGetsOneLineThatIsErasedAtTheEnd() {
    progress.preparing(Path.of("daily", "load.yaml").toString());
    progress.publishing();
    tickUntil(4, true);
    progress.pause();
    tickUntil(6, true);
    assertThat(
        err.toString(),
        is(
            Terminal.redraw("0:03 publishing  load.yaml")
                + Terminal.redraw("0:04 publishing  load.yaml")
                + Terminal.ERASE));
  }

  @Test
  void aWorkspaceThatIsGoneShowsNothing(@TempDir Path folder) {
    progress.preparing("load.yaml");
    progress.reading(new Workspace(folder.resolve("gone").toString()), List.of());
    tickUntil(3, true);
    assertThat(err.toString(), is(""));
  }

  @Test
  void theRateLeavesOutStartUpAndFollowsRecentReadings() {
    assertThat(measure(3, 0, 0), is("starting"));
    assertThat(measure(4, 1000, 10_000), is("10%, 1,000 rows read, 1,000/s, 0:09 left"));
    assertThat(measure(14, 1010, 10_000), is("10%, 1,010 rows read, 1/s, 2:29:50 left"));
    assertThat(measure(24, 1010, 10_000), is("1,010 rows read, working"));
  }

  @Test
  void anEstimateIsShownOnlyWhileItCanBeRight() {
    assertThat(
        meter.describe(Duration.ofSeconds(1), 50, OptionalLong.of(100), true),
        is("[########--------] 50%, 50 rows read, 50/s, 0:01 left"));
    assertThat(measure(2, 120, 100), is("120 rows read, 60/s"));
    assertThat(
        meter.describe(Duration.ofSeconds(3), 150, OptionalLong.empty(), true),
        is("150 rows read, 50/s"));
  }
}
