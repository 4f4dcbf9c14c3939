package dev.keyway.ssis.dataflow;

import static java.util.Objects.requireNonNull;

import dev.keyway.ssis.graph.Component;
import dev.keyway.ssis.graph.PathRows;
import dev.keyway.ssis.model.NameAllocator;
import dev.keyway.ssis.model.Remarks;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.model.Yaml;
import dev.keyway.ssis.project.Meaning;
import dev.keyway.ssis.project.TaskScope;
import dev.keyway.ssis.project.Variable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Keeps the rows that SSIS held in a variable in a Parquet file, for a loop to go through. */
public final class Recordsets {
  private Recordsets() {}

  /** Converts a Recordset Destination. */
  static void destination(DataFlow flow, Component component) {
    TaskScope scope = flow.scope();
    Variable variable = scope.variable(component.xml().get("VariableName"));
    if (loopsOver(variable, scope) == 0) {
      flow.note(
          "No loop reads the recordset " + variable.fullName() + ", so its rows are only counted.");
      String count = scope.owner().parameters().newName(variable.name() + " rows");
      flow.steps().add(component.name(), "count", flow.input(component), count);
      scope.assigned().put(variable, new Meaning.Unknown());
      return;
    }
    Map<Xml, String> names = new LinkedHashMap<>();
    NameAllocator free = new NameAllocator();
    component
        .inputColumns()
        .forEach(column -> names.put(column, free.claim(flow.graph().name(column), "column")));
    Destinations.file(
        flow,
        component,
        flow.input(component),
        List.copyOf(names.values()),
        column -> requireNonNull(names.get(column)),
        file(variable, scope));
  }

  /** A flow that copies the rows of a query. */
  public static DataFlow ofQuery(Map<String, Object> read, Variable variable, TaskScope scope) {
    DataFlow flow = new DataFlow(scope);
    flow.uses(String.valueOf(read.get("connection")), String.valueOf(read.get("query")));
    PathRows rows = flow.steps().start(flow.name(), "read", new PathRows(""), read);
    flow.steps().add(variable.name(), "write", rows, file(variable, scope));
    return flow;
  }

  /** The settings of a new file, for which the variable then stands. */
  private static Map<String, Object> file(Variable variable, TaskScope scope) {
    String name = scope.owner().name() + "_" + scope.owner().parameters().newName(variable.name());
    Map<String, Object> file = Map.of("file", new Yaml.OutputPath("cache/" + name + ".parquet"));
    scope
        .remarks()
        .note(
            "The rows for a loop wait in a file under cache/, so do not run the package twice at once.");
    scope.assigned().put(variable, new Meaning.Rows(Map.of("read", file), new Remarks()));
    return file;
  }

  /** How many loops of the package go through a variable's rows. */
  public static long loopsOver(Variable variable, TaskScope scope) {
    return scope
        .owner()
        .root()
        .descendants("Executable")
        .filter(task -> loopsOver(variable, task))
        .count();
  }

  public static boolean loopsOver(Variable variable, Xml task) {
    return task.all("ForEachEnumerator").stream()
        .map(Xml::data)
        .anyMatch(data -> data.tag().equals("FEEADO") && variable.answersTo(data.get("VarName")));
  }
}
