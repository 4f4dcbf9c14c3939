package dev.keyway.run.outline;

import dev.keyway.data.Type;
import dev.keyway.pipeline.Binding;
import dev.keyway.pipeline.Entry;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Goes through a file and those that it runs, in the order of a run, and runs nothing. Variables
 * are unknown from where they would be set. A subclass overrides the visits that it needs.
 */
public class Walk {
  private static final int MOST_ENTRIES = 1_000_000;

  private int entries;
  private int conditions;
  private int queries;

  /** What a file, with those that it runs, declares and leaves behind. */
  public static final class JobOutline {
    private final Map<String, Type> variables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Set<String> counts = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final Set<String> parameters = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private boolean isComplete = true;

    /** The variables that it sets for the entries after it. */
    public Map<String, Type> variables() {
      return variables;
    }

    /** Those of them that a {@code count} sets. */
    public Set<String> counts() {
      return counts;
    }

    Set<String> parameters() {
      return parameters;
    }

    /** False if a file is left out because only running would give its name. */
    boolean isComplete() {
      return isComplete;
    }

    private JobOutline set(List<String> names) {
      names.forEach(name -> variables.put(name, Binding.UNTYPED));
      names.forEach(counts::remove);
      return this;
    }

    private void add(JobOutline later) {
      variables.putAll(later.variables);
      later.variables.keySet().forEach(counts::remove);
      counts.addAll(later.counts);
      parameters.addAll(later.parameters);
      isComplete &= later.isComplete;
    }
  }

  /** Walks a file. One that loops is walked once, and leaves its counts and what it carries. */
  public final JobOutline file(Binding binding) {
    if (!binding.file().loops()) {
      return pass(binding);
    }
    int query = binding.file().loopsOverUnnamedColumns() ? 1 : 0;
    Map<String, Type> carried = new Loop(binding).carried();
    queries += query;
    JobOutline outline = loop(unknown(binding, carried));
    queries -= query;
    outline.variables.keySet().retainAll(outline.counts);
    return outline.set(List.copyOf(carried.keySet()));
  }

  /** Walks one pass of a loop, for no file or row in particular. */
  protected JobOutline loop(Binding binding) {
    return pass(
        binding.file().loopsOverUnnamedColumns()
            ? binding
            : unknown(binding, new Loop(binding).variables()));
  }

  /** Walks a file as one pass runs it, whether or not it loops. */
  public final JobOutline pass(Binding given) {
    enter(given);
    JobOutline outline = new JobOutline();
    outline.parameters.addAll(given.file().parameters());
    Binding binding =
        unknown(
            given, new JobOutline().set(List.copyOf(given.missingParameters().keySet())).variables);

    for (String section : List.of("before", "run")) {
      binding = entries(binding, section, outline);
    }
    steps(binding);
    JobOutline ofSteps = new JobOutline();
    ofSteps.set(binding.variablesOfSteps());
    ofSteps.counts.addAll(binding.counts());
    ofSteps.counts.forEach(name -> ofSteps.variables.put(name, Type.INT));
    outline.add(ofSteps);
    binding = entries(unknown(binding, ofSteps.variables), "after", outline);
    end(binding, outline.isComplete);
    if (visitsOnFailure()) {
      JobOutline ofFailure = new JobOutline();
      ofFailure.isComplete = outline.isComplete;
      entries(binding.withUnknown(Map.of("error", Type.TEXT)), "on_failure", ofFailure);
      outline.parameters.addAll(ofFailure.parameters);
      outline.isComplete = ofFailure.isComplete;
    }
    return outline;
  }

  private Binding entries(Binding given, String section, JobOutline outline) {
    Binding binding = given;
    for (Entry entry : given.file().entries(section)) {
      JobOutline own = entry(entry, binding, outline.isComplete);
      outline.add(own);
      binding = unknown(binding, own.variables);
    }
    return binding;
  }

  /** Walks one entry of a file. */
  public final JobOutline entry(Entry entry, Binding binding) {
    return entry(entry, binding, true);
  }

  private JobOutline entry(Entry entry, Binding binding, boolean knowsVariables) {
    if (++entries > MOST_ENTRIES) {
      throw entry
          .settings()
          .invalid(
              "with the files that it runs, the job has more than the limit of 1,000,000 entries");
    }
    int condition = entry.isConditional() ? 1 : 0;
    conditions += condition;
    visit(entry, binding, knowsVariables);
    JobOutline outline = new JobOutline();
    if (entry.kind() != Entry.Kind.PIPELINE) {
      outline.set(entry.variables(binding.scope()));
    } else if (binding.canFill(entry.subject())) {
      outline = file(binding.child(entry));
      leave(entry, outline);
    } else {
      outline.isComplete = false;
    }
    conditions -= condition;
    return outline;
  }

  /** Whether a {@code when} may keep the current place from running. */
  protected final boolean isConditional() {
    return conditions > 0;
  }

  /** Whether the columns of a loop's query may give further variables here. */
  protected final boolean isInQueryLoop() {
    return queries > 0;
  }

  /** Notes variables that would have been set by now. */
  protected Binding unknown(Binding binding, Map<String, Type> variables) {
    return binding.withUnknown(variables);
  }

  /** Visits a file, before all else in it. */
  protected void enter(Binding binding) {}

  /**
   * Visits an entry, before any file that it runs.
   *
   * @param knowsVariables false if an earlier entry runs a file that the walk could not name
   */
  protected void visit(Entry entry, Binding binding, boolean knowsVariables) {}

  /** Visits a pipeline entry again, after its file. */
  protected void leave(Entry entry, JobOutline outline) {}

  /** Visits a file at the moment when its steps would run. */
  protected void steps(Binding binding) {}

  /** Visits a file with the variables that it has when it ends well. */
  protected void end(Binding binding, boolean knowsVariables) {}

  protected boolean visitsOnFailure() {
    return false;
  }
}
