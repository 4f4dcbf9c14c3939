package dev.keyway.run;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import dev.keyway.data.StepException;
import dev.keyway.data.Value;
import dev.keyway.data.Variables;
import dev.keyway.engine.manifest.Failure;
import dev.keyway.io.NoSuchInput;
import dev.keyway.io.Secret;
import dev.keyway.jdbc.publish.Reservation;
import dev.keyway.pipeline.Binding;
import dev.keyway.pipeline.Entry;
import dev.keyway.pipeline.plan.Planner;
import dev.keyway.report.PipelineReport;
import dev.keyway.run.outline.FileUse;
import dev.keyway.run.outline.Preflight;
import dev.keyway.run.outline.Walk;
import dev.keyway.run.state.Checkpoint;
import dev.keyway.run.state.Intent;
import dev.keyway.run.state.Journal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * One pass of one file: {@code before}, the entries or steps, {@code after}, {@code on_failure}.
 */
final class FilePass {
  private final RunContext context;
  private final Sequencer sequencer;
  private final Checkpoint at;
  private final String title;
  private final Map<String, Value> set = new LinkedHashMap<>();

  /** Those of {@link #set} that no other file's report shows. */
  private final Map<String, Value> reported = new LinkedHashMap<>();

  private Binding binding;
  private @Nullable Load load;

  FilePass(RunContext context, Sequencer sequencer, Binding binding, Checkpoint at) {
    this.context = context;
    this.sequencer = sequencer;
    this.binding = binding;
    this.at = at;
    title = sequencer.title(binding);
  }

  Map<String, Value> run() {
    Preflight.checkPass(binding);
    context.log().progress().preparing(title);
    try (Reservation reservation = new Reservation()) {
      reservation.add(Watermarks.toReserve(binding), context.cancellation()::check);
      runBefore();
      EntryRunner entries = new EntryRunner(context, sequencer);
      for (Entry entry : binding.file().entries("run")) {
        add(entries.run(entry, binding, at.child(entry.id())), entry.kind() == Entry.Kind.SQL);
      }
      runSteps(reservation);
    } catch (RuntimeException | OutOfMemoryError thrown) {
      context.log().progress().pause();
      String step = thrown instanceof StepException invalid ? invalid.step() : null;
      context
          .log()
          .add(
              load == null
                  ? new PipelineReport(title, List.of(), reported, step, true)
                  : load.report(reported));
      throw handle(late(context.cancellation().explain(thrown)));
    }
    context.log().progress().pause();
    PipelineReport report = requireNonNull(load).report(reported);
    context.log().add(report);
    context.log().summarize(report);
    return set;
  }

  private void add(Map<String, Value> more, boolean isOwn) {
    more.forEach(
        (name, value) -> {
          set.keySet().removeIf(name::equalsIgnoreCase);
          set.put(name, value);
        });
    reported.putAll(isOwn ? more : Map.of());
    binding = binding.with(more);
  }

  /** It runs again with the rest of its file, unless an entry after it has published. */
  private void runBefore() {
    Checkpoint before = at.child("before");
    Optional<Map<String, Value>> earlier = before.result().filter(result -> at.hasPublished());
    if (earlier.isPresent()) {
      add(earlier.get(), true);
      return;
    }
    for (Entry entry : binding.file().entries("before")) {
      context.cancellation().check();
      Variables variables = binding.script(entry).when(entry::holds).run(binding.variables());
      add(variables.select(entry.variables(binding.scope())), true);
    }
    if (!binding.file().entries("run").isEmpty()) {
      before.pass(title, set);
    }
  }

  private void runSteps(Reservation reservation) {
    context.log().progress().preparing(title);
    sequencer.noteOutputs(binding);
    List<String> later = binding.laterVariables();
    Variables variables = binding.variables();
    load = new Load(title, Planner.plan(binding, variables, context.jobs().purpose()), variables);
    Intent intent =
        at.intent(
            title,
            all -> all.select(Stream.concat(set.keySet().stream(), later.stream()).toList()),
            new FileUse(binding)::appended);
    try {
      load.run(
          context.jobs(),
          binding.scripts("after"),
          context.cancellation(),
          context.log().progress(),
          intent,
          reservation);
    } finally {
      Map<String, Value> changed = load.variables().since(variables);
      add(load.isPublished() ? load.variables().select(later) : changed, true);
    }
  }

  /** An input that is absent may only be late, so that the same command can succeed later. */
  private static KeywayException late(KeywayException failure) {
    return failure.kind() == KeywayException.Kind.INVALID
            && ExceptionUtils.indexOfType(failure, NoSuchInput.class) >= 0
        ? KeywayException.failed(failure.getMessage(), failure)
        : failure;
  }

  /** Runs {@code on_failure}. The first failure stands, whatever becomes of that. */
  private KeywayException handle(KeywayException failure) {
    List<Entry> entries = binding.file().entries("on_failure");
    if (entries.isEmpty()) {
      return failure;
    }

    RunContext failed = context.afterFailure();
    EntryRunner handler = new EntryRunner(failed, new Sequencer(failed));
    Checkpoint unrecorded = Journal.inMemory().root();
    try {
      Binding current =
          binding
              .with(EntryRunner.unset(new Walk().pass(binding), binding))
              .with(Map.of("error", Value.text(Secret.redact(failure.getMessage()))));
      for (Entry entry : entries) {
        current = current.with(handler.run(entry, current, unrecorded.child(entry.id())));
      }
      return failure;
    } catch (RuntimeException second) {
      return new KeywayException(
          failure.kind(),
          failure.getMessage()
              + "\nThen on_failure failed too: "
              + Failure.explain(second).getMessage(),
          failure);
    }
  }
}
