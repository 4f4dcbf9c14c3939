package dev.keyway.ssis.dataflow;

import dev.keyway.data.Type.Kind;
import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.graph.Component;
import dev.keyway.ssis.graph.PathRows;
import dev.keyway.ssis.graph.Steps;
import dev.keyway.ssis.model.ComponentKind;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.FlowColumn;
import dev.keyway.ssis.model.Remarks;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Converts Sort and Aggregate. */
final class Groupings {
  static final int IGNORE_CASE = 1;

  private Groupings() {}

  /**
   * A Merge Join needs no order, so a sort before one only removes its duplicates, unless the order
   * shows in a file.
   */
  static void sort(DataFlow flow, Component component) {
    PathRows input = flow.input(component);
    PathRows rows = input.untracked();
    for (Xml column : component.outputColumns()) {
      rows.track(
          Component.lineage(column), input.column(Component.idIn(column.get("SortColumnId"))));
    }
    if (component.xml().flag("EliminateDuplicates")) {
      List<String> keys = new ArrayList<>();
      Map<String, String> folded = new LinkedHashMap<>();
      for (Xml column : component.inputColumns()) {
        if (column.number("NewSortKeyPosition") != 0) {
          keys.add(
              key(flow, input.column(column), column.number("NewComparisonFlags"), rows, folded));
        }
      }
      rows = flow.steps().derive(component.name() + " keys", rows, folded);
      rows = flow.steps().add(component.name(), "distinct", rows, Steps.oneOrAll(keys));
    }
    if (flow.graph()
            .reader(component.output())
            .filter(next -> next.kind() == ComponentKind.MERGE_JOIN)
            .isEmpty()
        || Destinations.showsOrder(flow, component)) {
      rows = ordered(flow, component, input, rows);
    }
    flow.give(component.output(), rows);
  }

  /** SSIS puts NULL first, and orders text by its letters before their case, lower case first. */
  private static PathRows ordered(DataFlow flow, Component sort, PathRows input, PathRows given) {
    PathRows rows = given.copy();
    List<Xml> keys = new ArrayList<>(sort.inputColumns());
    keys.removeIf(column -> column.number("NewSortKeyPosition") == 0);
    keys.sort(Comparator.comparing(column -> Math.abs(column.number("NewSortKeyPosition"))));
    Map<String, String> folded = new LinkedHashMap<>();
    List<String> order = new ArrayList<>();
    for (Xml key : keys) {
      FlowColumn column = input.column(key);
      boolean ascends = key.number("NewSortKeyPosition") > 0;
      boolean isText = column.type().is(Kind.TEXT);
      order.add(
          SqlExpression.identifier(isText ? upper(column, rows, folded) : column.name())
              + (ascends ? " nulls first" : " desc nulls last"));
      if (isText) {
        flow.note(
            "A sort orders accents and punctuation by code point; SSIS used the package's locale.");
        if ((key.number("NewComparisonFlags") & IGNORE_CASE) == 0) {
          order.add(SqlExpression.identifier(column.name()) + (ascends ? " desc" : ""));
        }
      }
    }
    return order.isEmpty()
        ? given
        : flow.steps()
            .add(
                sort.name(),
                "sort",
                flow.steps().derive(sort.name() + " order", rows, folded),
                order);
  }

  /** The column to group by. A key that ignores case is added to {@code folded}. */
  static String key(
      DataFlow flow, FlowColumn column, int flags, PathRows rows, Map<String, String> folded) {
    if (!column.type().is(Kind.TEXT)) {
      return column.name();
    }
    flow.note(Remarks.TRAILING_SPACES);
    if (flags == 0) {
      return column.name();
    }
    if (flags != IGNORE_CASE) {
      throw new Unsupported("it compares text with options other than ignoring case");
    }
    return upper(column, rows, folded);
  }

  /** Adds a column in upper case, and returns its name. */
  private static String upper(FlowColumn column, PathRows rows, Map<String, String> folded) {
    FlowColumn upper = rows.addOwn(column.name() + "_upper", column.type());
    folded.put(
        upper.name(),
        SqlExpression.call("UPPER", column.type(), SqlExpression.column(column)).text());
    return upper.name();
  }

  static void aggregate(DataFlow flow, Component component) {
    PathRows input = flow.input(component);
    for (Xml output : component.outputs()) {
      if (component.outputs().size() == 1 || flow.graph().isConnected(output)) {
        String label = component.outputs().size() == 1 ? component.name() : output.get("name");
        flow.give(output, aggregate(flow, label, input, output.all("outputColumn")));
      }
    }
  }

  private static PathRows aggregate(
      DataFlow flow, String label, PathRows input, List<Xml> columns) {
    PathRows rows = input.emptied();
    List<String> keys = new ArrayList<>();
    for (Xml column : columns) {
      if (column.number("AggregationComparisonFlags") != 0) {
        throw new Unsupported("it compares text with options such as ignoring case");
      }
      if (column.number("AggregationType") == 0) {
        FlowColumn key = source(input, column);
        rows.track(Component.lineage(column), key);
        if (!keys.contains(key.name())) {
          keys.add(key(flow, key, 0, rows, Map.of()));
        }
      }
    }
    Map<String, String> computed = new LinkedHashMap<>();
    for (Xml column : columns) {
      if (column.number("AggregationType") != 0) {
        DataType type = DataType.ofColumn(column);
        FlowColumn result =
            rows.addOwn(column.get("name"), type.isFractional() ? DataType.of(type.kind()) : type);
        rows.track(Component.lineage(column), result);
        computed.put(result.name(), function(input, column));
      }
    }
    if (computed.isEmpty()) {
      input.columns().stream().filter(column -> !rows.has(column.name())).forEach(rows::add);
      return flow.steps().add(label, "distinct", rows, Steps.oneOrAll(keys));
    }
    Map<String, Object> settings = new LinkedHashMap<>();
    if (!keys.isEmpty()) {
      settings.put("by", Steps.oneOrAll(keys));
    }
    settings.put("compute", computed);
    return flow.steps().add(label, "aggregate", rows, settings);
  }

  private static String function(PathRows input, Xml column) {
    int type = column.number("AggregationType");
    if (type == 2) {
      return "COUNT(*)";
    }
    String argument = SqlExpression.column(source(input, column)).text() + ")";
    return switch (type) {
      case 1 -> "COUNT(" + argument;
      case 3 -> "COUNT(DISTINCT " + argument;
      case 4 -> "SUM(" + argument;
      case 5 -> "AVG(" + argument;
      case 6 -> "MIN(" + argument;
      case 7 -> "MAX(" + argument;
      default -> throw new Unsupported("its aggregation " + type + " is unknown");
    };
  }

  private static FlowColumn source(PathRows input, Xml column) {
    return input.column(Component.idIn(column.get("AggregationColumnId")));
  }
}
