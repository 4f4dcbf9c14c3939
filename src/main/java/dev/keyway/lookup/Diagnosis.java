package dev.keyway.lookup;

import dev.keyway.data.Batch;
import dev.keyway.data.KeywayException;
import dev.keyway.engine.exchange.Exchange;
import dev.keyway.engine.manifest.StepCounts;
import dev.keyway.engine.manifest.Workspace;
import dev.keyway.io.Source;
import dev.keyway.io.Split;
import dev.keyway.match.Keys;
import dev.keyway.match.MatchRule;
import dev.keyway.match.NearMisses;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Explains, after a job, why a lookup's commonest missing keys missed. Costs nothing without
 * misses.
 */
public final class Diagnosis {
  private static final int MOST_KEYS = 10;
  private static final long MOST_ROWS_QUERIED = 100_000;

  private final MatchRule rule;
  private final @Nullable Scan scan;

  /**
   * A missing key, with the near miss that the reference has for it, if any.
   *
   * @param isExact false if more rows than these may have brought it
   */
  public record Finding(
      List<String> columns,
      List<@Nullable String> key,
      long rows,
      boolean isExact,
      @Nullable String hint) {
    @Override
    public String toString() {
      return Keys.describe(columns, key)
          + (isExact ? " (" : " (at least ")
          + rows
          + (rows == 1 ? " row)" : " rows)")
          + (hint == null ? "" : ": " + hint);
    }
  }

  private interface Scan {
    void forEach(Workspace workspace, Consumer<Batch> consumer) throws IOException;
  }

  private static final class SeenEnough extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private Diagnosis(MatchRule rule, @Nullable Scan scan) {
    this.rule = rule;
    this.scan = scan;
  }

  static Diagnosis ofKeysAlone(MatchRule rule) {
    return new Diagnosis(rule, null);
  }

  static Diagnosis of(MatchRule rule, Exchange reference) {
    return new Diagnosis(rule, reference::scan);
  }

  /** For a reference that the job did not read: only its first 100,000 rows are searched. */
  static Diagnosis of(MatchRule rule, Source reference, int[] columns) {
    return new Diagnosis(
        rule,
        (workspace, consumer) -> {
          long[] rows = {0};
          for (Split split : reference.splits(columns, 1)) {
            split.read(
                batch -> {
                  consumer.accept(batch);
                  rows[0] += batch.size();
                  if (rows[0] >= MOST_ROWS_QUERIED) {
                    throw new SeenEnough();
                  }
                });
          }
        });
  }

  /** The commonest missing keys of a tally. */
  public List<Finding> explain(StepCounts stepCounts, Workspace workspace) {
    List<StepCounts.Miss> misses = stepCounts.misses(MOST_KEYS);
    List<String> columns = rule.input().select(rule.inputColumns()).names();
    List<@Nullable String> hints = misses.isEmpty() ? List.of() : hints(misses, workspace);
    return IntStream.range(0, misses.size())
        .mapToObj(
            i ->
                new Finding(
                    columns,
                    misses.get(i).key(),
                    misses.get(i).rows(),
                    MissCounter.isExact(misses.get(i), stepCounts),
                    hints.get(i)))
        .toList();
  }

  private List<@Nullable String> hints(List<StepCounts.Miss> misses, Workspace workspace) {
    if (scan == null || rule.isFuzzy()) {
      return misses.stream().<@Nullable String>map(StepCounts.Miss::hint).toList();
    }
    NearMisses near = new NearMisses(rule, misses.stream().map(StepCounts.Miss::key).toList());
    try {
      scan.forEach(workspace, near::consider);
    } catch (SeenEnough | IOException | KeywayException partlyRead) {
      // Hints are a courtesy: those found so far are true, and the run's outcome must stand.
      return near.hints();
    }
    return near.hints();
  }
}
