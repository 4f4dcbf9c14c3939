package dev.keyway.io;

import dev.keyway.data.Batch;
import dev.keyway.data.KeywayException;
import java.io.IOException;
import java.io.Serializable;
import java.util.function.IntFunction;

/** A share of a source that one worker reads. Reading it again gives the same rows. */
public interface Split extends Serializable {
  /** The counter of the lines that a source's settings leave out. */
  String SKIPPED = "skipped";

  /** What precedes an origin in a message: {@code "sales.csv, line"}, {@code "dim_store, row"}. */
  String place();

  /**
   * Reads every row, in order, in batches of bounded size whose origins are line or row numbers.
   * Releases what it opened even if the receiver throws, and lets that exception through.
   */
  void read(Receiver receiver) throws IOException;

  /** Takes what a split reads. */
  @FunctionalInterface
  interface Receiver {
    void accept(Batch batch);

    /** Takes a batch from a file that can still show each row, by position, as it was written. */
    default void accept(Batch batch, IntFunction<String> raw) {
      accept(batch);
    }

    /**
     * Takes a line that cannot be read. Unless the step redirects its errors, this throws.
     *
     * @param problem names the column, the value and the mend, but not the file or the line
     */
    default void reject(String file, long line, String raw, String problem) {
      throw KeywayException.failed(file + ", line " + line + ": " + problem);
    }

    /** Counts lines that the settings leave out, such as a trailer. */
    default void skip(long rows) {}
  }
}
