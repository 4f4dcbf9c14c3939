package dev.keyway.ssis.dataflow;

import dev.keyway.data.Type.Kind;
import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.graph.Component;
import dev.keyway.ssis.graph.PathRows;
import dev.keyway.ssis.graph.Steps;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.Disposition;
import dev.keyway.ssis.model.FlowColumn;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** Converts Pivot and Unpivot. */
final class Pivots {
  private static final int PASSED = 0;
  private static final int SET_KEY = 1;
  private static final int PIVOT_KEY = 2;
  private static final int VALUE = 3;
  private static final String KEY_VALUE = "PivotKeyValue";

  private Pivots() {}

  /**
   * A Pivot is an aggregate with a filter for each column. Unlike the pivot step, that can fill its
   * columns from several values, and keeps a set whose keys are all ignored.
   */
  static void pivot(DataFlow flow, Component component) {
    if (Disposition.onError(component.input()) != Disposition.FAIL
        || component.errorOutput().filter(flow.graph()::isConnected).isPresent()) {
      throw new Unsupported("it ignores or redirects the rows that it cannot place");
    }
    if (usedAs(component, SET_KEY).isEmpty() || usedAs(component, PIVOT_KEY).size() != 1) {
      throw new Unsupported("it does not have a set key and one pivot key");
    }
    PathRows input = flow.input(component);
    String key = SqlExpression.column(input.column(usedAs(component, PIVOT_KEY).get(0))).text();
    List<Xml> pivoted = new ArrayList<>(component.outputColumns());
    pivoted.removeIf(column -> source(component, column).number("PivotUsage") != VALUE);
    if (pivoted.isEmpty()) {
      throw new Unsupported("it has no column for a value of its pivot key");
    }
    String listed =
        pivoted.stream()
            .map(Pivots::keyValue)
            .distinct()
            .collect(Collectors.joining(", ", key + " IN (", ")"));
    if (!component.xml().flag("PassThroughUnmatchedPivotKeys")) {
      Map<String, String> check = Map.of("the pivot key has a column", listed);
      input = flow.steps().add(component.name() + " keys", "assert", input, check);
    }
    input = withFirstValues(flow, component, input);

    PathRows rows = input.emptied();
    for (Xml column : component.inputColumns()) {
      if (column.number("PivotUsage") <= SET_KEY) {
        rows.add(input.column(column));
      }
    }
    Map<String, Object> aggregate = new LinkedHashMap<>();
    aggregate.put("by", Steps.oneOrAll(rows.columns().stream().map(FlowColumn::name).toList()));
    Map<String, String> computed = new LinkedHashMap<>();
    for (Xml column : component.outputColumns()) {
      Xml source = source(component, column);
      if (pivoted.contains(column)) {
        computed.put(
            rows.addOwn(column).name(),
            "%s FILTER (WHERE %s = %s)"
                .formatted(only(input.column(source)), key, keyValue(column)));
      } else if (source.number("PivotUsage") <= SET_KEY) {
        rows.track(Component.lineage(column), input.column(source));
      }
    }
    String repeats = rows.addOwn("repeated_keys", DataType.INT).name();
    computed.put(
        repeats,
        "COUNT(*) FILTER (WHERE %s) - COUNT(DISTINCT %s) FILTER (WHERE %s)"
            .formatted(listed, key, listed));
    aggregate.put("compute", computed);
    rows = flow.steps().add(component.name(), "aggregate", rows, aggregate);
    Map<String, String> check = Map.of("a set has each pivot key once", repeats + " = 0");
    flow.give(
        component.output(), flow.steps().add(component.name() + " repeats", "assert", rows, check));
    flow.note("A pivot joins all the rows of a set; SSIS joined only those that came together.");
  }

  /** Gives a column that passes through the value of its set's first row, as SSIS does. */
  private static PathRows withFirstValues(DataFlow flow, Component component, PathRows input) {
    String set =
        usedAs(component, SET_KEY).stream()
            .map(column -> SqlExpression.column(input.column(column)).text())
            .collect(Collectors.joining(", "));
    PathRows rows = input.copy();
    Map<String, String> first = new LinkedHashMap<>();
    for (Xml column : usedAs(component, PASSED)) {
      first.put(
          flow.redefine(rows, column).name(),
          "FIRST_VALUE(%s) OVER (PARTITION BY %s)"
              .formatted(SqlExpression.column(input.column(column)).text(), set));
    }
    return flow.steps().derive(component.name() + " first values", rows, first);
  }

  /** An aggregate that gives a group's one value. */
  private static String only(FlowColumn value) {
    String name = SqlExpression.column(value).text();
    return switch (value.type().kind()) {
      case BOOLEAN -> "BOOL_OR(" + name + ")";
      // MAX refuses a file's column until something says that it is text.
      case TEXT -> "MAX(CAST(" + name + " AS VARCHAR))";
      default -> "MAX(" + name + ")";
    };
  }

