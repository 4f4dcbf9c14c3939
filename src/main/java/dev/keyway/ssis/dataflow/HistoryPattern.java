package dev.keyway.ssis.dataflow;

import dev.keyway.data.Type.Kind;
import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.graph.Component;
import dev.keyway.ssis.graph.PathRows;
import dev.keyway.ssis.graph.Steps;
import dev.keyway.ssis.model.ComponentKind;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.Disposition;
import dev.keyway.ssis.model.FlowColumn;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.SqlText;
import dev.keyway.ssis.project.Template;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Recognises what the Slowly Changing Dimension wizard builds for a table with start and end times:
 * a changed row's version is ended by a command, and is then inserted with the new rows. That is
 * one write with {@code mode: history}, unless anything differs from what that mode does.
 */
final class HistoryPattern {
  private static final Pattern CURRENT =
      Pattern.compile("(?i)\\s*\\[([^\\]]+)\\] IS NOT NULL AND \\[([^\\]]+)\\] IS NULL\\s*");
  private static final Pattern START_TIME =
      Pattern.compile("\\(DT_DBTIMESTAMP\\)\\s*\\(?@\\[System::StartTime\\]\\)?");
  private static final Pattern UPDATE =
      Pattern.compile("(?is)UPDATE\\s++(\\S++)\\s++SET\\s(.+?)\\sWHERE\\s(.+)");

  private final DataFlow flow;
  private final SlowlyChangingDimension dimension;
  private final Component component;
  private final String table;
  private final List<Component> branch = new ArrayList<>();

  private HistoryPattern(DataFlow flow, Component component, SlowlyChangingDimension dimension) {
    this.flow = flow;
    this.dimension = dimension;
    this.component = component;
    this.table = SqlText.plainTable(component.sql("SqlCommand", flow.scope())).orElse("");
  }

  /** Takes over the components after the dimension, if they are nothing but that pattern. */
  static boolean absorb(DataFlow flow, Component component, SlowlyChangingDimension dimension) {
    return new HistoryPattern(flow, component, dimension).absorb();
  }

  private boolean absorb() {
    Xml xml = component.xml();
    Matcher bounds = CURRENT.matcher(xml.get("CurrentRowWhere"));
    // The passes of a loop share one start time, for which a history keeps only one version.
    if (!bounds.matches()
        || flow.scope().inLoop()
        || table.isEmpty()
        || xml.flag("EnableInferredMember")
        || xml.flag("FailOnLookupFailure")
        || dimension.columns(SlowlyChangingDimension.FIXED).findAny().isPresent()
        || dimension.columns(SlowlyChangingDimension.HISTORICAL).findAny().isEmpty()
        || Stream.of("unchanged", "fixed", "inferred")
            .map(dimension::output)
            .anyMatch(flow.graph()::isConnected)
        || !follows(
            dimension.output("historical"),
            ComponentKind.DERIVED_COLUMN,
            ComponentKind.COMMAND,
            ComponentKind.UNION,
            ComponentKind.DERIVED_COLUMN,
            ComponentKind.DESTINATION)) {
      return false;
    }
    Component union = branch.get(2);
    Component destination = branch.get(4);
    Optional<String> end = startTime(branch.get(0));
    Optional<String> start = startTime(branch.get(3));
    if (end.isEmpty()
        || start.isEmpty()
        || !updates(branch.get(1), Set.of(term(bounds.group(2), end.get())), bounds.group(2))
        || !overwritesAllVersions()
        || !flow.graph().reader(dimension.output("new")).equals(Optional.of(union))
        || union.inputs().stream().filter(input -> flow.graph().feeder(input) != null).count() != 2
        || !insertsPlainly(destination)
        || !holdsTimes(destination, bounds.group(1))) {
      return false;
    }
    Map<String, String> columns = inserted(union, destination);
    boolean asCompared =
        component.inputColumns().stream()
            .filter(column -> column.number("ColumnType") != 0)
            .allMatch(column -> Component.lineage(column).equals(columns.get(name(column))));
    if (!asCompared
        || !start.get().equals(columns.remove(bounds.group(1)))
        || columns.containsKey(bounds.group(2))
        || !flow.input(component).tracked().keySet().containsAll(columns.values())) {
      return false;
    }
    write(columns, bounds.group(1), bounds.group(2));
    branch.forEach(flow::absorb);
    return true;
  }

