package dev.keyway.jdbc.write;

import dev.keyway.data.KeywayException;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The rows that were set aside on their way to a write, by steps with no limit of their own. A
 * write that removes what its input lacks must not take them for rows that no longer exist.
 */
public record Rejections(List<ByStep> steps) {
  public static final Rejections NONE = new Rejections(List.of());

  /** Where rows were set aside. */
  public enum Cause {
    /** On the write's own errors output. */
    OWN_ERRORS,
    /** On the errors output of an earlier step. */
    ERRORS,
    /** On the missing output of an earlier lookup. */
    MISSING
  }

  /** So many of the rows that a step was given. */
  public record ByStep(String step, Cause cause, long rows, long given) {
    private String describe() {
      return "%s %s %s of %s rows"
          .formatted(
              cause == Cause.OWN_ERRORS ? "this step" : "step " + KeywayException.quote(step),
              cause == Cause.MISSING ? "found no match for" : "rejected",
              rows,
              given);
    }

    private String limit() {
      return cause == Cause.MISSING ? "max_missing" : "max_errors";
    }
  }

  /** How many rows the write itself rejected. */
  long own() {
    return steps.stream().filter(by -> by.cause == Cause.OWN_ERRORS).mapToLong(ByStep::rows).sum();
  }

  /**
   * Why a snapshot may not remove the keys that it lacks, or null if it may.
   *
   * @param knownKeys how many of the write's own rejected rows had a key that could be read
   * @param removal the setting and what it does, such as "deletes: close could close"
   */
  public @Nullable String snapshotRefusal(long knownKeys, String removal) {
    return steps.stream()
        .filter(by -> by.rows > (by.cause == Cause.OWN_ERRORS ? knownKeys : 0))
        .findFirst()
        .map(
            by ->
                "%s, not all of whose keys are known, so %s a key that still exists; mend those rows, or accept that by giving the step %s"
                    .formatted(by.describe(), removal, by.limit()))
        .orElse(null);
  }

  /** Fails if most of the rows that should have replaced a table's were rejected. */
  void checkReplace(String table, long deleted, long inserted) {
    List<ByStep> errors = steps.stream().filter(by -> by.cause != Cause.MISSING).toList();
    long rejected = errors.stream().mapToLong(ByStep::rows).sum();
    long given = errors.stream().mapToLong(ByStep::given).max().orElse(0);
    // An aggregate leaves fewer rows than it was given, so those that arrive are not enough to go
    // by.
    if (deleted > 0 && rejected > inserted && rejected > given - rejected) {
      throw KeywayException.failed(
          "%s, so replace would put only %s in place of the %s of %s; mend the rejected rows, or say with max_errors how many may be lost"
              .formatted(
                  errors.stream().map(ByStep::describe).collect(Collectors.joining(" and ")),
                  inserted,
                  deleted == 1 ? "1 row" : deleted + " rows",
                  table));
    }
  }
}
