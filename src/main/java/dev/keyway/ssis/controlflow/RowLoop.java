package dev.keyway.ssis.controlflow;

import static dev.keyway.data.KeywayException.quote;

import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.Meaning;
import dev.keyway.ssis.project.Parameters;
import dev.keyway.ssis.project.Passwords;
import dev.keyway.ssis.project.TaskScope;
import dev.keyway.ssis.project.Variable;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;

/** Converts the enumerators of a Foreach Loop that give rows. */
final class RowLoop {
  private RowLoop() {}

  /** Puts the rows of an ADO enumerator into {@code forEach}, and returns the scope of the body. */
  static TaskScope overResultSet(TaskScope scope, Xml enumerator, Map<String, Object> forEach) {
    Variable variable = scope.variable(enumerator.data().get("VarName"));
    if (!(scope.assigned().get(variable) instanceof Meaning.Rows rows)
        || enumerator.data().get("EnumType").equals("EnumerateTables")) {
      throw new Unsupported(
          "its rows come neither from one query or Recordset Destination, nor from the SQL just before it");
    }
    scope.remarks().addAll(rows.remarks());
    forEach.putAll(rows.source());
    if (!rows.source().containsKey("read")) {
      // A second loop would run the SQL again.
      scope.assigned().put(variable, new Meaning.Unknown());
    }
    return mapped(scope, enumerator, forEach);
  }

  /** The same for the texts of the elements at a plain path in an XML file. */
  static TaskScope overNodes(TaskScope scope, Xml enumerator, Map<String, Object> forEach) {
    Xml data = enumerator.data();
    String path = data.get("OuterXPathString");
    if (!data.get("EnumerationType").equals("NodeText")
        || !data.get("SourceType").equals("FileConnection")
        || !data.get("OuterXPathSourceType").equals("DirectInput")
        || !path.matches("/?(/[\\w*-]+)+")) {
      throw new Unsupported("it loops over other XML than the texts at a plain path in a file");
    }
    Map<String, Object> read = new LinkedHashMap<>();
    read.put("file", scope.owner().manager(data.get("SourceDocument")).path(scope));
    read.put("records", path.replaceFirst("^//", ""));
    read.put("fields", Map.of("text", "."));
    read.put("trim", false);
    forEach.put("read", read);
    scope.remarks().note("An empty XML element gives a loop NULL; in SSIS it gave empty text.");
    return mapped(scope, enumerator, forEach);
  }

  /** The same for the items that the package lists, which go into a file that can be edited. */
  static TaskScope overItems(TaskScope scope, Xml enumerator, Map<String, Object> forEach) {
    Map<String, String> types = new LinkedHashMap<>();
    StringBuilder lines = new StringBuilder();
    for (Xml item : enumerator.data().all("FEIEItem")) {
      StringJoiner line = new StringJoiner(",", "", "\n");
      int number = 0;
      for (Xml value : item.all("FEIEItemValue")) {
        DataType type = DataType.ofVariant(value.get("Type"));
        types.put("column_" + ++number, type.keywayName());
        String text =
            Parameters.storedValue(type, Passwords.refuseIn(value.get("Value")))
                .orElseThrow(() -> new Unsupported("one of its items has no value of its type"));
        line.add('"' + text.replace("\"", "\"\"") + '"');
      }
      lines.append(line);
    }
    if (types.isEmpty()) {
      throw new Unsupported("it has no items");
    }
    String name = scope.owner().parameters().newName(scope.task().get("ObjectName") + " items");
    String header = String.join(",", types.keySet()) + "\n";
    Map<String, Object> read = new LinkedHashMap<>();
    read.put("file", scope.owner().addFile(name + ".csv", header + lines));
    read.put("delimiter", ",");
    read.put("trim", false);
    read.put("types", types);
    forEach.put("read", read);
    return mapped(scope, enumerator, forEach);
  }

  private static TaskScope mapped(TaskScope scope, Xml enumerator, Map<String, Object> forEach) {
    for (String property : enumerator.propertyExpressions().keySet()) {
      throw new Unsupported("an expression sets its property " + quote(property));
    }
    Parameters parameters = scope.owner().parameters();
    Map<String, Integer> columns = new LinkedHashMap<>();
    for (Xml mapping : scope.task().all("ForEachVariableMapping")) {
      if (mapping.number("ValueIndex") < 0) {
        throw new Unsupported("it puts a whole row into a variable");
      }
      Variable variable = scope.variable(mapping.get("VariableName"));
      String name = parameters.newName(variable.name());
      columns.put(name, mapping.number("ValueIndex") + 1);
      scope.assigned().put(variable, new Meaning.Slot(name, Meaning.Origin.RUN));
    }
    forEach.put("set", columns.isEmpty() ? Map.of(parameters.newName("unused"), 1) : columns);
    return scope.looping(Objects.toString(scope.loopFolder(), ""));
  }
}
