package dev.keyway.ssis.controlflow;

import dev.keyway.ssis.expression.SsisSyntax;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.Condition;
import dev.keyway.ssis.project.Meaning;
import dev.keyway.ssis.project.TaskScope;
import dev.keyway.ssis.project.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The event handlers that a task can set off: its own, and those of the containers around it. An
 * event rises through all of them, so a handler is converted for each task that raises it.
 */
final class EventHandlers {
  private static final Set<String> FAILURES = Set.of("OnError", "OnTaskFailed");
  private static final String START = "OnPreExecute";
  private static final String END = "OnPostExecute";
  private static final String DISABLE_ALL = "DisableEventHandlers";
  private static final String CHANGE = "OnVariableValueChanged";

  /** The system variables that tell a handler of its event's source, with the source's settings. */
  private static final Map<String, String> SOURCE =
      Map.of("SourceName", "ObjectName", "SourceID", "DTSID", "SourceDescription", "Description");

  private final ControlFlow control;

  /** The innermost first. */
  private final List<Handler> handlers;

  /**
   * @param isShared whether it does the same for any failure in its owner, whose {@code on_failure}
   *     it can then be
   */
  private record Handler(TaskScope owner, Xml xml, String event, boolean isShared) {}

  EventHandlers(ControlFlow control) {
    this(control, List.of());
  }

  private EventHandlers(ControlFlow control, List<Handler> handlers) {
    this.control = control;
    this.handlers = handlers;
  }

  /** These, and the handlers of a task inside their containers. */
  EventHandlers within(TaskScope scope) {
    Xml task = scope.task();
    List<Handler> own = new ArrayList<>();
    List<Handler> outer = new ArrayList<>(handlers);
    for (Xml xml :
        task.flag(DISABLE_ALL) && !task.propertyExpressions().containsKey(DISABLE_ALL)
            ? List.<Xml>of()
            : task.all("EventHandler")) {
      String event = xml.either("EventName", "CreationName");
      if (TaskOrder.isDisabled(xml)) {
        continue;
      }
      if (!propagates(scope.enter(xml))) {
        outer.removeIf(handler -> handler.event().equals(event));
        if (FAILURES.contains(event) && !task.equals(scope.owner().root())) {
          control.refuse(task, "its " + event + " handler lets the package go on after a failure");
        }
      }
      if (xml.all("Executable").isEmpty()) {
        continue;
      }
      if (FAILURES.contains(event) || Set.of(START, END, CHANGE).contains(event)) {
        own.add(
            new Handler(scope, xml, event, FAILURES.contains(event) && !variesByTask(scope, xml)));
      } else {
        control.refuse(
            task, "it has a handler for " + event + ", an event that Keyway does not have");
      }
    }
    own.addAll(outer);
    EventHandlers all = new EventHandlers(control, own);
    all.refuseChanges(
        scope,
        Variable.declaredBy(task).stream().filter(each -> !each.expression().isBlank()).toList());
    return all;
  }

  private static boolean propagates(TaskScope handler) {
    return handler
        .declared("System::Propagate")
        .filter(variable -> variable.value().strip().matches("(?i)0|false"))
        .isEmpty();
  }

  /** Whether the handler reads which task failed, or a variable that changes inside its owner. */
  private static boolean variesByTask(TaskScope owner, Xml handler) {
    List<String> names = new ArrayList<>(SOURCE.keySet());
    List<Variable> changing = Assignments.all(owner);
    owner.variables().stream()
        .filter(
            variable ->
                changing.contains(variable)
                    || (!changing.isEmpty() && !variable.expression().isBlank()))
        .forEach(variable -> names.add(Pattern.quote(variable.name())));
    return handler.mentions(Pattern.compile("[@\\[:](" + String.join("|", names) + ")(?!\\w)"));
  }

  List<ConvertedTask> beforeStart(TaskScope source) {
    return raise(source, handler -> handler.event().equals(START));
  }

  List<ConvertedTask> afterEnd(TaskScope source) {
    return raise(source, handler -> handler.event().equals(END));
  }

