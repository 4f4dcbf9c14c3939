package dev.keyway.ssis.controlflow;

import dev.keyway.ssis.model.Remarks;
import dev.keyway.ssis.project.Meaning;
import dev.keyway.ssis.project.Meaning.Slot;
import dev.keyway.ssis.project.TaskScope;
import dev.keyway.ssis.project.Variable;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The variables that a loop hands from one pass to the next, and to the tasks after it. Only those
 * that are read there are carried, which may come to light long after the loop is converted.
 */
public final class CarriedVariables {
  private final TaskScope before;
  private final Map<Variable, Slot> slots = new LinkedHashMap<>();
  private final Map<String, Map<String, String>> settings = new LinkedHashMap<>();
  private final Remarks remarks = new Remarks();
  private @Nullable TaskScope ended;

  /** Takes the variables as they stand before the first pass. */
  CarriedVariables(TaskScope before) {
    this.before = before.frozen();
  }

  /** Gives these variables the values that the last pass has left. */
  void give(TaskScope scope, Collection<Variable> variables) {
    variables.forEach(
        variable -> scope.assigned().put(variable, new Meaning.Carried(() -> slot(variable))));
  }

  /** Takes the variables as a pass leaves them. */
  void endPass(TaskScope scope) {
    List<Variable> waiting = List.copyOf(slots.keySet());
    ended = scope.frozen();
    waiting.forEach(this::carry);
  }

  private Slot slot(Variable variable) {
    Slot slot = slots.get(variable);
    if (slot == null) {
      slot = new Slot(before.owner().parameters().newName(variable.name()), Meaning.Origin.RUN);
      slots.put(variable, slot);
      carry(variable);
    }
    return slot;
  }

  private void carry(Variable variable) {
    if (ended != null) {
      Map<String, String> values = new LinkedHashMap<>();
      values.put("first", before.value(variable, remarks).text());
      values.put("next", ended.value(variable, remarks).text());
      settings.put(slot(variable).name(), values);
    }
  }

  /** The loop's {@code carry}. */
  public Map<String, Map<String, String>> settings() {
    return settings;
  }

  public Remarks remarks() {
    return remarks;
  }
}
