package dev.keyway.pipeline.plan;

/**
 * What a plan is for.
 *
 * @param heap of each JVM that will run tasks
 * @param refreshesCaches whether reference caches are rebuilt whatever their age
 * @param mayLackTables whether something that was skipped might have made tables, so that a missing
 *     one only stops the planning
 * @param mayLackFiles the same, for files
 */
public record PlanOptions(
    long heap, boolean refreshesCaches, boolean mayLackTables, boolean mayLackFiles) {
  public static PlanOptions run(long heap, boolean refreshesCaches) {
    return new PlanOptions(heap, refreshesCaches, false, false);
  }
}
