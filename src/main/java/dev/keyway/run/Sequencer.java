package dev.keyway.run;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.pipeline.Binding;
import dev.keyway.report.PipelineReport;
import dev.keyway.run.outline.Loop;
import dev.keyway.run.outline.LoopOutputs;
import dev.keyway.run.outline.Walk;
import dev.keyway.run.state.Checkpoint;
import dev.keyway.run.state.FileClaim;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Runs pipeline files, each once or once for each pass of its loop. */
final class Sequencer {
  /** The part of a loop's checkpoint that lists the files which each pass left. */
  private static final String OUTPUTS = "outputs";

  private final RunContext context;

  /**
   * The passes that are under way, the outermost first, and what the outermost loop has written.
   */
  private final Deque<Loop.Pass> passes = new ArrayDeque<>();

  /** The counts of each loop that is under way. A file that a variable names adds its own late. */
  private final Deque<Set<String>> counts = new ArrayDeque<>();

  private LoopOutputs outputs = new LoopOutputs();

  Sequencer(RunContext context) {
    this.context = context;
  }

  /** Gives the variables that the file leaves for the entries after it. */
  Map<String, Value> runFile(Binding binding, Checkpoint at) {
    return binding.file().loops()
        ? context.once(at, title(binding), () -> loop(binding, at))
        : runPass(binding, at);
  }

  LoopOutputs outputs() {
    return outputs;
  }

  /**
   * Hears of steps that are about to run, and refuses those that replace what an earlier pass
   * wrote.
   */
  void noteSteps(Binding binding) {
    if (!passes.isEmpty()) {
      counts.forEach(ofLoop -> ofLoop.addAll(binding.counts()));
      outputs.note(binding, List.copyOf(passes));
    }
  }

  /** What messages and reports call a file, with the current pass. */
  String title(Binding binding) {
    return binding.title() + (passes.isEmpty() ? "" : " for " + passes.getLast().label());
  }

  /** Gives the total of each count, over the passes of this run and of those that it resumes. */
  private Map<String, Value> loop(Binding binding, Checkpoint at) {
    Loop loop = new Loop(binding);
    Binding idle =
        binding.file().loopsOverQuery() ? binding : binding.withUnknown(loop.variables());
    List<Loop.Pass> all = handled(idle, () -> prepare(binding, loop));
    outputs =
        passes.isEmpty() ? LoopOutputs.resumed(at.child(OUTPUTS).resultsOfChildren()) : outputs;
    Set<String> names = new Walk().file(binding).counts();
    counts.push(names);
    try {
      all.forEach(pass -> turn(binding.with(pass.variables()), pass, loop.moveTo(), at));
    } finally {
      counts.pop();
    }
    Map<String, Value> totals = totals(names, at.resultsOfChildren());
    context.log().add(new PipelineReport(title(binding), List.of(), totals, null, false));
    return totals;
  }

  private List<Loop.Pass> prepare(Binding binding, Loop loop) {
    List<Loop.Pass> all = loop.passes();
    if (all.isEmpty()) {
      context.log().say(title(binding) + ": " + loop.nothing() + ", so there is nothing to do");
    }
    LoopOutputs.checkAhead(binding, all);
    loop.moveTo().ifPresent(folder -> FileClaim.sweep(folder, context.recovery()));
    return all;
  }

  private void turn(Binding binding, Loop.Pass pass, Optional<String> moveTo, Checkpoint loop) {
    context.cancellation().check();
    passes.addLast(pass);
    try {
      if (moveTo.isPresent()) {
        loadAndMove(binding, requireNonNull(pass.file()), moveTo.get(), loop);
      } else {
        runPass(binding, loop.child(pass.id()));
      }
    } finally {
      passes.removeLast();
    }
    Map<String, Value> left = passes.isEmpty() ? outputs.leftBy(pass) : Map.of();
    if (!left.isEmpty()) {
      loop.child(OUTPUTS).child(pass.id()).endWithChanges(title(binding), left);
    }
  }

  /**
   * Does some of a loop's own work, whose failure runs {@code on_failure} as that of a pass does.
   */
  private <T> T handled(Binding binding, Supplier<T> work) {
    try {
      return work.get();
    } catch (RuntimeException e) {
      throw FailureHandler.handle(e, binding, context);
    }
  }

  private Map<String, Value> runPass(Binding binding, Checkpoint at) {
    return context.once(at, title(binding), () -> new FilePass(context, this, binding, at).run());
  }

  private void loadAndMove(Binding binding, String file, String moveTo, Checkpoint loop) {
    try (FileClaim claim =
        handled(binding, () -> FileClaim.take(file, moveTo, binding, context.recovery()))
            .orElse(null)) {
      if (claim == null) {
        context.log().say(title(binding) + ": another run has taken the file");
        return;
      }
      loop.child(claim.id()).endWithChanges(title(binding), runPass(binding, claim.checkpoint()));
      handled(binding, claim::move);
    }
  }

  private static Map<String, Value> totals(Set<String> counts, List<Map<String, Value>> passes) {
    Map<String, Long> sums = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    counts.forEach(name -> sums.put(name, 0L));
    for (Map<String, Value> pass : passes) {
      pass.forEach(
          (name, value) -> {
            if (value.object() instanceof Long count) {
              sums.computeIfPresent(name, (same, sum) -> sum + count);
            }
          });
    }
    Map<String, Value> totals = new LinkedHashMap<>();
    sums.forEach((name, sum) -> totals.put(name, new Value(Type.INT, sum)));
    return totals;
  }
}
