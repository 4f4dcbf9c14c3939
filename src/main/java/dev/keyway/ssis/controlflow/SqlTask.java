package dev.keyway.ssis.controlflow;

import static dev.keyway.data.KeywayException.quote;

import dev.keyway.ssis.controlflow.ConvertedTask.Statement;
import dev.keyway.ssis.dataflow.SheetDefinitions;
import dev.keyway.ssis.expression.ExpressionParser;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Converts an Execute SQL task. */
final class SqlTask {
  private final TaskScope scope;
  private final Xml data;
  private final String connection;

  /** The T-SQL variable that stands for each output parameter, with the variable that it sets. */
  private final Map<String, Variable> outputs = new LinkedHashMap<>();

  private final StringBuilder declarations = new StringBuilder();

  private SqlTask(TaskScope scope) {
    this.scope = scope;
    this.data = scope.task().data();
    ConnectionManager manager = scope.owner().manager(data.get("Connection"));
    this.connection = scope.owner().connections().declare(manager, scope);
  }

  /**
   * One statement, or one for each table that the task empties.
   *
   * @param following the task that runs whenever this one has succeeded, and waits for no other
   */
  static List<? extends ConvertedTask> convert(TaskScope scope, Optional<Xml> following) {
    if (!TaskOrder.isSql(scope.task())) {
      throw new Unsupported("Keyway has no such task");
    }
    if (SheetDefinitions.onlyPrepares(scope)) {
      scope.owner().remarks().note("No entry creates a sheet: the step that writes it does.");
      return List.of();
    }
    return new SqlTask(scope).statements(following);
  }

  private List<? extends ConvertedTask> statements(Optional<Xml> following) {
    for (String property : scope.task().propertyExpressions().keySet()) {
      if (!property.matches("(?i)SqlStatementSource|Disable(EventHandlers)?|TimeOut")) {
        throw new Unsupported("an expression sets its property " + quote(property));
      }
    }
    String result = data.get("ResultType");
    if (result.endsWith("XML")) {
      throw new Unsupported("it puts its result into a variable as XML");
    }
    List<Xml> results =
        result.matches(".*(SingleRow|Rowset)") ? data.all("ResultBinding") : List.of();
    if (data.get("SqlStmtSourceType").equals("FileConnection")) {
      if ((result.endsWith("Rowset") && !results.isEmpty())
          || !data.all("ParameterBinding").isEmpty()) {
        throw new Unsupported("its SQL is in a file, and has parameters or a full result set");
      }
      String path = scope.owner().manager(data.get("SqlStatementSource")).path(scope);
      Map<String, String> columns = assignColumns(results);
      return List.of(
          new Statement(
              scope, connection, "file", path, List.copyOf(columns.keySet()), columns, null));
    }
    String sql = Passwords.refuseInSql(bound(SqlText.tidy(text())));
    // A result that goes into an output parameter's variable has the last word.
    results.forEach(binding -> outputs.values().remove(variable(binding)));
    if (!outputs.isEmpty()) {
      if (!results.isEmpty() || !SqlText.isPlainBatch(sql)) {
        throw new Unsupported(
            "it has output parameters beside a result set, a GO or a call in braces");
      }
      return setting(
          declarations + sql + "\nSELECT " + String.join(", ", outputs.keySet()),
          outputs.values().stream().map(this::assign).toList(),
          Map.of());
    }
    if (!results.isEmpty()) {
      return result.endsWith("Rowset")
          ? new ResultSets(
                  Statement.of(scope, connection, declarations + sql), variable(results.get(0)))
              .convert(following)
          : singleRow(declarations + sql, results);
    }
    List<SqlText.Clear> clears = SqlText.clears(sql);
    if (clears.isEmpty()) {
      return sql.isEmpty() ? List.of() : List.of(Statement.of(scope, connection, sql));
    }
    return clears.stream()
        .map(
            clear ->
                new Statement(scope, connection, "sql", clear.sql(), List.of(), Map.of(), clear))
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
    String returned = "";
    for (Xml binding : bindings) {
      String direction = binding.get("ParameterDirection");
      boolean isInput = direction.matches("Input|");
      String reference = binding.get("DtsVariableName");
      String value = isInput ? Template.binding(reference, scope) : output(reference, direction);
      String name = binding.get("ParameterName").replaceFirst("^@", "");
      values.add(value);
      named.put(name, value);
      if (direction.equals("ReturnValue")) {
        returned = value + " = ";
      } else {
        arguments.add(" @" + name + " = " + value + (isInput ? "" : " OUTPUT"));
      }
    }
    if (data.flag("IsStoredProc")) {
      return "EXEC " + returned + sql + String.join(",", arguments);
    }
    return SqlText.placeholders(sql) > 0 ? SqlText.bind(sql, values) : SqlText.bind(sql, named);
  }

  /** Declares a T-SQL variable in place of an output parameter, and returns its name. */
  private String output(String reference, String direction) {
    Variable variable = scope.variable(reference);
    String name = "@output_" + (outputs.size() + 1);
    String type =
        switch (variable.type().kind()) {
          case INT -> "BIGINT";
          case DOUBLE -> "FLOAT";
          case DECIMAL -> "DECIMAL(38, 10)";
          case BOOLEAN -> "BIT";
          case TIMESTAMP -> "DATETIME2";
          default -> "NVARCHAR(MAX)";
        };
    String start =
        direction.equals("InputOutput") ? " = " + Template.binding(reference, scope) : "";
    declarations.append("DECLARE %s %s%s;\n".formatted(name, type, start));
    outputs.put(name, variable);
    return name;
  }

  /** A list of variables is enough if they take all the columns that the SQL shows, in order. */
  private List<Statement> singleRow(String sql, List<Xml> results) {
    List<String> selected = SqlText.selectedColumns(sql);
    Map<String, String> columns = assignColumns(results);
    List<String> wanted = List.copyOf(columns.values());
    boolean isInOrder =
        selected.size() == wanted.size()
            && IntStream.range(0, wanted.size())
                .allMatch(
                    place ->
                        wanted.get(place).matches("\\d+")
                            ? wanted.get(place).equals(String.valueOf(place + 1))
                            : selected.size() == 1
                                || selected.get(place).equalsIgnoreCase(wanted.get(place)));
    return setting(sql, List.copyOf(columns.keySet()), isInOrder ? Map.of() : columns);
  }

  /** The name, or the number from 1, of the column that each variable takes. */
  private Map<String, String> assignColumns(List<Xml> results) {
    Map<String, String> columns = new LinkedHashMap<>();
    for (Xml result : results) {
      String column = result.get("ResultName");
      columns.put(
          assign(variable(result)),
          column.matches("\\d{1,4}") ? String.valueOf(Integer.parseInt(column) + 1) : column);
    }
    return columns;
  }

  private Variable variable(Xml result) {
    return scope.variable(result.get("DtsVariableName"));
  }

  /** Returns the name by which the tasks after this one know the variable. */
  private String assign(Variable variable) {
    String name = scope.owner().parameters().newName(variable.name());
    scope.assigned().put(variable, new Meaning.Slot(name, Meaning.Origin.RUN));
    return name;
  }

  private List<Statement> setting(String sql, List<String> variables, Map<String, String> columns) {
    return List.of(new Statement(scope, connection, "sql", sql, variables, columns, null));
  }
}
