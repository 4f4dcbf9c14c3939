package dev.keyway.ssis.controlflow;

import dev.keyway.ssis.controlflow.ConvertedTask.Statement;
import dev.keyway.ssis.dataflow.Recordsets;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.Meaning;
import dev.keyway.ssis.project.SqlText;
import dev.keyway.ssis.project.TaskScope;
import dev.keyway.ssis.project.Variable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Converts the SQL of an Execute SQL task that puts its full result into a variable. */
record ResultSets(Statement statement, Variable variable) {
  /**
   * A loop that follows at once runs the SQL itself. A later one reads a file, since the tables may
   * have changed by then.
   *
   * @param following the task that runs whenever this one has succeeded, and waits for no other
   */
  List<ConvertedTask> convert(Optional<Xml> following) {
    TaskScope scope = statement.scope();
    String sql = statement.text();
    boolean isQuery = SqlText.isQuery(sql);
    Map<String, Object> source = new LinkedHashMap<>();
    source.put("connection", statement.connection());
    long loops = Recordsets.loopsOver(variable, scope);
    long fills = scope.owner().root().descendants("ResultBinding").filter(this::fills).count();
    if (following.filter(next -> Recordsets.loopsOver(variable, next)).isPresent()
        && loops <= fills
        && scope.task().all("EventHandler").isEmpty()) {
      source.put(isQuery ? "query" : "sql", sql);
      scope.assigned().put(variable, new Meaning.Rows(source, scope.remarks()));
      return List.of();
    }
    if (isQuery && loops > 0) {
      source.put("query", withDistinctNames(sql));
      PipelineDraft copy = new PipelineDraft(scope);
      copy.flow = Recordsets.ofQuery(source, variable, scope);
      return List.of(copy);
    }
    scope.assigned().put(variable, new Meaning.Unknown());
    return isQuery ? List.of() : List.of(statement);
  }

  private boolean fills(Xml result) {
    return variable.answersTo(result.get("DtsVariableName"));
  }

  /** A file needs a name for each column. */
  private static String withDistinctNames(String query) {
    List<String> columns = SqlText.selectedColumns(query);
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    if (columns.stream().allMatch(name -> !name.isEmpty() && names.add(name))) {
      return query;
    }
    if (!SqlText.canBeSubquery(query)) {
      throw new Unsupported(
          "a column of its sorted query has no name, or one that is taken; give it another with AS");
    }
    return IntStream.rangeClosed(1, columns.size())
        .mapToObj(number -> "column_" + number)
        .collect(Collectors.joining(", ", "SELECT * FROM (\n" + query + "\n) AS result (", ")"));
  }
}
