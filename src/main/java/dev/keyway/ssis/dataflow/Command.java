package dev.keyway.ssis.dataflow;

import static dev.keyway.data.KeywayException.quote;

import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.graph.Component;
import dev.keyway.ssis.graph.PathRows;
import dev.keyway.ssis.model.Disposition;
import dev.keyway.ssis.model.FlowColumn;
import dev.keyway.ssis.model.NameAllocator;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.SqlText;
import dev.keyway.ssis.project.TaskScope;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * An OLE DB Command.
 *
 * @param arguments the input column for each {@code ?}, in order
 */
record Command(Component component, String sql, List<Xml> arguments) {
  private static final int OUTPUT_FLAG = 2;

  static Command of(Component component, TaskScope scope) {
    String sql = component.sql("SqlCommand", scope);
    if (sql.isEmpty()) {
      throw new Unsupported("its SQL is empty");
    }
    List<Xml> parameters = new ArrayList<>(component.input().all("externalMetadataColumn"));
    if (parameters.size() > SqlText.placeholders(sql)) {
      parameters.removeIf(parameter -> parameter.get("name").equalsIgnoreCase("@RETURN_VALUE"));
    }
    if (parameters.stream()
        .allMatch(parameter -> parameter.get("name").matches("Param_\\d{1,4}"))) {
      parameters.sort(
          Comparator.comparing(found -> Integer.valueOf(found.get("name").substring(6))));
    }
    List<Xml> arguments = new ArrayList<>();
    for (Xml parameter : parameters) {
      arguments.add(
          component.inputColumns().stream()
              .filter(
                  column -> column.get("externalMetadataColumnId").equals(Component.id(parameter)))
              .findFirst()
              .orElseThrow(
                  () -> new Unsupported("no column is mapped to " + quote(parameter.get("name")))));
    }
    return new Command(component, sql, arguments);
  }

  /** Whether the procedure writes into this argument's column. */
  boolean isOutput(Xml argument) {
    return Component.external(component.input(), argument)
        .filter(parameter -> (parameter.number("DBParamInfoFlags") & OUTPUT_FLAG) != 0)
        .isPresent();
  }

  void convert(DataFlow flow) {
    if (arguments.stream().anyMatch(this::isOutput)) {
      throw new Unsupported(
          "it returns a value into the row. If it adds a missing member, use missing: insert");
    }
    PathRows rows = flow.input(component).copy();
    Map<String, String> aliases = new LinkedHashMap<>();
    List<String> values = new ArrayList<>();
    for (Xml argument : arguments) {
      values.add(placeholder(rows.column(argument), rows, aliases));
    }
    Map<String, Object> write = flow.connected(component);
    write.put("sql", flow.uses(component, SqlText.bind(sql, values)));
    PathRows input = flow.steps().derive(component.name() + " values", rows, aliases);
    PathRows written = flow.steps().add(component.name(), "write", input, write);
    written.commands().add(sql);
    flow.give(component.output(), written);
    if (Disposition.onError(component.input()) != Disposition.FAIL) {
      flow.note("A statement that fails for one row fails the run; SSIS was set to go on.");
    }
  }

  /** {@code :column}, by way of a derived alias if the name cannot follow a colon. */
  static String placeholder(FlowColumn column, PathRows rows, Map<String, String> aliases) {
    if (SqlExpression.isWord(column.name())) {
      return ":" + column.name();
    }
    FlowColumn alias = rows.addOwn(NameAllocator.snakeCase(column.name(), "value"), column.type());
    aliases.put(alias.name(), SqlExpression.column(column).text());
    return ":" + alias.name();
  }
}
