package dev.keyway.ssis.project;

import static dev.keyway.data.KeywayException.quote;

import dev.keyway.io.Secret;
import dev.keyway.ssis.expression.ExpressionParser;
import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.expression.SsisSyntax;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.NameAllocator;
import dev.keyway.ssis.model.Remarks;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.WindowsLocale;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.Meaning.Formula;
import dev.keyway.ssis.project.Meaning.Origin;
import dev.keyway.ssis.project.Meaning.Slot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What one task sees: its variables, and what the tasks before it have assigned to them.
 *
 * @param variables innermost first
 * @param locale its own, or that of the nearest container that has one
 * @param assigned shared by all of a package's scopes, and updated in the tasks' order
 * @param known what is true whenever this form of the task runs
 * @param loopFolder null outside a loop; the folder of a file loop; empty in any other loop
 */
public record TaskScope(
    SsisPackage owner,
    Xml task,
    List<Variable> variables,
    WindowsLocale locale,
    Map<Variable, Meaning> assigned,
    Remarks remarks,
    @Nullable String loopFolder,
    Condition known) {

  public static TaskScope of(SsisPackage owner) {
    List<Variable> project = owner.projectParameters();
    return new TaskScope(
            owner,
            owner.root(),
            project,
            WindowsLocale.NONE,
            new HashMap<>(),
            new Remarks(),
            null,
            Condition.always())
        .enter(owner.root());
  }

  /** The scope of a task or container inside this one, with remarks of its own. */
  public TaskScope enter(Xml executable) {
    List<Variable> visible = new ArrayList<>(Variable.declaredBy(executable));
    visible.addAll(variables);
    return new TaskScope(
        owner,
        executable,
        visible,
        locale.within(executable),
        assigned,
        new Remarks(),
        loopFolder,
        known);
  }

  /** A copy of these variables, as the scope of the container that declares one of them. */
  public TaskScope declarerOf(Variable variable) {
    Xml container =
        owner
            .root()
            .descendants("Executable")
            .filter(each -> Variable.declaredBy(each).contains(variable))
            .findFirst()
            .orElse(owner.root());
    return new TaskScope(
        owner, container, variables, locale, new HashMap<>(assigned), remarks, loopFolder, known);
  }

  public TaskScope looping(String folder) {
    return new TaskScope(owner, task, variables, locale, assigned, remarks, folder, known);
  }

  public boolean inLoop() {
    return loopFolder != null;
  }

  /** This scope's variables, with the values that they have in the other. */
  public TaskScope at(TaskScope other) {
    return new TaskScope(
        owner, task, variables, locale, other.assigned, remarks, other.loopFolder, known);
  }

  /**
   * A copy for a task that runs only if the condition holds, and so knows which choices were made.
   */
  public TaskScope assuming(Condition condition) {
    TaskScope copy = frozen();
    copy.assigned.replaceAll(
        (variable, meaning) -> {
          Meaning known = meaning;
          while (known instanceof Meaning.Choice choice && condition.implies(choice.condition())) {
            known = choice.then().assigned.getOrDefault(variable, new Meaning.Unknown());
          }
          return known;
        });
    return copy;
  }

  /** A copy, with remarks of its own, for the form that the task takes if the condition holds. */
  public TaskScope deciding(Condition condition) {
    return new TaskScope(
        owner,
        task,
        variables,
        locale,
        new HashMap<>(assigned),
        new Remarks(),
        loopFolder,
        known.and(condition));
  }

  /**
   * A variable that an entry works out before this task.
   *
   * @param translation gives its expression, and reports to the remarks that it is given
   */
  Slot compute(String label, Function<Remarks, SqlExpression> translation) {
    Remarks own = new Remarks();
    SqlExpression value = checked(translation.apply(own), own);
    String name = owner.parameters().compute(label, value, own);
    remarks.use(name);
    return new Slot(name, Origin.RUN);
  }

  /** The expression for a variable's value here. What it needs is added to some remarks. */
  public SqlExpression value(Variable variable, Remarks needs) {
    Remarks own = new Remarks();
    SsisSyntax reference = new SsisSyntax.VariableReference(variable.fullName());
    SqlExpression value = checked(ExpressionTranslator.translate(reference, reportingTo(own)), own);
    needs.addAll(own);
    return value;
  }

  private SqlExpression checked(SqlExpression value, Remarks own) {
    if (own.parameters().stream().anyMatch(Secret::isCalled)) {
      throw new Unsupported("an expression computes with a password");
    }
    if (inLoop() && value.text().replace("'\\', '/')", "").contains("'\\'")) {
      own.note(
          "An expression in a loop has a backslash, which a file's path holds only on Windows.");
    }
    return value;
  }

  /** Marks the package as not converted, if this scope is inside a loop. */
  void refuseInLoop(String reason) {
    if (inLoop()) {
      owner.remarks().refuse(reason);
    }
  }

  TaskScope reportingTo(Remarks other) {
    return new TaskScope(owner, task, variables, locale, assigned, other, loopFolder, known);
  }

  /** This scope as it is now, whatever is assigned later. */
  public TaskScope frozen() {
    return new TaskScope(
        owner, task, variables, locale, new HashMap<>(assigned), remarks, loopFolder, known);
  }

  /** The variable with this name, full name or id. */
  public Variable variable(String reference) {
    for (Variable variable : variables) {
      if (variable.answersTo(reference)) {
        return variable;
      }
    }
    int split = reference.indexOf("::");
    String namespace = split < 0 ? "System" : reference.substring(0, split);
    String name = reference.substring(split < 0 ? 0 : split + 2);
    if (namespace.equals("System") && (split >= 0 || name.endsWith("StartTime"))) {
      boolean time = name.endsWith("StartTime") || name.equals("CreationDate");
      boolean number = name.matches("ServerExecutionID|ErrorCode|LocaleID|Version(Build|M.*)");
      return Variable.undeclared(
          namespace, name, time ? DataType.TIMESTAMP : number ? DataType.INT : DataType.TEXT);
    }
    if (namespace.equals("$Project")) {
      return Variable.undeclared(namespace, name, DataType.TEXT);
    }
    throw new Unsupported("the variable " + quote(reference) + " is not declared");
  }

  /** A slot, a formula, a choice or the latest of some slots. */
  Meaning meaning(Variable variable) {
    Meaning meaning = assigned.get(variable);
    if (variable.holdsPassword() && !(meaning instanceof Slot)) {
      String setting =
          Passwords.fromEnvironment(NameAllocator.snakeCase(variable.name(), "password"));
      remarks.note(
          variable.fullName() + " may hold a password, so it is read from " + setting + ".");
      return new Slot(
          parameter(variable, variable.name(), variable.type(), Optional.of(setting)),
          Origin.GIVEN);
    }
    if (meaning instanceof Meaning.Evaluating) {
      throw ExpressionTranslator.tooLarge();
    }
    if (!variable.expression().isBlank()) {
      TaskScope inside = frozen();
      inside.assigned.put(variable, new Meaning.Evaluating());
      return new Formula(ExpressionParser.parse(variable.expression()), inside);
    }
    if (meaning instanceof Meaning.Carried carried) {
      return carried.slot().get();
    }
    if (meaning instanceof Meaning.Rows) {
      throw new Unsupported("it reads a whole result set from a variable");
    }
    if (meaning instanceof Meaning.Lost lost) {
      owner.remarks().refuse(lost.mark());
    }
    if (meaning instanceof Meaning.Unknown || meaning instanceof Meaning.Lost) {
      return required(variable, "is set by a task that did not convert, or in a loop");
    }
    if (meaning != null) {
      return meaning;
    }
    if (variable.namespace().equals("System")) {
      return system(variable);
    }
    Optional<String> stored = Parameters.storedValue(variable);
    if (stored.isEmpty()) {
      return required(variable, "has no stored value that may be used");
    }
    return new Slot(parameter(variable, variable.name(), variable.type(), stored), Origin.STORED);
  }

  private Meaning system(Variable variable) {
    return switch (variable.name()) {
      case "StartTime", "ContainerStartTime", "EventHandlerStartTime" -> localStart();
      case "ErrorDescription" -> new Slot("error", Origin.RUN);
      case "ErrorCode" -> {
        remarks.note("System::ErrorCode is 0: Keyway's failures have a message, and no number.");
        yield new Formula(new SsisSyntax.Constant(SqlExpression.integer(0)), this);
      }
      case "CreationDate" ->
          Parameters.storedValue(variable.type(), owner.root().get("CreationDate"))
              .map(date -> parameter(variable, variable.name(), variable.type(), Optional.of(date)))
              .map(name -> new Slot(name, Origin.GIVEN))
              .orElseGet(() -> required(variable, "is not stored"));
      case "PackageName" -> text(owner.root().get("ObjectName"));
      case "PackageID" -> text(owner.root().get("DTSID"));
      case "VersionGUID", "CreatorName" -> text(owner.root().get(variable.name()));
      case "TaskName" -> text(task.get("ObjectName"));
      case "TaskID" -> text(task.get("DTSID"));
      default -> required(variable, "has no equivalent");
    };
  }

  /** SSIS's clock is its machine's, whose zone no package records. */
  Slot localStart() {
    remarks.use(Parameters.TIME_ZONE);
    owner.parameters().declareTimeZone();
    remarks.note(
        "SSIS's clock ran in its machine's time zone: pass that with -p time_zone=..., such as Europe/Paris, or give the parameter a default.");
    return new Slot("run_started_local", Origin.RUN);
  }

  private Formula text(String value) {
    return new Formula(new SsisSyntax.Text(value), this);
  }

  /** A parameter without a default, in place of a value that cannot be worked out. */
  Slot required(Variable variable, String reason) {
    String name = parameter(variable, variable.name(), variable.type(), Optional.empty());
    remarks.note(
        "%s %s: pass its value with -p %s=...".formatted(variable.fullName(), reason, name));
    return new Slot(name, Origin.GIVEN);
  }

  /** Declares the parameter if it is new, and records that this task uses it. */
  public String parameter(Object key, String label, DataType type, Optional<String> defaultValue) {
    String name = owner.parameters().declare(key, label, type, defaultValue);
    remarks.use(name);
    return name;
  }

  public void assign(String reference, Meaning meaning) {
    assigned.put(variable(reference), meaning);
  }

  /** The variable with this name, if the package declares one. */
  public Optional<Variable> declared(String reference) {
    return variables.stream()
        .filter(variable -> !reference.isBlank() && variable.answersTo(reference.strip()))
        .findFirst();
  }

  /** Records that the variable, if there is one of that name, no longer has a known value. */
  public void forget(String reference) {
    declared(reference).ifPresent(variable -> assigned.put(variable, new Meaning.Unknown()));
  }

  /**
   * The stored value of a variable that nothing has assigned, to be written into a file as it is.
   */
  public Optional<String> fixedValue(SsisSyntax syntax) {
    if (!(syntax instanceof SsisSyntax.VariableReference reference)) {
      return Optional.empty();
    }
    Variable variable = variable(reference.name());
    if (assigned.containsKey(variable)
        || !variable.expression().isBlank()
        || variable.holdsPassword()) {
      return Optional.empty();
    }
    Optional<String> value = Parameters.storedValue(variable);
    if (value.isPresent()) {
      owner
          .remarks()
          .note(
              "The stored value of %s is written into %s, where it cannot be a parameter."
                  .formatted(variable.fullName(), quote(task.get("ObjectName"))));
    }
    return value;
  }

  /** {@code ${file}} for a path that puts the loop's folder and file name together again. */
  public String shortened(String path) {
    String folder = loopFolder();
    boolean whole = path.equals(folder + "${file_name}") || path.equals(folder + "/${file_name}");
    return whole ? "${file}" : path;
  }
}