  private static List<Xml> usedAs(Component component, int usage) {
    return component.inputColumns().stream()
        .filter(column -> column.number("PivotUsage") == usage)
        .toList();
  }

  private static Xml source(Component component, Xml outputColumn) {
    return component.inputColumn(outputColumn.get("SourceColumn"));
  }

  private static String keyValue(Xml column) {
    return SqlExpression.string(column.get(KEY_VALUE)).text();
  }

  static void unpivot(DataFlow flow, Component component) {
    PathRows input = flow.input(component);
    PathRows rows = input.untracked();
    Xml keyColumn =
        component.outputColumns().stream()
            .filter(column -> column.flag("PivotKey"))
            .findFirst()
            .orElseThrow(() -> new Unsupported("it has no column for its pivot key"));
    // For each output column that is filled from several, its source for each key.
    Map<Xml, Map<String, FlowColumn>> turned = new LinkedHashMap<>();
    for (Xml column : component.outputColumns()) {
      List<Xml> sources = new ArrayList<>(component.inputColumns());
      sources.removeIf(
          source ->
              !Component.idIn(source.get("DestinationColumn")).equals(Component.lineage(column)));
      if (sources.size() == 1 && sources.get(0).get(KEY_VALUE).isEmpty()) {
        rows.track(Component.lineage(column), input.column(sources.get(0)));
        continue;
      }
      for (Xml source : sources) {
        Map<String, FlowColumn> byKey =
            turned.computeIfAbsent(column, unused -> new LinkedHashMap<>());
        if (byKey.put(source.get(KEY_VALUE), input.column(source)) != null) {
          throw new Unsupported("two of its columns have the same key and destination");
        }
      }
    }
    if (turned.isEmpty()) {
      throw new Unsupported("it turns no column into rows");
    }
    FlowColumn key = rows.addOwn(keyColumn.get("name"), DataType.TEXT);
    Map<String, String> derived = new LinkedHashMap<>();
    rows = turn(flow, component, rows, key, turned, derived);
    DataType type = DataType.ofColumn(keyColumn);
    if (!type.is(Kind.TEXT)) {
      derived.put(
          key.name(),
          flow.casts(component, keyColumn).convert(SqlExpression.column(key), type).text());
    }
    rows.track(Component.lineage(keyColumn), new FlowColumn(key.name(), type));
    flow.give(component.output(), flow.steps().derive(component.name() + " values", rows, derived));
  }

  /**
   * Adds the unpivot step, which fills one column and uses up its sources. Where that will not do,
   * it turns a column for each key that shows if the key has a value, and {@code derived} gets the
   * expressions that then pick the values.
   */
  private static PathRows turn(
      DataFlow flow,
      Component component,
      PathRows rows,
      FlowColumn key,
      Map<Xml, Map<String, FlowColumn>> turned,
      Map<String, String> derived) {
    List<FlowColumn> sources =
        turned.values().stream().flatMap(byKey -> byKey.values().stream()).toList();
    boolean direct =
        turned.size() == 1
            && Set.copyOf(sources).size() == sources.size()
            && sources.stream().noneMatch(rows.tracked()::containsValue);
    Map<String, String> columns = new LinkedHashMap<>();
    Map<String, String> present = new LinkedHashMap<>();
    String value = direct ? "" : rows.addOwn("has_value", DataType.BOOLEAN).name();
    for (Map.Entry<Xml, Map<String, FlowColumn>> target : turned.entrySet()) {
      String name = rows.addOwn(target.getKey()).name();
      if (direct) {
        value = name;
        target.getValue().forEach((label, source) -> columns.put(label, source.name()));
        continue;
      }
      StringJoiner choice =
          new StringJoiner(" ", "CASE " + SqlExpression.column(key).text() + " ", " END");
      for (Map.Entry<String, FlowColumn> source : target.getValue().entrySet()) {
        SqlExpression column = SqlExpression.column(source.getValue());
        choice.add(
            "WHEN " + SqlExpression.string(source.getKey()).text() + " THEN " + column.text());
        String flag =
            columns.computeIfAbsent(
                source.getKey(), label -> rows.addOwn("has_" + label, DataType.BOOLEAN).name());
        present.merge(flag, column.test("IS NOT NULL").text(), (a, b) -> a + " OR " + b);
      }
      derived.put(name, choice.toString());
    }
    present.replaceAll((flag, condition) -> "CASE WHEN " + condition + " THEN TRUE END");
    Map<String, Object> unpivot = new LinkedHashMap<>();
    unpivot.put("columns", Steps.renaming(columns));
    unpivot.put("name", key.name());
    unpivot.put("value", value);
    PathRows flagged = flow.steps().derive(component.name() + " keys", rows, present);
    return flow.steps().add(component.name(), "unpivot", flagged, unpivot);
  }
}
