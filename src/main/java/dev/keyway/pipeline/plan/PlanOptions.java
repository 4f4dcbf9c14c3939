package dev.keyway.pipeline.plan;

import dev.keyway.engine.Workers;

/**
 * What a plan is for.
 *
 * @param workers where its tasks will run
 * @param refreshesCaches whether reference caches are rebuilt whatever their age
 * @param mayLackTables whether something that was skipped might have made tables, so that a missing
 *     one only stops the planning
 * @param mayLackFiles the same, for files
 */
public record PlanOptions(
    Workers workers, boolean refreshesCaches, boolean mayLackTables, boolean mayLackFiles) {
  public static PlanOptions run(Workers workers, boolean refreshesCaches) {
    return new PlanOptions(workers, refreshesCaches, false, false);
  }
}
