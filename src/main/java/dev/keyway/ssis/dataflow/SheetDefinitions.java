package dev.keyway.ssis.dataflow;

import dev.keyway.ssis.graph.Component;
import dev.keyway.ssis.model.ComponentKind;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.ConnectionManager;
import dev.keyway.ssis.project.TaskScope;
import java.util.List;
import java.util.regex.Pattern;

/** The SQL by which a package creates and drops the sheets that it writes. */
public final class SheetDefinitions {
  private static final Pattern SHEET_DEFINITION =
      Pattern.compile(
          "(?i)(?:create|drop)\\s++table\\s*+`([^`$]++)\\$?`\\s*+(?:\\((?:`[^`]*+`|[^()`]++|\\([\\d, ]*+\\))*+\\))?[\\s;]*+(?:go\\b)?");

  private SheetDefinitions() {}

  /**
   * Whether an Execute SQL task only creates or drops sheets that the package's Excel destinations
   * go on to write.
   */
  public static boolean onlyPrepares(TaskScope scope) {
    Xml data = scope.task().data();
    String sql = data.get("SqlStatementSource");
    ConnectionManager workbook = scope.owner().manager(data.get("Connection"));
    if (!workbook.isExcel()
        || scope.task().propertyExpressions().containsKey("SqlStatementSource")
        || !SHEET_DEFINITION.matcher(sql).replaceAll("").isBlank()) {
      return false;
    }
    List<String> written =
        scope
            .owner()
            .root()
            .descendants("component")
            .filter(
                xml ->
                    ComponentKind.of(xml) == ComponentKind.DESTINATION
                        && xml.find("connection").isPresent())
            .filter(xml -> Component.of(xml, scope.task()).manager(scope).equals(workbook))
            .map(xml -> xml.get("OpenRowset").replaceAll("[`'$]", ""))
            .toList();
    return SHEET_DEFINITION
        .matcher(sql)
        .results()
        .allMatch(found -> written.contains(found.group(1)));
  }

  static boolean creates(TaskScope scope, ConnectionManager workbook) {
    return anyTaskSays("create", scope, workbook);
  }

  static boolean drops(TaskScope scope, ConnectionManager workbook) {
    return anyTaskSays("drop", scope, workbook);
  }

  private static boolean anyTaskSays(String verb, TaskScope scope, ConnectionManager workbook) {
    Pattern statement = Pattern.compile("(?i)\\b" + verb + "\\s+table\\b");
    return scope
        .owner()
        .root()
        .descendants("SqlTaskData")
        .filter(
            data ->
                !data.get("Connection").isEmpty()
                    && statement.matcher(data.get("SqlStatementSource")).find())
        .anyMatch(data -> scope.owner().manager(data.get("Connection")).equals(workbook));
  }
}
