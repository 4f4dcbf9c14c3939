package dev.keyway.ssis.controlflow;

import dev.keyway.ssis.dataflow.DataFlow;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.Meaning;
import dev.keyway.ssis.project.SqlText;
import dev.keyway.ssis.project.TaskScope;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** Converts the ADO enumerator of a Foreach Loop, which takes over the query of its result set. */
final class QueryLoop {
  private QueryLoop() {}

  /** Puts the query into {@code forEach}, and returns the scope of the loop's body. */
  static TaskScope start(
      TaskScope scope, Xml enumerator, List<ConvertedTask> history, Map<String, Object> forEach) {
    if (!(scope.assigned().get(scope.variable(enumerator.get("VarName")))
            instanceof Meaning.Rows rows)
        || enumerator.get("EnumType").equals("EnumerateTables")
        || !SqlText.isQuery(rows.query())) {
      throw new Unsupported("its rows do not come from one SELECT of an Execute SQL task");
    }
    if ((scope.inLoop() && !rows.scope().inLoop())
        || history.subList(rows.position(), history.size()).stream()
            .anyMatch(task -> mayChange(task, rows))) {
      throw new Unsupported("its query's tables may change between the query and the loop");
    }
    scope.remarks().addAll(rows.scope().remarks());
    scope.remarks().note("The query of a result set runs when the loop over it starts.");
    List<String> columns = SqlText.selectedColumns(rows.query());
    List<String> names = new ArrayList<>();
    for (String column : columns) {
      names.add(scope.owner().parameters().newName(column.toLowerCase(Locale.ROOT)));
    }
    for (Xml mapping : scope.task().all("ForEachVariableMapping")) {
      int index = mapping.number("ValueIndex");
      if (index < 0 || index >= names.size()) {
        throw new Unsupported("the columns of its result set cannot be seen in the SQL; list them");
      }
      scope.assign(
          mapping.get("VariableName"), new Meaning.Slot(names.get(index), Meaning.Origin.RUN));
    }
    forEach.put("connection", rows.connection());
    forEach.put("query", named(rows.query(), columns, names));
    return scope.looping(Objects.toString(scope.loopFolder(), ""));
  }

  /** The query, with its columns renamed if one has no name or that of another variable. */
  private static String named(String query, List<String> columns, List<String> names) {
    if (String.join(",", columns).equalsIgnoreCase(String.join(",", names))) {
      return query;
    }
    if (!SqlText.canBeSubquery(query)) {
      throw new Unsupported(
          "a column of its sorted query has no name, or one that is taken; give it another with AS");
    }
    return "SELECT * FROM (\n%s\n) AS result (%s)"
        .formatted(
            query, names.stream().map(name -> '"' + name + '"').collect(Collectors.joining(", ")));
  }

  private static boolean mayChange(ConvertedTask task, Meaning.Rows rows) {
    List<String> tables = SqlText.tablesRead(rows.query());
    if (task instanceof ConvertedTask.Statement statement) {
      return statement.source().equals("file")
          || (!SqlText.isQuery(statement.text())
              && tables.stream().anyMatch(table -> SqlText.mayTouch(statement.text(), table)));
    }
    if (task instanceof PipelineDraft stage && stage.flow != null) {
      DataFlow flow = stage.flow;
      return tables.stream()
          .anyMatch(
              table ->
                  flow.mayRead(rows.connection(), table)
                      || flow.tableWrites().stream()
                          .anyMatch(write -> Replacements.mayWrite(write, table)));
    }
    return !(task instanceof ConvertedTask.Action action)
        || action.settings().containsKey("command");
  }
}
