package dev.keyway.run;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Value;
import dev.keyway.data.Variables;
import dev.keyway.io.Storage;
import dev.keyway.pipeline.Binding;
import dev.keyway.pipeline.Entry;
import dev.keyway.pipeline.ValueSetting;
import dev.keyway.run.entry.Action;
import dev.keyway.run.outline.Walk;
import dev.keyway.run.state.Checkpoint;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs the entries of {@code run} and {@code on_failure}. */
record EntryRunner(RunContext context, Sequencer sequencer) {
  /** Gives the variables that it set. */
  Map<String, Value> run(Entry entry, Binding binding, Checkpoint at) {
    context.cancellation().check();
    if (!at.hasBegun() && !entry.holds(binding.variables())) {
      context.log().ended(entry, entry.describe(), "skipped, since when is not true");
      return unset(new Walk().entry(entry, binding), binding);
    }
    if (entry.kind() == Entry.Kind.PIPELINE) {
      return sequencer.runFile(binding.child(entry), at);
    }
    if (entry.kind() == Entry.Kind.VALUE) {
      return Map.of(
          entry.variables(binding.scope()).get(0),
          new ValueSetting(entry.subject()).value(binding.variables()));
    }
    return context.once(
        at,
        entry.settings().place(),
        () -> {
          try {
            return entry.kind() == Entry.Kind.SQL
                ? runSql(entry, binding, at)
                : runAction(entry, binding, at);
          } catch (RuntimeException e) {
            context.log().failed(entry, entry.describe());
            throw e;
          }
        });
  }

  /** NULL for each variable that some part would have set, and that has no value yet. */
  static Map<String, Value> unset(Walk.JobOutline skipped, Binding binding) {
    Map<String, Value> nulls = new LinkedHashMap<>();
    skipped.variables().forEach((name, type) -> nulls.put(name, new Value(type, null)));
    nulls.keySet().removeIf(name -> binding.variables().find(name) != null);
    return nulls;
  }

  private Map<String, Value> runSql(Entry entry, Binding binding, Checkpoint at) {
    context.log().progress().doing(sequencer.title(binding), entry.describe());
    String place = entry.settings().place();
    List<String> names = entry.variables(binding.scope());
    Variables variables =
        CommitProtocol.commitAlone(
            place,
            binding.script(entry),
            binding.variables(),
            context.cancellation(),
            at.intent(place, all -> all.select(names), List::of));
    context.log().ended(entry, entry.describe(), "done");
    return variables.select(names);
  }

  private Map<String, Value> runAction(Entry entry, Binding binding, Checkpoint at) {
    Action action = Action.of(entry, binding.scope());
    context.log().progress().doing(sequencer.title(binding), action.describe());
    String outcome;
    try {
      outcome = context.cancellation().interruptibly(() -> action.run(context.log()::say));
    } catch (IOException e) {
      throw KeywayException.failed("cannot " + action.describe() + ": " + Storage.explain(e), e)
          .in(entry.place());
    } catch (KeywayException e) {
      throw e.in(entry.place());
    }
    if (entry.kind() != Entry.Kind.WAIT) {
      at.endWithChanges(entry.settings().place(), Map.of());
    }
    sequencer.outputs().take(action.takes());
    context.log().ended(entry, action.describe(), outcome);
    return Map.of();
  }
}
