package dev.keyway.run;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.StepException;
import dev.keyway.data.Value;
import dev.keyway.data.Variables;
import dev.keyway.jdbc.publish.Reservation;
import dev.keyway.pipeline.Binding;
import dev.keyway.pipeline.Entry;
import dev.keyway.pipeline.plan.Planner;
import dev.keyway.report.PipelineReport;
import dev.keyway.run.outline.FileUse;
import dev.keyway.run.outline.Preflight;
import dev.keyway.run.state.Checkpoint;
import dev.keyway.run.state.Intent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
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
      throw FailureHandler.handle(thrown, binding.with(sequencer.failedWith(set)), context);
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
    sequencer.noteSteps(binding);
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
}
