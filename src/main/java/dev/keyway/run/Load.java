package dev.keyway.run;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.data.Variables;
import dev.keyway.engine.manifest.StepCounts;
import dev.keyway.engine.manifest.TaskResult;
import dev.keyway.engine.manifest.Workspace;
import dev.keyway.jdbc.Script;
import dev.keyway.jdbc.publish.Reservation;
import dev.keyway.jdbc.staging.StagingTables;
import dev.keyway.lookup.Diagnosis;
import dev.keyway.lookup.MemberLedger;
import dev.keyway.pipeline.plan.Plan;
import dev.keyway.pipeline.plan.PlannedStep;
import dev.keyway.report.PipelineReport;
import dev.keyway.report.Progress;
import dev.keyway.report.StepReport;
import dev.keyway.report.Summary;
import dev.keyway.run.runner.Staging;
import dev.keyway.run.state.Intent;
import dev.keyway.step.Counters;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One pass of one file's steps: the job, its publication, and the report of both. */
final class Load {
  private final String title;
  private final Plan plan;
  private final Map<String, List<Diagnosis.Finding>> findings = new ConcurrentHashMap<>();
  private TaskResult manifest = new TaskResult();
  private Variables variables;
  private @Nullable Publication publication;
  private @Nullable String failedStep;
  private boolean isPartial = true;

  Load(String title, Plan plan, Variables variables) {
    this.title = title;
    this.plan = plan;
    this.variables = variables;
  }

  void run(
      Jobs jobs,
      List<Script> after,
      Cancellation cancellation,
      Progress progress,
      Intent intent,
      Reservation reservation) {
    jobs.check(plan);
    reserve(reservation, cancellation);
    try (Staging staging = jobs.stage();
        StagingTables stagingTables = new StagingTables(plan.stagingTables());
        EarlyPublisher earlyPublisher = new EarlyPublisher(plan, after, staging::noteDraft)) {
      try {
        if (!plan.steps().isEmpty()) {
          progress.reading(staging.workspace(), plan.sources());
          manifest = jobs.run(plan, stagingTables.made(), staging.workspace(), earlyPublisher::add);
        }
        settleCounts(staging.workspace());
        isPartial = false;
        checkLimits();
        progress.publishing();
        publish(
            after,
            staging,
            new Publication(
                plan, manifest, staging.spillFolder(), earlyPublisher, reservation, cancellation),
            new CommitProtocol(title, cancellation, intent, staging::releaseDrafts));
      } catch (StepFailure failure) {
        throw diagnosed(failure, staging.workspace());
      }
    }
  }

  /** Two runs that both read a table before either has written it would both add what it lacks. */
  private void reserve(Reservation reservation, Cancellation cancellation) {
    if (!plan.rereadWrites().isEmpty()) {
      reservation.add(
          plan.tables().values().stream()
              .flatMap(
                  write ->
                      Stream.ofNullable(write.target())
                          .map(table -> new Reservation.Destination(write.database(), table)))
              .toList(),
          cancellation::check);
    }
  }

  private void settleCounts(Workspace workspace) {
    for (PlannedStep step : plan.steps()) {
      if (step.lookup() != null && step.lookup().inserts()) {
        MemberLedger.settle(step.name(), manifest.stepCounts(step.name()), workspace);
      }
    }
  }

  private void checkLimits() {
    for (Plan.Check check : plan.checks()) {
      StepFailure.within(
          plan.step(check.step()), () -> check.test().accept(manifest.stepCounts(check.step())));
    }
  }

  private void publish(
      List<Script> after, Staging staging, Publication started, CommitProtocol protocol) {
    plan.counts()
        .forEach(
            (step, name) ->
                variables =
                    variables.with(
                        name,
                        new Value(Type.INT, manifest.stepCounts(step).count(Counters.ROWS_IN))));
    for (Plan.Assignment set : plan.assignments()) {
      variables =
          variables.with(set.variable(), set.value().apply(manifest.stepCounts(set.step())));
    }
    // The launcher mostly waits while it publishes, which leaves time to look for near misses.
    CompletableFuture<Void> diagnosis =
        CompletableFuture.runAsync(
            () ->
                plan.steps()
                    .forEach(
                        step ->
                            diagnose(step, manifest.stepCounts(step.name()), staging.workspace())));
    try {

      variables = started.publish(after, variables, protocol);
      publication = started;
    } finally {
      diagnosis.exceptionally(withoutHints -> null).join();
    }
  }

  private void diagnose(PlannedStep step, StepCounts stepCounts, Workspace workspace) {
    if (step.lookup() != null) {
      findings.put(step.name(), step.lookup().diagnosis().explain(stepCounts, workspace));
    }
  }

  /** The failure, followed by the failing lookup's commonest missing keys. */
  private KeywayException diagnosed(StepFailure failure, Workspace workspace) {
    failedStep = failure.step();
    manifest = Objects.requireNonNullElse(failure.taskResult(), manifest);
    String keys = "";
    for (PlannedStep step : plan.steps()) {
      if (step.name().equals(failedStep)) {
        diagnose(step, manifest.stepCounts(step.name()), workspace);
        keys = Summary.missingKeys(report(step));
      }
    }
    return new KeywayException(
        failure.kind(), (failure.getMessage() + "\n" + keys).strip(), failure.getCause());
  }

  /** The variables, with those that the steps and {@code after} have set so far. */
  Variables variables() {
    return variables;
  }

  boolean isPublished() {
    return publication != null;
  }

  /** What happened, with the variables that its file has set. */
  PipelineReport report(Map<String, Value> set) {
    return new PipelineReport(
        title, plan.steps().stream().map(this::report).toList(), set, failedStep, isPartial);
  }

  private StepReport report(PlannedStep step) {
    String name = step.name();
    return StepReport.of(
        step,
        manifest.stepCounts(name),
        publication == null ? Map.of() : publication.counts(name),
        findings.getOrDefault(name, List.of()),
        plan.shows().getOrDefault(name, 0));
  }
}
