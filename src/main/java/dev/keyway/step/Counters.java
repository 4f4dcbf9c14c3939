package dev.keyway.step;

import dev.keyway.engine.Flow;

/** The names under which steps count rows. */
public final class Counters {
  public static final String ROWS_IN = "rows_in";
  public static final String ROWS_OUT = "rows_out";
  public static final String MATCHED = "matched";
  public static final String MISSING = "missing";
  public static final String INSERTED = "inserted";

  private Counters() {}

  /** The counter of the rows that leave on an output. */
  public static String ofOutput(String output) {
    return output.equals(Flow.MAIN) ? ROWS_OUT : "to " + output;
  }
}
