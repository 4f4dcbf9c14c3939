package dev.keyway.ssis.controlflow;

import static dev.keyway.data.KeywayException.quote;

import dev.keyway.ssis.expression.ExpressionParser;
import dev.keyway.ssis.expression.SsisSyntax;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.ConnectionManager;
import dev.keyway.ssis.project.SsisPackage;
import dev.keyway.ssis.project.TaskScope;
import dev.keyway.ssis.project.Template;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Converts an Execute Package task into the entry that runs the other package's file. */
public record PackageTask(TaskScope scope) {
  /** What a package's name may not keep in the name of its pipeline file. */
  public static final String UNSAFE_IN_NAMES = "[^\\p{L}\\p{N}_-]+";

  private static final String FOLDER = ".*[\\\\/]";

  /**
   * @param packages gives the package in a file of that name, if it is imported too
   */
  ConvertedTask convert(Function<String, Optional<SsisPackage>> packages) {
    Xml data = scope.task().data();
    for (String property : scope.task().propertyExpressions().keySet()) {
      if (!property.matches("Disable(EventHandlers)?|PackageName")) {
        throw new Unsupported("an expression sets its property " + quote(property));
      }
    }
    Optional<SsisSyntax> expression =
        expression(scope.task(), scope.owner()).map(ExpressionParser::parse);
    Optional<String> file =
        expression.isPresent()
            ? Template.fileName(expression.get(), scope)
            : Optional.of(storedFile());
    if (file.isEmpty()) {
      return chosenByRun(expression.orElseThrow());
    }
    SsisPackage other =
        packages
            .apply(file.get())
            .orElseThrow(
                () ->
                    new Unsupported(
                        "its package " + quote(file.get()) + " is not part of this import"));
    Map<String, String> values = new LinkedHashMap<>();
    for (Xml binding : data.all("ParameterAssignment")) {
      String parameter = binding.find("ParameterName").map(Xml::text).orElse("");
      String variable = binding.find("BindedVariableOrParameterName").map(Xml::text).orElse("");
      values.put(
          other.receive(parameter),
          Template.text(parameter, new SsisSyntax.VariableReference(variable), scope));
    }
    return new ConvertedTask.OtherPackage(other.name(), values, scope.remarks());
  }

  /** Whether a package may run one that it does not name. */
  public static boolean mayRunAny(SsisPackage caller) {
    return caller
        .root()
        .descendants("Executable")
        .filter(task -> task.data().tag().equals("ExecutePackageTask"))
        .anyMatch(task -> expression(task, caller).isPresent());
  }

  /** The expression for the package's name, or else for the path of its file. */
  private static Optional<String> expression(Xml task, SsisPackage owner) {
    return Optional.ofNullable(task.propertyExpressions().get("PackageName"))
        .or(
            () ->
                connection(task, owner)
                    .filter(manager -> storedName(task).isEmpty())
                    .map(manager -> manager.expressions().get("ConnectionString")));
  }

  private static Optional<ConnectionManager> connection(Xml task, SsisPackage owner) {
    return task.data()
        .find("Connection")
        .map(Xml::text)
        .filter(id -> !id.isEmpty())
        .map(owner::manager);
  }

  private static Optional<String> storedName(Xml task) {
    return task.data().find("PackageName").map(Xml::text).filter(name -> !name.isBlank());
  }

  private String storedFile() {
    return storedName(scope.task())
        .or(
            () ->
                connection(scope.task(), scope.owner())
                    .map(manager -> manager.data().get("ConnectionString")))
        .orElse("")
        .replaceFirst(FOLDER, "");
  }

  /** Each package has its own names for its parameters, so none can be bound. */
  private ConvertedTask chosenByRun(SsisSyntax file) {
    if (!scope.task().data().all("ParameterAssignment").isEmpty()) {
      throw new Unsupported("it binds parameters of a package that an expression chooses");
    }
    scope
        .remarks()
        .note(
            "A package that an expression chooses must be imported into the same folder, and be named in its own case. Its marks show only when its turn comes.");
    String name =
        Template.computed(
            "package",
            file,
            scope,
            path -> path.replaced(FOLDER + "|\\.dtsx$", "").replaced(UNSAFE_IN_NAMES, "_"));
    return new ConvertedTask.OtherPackage(name, Map.of(), scope.remarks());
  }
}
