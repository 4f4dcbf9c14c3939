package dev.keyway.ssis.graph;

import dev.keyway.ssis.expression.ExpressionParser;
import dev.keyway.ssis.expression.SsisSyntax;
import dev.keyway.ssis.model.ComponentKind;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.ConnectionManager;
import dev.keyway.ssis.project.SqlText;
import dev.keyway.ssis.project.TaskScope;
import dev.keyway.ssis.project.Template;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A component of a data flow.
 *
 * @param expressions those that replace its properties at run time, by property
 */
public record Component(Xml xml, ComponentKind kind, Map<String, String> expressions) {
  public static Component of(Xml xml, Xml task) {
    Map<String, String> expressions = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    String prefix = "[" + xml.get("name") + "].[";
    task.propertyExpressions()
        .forEach(
            (path, expression) -> {
              if (path.startsWith(prefix) && path.endsWith("]")) {
                expressions.put(path.substring(prefix.length(), path.length() - 1), expression);
              }
            });
    return new Component(xml, ComponentKind.of(xml), expressions);
  }

  /** The id by which paths and properties refer to an input, an output or a column. */
  public static String id(Xml element) {
    return element.either("refId", "id");
  }

  public static String lineage(Xml column) {
    return column.either("lineageId", "refId", "id");
  }

  /** The id inside a property such as {@code #{id}} or {@code #12}. */
  public static String idIn(String reference) {
    return reference.strip().replaceFirst("(?s)^#\\{(.*)\\}$|^#(.*)$", "$1$2");
  }

  /** The name outside the data flow of a column of a source's output or a destination's input. */
  public static String externalName(Xml port, Xml column) {
    return external(port, column)
        .map(found -> found.get("name"))
        .orElseGet(() -> column.either("name", "cachedName"));
  }

  public static Optional<Xml> external(Xml port, Xml column) {
    String id = column.get("externalMetadataColumnId");
    return port.all("externalMetadataColumn").stream()
        .filter(found -> !id.isEmpty() && id(found).equals(id))
        .findFirst();
  }

  public String name() {
    return xml.get("name");
  }

  public List<Xml> inputs() {
    return xml.all("input");
  }

  public Xml input() {
    return inputs().stream().findFirst().orElseThrow(() -> new Unsupported("it has no input"));
  }

  public List<Xml> inputColumns() {
    return input().all("inputColumn");
  }

  /** The input column whose lineage id a property such as {@code #{id}} holds. */
  public Xml inputColumn(String reference) {
    return inputColumns().stream()
        .filter(column -> lineage(column).equals(idIn(reference)))
        .findFirst()
        .orElseThrow(() -> new Unsupported("one of its columns has no source"));
  }

  /** All but the error output. */
  public List<Xml> outputs() {
    return xml.all("output").stream().filter(output -> !output.flag("isErrorOut")).toList();
  }

  public Xml output() {
    return outputs().stream().findFirst().orElseThrow(() -> new Unsupported("it has no output"));
  }

  public List<Xml> outputColumns() {
    return output().all("outputColumn");
  }

  public Optional<Xml> errorOutput() {
    return xml.all("output").stream().filter(output -> output.flag("isErrorOut")).findFirst();
  }

  public ConnectionManager manager(TaskScope scope) {
    Xml connection =
        xml.find("connection").orElseThrow(() -> new Unsupported("it has no connection"));
    return scope
        .owner()
        .manager(connection.either("connectionManagerRefId", "connectionManagerID"));
  }

  /** Whether it reads or writes a workbook, which shows even without its .conmgr file. */
  public boolean isExcel(TaskScope scope) {
    return manager(scope).isExcel()
        || xml.get("componentClassID").contains("Excel")
        || xml.get("OpenRowset").matches("[^\\[\"]*\\$'?");
  }

  /** A property that holds SQL, as it is at run time. */
  public String sql(String property, TaskScope scope) {
    String expression = expressions.get(property);
    return SqlText.tidy(
        expression == null
            ? xml.get(property)
            : Template.sql(ExpressionParser.parse(expression), scope));
  }

  /** The file that a component without a connection names in a property, or by a variable. */
  public String path(String property, TaskScope scope) {
    String expression = expressions.get(property);
    boolean fromVariable = xml.number("AccessMode") == 1;
    if (!fromVariable && expression == null) {
      String stored = ConnectionManager.slashed(xml.get(property));
      if (stored.isBlank()) {
        throw new Unsupported("it names no file");
      }
      String label = stored.replaceFirst(".*/", "");
      return "${"
          + scope.parameter(List.of(property, stored), label, DataType.TEXT, Optional.of(stored))
          + "}";
    }
    SsisSyntax syntax =
        fromVariable
            ? new SsisSyntax.VariableReference(xml.get(property + "Variable"))
            : ExpressionParser.parse(Objects.requireNonNull(expression));
    return Template.path(name() + " file", syntax, scope);
  }

  /** The table that a source or destination names, as a setting. */
  public String table(boolean fromVariable, TaskScope scope) {
    return Template.text(name() + " table", tableName(fromVariable), scope);
  }

  /** The same for a sheet, with the {@code $} that the Excel driver adds outside any variable. */
  public String sheet(boolean fromVariable, TaskScope scope) {
    SsisSyntax name = tableName(fromVariable);
    if (Template.endsInLiteral(name, scope)) {
      return table(fromVariable, scope);
    }
    return Template.computed(name() + " sheet", name, scope, text -> text.replaced("^'|[$]'?$", ""))
        + "$";
  }

  private SsisSyntax tableName(boolean fromVariable) {
    for (String property :
        List.of(
            "OpenRowset",
            "TableOrViewName",
            "TableName",
            "BulkInsertTableName",
            "ReferenceTableName")) {
      String expression = expressions.get(property);
      if (expression != null) {
        return ExpressionParser.parse(expression);
      }
      if (fromVariable) {
        return new SsisSyntax.VariableReference(xml.get("OpenRowsetVariable"));
      }
      if (!xml.get(property).isBlank()) {
        return new SsisSyntax.Text(xml.get(property));
      }
    }
    throw new Unsupported("it names no table");
  }
}
