package dev.keyway.report;

import dev.keyway.data.KeywayException;
import dev.keyway.engine.manifest.Workspace;
import dev.keyway.io.Secret;
import dev.keyway.io.Source;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells a waiting user how far a pipeline has come: as one live line on a terminal, and as a plain
 * line now and then elsewhere. A short pipeline shows nothing, and nothing is asked of its sources.
 */
public final class Progress implements AutoCloseable {
  private static final long TICK_MILLIS = 500;
  private static final Duration QUIET = Duration.ofSeconds(3);
  private static final Duration BETWEEN_LINES = Duration.ofSeconds(10);

  private final PrintWriter err;
  private final Supplier<Duration> clock;
  private @Nullable Thread ticker;
  private @Nullable Phase phase;
  private String title = "";
  private Duration started = Duration.ZERO;
  private Duration lastLine = Duration.ZERO;
  private boolean isDrawn;

  /** A part of a pipeline's run, which can say how it stands. */
  private interface Phase {
    String describe(Duration now, boolean isLive) throws IOException;
  }

  private record Named(String name) implements Phase {
    @Override
    public String describe(Duration now, boolean isLive) {
      return name;
    }
  }

  /** Shows nothing until it is {@linkplain #start started}. */
  public Progress(PrintWriter err) {
    this(err, () -> Duration.ofNanos(System.nanoTime()));
  }

  Progress(PrintWriter err, Supplier<Duration> clock) {
    this.err = err;
    this.clock = clock;
  }

  /** Starts the display. {@code isTerminal} is asked once, and only if the run takes a while. */
  public void start(BooleanSupplier isTerminal) {
    ticker =
        inBackground(
            () -> {
              try {
                Thread.sleep(QUIET.toMillis());
                boolean isLive = isTerminal.getAsBoolean();
                while (true) {
                  tick(isLive);
                  Thread.sleep(TICK_MILLIS);
                }
              } catch (InterruptedException closed) {
                Thread.currentThread().interrupt();
              }
            });
  }

  private static Thread inBackground(Runnable work) {
    Thread thread = new Thread(work, "keyway-progress");
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  /** A pipeline begins, with its {@code before} statements and its validation. */
  public synchronized void preparing(String pipeline) {
    title = pipeline;
    started = clock.get();
    lastLine = started;
    phase = new Named("preparing");
  }

  /** An entry that is no pipeline is at work, such as a wait or a command. */
  public synchronized void doing(String pipeline, String action) {
    preparing(pipeline);
    phase = new Named(KeywayException.printable(Secret.redact(action)));
  }

  /** Its job runs. */
  public synchronized void reading(Workspace workspace, List<Source> sources) {
    phase = new Reading(workspace, sources, clock.get());
  }

  /** Its job has ended, and the staged rows go to their files and tables. */
  public synchronized void publishing() {
    phase = new Named("publishing");
  }

  /** Erases the live line, so that other text can follow. Nothing shows until the next phase. */
  public synchronized void pause() {
    phase = null;
    if (isDrawn) {
      isDrawn = false;
      err.print(Terminal.ERASE);
      err.flush();
    }
  }

  /** Shows the current phase, if that is due. The run never waits while a phase is asked. */
  void tick(boolean isLive) {
    Duration now = clock.get();
    Phase due = due(now, isLive);
    if (due != null) {
      try {
        show(due, due.describe(now, isLive), now, isLive);
      } catch (IOException | UncheckedIOException workspaceIsGone) {
        // The job has just ended; the next tick shows what follows it.
      }
    }
  }

  private synchronized @Nullable Phase due(Duration now, boolean isLive) {
    Duration next = isLive ? started.plus(QUIET) : lastLine.plus(BETWEEN_LINES);
    return now.compareTo(next) >= 0 ? phase : null;
  }

  private synchronized void show(Phase described, String state, Duration now, boolean isLive) {
    if (!described.equals(phase)) {
      return;
    }
    String elapsed = Figures.clock(now.minus(started));
    String name = KeywayException.printable(Secret.redact(title));
    if (isLive) {
      String shortName = name.substring(name.lastIndexOf(File.separatorChar) + 1);
      err.print(Terminal.redraw(elapsed + " " + state + "  " + shortName));
    } else {
      err.println(elapsed + " " + name + ": " + state);
    }
    err.flush();
    isDrawn = isLive;
    lastLine = now;
  }

  @Override
  public void close() {
    pause();
    if (ticker != null) {
      ticker.interrupt();
    }
  }

  /** A job, whose total is looked for only once it proves to take a while. */
  private static final class Reading implements Phase {
    private final Workspace workspace;
    private final List<Source> sources;
    private final ProgressMeter meter;
    private long lastRows;
    private @Nullable Thread counter;
    private volatile OptionalLong total = OptionalLong.empty();

    Reading(Workspace workspace, List<Source> sources, Duration start) {
      this.workspace = workspace;
      this.sources = sources;
      meter = new ProgressMeter(start);
    }

    @Override
    public String describe(Duration now, boolean isLive) throws IOException {
      long rows = workspace.readProgress();
      // A live line is due so early that the first rows it sees may be a short job's last.
      boolean isUnderWay = rows > lastRows && (lastRows > 0 || !isLive);
      lastRows = rows;
      if (isUnderWay && counter == null) {
        counter = inBackground(() -> total = expectedRows());
        try {
          // Files answer at once, in time for this line; a database may take longer.
          counter.join(TICK_MILLIS);
        } catch (InterruptedException closed) {
          Thread.currentThread().interrupt();
        }
      }
      return meter.describe(now, rows, total, isLive);
    }

    private OptionalLong expectedRows() {
      long sum = 0;
      try {
        for (Source source : sources) {
          OptionalLong rows = source.expectedRows();
          if (rows.isEmpty()) {
            return rows;
          }
          sum += rows.getAsLong();
        }
        return OptionalLong.of(sum);
      } catch (RuntimeException cannotTell) {
        // If the source is at fault, the job will say so.
        return OptionalLong.empty();
      }
    }
  }
}
