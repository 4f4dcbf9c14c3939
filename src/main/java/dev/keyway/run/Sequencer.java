package dev.keyway.run;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.pipeline.Binding;
import dev.keyway.report.PipelineReport;
import dev.keyway.run.outline.FileUse;
import dev.keyway.run.outline.Loop;
import dev.keyway.run.outline.LoopOutputs;
import dev.keyway.run.outline.Walk;
import dev.keyway.run.state.Checkpoint;
import dev.keyway.run.state.FileClaim;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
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

  /** The part that holds the carried variables of a loop whose files leave when they are done. */
  private static final String CARRIED = "carried";

  private final RunContext context;

  /**
   * The passes that are under way, the outermost first, and what the outermost loop has written.
   */
  private final Deque<Loop.Pass> passes = new ArrayDeque<>();

  /** The counts of each loop that is under way. A file that a variable names adds its own late. */
  private final Deque<Set<String>> counts = new ArrayDeque<>();

  /** The variables that had been set in the files which a failure has ended so far. */
  private final Map<String, Value> reached = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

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

  /**
   * Takes the variables that a failing file had set, and gives them with those of its failed child.
   */
  Map<String, Value> failedWith(Map<String, Value> set) {
    set.forEach(reached::putIfAbsent);
    return reached;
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

  /**
   * Gives what the loop carries, and the total of each count over the passes of this run and of
   * those that it resumes.
   */
  private Map<String, Value> loop(Binding binding, Checkpoint at) {
    Loop loop = new Loop(binding);
    Binding idle =
        binding
            .withUnknown(loop.carried())
            .withUnknown(binding.file().loopsOverUnnamedColumns() ? Map.of() : loop.variables());
    Map<String, Value> carried =
        new LinkedHashMap<>(at.child(CARRIED).result().orElseGet(() -> handled(idle, loop::first)));
    Set<String> names = new Walk().file(binding).counts();
    counts.push(names);
    try {
      List<Loop.Pass> all = handled(idle.with(carried), () -> prepare(binding, loop));
      outputs =
          passes.isEmpty() ? LoopOutputs.resumed(at.child(OUTPUTS).resultsOfChildren()) : outputs;
      outputs.take(new FileUse(binding).loopInputs());
      Iterator<Loop.Pass> listed = all.iterator();
      Supplier<Optional<Loop.Pass>> next =
          () ->
              listed.hasNext()
                  ? Optional.of(listed.next())
                  : handled(idle.with(carried), () -> loop.further(carried));
      Optional<Loop.Pass> pass = next.get();
      if (pass.isEmpty()) {
        context.log().say(title(binding) + ": " + loop.nothing() + ", so there is nothing to do");
      }
      for (; pass.isPresent(); pass = next.get()) {
        carried.putAll(turn(binding.with(carried), pass.get(), loop, at));
      }
    } catch (RuntimeException e) {
      // The other variables of a pass end with it.
      reached.clear();
      reached.putAll(carried);
      throw e;
    } finally {
      counts.pop();
    }
    Map<String, Value> left = totals(names, at.resultsOfChildren());
    left.putAll(carried);
    context.log().add(new PipelineReport(title(binding), List.of(), left, null, false));
    return left;
  }

  private List<Loop.Pass> prepare(Binding binding, Loop loop) {
    List<Loop.Pass> all = loop.passes();
    LoopOutputs.checkAhead(binding.withUnknown(loop.carried()), all);
    loop.moveTo().ifPresent(folder -> FileClaim.sweep(folder, context.recovery()));
    return all;
  }

  /** Runs one pass, and gives the carried variables that it changes. */
  private Map<String, Value> turn(Binding outer, Loop.Pass pass, Loop loop, Checkpoint at) {
    Binding binding = outer.with(pass.variables());
    context.cancellation().check();
    passes.addLast(pass);
    Map<String, Value> carried;
    try {
      carried =
          loop.moveTo().isPresent()
              ? loadAndMove(binding, requireNonNull(pass.file()), loop, at)
              : next(loop, binding.with(runPass(binding, at.child(pass.id()))));
    } finally {
      passes.removeLast();
    }
    Map<String, Value> left = passes.isEmpty() ? outputs.leftBy(pass) : Map.of();
    if (!left.isEmpty()) {
      at.child(OUTPUTS).child(pass.id()).endWithChanges(title(binding), left);
    }
    return carried;
  }

  private Map<String, Value> next(Loop loop, Binding ended) {
    return handled(ended, () -> loop.next(ended));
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

  private Map<String, Value> loadAndMove(Binding binding, String file, Loop loop, Checkpoint at) {
    String moveTo = loop.moveTo().orElseThrow();
    try (FileClaim claim =
        handled(binding, () -> FileClaim.take(file, moveTo, binding, context.recovery()))
            .orElse(null)) {
      if (claim == null) {
        context.log().say(title(binding) + ": another run has taken the file");
        return Map.of();
      }
      Map<String, Value> set = runPass(binding, claim.checkpoint());
      at.child(claim.id()).endWithChanges(title(binding), set);
      Map<String, Value> carried = next(loop, binding.with(set));
      handled(binding, claim::move);
      if (!carried.isEmpty()) {
        at.child(CARRIED).endWithChanges(title(binding), carried);
      }
      return carried;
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
