package dev.keyway.ssis.dataflow;

import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.graph.Component;
import dev.keyway.ssis.graph.PathRows;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.FlowColumn;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import java.util.LinkedHashMap;
import java.util.Map;

/** Gives the rows of an error output the columns that SSIS adds to them. */
final class ErrorRows {
  private ErrorRows() {}

  /** Sends the last step's failing rows, which have these columns, to the error output. */
  static void redirect(DataFlow flow, Component component, PathRows columns) {
    PathRows errors = flow.steps().output("errors", columns);
    errors.add(new FlowColumn("error", DataType.TEXT));
    component.errorOutput().ifPresent(output -> give(flow, output, errors, Map.of()));
  }

  /** Throws if a split tests an ErrorCode or ErrorColumn, whose NULL would misroute its rows. */
  static void refuseTests(DataFlow flow, Component split) {
    boolean tests =
        split.inputColumns().stream()
            .flatMap(column -> flow.graph().origin(Component.lineage(column)).stream())
            .anyMatch(origin -> origin.number("specialFlags") != 0);
    if (tests && flow.input(split).has("error")) {
      throw new Unsupported(
          "it tests ErrorCode or ErrorColumn, which only SSIS can number. Test the text column error instead");
    }
  }

  /**
   * Feeds an output with the rows. Its own columns that are read but have no value yet are NULL.
   *
   * @param known the values of ErrorCode and ErrorColumn, by their special flags
   */
  static void give(DataFlow flow, Xml output, PathRows errors, Map<Integer, String> known) {
    PathRows rows = errors.copy();
    Map<String, String> derived = new LinkedHashMap<>();
    for (Xml column : output.all("outputColumn")) {
      if (!flow.graph().isUsed(column) || rows.tracked().containsKey(Component.lineage(column))) {
        continue;
      }
      int special = column.number("specialFlags");
      if (special != 0 && !known.containsKey(special) && errors.has("error")) {
        flow.note(
            "ErrorCode and ErrorColumn are NULL: Keyway gives the text column error instead.");
      }
      FlowColumn defined = flow.define(rows, column);
      derived.put(
          defined.name(), known.getOrDefault(special, SqlExpression.nullOf(defined.type()).text()));
    }
    flow.give(output, flow.steps().derive(errors.output() + " columns", rows, derived));
  }
}
