package dev.keyway.lookup;

import dev.keyway.data.Batch;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.engine.Context;
import dev.keyway.engine.Flow;
import dev.keyway.engine.RowErrors;
import dev.keyway.match.MatchResult;
import dev.keyway.match.Matcher;
import dev.keyway.match.UsedRows;
import dev.keyway.step.Counters;
import org.jspecify.annotations.Nullable;

/** A {@link JoinSpec} at work in one task: it routes and counts matched and missing rows. */
final class JoinOperator {
  /**
   * A failing lookup reads this far on, so that its message can give the commonest missing keys.
   */
  private static final int ROWS_READ_AFTER_A_MISS = 200_000;

  private final JoinSpec join;
  private final Context context;
  private final MissCounter misses;
  private @Nullable Matcher latest;
  private @Nullable UsedRows used;
  private @Nullable String failure;
  private long rowsAfterFailure;

  JoinOperator(JoinSpec join, Context context) {
    this.join = join;
    this.context = context;
    misses = new MissCounter(join.rule());
  }

  void join(Batch input, Matcher matcher) {
    if (!matcher.equals(latest)) {
      giveUsed();
      latest = matcher;
      used = join.notesUsed() ? new UsedRows(matcher) : null;
    }
    if (used != null) {
      used.addInput(input);
    }
    RowErrors errors = context.errors(input);
    long[] missing = {0};
    long[] rejected = {0};
    Rejects rejects =
        (row, problem) -> {
          if (failure == null) {
            rejected[0] += errors.isRejected(row) ? 0 : 1;
            errors.reject(row, problem);
          }
        };
    matcher.match(input, rejects, matches -> missing[0] += route(matches, matcher.reference()));
    errors.redirect();
    if (!join.isRetry()) {
      context.stepCounts().add(Counters.MISSING, missing[0]);
      context.stepCounts().add(Counters.MATCHED, input.size() - missing[0] - rejected[0]);
    }
    rowsAfterFailure += failure == null ? 0 : input.size();
    if (rowsAfterFailure > ROWS_READ_AFTER_A_MISS) {
      finish();
    }
  }

  /** Returns how many rows had no match. */
  private int route(MatchResult matches, Batch reference) {
    if (used != null) {
      used.addResult(matches);
    }
    int count = matches.countMissing();
    MatchResult onward = matches;
    if (count > 0) {
      Batch missing = matches.missing();
      if (!join.isRetry()) {
        misses.add(missing);
      }
      if (join.missing() == MissingPolicy.REDIRECT) {
        context.output(JoinSpec.MISSING).accept(missing);
      } else if (join.missing() == MissingPolicy.FAIL) {
        fail(missing);
      }
      if (join.missing() != MissingPolicy.KEEP) {
        onward = matches.withoutMissing();
      }
    }
    if (failure == null) {
      context
          .output(Flow.MAIN)
          .accept(
              join.enrich(onward, reference, count > 0 && join.missing() == MissingPolicy.KEEP));
    }
    return count;
  }

  private void fail(Batch missing) {
    if (context.step().redirectsErrors()) {
      RowErrors errors = context.errors(missing);
      for (int row = 0; row < missing.size(); row++) {
        errors.reject(row, problem(missing, row));
      }
      errors.redirect();
    } else if (failure == null) {
      failure = context.place(missing.place(0)) + ": " + problem(missing, 0) + mend(missing);
    }
  }

  private String problem(Batch missing, int row) {
    return "no match in " + join.reference() + " for " + join.rule().describe(missing, row);
  }

  private String mend(Batch missing) {
    if (!join.isRetry()) {
      return ". Add it there, or set missing to keep, drop, redirect or insert";
    }
    if (join.rule().inputKeys().encode(missing, (row, problem) -> {}).isNull(0)) {
      return ". A NULL key is never inserted; give the lookup defaults, or set nulls: match";
    }
    return join.rule().isFuzzy()
        ? ". No member is added for empty text, for text that several members have, or outside a member's versions; give the lookup defaults, or set multiple"
        : ". The key has a member, but none that meets the other conditions; mend its versions, or give the lookup defaults";
  }

  /** Reports the commonest missing keys, and fails if a row had to match and did not. */
  void finish() {
    misses.report(context.stepCounts(), latest, failure != null);
    if (failure != null) {
      throw KeywayException.failed(failure);
    }
    giveUsed();
  }

  private void giveUsed() {
    if (used != null) {
      used.select(join.rule().referenceColumns()).forEachSlice(context.output(JoinSpec.USED));
    }
  }
}
