package dev.keyway.run.state;

import dev.keyway.io.FileVersion;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One line of a {@link Journal}: how far one entry, pass or file of a job has come.
 *
 * @param position as {@link Checkpoint} makes it
 * @param title what messages call it
 * @param variables those that it set
 * @param appended the input files whose rows it added to a table or a file
 * @param commits its transactions, while it is publishing
 * @param outputs its files, while it is publishing
 */
record Mark(
    String position,
    State state,
    String title,
    List<SavedValue> variables,
    List<InputSample> appended,
    List<Commit> commits,
    List<Output> outputs) {

  /** How far it has come. */
  enum State {
    /** It ended, and changed nothing. A run resumes after it only if a later one is done. */
    PASSED,
    /** Its commits and renames are about to start, or have. */
    PUBLISHING,
    /** It has changed something, and must not run again. */
    DONE,
    /** The earlier lines for this position no longer count. */
    WITHDRAWN
  }

  /**
   * A transaction.
   *
   * @param location where the connection led
   * @param id by which the database can tell its outcome; null if a statement committed early
   */
  record Commit(String connection, String location, @Nullable String id, boolean isCommitted) {}

  /**
   * A file that a draft will replace.
   *
   * @param previous the version that is replaced; null if there is none
   */
  record Output(String path, String draft, @Nullable FileVersion previous) {}

  Mark in(State next) {
    return new Mark(position, next, title, variables, appended, List.of(), List.of());
  }

  Mark with(List<Commit> changed) {
    return new Mark(position, state, title, variables, appended, changed, outputs);
  }
}
