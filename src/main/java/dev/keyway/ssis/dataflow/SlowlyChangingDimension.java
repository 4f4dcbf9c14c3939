package dev.keyway.ssis.dataflow;

import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.graph.Component;
import dev.keyway.ssis.graph.PathRows;
import dev.keyway.ssis.graph.Steps;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.FlowColumn;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.SqlText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Converts the Slowly Changing Dimension to what it is: a lookup of the current rows and a split by
 * what has changed. The commands and the destination after it convert as they stand, so whatever
 * their author changed in the wizard's work is kept. Work that they left alone may be a {@link
 * HistoryPattern}.
 */
final class SlowlyChangingDimension {
  static final int KEY = 1;
  static final int CHANGING = 2;
  static final int HISTORICAL = 3;
  static final int FIXED = 4;

  /** The outputs, in the order that SSIS always gives them. */
  private static final List<String> OUTPUTS =
      List.of("unchanged", "new", "fixed", "changing", "historical", "inferred");

  private final DataFlow flow;
  private final Component component;
  private final PathRows input;
  private final PathRows compared;
  private final Map<String, String> take = new LinkedHashMap<>();
  private final List<SqlExpression> stored = new ArrayList<>();

  private SlowlyChangingDimension(DataFlow flow, Component component) {
    this.flow = flow;
    this.component = component;
    this.input = flow.input(component);
    this.compared = input.copy();
  }

  static void convert(DataFlow flow, Component component) {
    if (component.outputs().size() != OUTPUTS.size()) {
      throw new Unsupported("it does not have the six outputs of its kind");
    }
    new SlowlyChangingDimension(flow, component).convert();
  }

  private void convert() {
    Xml xml = component.xml();
    if (xml.get("IncomingRowChangeType").equals("0")) {
      flow.give(output("new"), input);
      return;
    }
    if (columns(KEY).findAny().isEmpty()) {
      throw new Unsupported("it has no business key");
    }
    if (HistoryPattern.absorb(flow, component, this)) {
      return;
    }
    boolean fixedFails =
        xml.flag("FailOnFixedAttributeChange") && columns(FIXED).findAny().isPresent();
    Optional<SqlExpression> fixed = fixedFails ? Optional.empty() : changed(FIXED);
    Optional<SqlExpression> historical = changed(HISTORICAL);
    Optional<SqlExpression> changing = changed(CHANGING);
    Optional<SqlExpression> inferred = inferred();
    PathRows rows = lookUp();
    if (inferred.isPresent()) {
      rows = split(" inferred", rows, Map.of("inferred", inferred.get().text()));
    }
    if (fixedFails) {
      Map<String, Object> check = lookup(Stream.concat(columns(KEY), columns(FIXED)));
      check.put("nulls", "match");
      rows = flow.steps().add(component.name() + " fixed attributes", "lookup", rows, check);
    }
    if (xml.flag("UpdateChangingAttributeHistory")
        && changing.isPresent()
        && historical.isPresent()) {
      // Such a row goes to both outputs, which a split cannot do.
      SqlExpression condition =
          fixed.isPresent() ? changing.get().and(fixed.get().not()) : changing.get();
      flow.give(
          output("changing"),
          flow.steps().add(component.name() + " changing", "filter", rows, condition.text()));
    }
    Map<String, String> conditions = new LinkedHashMap<>();
    fixed.ifPresent(condition -> conditions.put("fixed", condition.text()));
    historical.ifPresent(condition -> conditions.put("historical", condition.text()));
    changing.ifPresent(condition -> conditions.put("changing", condition.text()));
    flow.give(
        output("unchanged"), conditions.isEmpty() ? rows : split(" changes", rows, conditions));
  }

  private PathRows lookUp() {
    Map<String, Object> lookup = lookup(columns(KEY));
    if (!take.isEmpty()) {
      lookup.put("take", take);
      lookup.put("multiple", "first");
    }
    boolean fails = component.xml().flag("FailOnLookupFailure");
    if (!fails) {
      lookup.put("missing", "redirect");
    }
    LookupComponents.ignoreCase(flow, columns(KEY).map(input::column), lookup);
    flow.note(
        "A dimension is compared as it stood before the run, so a key that comes twice is added twice.");
    PathRows rows = flow.steps().add(component.name(), "lookup", compared, lookup);
    if (!fails) {
      flow.give(output("new"), flow.steps().output("missing", input));
    }
    return rows;
  }

  /** The start of a lookup of the current rows by these columns. */
  Map<String, Object> lookup(Stream<Xml> keys) {
    String reference =
        LookupComponents.reference(
            flow,
            component,
            component.sql("SqlCommand", flow.scope()),
            component.xml().get("CurrentRowWhere").strip());
    Map<String, Object> lookup = new LinkedHashMap<>();
    lookup.put("from", reference);
    lookup.put(
        "match",
        Steps.oneOrAll(
            keys.map(
                    key ->
                        LookupComponents.condition(flow, input.column(key), dimensionColumn(key)))
                .toList()));
    return lookup;
  }

  private PathRows split(String suffix, PathRows rows, Map<String, String> conditions) {
    PathRows rest = flow.steps().add(component.name() + suffix, "split", rows, conditions);
    for (String name : conditions.keySet()) {
      PathRows taken = flow.steps().output(name, rows);
      if (!flow.isFed(output(name))) {
        flow.give(output(name), taken);
      }
    }
    return rest;
  }

  /** Whether any attribute of this type differs from the dimension's. */
  private Optional<SqlExpression> changed(int type) {
    List<SqlExpression> differences = new ArrayList<>();
    for (Xml column : columns(type).toList()) {
      FlowColumn incoming = input.column(column);
      SqlExpression current = stored(dimensionColumn(column), incoming.type());
      differences.add(SqlExpression.column(incoming).test("IS DISTINCT FROM " + current.text()));
    }
    return differences.stream().reduce(SqlExpression::or);
  }

  /** Without an indicator column, a member is inferred if all its attributes are NULL. */
  private Optional<SqlExpression> inferred() {
    String indicator = component.xml().get("InferredMemberIndicator");
    if (!component.xml().flag("EnableInferredMember")) {
      return Optional.empty();
    }
    return indicator.isBlank()
        ? stored.stream().map(value -> value.test("IS NULL")).reduce(SqlExpression::and)
        : Optional.of(stored(SqlText.tableName(indicator), DataType.BOOLEAN));
  }

  private SqlExpression stored(String name, DataType type) {
    FlowColumn column = compared.addOwn("stored_" + name, type);
    take.put(column.name(), name);
    stored.add(SqlExpression.column(column));
    return SqlExpression.column(column);
  }

  Stream<Xml> columns(int type) {
    return component.inputColumns().stream().filter(column -> column.number("ColumnType") == type);
  }

  private String dimensionColumn(Xml column) {
    return Component.externalName(component.input(), column);
  }

  Xml output(String name) {
    return component.outputs().get(OUTPUTS.indexOf(name));
  }
}
