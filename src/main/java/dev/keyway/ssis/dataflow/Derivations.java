package dev.keyway.ssis.dataflow;

import dev.keyway.data.Type.Kind;
import dev.keyway.ssis.expression.Casts;
import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.graph.Component;
import dev.keyway.ssis.graph.PathRows;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.Disposition;
import dev.keyway.ssis.model.FlowColumn;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.Template;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Converts the components that compute columns within a row. */
final class Derivations {
  private static final Map<String, String> CASE_FUNCTIONS = Map.of("256", "LOWER", "512", "UPPER");

  /** The system variables that Audit adds, by LineageItemSelected. */
  private static final List<String> AUDIT_ITEMS =
      List.of(
          "ExecutionInstanceGUID",
          "PackageID",
          "PackageName",
          "VersionGUID",
          "StartTime",
          "MachineName",
          "UserName",
          "TaskName",
          "TaskID");

  private Derivations() {}

  static void derivedColumn(DataFlow flow, Component component) {
    PathRows input = flow.input(component);
    PathRows rows = input.copy();
    List<Xml> columns = new ArrayList<>(component.inputColumns());
    columns.removeIf(column -> column.either("Expression", "FriendlyExpression").isBlank());
    int replaced = columns.size();
    columns.addAll(component.outputColumns());
    Map<String, String> derived = new LinkedHashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      Xml column = columns.get(i);
      Casts casts = flow.casts(component, column);
      SqlExpression value = flow.expression(column, input, casts);
      FlowColumn target = i < replaced ? flow.redefine(rows, column) : flow.define(rows, column);
      boolean lengthMatters = Disposition.onTruncation(column) != Disposition.FAIL;
      boolean text = target.type().is(Kind.TEXT);
      DataType type = text && !lengthMatters ? DataType.TEXT : target.type();
      derived.put(target.name(), casts.convert(value, type).text());
      if (casts.errorsIgnored()) {
        flow.note(
            "Where a derived column ignores failures, a failing cast or division is NULL. Any"
                + " other error fails the run.");
      }
    }
    finish(flow, component, rows, derived, columns);
  }

  /** A copy that changes nothing, such as one from DT_STR to DT_WSTR, needs no step. */
  static void copy(DataFlow flow, Component component, String sourceProperty) {
    PathRows input = flow.input(component);
    PathRows rows = input.copy();
    Map<String, String> derived = new LinkedHashMap<>();
    for (Xml column : component.outputColumns()) {
      if (!flow.graph().isUsed(column) && Disposition.onError(column) != Disposition.REDIRECT) {
        continue;
      }
      FlowColumn source = input.column(Component.idIn(column.get(sourceProperty)));
      DataType type = DataType.ofColumn(column);
      SqlExpression value =
          flow.casts(component, column).convert(SqlExpression.column(source), type);
      if (value.equals(SqlExpression.column(source))) {
        rows.track(Component.lineage(column), source);
      } else {
        derived.put(flow.define(rows, column).name(), value.text());
      }
    }
    finish(flow, component, rows, derived, component.outputColumns());
  }

  static void characterMap(DataFlow flow, Component component) {
    PathRows input = flow.input(component);
    PathRows rows = input.copy();
    Map<String, String> derived = new LinkedHashMap<>();
    for (Xml column : component.inputColumns()) {
      if (column.get("usageType").equals("readWrite")) {
        derived.put(flow.redefine(rows, column).name(), inCase(column, input.column(column)));
      }
    }
    for (Xml column : component.outputColumns()) {
      FlowColumn source = input.column(Component.idIn(column.get("InputColumnLineageId")));
      derived.put(flow.define(rows, column).name(), inCase(column, source));
    }
    finish(flow, component, rows, derived, List.of());
  }

  private static String inCase(Xml column, FlowColumn source) {
    String function = CASE_FUNCTIONS.get(column.get("MapFlags"));
    if (function == null) {
      throw new Unsupported("it maps characters other than to upper or lower case");
    }
    return SqlExpression.call(function, source.type(), SqlExpression.column(source)).text();
  }

  static void audit(DataFlow flow, Component component) {
    PathRows rows = flow.input(component).copy();
    Map<String, String> derived = new LinkedHashMap<>();
    for (Xml column : component.outputColumns()) {
      int item = column.number("LineageItemSelected");
      if (item < 0 || item >= AUDIT_ITEMS.size()) {
        throw new Unsupported("its audit item " + item + " is unknown");
      }
      if (flow.graph().isUsed(column)) {
        String value = Template.binding("System::" + AUDIT_ITEMS.get(item), flow.scope());
        derived.put(flow.define(rows, column).name(), value);
      }
    }
    finish(flow, component, rows, derived, List.of());
  }

  private static void finish(
      DataFlow flow,
      Component component,
      PathRows rows,
      Map<String, String> derived,
      List<Xml> columns) {
    flow.give(component.output(), flow.steps().derive(component.name(), rows, derived));
    if (!derived.isEmpty() && columns.stream().anyMatch(Disposition::redirects)) {
      ErrorRows.redirect(flow, component, flow.input(component));
    }
  }
}
