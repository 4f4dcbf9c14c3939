package dev.keyway.ssis.project;

import dev.keyway.data.Type.Kind;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.Xml;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A variable or parameter as the package declares it.
 *
 * @param expression what it is evaluated from, or empty
 * @param raisesEvent whether a change sets off OnVariableValueChanged
 * @param required whether its stored value may not be used
 */
public record Variable(
    String namespace,
    String name,
    String id,
    DataType type,
    String value,
    String expression,
    boolean raisesEvent,
    boolean sensitive,
    boolean required) {
  private static final Pattern GUID_START =
      Pattern.compile("^(\\{\\p{XDigit}{8}-)(\\p{XDigit}{4})");

  /** The variables and parameters that a package, a container or a task declares. */
  public static List<Variable> declaredBy(Xml executable) {
    List<Variable> variables = new ArrayList<>();
    for (Xml variable : executable.all("Variable")) {
      Xml value = variable.find("VariableValue").orElse(variable);
      variables.add(
          new Variable(
              variable.get("Namespace"),
              variable.get("ObjectName"),
              variable.get("DTSID"),
              DataType.ofVariant(value.get("DataType")),
              value.text(),
              expression(variable),
              variable.flag("RaiseChangedEvent"),
              false,
              false));
    }
    for (Xml parameter : executable.all("PackageParameter")) {
      DataType type = DataType.ofVariant(parameter.get("DataType"));
      variables.add(
          parameter("$Package", parameter, parameter.get("ObjectName"), type, "ParameterValue"));
    }
    return variables;
  }

  /** An expression that only names its own variable leaves the value as it is. */
  private static String expression(Xml variable) {
    String itself =
        "\\s*@\\[?(%s::)?%s]?\\s*"
            .formatted(
                Pattern.quote(variable.get("Namespace")),
                Pattern.quote(variable.get("ObjectName")));
    String expression = variable.get("Expression");
    return variable.flag("EvaluateAsExpression") && !expression.matches(itself) ? expression : "";
  }

  /** A parameter of Project.params. */
  static Variable ofProject(Xml parameter) {
    DataType type = DataType.ofTypeCode(parameter.get("DataType"));
    return parameter("$Project", parameter, parameter.get("Name"), type, "Value");
  }

  private static Variable parameter(
      String namespace, Xml parameter, String name, DataType type, String valueSetting) {
    return new Variable(
        namespace,
        name,
        variableId(parameter.either("DTSID", "ID")),
        type,
        parameter.get(valueSetting),
        "",
        false,
        parameter.flag("Sensitive"),
        parameter.flag("Required"));
  }

  /** Components know a parameter by its GUID with the bits of the second group inverted. */
  private static String variableId(String guid) {
    return GUID_START
        .matcher(guid)
        .replaceFirst(
            start ->
                "%s%04X".formatted(start.group(1), Integer.parseInt(start.group(2), 16) ^ 0xffff));
  }

  /** A variable that no file at hand declares, so that its value is not known. */
  static Variable undeclared(String namespace, String name, DataType type) {
    return new Variable(namespace, name, "", type, "", "", false, false, true);
  }

  /** Whether this is its name, its full name or its id. */
  public boolean answersTo(String reference) {
    return reference.equals(name) || reference.equals(fullName()) || reference.equalsIgnoreCase(id);
  }

  public String fullName() {
    return namespace + "::" + name;
  }

  boolean holdsPassword() {
    return sensitive || (type.is(Kind.TEXT) && Passwords.heldBy(name, value));
  }
}
