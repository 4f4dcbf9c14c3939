package dev.keyway.ssis.dataflow;

import dev.keyway.data.Type.Kind;
import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.graph.Component;
import dev.keyway.ssis.graph.PathRows;
import dev.keyway.ssis.model.FlowColumn;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Converts Union All and Merge. An input is renamed first only where its names do not line up. */
final class Unions {
  private Unions() {}

  /** One input: its rows, and the column that it gives to each of the union's, by name. */
  private record Branch(PathRows rows, Map<String, FlowColumn> columns) {}

  static void convert(DataFlow flow, Component component) {
    List<Xml> inputs =
        component.inputs().stream().filter(input -> flow.rows(input).isPresent()).toList();
    if (inputs.isEmpty()) {
      throw new Unsupported("nothing is connected to its inputs");
    }
    if (component.outputs().stream().anyMatch(output -> output.flag("isSorted"))) {
      flow.note(
          "A Merge is a union, which does not interleave its inputs in order; add a sort where that matters.");
    }
    PathRows united = new PathRows("");
    List<Branch> branches = new ArrayList<>();
    inputs.forEach(input -> branches.add(new Branch(flow.input(input), new LinkedHashMap<>())));
    List<Map<String, String>> mappings = inputs.stream().map(Unions::mapping).toList();
    for (Xml column : component.outputColumns()) {
      String lineage = Component.lineage(column);
      if (!flow.graph().isUsed(column)
          || mappings.stream().noneMatch(mapping -> mapping.containsKey(lineage))) {
        continue;
      }
      String name = flow.define(united, column).name();
      for (int i = 0; i < inputs.size(); i++) {
        String source = mappings.get(i).get(lineage);
        if (source != null) {
          branches.get(i).columns().put(name, branches.get(i).rows().column(source));
        }
      }
    }
    ErrorRows.give(
        flow, component.output(), unite(flow, component.name(), united, branches), Map.of());
  }

  /** For each column of the union's output, the lineage id that this input gives it. */
  static Map<String, String> mapping(Xml input) {
    Map<String, String> mapping = new LinkedHashMap<>();
    for (Xml column : input.all("inputColumn")) {
      mapping.put(Component.idIn(column.get("OutputColumnLineageID")), Component.lineage(column));
    }
    return mapping;
  }

  /** Unites the branches into rows with the columns of {@code united}. */
  private static PathRows unite(
      DataFlow flow, String label, PathRows united, List<Branch> branches) {
    List<PathRows> inputs = new ArrayList<>();
    boolean isMixed = flow.steps().mixSpellings(branches.stream().map(Branch::rows).toList());
    for (Branch branch : branches) {
      PathRows rows = isMixed ? withPlainText(flow, branch) : branch.rows();
      boolean asItIs = branch.columns().isEmpty() || (!isMixed && linesUp(branch, united, inputs));
      inputs.add(
          asItIs ? rows : flow.steps().select(rows.output() + " columns", rows, branch.columns()));
    }
    PathRows result = united.copy();
    for (PathRows input : inputs) {
      input.columns().stream().filter(column -> !result.has(column.name())).forEach(result::add);
      result.commands().addAll(input.commands());
    }
    return inputs.size() == 1
        ? result.at(inputs.get(0).output())
        : flow.steps().union(label, result, inputs);
  }

  /** A file's text keeps that file's spelling of numbers and dates, and a union takes only one. */
  private static PathRows withPlainText(DataFlow flow, Branch branch) {
    Map<String, String> texts = new LinkedHashMap<>();
    for (FlowColumn column : branch.columns().values()) {
      if (column.type().is(Kind.TEXT)) {
        texts.put(column.name(), "CAST(" + SqlExpression.column(column).text() + " AS VARCHAR)");
      }
    }
    return flow.steps().derive(branch.rows().output() + " text", branch.rows(), texts);
  }

  /** Whether the branch's names are the union's, and its other columns clash with nothing. */
  private static boolean linesUp(Branch branch, PathRows united, List<PathRows> earlier) {
    if (branch.columns().entrySet().stream()
        .anyMatch(pair -> !pair.getKey().equalsIgnoreCase(pair.getValue().name()))) {
      return false;
    }
    for (FlowColumn column : branch.rows().columns()) {
      boolean mapped = branch.columns().keySet().stream().anyMatch(column.name()::equalsIgnoreCase);
      boolean clashes =
          united.has(column.name())
              || earlier.stream()
                  .anyMatch(other -> other.has(column.name()) && !other.columns().contains(column));
      if (!mapped && clashes) {
        return false;
      }
    }
    return true;
  }
}
