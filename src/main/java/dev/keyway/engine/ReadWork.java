package dev.keyway.engine;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Origins;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.engine.manifest.Workspace;
import dev.keyway.io.Split;
import java.io.IOException;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Reads a split.
 *
 * @param split null for a source with no split, since what follows must run at least once
 * @param showsProgress whether its rows count towards the run's progress
 */
record ReadWork(int root, int number, @Nullable Split split, boolean showsProgress)
    implements Work, Serializable {
  /** The columns of the lines that cannot be read. */
  static final Schema ERRORS =
      Schema.of(
          new Field("file", Type.TEXT),
          new Field("line", Type.INT),
          new Field("raw", Type.TEXT),
          new Field("error", Type.TEXT));

  @Override
  public long order() {
    return Origins.of(number, 0);
  }

  @Override
  public void run(Context context) throws IOException {
    Reading reading = new Reading(context);
    try {
      if (split != null) {
        context.task().taskResult().noteSplit(number);
        split.read(reading);
      }
    } catch (Satisfied enough) {
      return;
    }
    reading.flushErrors();
  }

  /** Ends a read whose rows nobody wants any more. */
  private static final class Satisfied extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private final class Reading implements Split.Receiver {
    private final Context context;
    private final BatchBuilder errors = new BatchBuilder(ERRORS);
    private final @Nullable ProgressCounter progress;

    Reading(Context context) {
      this.context = context;
      Workspace workspace = context.task().job().workspace();
      progress =
          workspace == null || !showsProgress
              ? null
              : context.shared(
                  "progress", ProgressCounter.class, () -> new ProgressCounter(workspace));
    }

    @Override
    public void accept(Batch batch) {
      context
          .output(Flow.MAIN)
          .accept(batch.withOrigins(row -> Origins.of(number, batch.origin(row))));
      flushErrors();
      if (progress != null) {
        progress.add(batch.size());
      }
      if (context.task().isSatisfied()) {
        throw new Satisfied();
      }
    }

    @Override
    public void reject(String file, long line, String raw, String problem) {
      if (!context.step().redirectsErrors()) {
        throw KeywayException.failed(requireNonNull(split).place() + " " + line + ": " + problem);
      }
      errors.column(0).appendString(file);
      errors.column(1).appendLong(line);
      errors.column(2).appendString(raw);
      errors.column(3).appendString(problem);
      errors.endRow(Origins.of(number, line));
      if (errors.isFull()) {
        flushErrors();
      }
    }

    @Override
    public void skip(long lines) {
      if (lines > 0) {
        context.stepCounts().add(Split.SKIPPED, lines);
      }
    }

    void flushErrors() {
      if (errors.size() > 0) {
        context.output(Flow.ERRORS).accept(errors.build().sortByOrigin());
      }
    }
  }
}
