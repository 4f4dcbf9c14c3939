package dev.keyway.ssis.controlflow;

import static dev.keyway.data.KeywayException.quote;

import dev.keyway.ssis.controlflow.ConvertedTask.Statement;
import dev.keyway.ssis.expression.ExpressionParser;
import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.expression.SsisSyntax;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.ConnectionManager;
import dev.keyway.ssis.project.Meaning;
import dev.keyway.ssis.project.Passwords;
import dev.keyway.ssis.project.SqlText;
import dev.keyway.ssis.project.TaskScope;
import dev.keyway.ssis.project.Template;
import dev.keyway.ssis.project.Variable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Converts an Execute SQL task. */
final class SqlTask {
  private final TaskScope scope;
  private final Xml data;
  private final String connection;

  private SqlTask(TaskScope scope) {
    this.scope = scope;
    this.data = scope.task().data();
    ConnectionManager manager = scope.owner().manager(data.get("Connection"));
    this.connection = scope.owner().connections().declare(manager, scope.remarks());
  }

  /** One statement, or one for each table that the task empties or variable that it sets. */
  static List<Statement> convert(TaskScope scope) {
    if (!TaskOrder.isSql(scope.task())) {
      throw new Unsupported("Keyway has no such task");
    }
    return new SqlTask(scope).statements();
  }

  private List<Statement> statements() {
    for (String property : scope.task().propertyExpressions().keySet()) {
      if (!property.equalsIgnoreCase("SqlStatementSource")) {
        throw new Unsupported("an expression sets its property " + quote(property));
      }
    }
    String result = data.get("ResultType");
    if (result.endsWith("Rowset") || result.endsWith("XML")) {
      throw new Unsupported("it puts a whole result set into a variable");
    }
    List<Xml> results = result.endsWith("SingleRow") ? data.all("ResultBinding") : List.of();
    if (data.get("SqlStmtSourceType").equals("FileConnection")) {
      if (!results.isEmpty() || !data.all("ParameterBinding").isEmpty()) {
        throw new Unsupported("it exchanges variables with SQL in a file");
      }
      String path = scope.owner().manager(data.get("SqlStatementSource")).path(scope);
      return List.of(new Statement(scope, connection, "file", path, "", null));
    }
    String sql = Passwords.refuseInSql(bound(SqlText.tidy(text())));
    if (!results.isEmpty()) {
      return assignments(sql, results);
    }
    List<SqlText.Clear> clears = SqlText.clears(sql);
    if (clears.isEmpty()) {
      return sql.isEmpty()
          ? List.of()
          : List.of(new Statement(scope, connection, "sql", sql, "", null));
    }
    return clears.stream()
        .map(clear -> new Statement(scope, connection, "sql", clear.sql(), "", clear))
        .toList();
  }

  private String text() {
    String expression = scope.task().propertyExpressions().get("SqlStatementSource");
    String source = data.get("SqlStatementSource");
    if (expression != null) {
      return Template.sql(ExpressionParser.parse(expression), scope);
    }
    return data.get("SqlStmtSourceType").equals("Variable")
        ? Template.sql(new SsisSyntax.VariableReference(source), scope)
        : source;
  }

  private String bound(String sql) {
    List<Xml> bindings = new ArrayList<>(data.all("ParameterBinding"));
    if (bindings.stream().allMatch(binding -> binding.get("ParameterName").matches("\\d{1,4}"))) {
      bindings.sort(Comparator.comparing(binding -> binding.number("ParameterName")));
    }
    List<String> values = new ArrayList<>();
    List<String> arguments = new ArrayList<>();
    Map<String, String> named = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Xml binding : bindings) {
      if (!binding.get("ParameterDirection").matches("Input|")) {
        throw new Unsupported("it has an output parameter; SELECT the value and name it with set");
      }
      String value = Template.binding(binding.get("DtsVariableName"), scope);
      String name = binding.get("ParameterName").replaceFirst("^@", "");
      values.add(value);
      named.put(name, value);
      arguments.add(" @" + name + " = " + value);
    }
    if (data.flag("IsStoredProc")) {
      return "EXEC " + sql + String.join(",", arguments);
    }
    return SqlText.placeholders(sql) > 0 ? SqlText.bind(sql, values) : SqlText.bind(sql, named);
  }

  /** {@code set} takes one value, so a query for several is asked once for each. */
  private List<Statement> assignments(String sql, List<Xml> results) {
    int width = SqlText.selectedColumns(sql);
    List<Statement> statements = new ArrayList<>();
    for (Xml result : results) {
      String column = result.get("ResultName");
      boolean alone = results.size() == 1 && width <= 1 && !column.matches("[1-9]\\d*");
      Variable variable = scope.variable(result.get("DtsVariableName"));
      String name = scope.owner().parameters().newName(variable.name());
      statements.add(
          new Statement(
              scope, connection, "sql", alone ? sql : oneColumn(sql, column, width), name, null));
      scope.assign(variable.fullName(), new Meaning.Slot(name, Meaning.Origin.RUN));
    }
    return statements;
  }

  private static String oneColumn(String sql, String column, int width) {
    if (width == 0 || (column.matches("\\d{1,4}") && Integer.parseInt(column) >= width)) {
      throw new Unsupported("it sets several variables, and set takes one value from a statement");
    }
    String inner = sql.contains("\n") || sql.contains("--") ? "\n" + sql + "\n" : sql;
    if (!column.matches("\\d+")) {
      return "SELECT %s FROM (%s) AS result".formatted(SqlExpression.identifier(column), inner);
    }
    String names =
        IntStream.range(0, width).mapToObj(i -> "c" + i).collect(Collectors.joining(", "));
    return "SELECT c%s FROM (%s) AS result (%s)".formatted(column, inner, names);
  }
}
