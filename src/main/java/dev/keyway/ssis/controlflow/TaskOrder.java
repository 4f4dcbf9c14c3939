package dev.keyway.ssis.controlflow;

import dev.keyway.ssis.model.IdMap;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The tasks of one container and the precedence constraints between them. */
final class TaskOrder {
  private static final int MOST_TASKS = 1000;

  private final List<Xml> tasks;
  private final List<Constraint> constraints = new ArrayList<>();

  /** An arrow from one task to the next. */
  record Constraint(Xml from, Xml to, Xml xml) {
    boolean onFailure() {
      return xml.get("Value").equals("1") && !xml.get("EvalOp").equals("1");
    }

    boolean onCompletion() {
      return xml.get("Value").equals("2") || xml.get("EvalOp").equals("1");
    }

    /** Whether its expression is another way to pass it, rather than a further demand. */
    boolean hasAlternative() {
      return xml.get("EvalOp").equals("4");
    }

    boolean hasExpression() {
      return xml.get("EvalOp").matches("[134]");
    }

    /** Whether this one is enough for its task to run, whatever the others say. */
    boolean isEnough() {
      return !xml.flag("LogicalAnd");
    }
  }

  TaskOrder(Xml container) {
    tasks = container.all("Executable");
    if (tasks.size() > MOST_TASKS) {
      throw new Unsupported("it has more than " + MOST_TASKS + " tasks");
    }
    IdMap<Xml> byId = new IdMap<>();
    for (Xml task : tasks) {
      byId.put(task.get("refId"), task);
      byId.put(task.get("DTSID"), task);
    }

    for (Xml constraint : container.all("PrecedenceConstraint")) {
      Optional<Xml> from = byId.find(end(constraint, "From"));
      Optional<Xml> to = byId.find(end(constraint, "To"));
      if (from.isEmpty() || to.isEmpty()) {
        throw new Unsupported("one of its precedence constraints leads to no task");
      }
      constraints.add(new Constraint(from.get(), to.get(), constraint));
    }
  }

  /** The older formats list a constraint's two ends as elements. */
  private static String end(Xml constraint, String which) {
    return constraint.all("Executable").stream()
        .filter(end -> end.flag("IsFrom") == which.equals("From"))
        .map(end -> end.get("IDREF"))
        .findFirst()
        .orElseGet(() -> constraint.get(which));
  }

  List<Constraint> into(Xml task) {
    return constraints.stream().filter(constraint -> constraint.to().equals(task)).toList();
  }

  /** The task that runs whenever this one has succeeded, if the two have no other constraint. */
  Optional<Xml> following(Xml task) {
    List<Constraint> out = constraints.stream().filter(each -> each.from().equals(task)).toList();
    return out.stream()
        .filter(only -> out.size() == 1 && !only.onFailure() && !only.hasExpression())
        .map(Constraint::to)
        .filter(next -> into(next).size() == 1 && !next.flag("Disabled"))
        .filter(next -> !next.propertyExpressions().containsKey("Disable"))
        .findFirst();
  }

  boolean hasFailureBranch(Xml task) {
    return constraints.stream()
        .anyMatch(constraint -> constraint.from().equals(task) && constraint.onFailure());
  }

  static boolean isDisabled(Xml task) {
    return task.flag("Disabled") && !task.propertyExpressions().containsKey("Disable");
  }

  private boolean isLast(Xml task) {
    return constraints.stream().noneMatch(constraint -> constraint.from().equals(task));
  }

  /**
   * The tasks in an order that the constraints allow, with SQL as close before its flow as can be.
   */
  List<Xml> inOrder() {
    Set<Xml> ordered = new LinkedHashSet<>();
    tasks.stream()
        .filter(task -> isSql(task) && isLast(task) && into(task).isEmpty())
        .forEach(ordered::add);
    sqlLast(tasks).forEach(task -> visit(task, ordered, new HashSet<>()));
    return List.copyOf(ordered);
  }

  private void visit(Xml task, Set<Xml> ordered, Set<Xml> path) {
    if (ordered.contains(task)) {
      return;
    }
    if (!path.add(task)) {
      throw new Unsupported("its precedence constraints form a circle");
    }
    for (Xml before : sqlLast(into(task).stream().map(Constraint::from).toList())) {
      visit(before, ordered, path);
    }
    ordered.add(task);
  }

  private static List<Xml> sqlLast(List<Xml> tasks) {
    return tasks.stream().sorted(Comparator.comparing(TaskOrder::isSql)).toList();
  }

  /** The maintenance tasks, such as a backup, keep their settings in the same element. */
  static boolean isSql(Xml task) {
    return task.data().tag().equals("SqlTaskData")
        && task.either("ExecutableType", "CreationName")
            .matches("(?i).*(ExecuteSQLTask|TSQLExecuteTask).*");
  }
}
