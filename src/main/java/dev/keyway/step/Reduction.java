package dev.keyway.step;

import dev.keyway.data.Batch;
import dev.keyway.data.Rejects;
import dev.keyway.engine.Context;
import dev.keyway.engine.Flow;
import dev.keyway.engine.RowErrors;
import dev.keyway.engine.Stage;
import dev.keyway.io.Size;
import dev.keyway.spill.HeapBudget;
import java.util.function.Consumer;

/**
 * Reduces a task's rows by key before a shuffle, holding them back while they fit. Where that saves
 * too few, it lets many rows pass as they are, and then tries again.
 */
public abstract class Reduction implements Stage.Operator {
  private static final long MOST_HELD_BYTES = 64 << 20;

  /** With so many keys, and hardly one repeated, reducing costs more than shuffling. */
  private static final int KEYS_ON_TRIAL = 1 << 15;

  private static final int PASSED_FOR_EACH_TRIED = 32;

  private final Context context;
  private final Consumer<Batch> output;
  private final long mostBytes;
  private long taken;
  private long rowsToPass;

  protected Reduction(Context context) {
    this.context = context;
    output = context.output(Flow.MAIN);
    mostBytes = Math.min(MOST_HELD_BYTES, HeapBudget.REDUCTION.bytes());
  }

  /** Reduces rows into those that it holds. */
  protected abstract void hold(Batch batch, Rejects rejects);

  /** Rows in the form that {@link #drain} gives, but not reduced. */
  protected abstract Batch pass(Batch batch, Rejects rejects);

  /** How many keys it holds, and about how much heap they take. */
  protected abstract Size held();

  /** The reduced rows so far. Then it starts again, empty. */
  protected abstract Batch drain();

  @Override
  public final void accept(Batch batch) {
    RowErrors errors = context.errors(batch);
    if (rowsToPass > 0) {
      rowsToPass -= batch.size();
      output.accept(pass(batch, errors));
    } else {
      reduce(batch, errors);
    }
    errors.redirect();
  }

  private void reduce(Batch batch, Rejects rejects) {
    hold(batch, rejects);
    taken += batch.size();
    Size held = held();
    if (held.bytes() > mostBytes || (held.rows() >= KEYS_ON_TRIAL && isHopeless(held))) {
      finish();
    }
  }

  /** Whether hardly a key has been repeated, or so few that all the keys are unlikely to fit. */
  private boolean isHopeless(Size held) {
    // As in the birthday problem, n rows among k keys repeat one about n * n / 2k times.
    double keys =
        (double) taken * (double) taken / (2.0 * (double) Math.max(1, taken - held.rows()));
    return held.rows() > taken * 19 / 20
        || (held.rows() > taken * 3 / 4
            && keys / (double) held.rows() * (double) held.bytes() > (double) mostBytes);
  }

  @Override
  public final void finish() {
    Batch reduced = drain();
    rowsToPass = reduced.size() < taken * 3 / 4 ? 0 : taken * PASSED_FOR_EACH_TRIED;
    taken = 0;
    reduced.forEachSlice(output);
  }
}