  /** The handlers for each variable that a task has given another value, if it raises the event. */
  List<ConvertedTask> afterChanges(TaskScope before, TaskScope after) {
    List<ConvertedTask> work = new ArrayList<>();
    for (Variable variable : Assignments.changed(before, after)) {
      Predicate<Handler> hears = handler -> hearsOf(variable, handler);
      if (handlers.stream().noneMatch(hears)) {
        continue;
      }
      try {
        TaskScope source = after.declarerOf(variable);
        SsisSyntax value = new SsisSyntax.VariableReference(variable.fullName());
        source.assign(
            "System::VariableName",
            new Meaning.Formula(new SsisSyntax.Text(variable.name()), source));
        source.assign("System::VariableValue", new Meaning.Formula(value, after.frozen()));
        Condition differs = Condition.differs(variable, before, after);
        work.addAll(ConvertedTask.Conditional.all(differs, raise(source, hears)));
      } catch (Unsupported e) {
        refuseChanges(after, List.of(variable));
      }
    }
    return work;
  }

  /** Marks a task that changes variables in a way that no handler would hear of. */
  void refuseChanges(TaskScope scope, List<Variable> variables) {
    for (Variable variable : variables) {
      if (handlers.stream().anyMatch(handler -> hearsOf(variable, handler))) {
        control.refuse(
            scope.task(), "its change of " + variable.fullName() + " sets off a handler");
      }
    }
  }

  /** The event starts at the container that declares the variable. */
  private static boolean hearsOf(Variable variable, Handler handler) {
    return variable.raisesEvent()
        && handler.event().equals(CHANGE)
        && (!handler.owner().variables().contains(variable)
            || Variable.declaredBy(handler.owner().task()).contains(variable));
  }

  /** A task that fails also ends, so its OnPostExecute handlers follow those for the failure. */
  List<ConvertedTask> afterFailure(TaskScope source) {
    boolean isTask = source.task().all("Executable").isEmpty();
    List<ConvertedTask> work = new ArrayList<>();
    for (String event : List.of("OnError", "OnTaskFailed")) {
      work.addAll(
          raise(
              source,
              handler ->
                  handler.event().equals(event)
                      && (handler.isShared()
                          ? handler.owner().task().equals(source.task())
                          : isTask)));
    }
    if (!work.isEmpty()) {
      control.note(
          "An OnError handler runs once for a failure; SSIS ran it for each of the failure's messages.");
    }
    work.addAll(afterEnd(source));
    return work;
  }

  /** An expression may disable the handler, or all those of its owner. */
  private static Condition enabled(Handler handler, TaskScope scope) {
    Map<String, String> own = handler.xml().propertyExpressions();
    if (!Set.of("Disable").containsAll(own.keySet())) {
      throw new Unsupported("an expression sets one of its properties");
    }
    return Stream.of(
            own.get("Disable"), handler.owner().task().propertyExpressions().get(DISABLE_ALL))
        .filter(Objects::nonNull)
        .map(disabled -> Condition.of(disabled, scope).not())
        .reduce(Condition.always(), Condition::and);
  }

  private List<ConvertedTask> raise(TaskScope source, Predicate<Handler> hears) {
    List<ConvertedTask> work = new ArrayList<>();
    for (Handler handler : handlers.stream().filter(hears).toList()) {
      TaskScope scope = handler.owner().at(source).enter(handler.xml());
      SOURCE.forEach(
          (name, setting) ->
              scope.assign(
                  "System::" + name,
                  new Meaning.Formula(new SsisSyntax.Text(source.task().get(setting)), scope)));
      try {
        Condition enabled = enabled(handler, scope);
        TaskScope before = scope.frozen();
        List<ConvertedTask> own =
            new Branches(control, scope, new EventHandlers(control), null).convert();
        work.addAll(ConvertedTask.Conditional.all(enabled, own));
        Assignments.onlyIf(enabled, before, scope);
      } catch (Unsupported e) {
        control.refuse(
            handler.owner().task(),
            "its " + handler.event() + " handler does not convert, since " + e.reason());
      }
    }
    return work;
  }
}