  /** Whether components of these kinds, and nothing else, come after the output. */
  private boolean follows(Xml output, ComponentKind... kinds) {
    Optional<Component> next = flow.graph().reader(output);
    for (ComponentKind kind : kinds) {
      if (next.isEmpty()
          || next.get().kind() != kind
          || !next.get().expressions().isEmpty()
          || next.get().errorOutput().filter(flow.graph()::isConnected).isPresent()
          || next.get().inputs().stream()
              .anyMatch(input -> Disposition.onError(input) != Disposition.FAIL)) {
        return false;
      }
      branch.add(next.get());
      next = next.get().outputs().stream().findFirst().flatMap(flow.graph()::reader);
    }
    return next.isEmpty();
  }

  /** The lineage id of the one column that a Derived Column adds, if that is the run's start. */
  private static Optional<String> startTime(Component derived) {
    return derived.outputColumns().stream()
        .filter(column -> derived.outputColumns().size() == 1 && derived.inputColumns().isEmpty())
        .filter(column -> START_TIME.matcher(column.get("FriendlyExpression").strip()).matches())
        .map(Component::lineage)
        .findFirst();
  }

  /** A history writes an untracked column in all versions, which the wizard does only if asked. */
  private boolean overwritesAllVersions() {
    Set<String> changing = terms(SlowlyChangingDimension.CHANGING);
    Xml output = dimension.output("changing");
    return changing.isEmpty()
        ? !flow.graph().isConnected(output)
        : component.xml().flag("UpdateChangingAttributeHistory")
            && follows(output, ComponentKind.COMMAND)
            && updates(branch.get(branch.size() - 1), changing, "");
  }

  /**
   * Whether the command makes just these assignments to the rows with the business key.
   *
   * @param open the column that must also be NULL in those rows, or empty
   */
  private boolean updates(Component update, Set<String> assignments, String open) {
    Command command = Command.of(update, flow.scope());
    Matcher parts = UPDATE.matcher(command.sql());
    if (!parts.matches() || !isDimension(update, parts.group(1))) {
      return false;
    }
    Set<String> conditions = new HashSet<>(terms(SlowlyChangingDimension.KEY));
    if (!open.isEmpty()) {
      conditions.add("[" + open + "] IS NULL");
    }
    Iterator<String> arguments = command.arguments().stream().map(Component::lineage).iterator();
    return bound(parts.group(2), ",", arguments).equals(assignments)
        && bound(parts.group(3), "\\sAND\\s", arguments).equals(conditions);
  }

  /** The terms of a clause, with a lineage id in place of each placeholder. */
  private static Set<String> bound(String clause, String separator, Iterator<String> arguments) {
    Set<String> terms = new HashSet<>();
    for (String part : clause.split(separator, -1)) {
      String term = part.strip();
      terms.add(
          term.endsWith("?") && arguments.hasNext()
              ? term.substring(0, term.length() - 1) + arguments.next()
              : term);
    }
    return terms;
  }

  private Set<String> terms(int type) {
    return dimension
        .columns(type)
        .map(column -> term(name(column), Component.lineage(column)))
        .collect(Collectors.toSet());
  }

  private static String term(String column, String lineage) {
    return "[" + column + "] = " + lineage;
  }

  private boolean insertsPlainly(Component destination) {
    return destination.xml().number("AccessMode") == 0
        && isDimension(destination, destination.xml().get("OpenRowset"));
  }

  /** SSIS dropped the time of day on the way into a date column, which a history refuses to do. */
  private static boolean holdsTimes(Component destination, String column) {
    return destination.input().all("externalMetadataColumn").stream()
        .anyMatch(
            found ->
                found.get("name").equals(column) && DataType.ofColumn(found).is(Kind.TIMESTAMP));
  }

  private boolean isDimension(Component writer, String written) {
    return SqlText.sameTable(written, table)
        && writer.manager(flow.scope()).equals(component.manager(flow.scope()));
  }

