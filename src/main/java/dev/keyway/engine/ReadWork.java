package dev.keyway.engine;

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
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads some splits of one source, one after the other.
 *
 * @param turn its number among the job's reads, which go in the order of their splits
 * @param first the number of its first split
 * @param splits none for a source that has none, since what follows must run at least once
 * @param showsProgress whether its rows count towards the run's progress
 */
record ReadWork(int root, int turn, int first, List<Split> splits, boolean showsProgress)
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
    return Origins.of(first, 0);
  }

  @Override
  public void run(Context context) throws IOException {
    context.task().taskResult().noteTurn(turn);
    try {
      for (int i = 0; i < splits.size(); i++) {
        Reading reading = new Reading(context, first + i, splits.get(i).place());
        splits.get(i).read(reading);
        reading.flushErrors();
      }
    } catch (Satisfied enough) {
      // The other rows are left unread.
    }
  }

  /** Ends a read whose rows nobody wants any more. */
  private static final class Satisfied extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private final class Reading implements Split.Receiver {
    private final Context context;
    private final int number;
    private final String place;
    private final BatchBuilder errors = new BatchBuilder(ERRORS);
    private final @Nullable ProgressCounter progress;

    Reading(Context context, int number, String place) {
      this.number = number;
      this.place = place;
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
        throw KeywayException.failed(place + " " + line + ": " + problem);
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
