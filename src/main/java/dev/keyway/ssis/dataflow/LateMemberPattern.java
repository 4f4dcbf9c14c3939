package dev.keyway.ssis.dataflow;

import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.graph.Component;
import dev.keyway.ssis.graph.ComponentGraph;
import dev.keyway.ssis.graph.PathRows;
import dev.keyway.ssis.model.ComponentKind;
import dev.keyway.ssis.model.FlowColumn;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.SqlText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Recognises SSIS's way to add late-arriving members: a lookup's unmatched rows call a procedure
 * that returns the new key, and are united with the matched rows. That is {@code missing: insert}.
 */
final class LateMemberPattern {
  private static final Pattern EXECUTE =
      Pattern.compile("(?is)exec(?:ute)?\\s+([^\\s?=]+)\\s+\\?(?:\\s*+(?:,\\s*\\?|output|out))*+");

  private LateMemberPattern() {}

  /** Takes over the branch and returns the call, if the branch is nothing but that pattern. */
  static Optional<String> absorb(DataFlow flow, Component lookup, Xml unmatched, PathRows matched) {
    ComponentGraph graph = flow.graph();
    List<Component> branch = new ArrayList<>();
    Optional<Component> next = graph.reader(unmatched);
    if (next.isPresent() && onlyAddsColumns(next.get())) {
      branch.add(next.get());
      next = graph.reader(next.get().output());
    }
    Optional<Component> union = graph.reader(lookup.output());
    if (next.filter(found -> found.kind() == ComponentKind.COMMAND).isEmpty()
        || union.filter(found -> found.kind() == ComponentKind.UNION).isEmpty()
        || !union.equals(graph.reader(next.get().output()))) {
      return Optional.empty();
    }
    branch.add(next.get());
    Command command = Command.of(next.get(), flow.scope());
    Map<String, String> found = united(graph, union.get(), lookup.output());
    Map<String, String> added = united(graph, union.get(), next.get().output());
    Matcher execute = EXECUTE.matcher(command.sql());
    if (!execute.matches()
        || command.arguments().stream().noneMatch(command::isOutput)
        || !found.keySet().equals(added.keySet())
        || !flow.connection(lookup).equals(flow.connection(next.get()))
        || branch.stream()
            .flatMap(step -> step.errorOutput().stream())
            .anyMatch(graph::isConnected)) {
      return Optional.empty();
    }
    Map<String, String> asMatched = new HashMap<>();
    added.forEach((column, lineage) -> asMatched.put(lineage, found.get(column)));
    List<String> arguments = new ArrayList<>();
    for (Xml argument : command.arguments()) {
      String lineage = Component.lineage(argument);
      FlowColumn column =
          matched.tracked().get(command.isOutput(argument) ? asMatched.remove(lineage) : lineage);
      if (column == null || !SqlExpression.isWord(column.name())) {
        return Optional.empty();
      }
      arguments.add(":" + column.name());
    }
    if (asMatched.entrySet().stream().anyMatch(pair -> !pair.getKey().equals(pair.getValue()))) {
      return Optional.empty();
    }
    branch.forEach(flow::absorb);
    flow.note("A missing member's procedure is called once for each new key, not for each row.");
    return Optional.of(
        flow.uses(
            lookup,
            "CALL " + SqlText.table(execute.group(1)) + "(" + String.join(", ", arguments) + ")"));
  }

  private static boolean onlyAddsColumns(Component component) {
    return component.kind() == ComponentKind.DERIVED_COLUMN
        && component.inputColumns().stream().allMatch(column -> column.get("Expression").isEmpty());
  }

  /** The lineage id that an output gives to each of the union's columns. */
  private static Map<String, String> united(ComponentGraph graph, Component union, Xml output) {
    return union.inputs().stream()
        .filter(input -> Component.id(output).equals(graph.feeder(input)))
        .findFirst()
        .map(Unions::mapping)
        .orElse(Map.of());
  }
}