  /** The lineage id, from before the union, that fills each column; empty if the inputs differ. */
  private Map<String, String> inserted(Component union, Component destination) {
    List<Map<String, String>> inputs =
        union.inputs().stream()
            .filter(input -> flow.graph().feeder(input) != null)
            .map(Unions::mapping)
            .toList();
    Map<String, String> columns = new LinkedHashMap<>();
    for (Xml column : destination.inputColumns()) {
      String lineage = Component.lineage(column);
      String first = inputs.get(0).getOrDefault(lineage, lineage);
      columns.put(
          Component.externalName(destination.input(), column),
          first.equals(inputs.get(1).getOrDefault(lineage, lineage)) ? first : "");
    }
    return columns;
  }

  private void write(Map<String, String> columns, String from, String to) {
    PathRows input = withStoredKeys(flow.input(component));
    Map<String, FlowColumn> selected = new LinkedHashMap<>();
    columns.forEach((name, lineage) -> selected.put(name, input.column(lineage)));
    PathRows rows = input.copy();
    FlowColumn effective = rows.addOwn(from, DataType.TIMESTAMP);
    selected.put(from, effective);
    String start = Template.binding("System::StartTime", flow.scope());
    rows =
        flow.steps()
            .derive(
                component.name() + " time",
                rows,
                Map.of(effective.name(), "DATE_TRUNC('second', " + start + ")"));
    rows = flow.steps().select(component.name() + " columns", rows, selected);

    Map<String, Object> write = flow.connected(component);
    write.put("table", flow.uses(component, table));
    write.put("mode", "history");
    write.put("key", Steps.oneOrAll(names(SlowlyChangingDimension.KEY)));
    write.put("track", names(SlowlyChangingDimension.HISTORICAL));
    write.put("effective", from);
    write.put("valid_from", from);
    write.put("valid_to", to);
    List<String> insertOnly = new ArrayList<>(columns.keySet());
    Stream.of(
            SlowlyChangingDimension.KEY,
            SlowlyChangingDimension.CHANGING,
            SlowlyChangingDimension.HISTORICAL)
        .map(this::names)
        .forEach(insertOnly::removeAll);
    if (!insertOnly.isEmpty()) {
      write.put("insert_only", insertOnly);
    }
    Map<String, String> filled = new LinkedHashMap<>();
    columns.keySet().forEach(name -> filled.put(name, name));
    Destinations.fillOnly(filled, write);
    flow.steps().add(component.name(), "write", rows, write);
    flow.note(
        "A history fails on a NULL key, on two different rows with one key, and on versions that overlap; SSIS let them in.");
  }

  /** A history tells keys apart by their case, so a text key takes the table's spelling first. */
  private PathRows withStoredKeys(PathRows input) {
    PathRows rows = input.copy();
    Map<String, String> take = new LinkedHashMap<>();
    Map<String, String> spelled = new LinkedHashMap<>();
    for (Xml column : dimension.columns(SlowlyChangingDimension.KEY).toList()) {
      FlowColumn key = input.column(column);
      if (key.type().is(Kind.TEXT)) {
        FlowColumn stored = rows.addOwn("stored_" + key.name(), key.type());
        take.put(stored.name(), name(column));
        spelled.put(
            flow.redefine(rows, column).name(),
            SqlExpression.coalesce(SqlExpression.column(stored), SqlExpression.column(key)).text());
      }
    }
    if (take.isEmpty()) {
      return input;
    }
    Map<String, Object> lookup = dimension.lookup(dimension.columns(SlowlyChangingDimension.KEY));
    lookup.put("take", take);
    lookup.put("multiple", "first");
    lookup.put("missing", "keep");
    LookupComponents.ignoreCase(
        flow, dimension.columns(SlowlyChangingDimension.KEY).map(input::column), lookup);
    flow.note("A new version keeps the table's spelling of its key.");
    PathRows found = flow.steps().add(component.name() + " keys", "lookup", rows, lookup);
    return flow.steps().derive(component.name() + " spelling", found, spelled);
  }

  private List<String> names(int type) {
    return dimension.columns(type).map(this::name).toList();
  }

  private String name(Xml column) {
    return Component.externalName(component.input(), column);
  }
}
