package dev.keyway.ssis.dataflow;

import static dev.keyway.data.KeywayException.quote;

import dev.keyway.ssis.expression.Casts;
import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.graph.Component;
import dev.keyway.ssis.graph.ComponentGraph;
import dev.keyway.ssis.graph.PathRows;
import dev.keyway.ssis.graph.Steps;
import dev.keyway.ssis.model.ComponentKind;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.FlowColumn;
import dev.keyway.ssis.model.KnownSettings;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.ExpressionTranslator;
import dev.keyway.ssis.project.Meaning;
import dev.keyway.ssis.project.Passwords;
import dev.keyway.ssis.project.SqlText;
import dev.keyway.ssis.project.TaskScope;
import dev.keyway.ssis.project.Variable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Converts one Data Flow task into steps, and holds what its components' converters share. */
public final class DataFlow {
  private static final int MOST_COMPONENTS = 1000;
  private static final Pattern FOLLOWED_PROPERTY =
      Pattern.compile(
          "(?i)SqlCommand(Param)?|OpenRowset|TableOrViewName|TableName|CommandTimeout|BatchSize"
              + "|MaxMemoryUsage(64)?|FastLoadMaxInsertCommitSize|FileName|XMLData"
              + "|XMLSchemaDefinition|ReferenceTableName|Header");

  private final TaskScope scope;
  private final ComponentGraph graph;
  private final Steps steps = new Steps();
  private final Map<String, PathRows> rowsByOutput = new HashMap<>();
  private final Set<String> absorbed = new HashSet<>();
  private final Map<String, String> counts = new LinkedHashMap<>();
  private final List<Use> uses = new ArrayList<>();
  private final List<Map<String, Object>> tableWrites = new ArrayList<>();
  private final Set<String> writtenThrough = new HashSet<>();
  private boolean connected;
  private boolean writesFile;

  private record Use(String connection, String tableOrSql) {}

  DataFlow(TaskScope scope) {
    this.scope = scope;
    this.graph = new ComponentGraph(scope.task());
  }

  /** Converts the scope's task. What does not convert is marked, and is in the scope's remarks. */
  public static DataFlow convert(TaskScope scope) {
    DataFlow flow = new DataFlow(scope);
    try {
      if (flow.graph.components().size() > MOST_COMPONENTS) {
        throw new Unsupported("it has more than " + MOST_COMPONENTS + " components");
      }
      flow.refuseOtherExpressions();
      flow.graph.inOrder().forEach(flow::convertOrMark);
      flow.counts.forEach(
          (variable, name) -> scope.assign(variable, new Meaning.Slot(name, Meaning.Origin.RUN)));
    } catch (Unsupported e) {
      flow.mark("Data flow", flow.name(), e, new PathRows(""));
    }
    flow.steps.countUnread(scope.owner().parameters());
    return flow;
  }

  /** An expression for a column or an output, say, belongs to none of the components. */
  private void refuseOtherExpressions() {
    for (String path : scope.task().propertyExpressions().keySet()) {
      if (path.startsWith("[")
          && graph.components().stream()
              .noneMatch(component -> path.startsWith("[" + component.name() + "].["))) {
        throw new Unsupported("an expression sets " + quote(path));
      }
    }
  }

  private void convertOrMark(Component component) {
    if (isAbsorbed(component)) {
      return;
    }
    int before = steps.size();
    try {
      convert(component);
      writesFile |= Destinations.writesTextOrSheet(this, component);
      feedIdleOutputs(component);
    } catch (Unsupported e) {
      steps.truncate(before);

      PathRows input =
          component.inputs().stream()
              .flatMap(port -> rows(port).stream())
              .findFirst()
              .orElse(new PathRows(""));
      PathRows marked = mark(component, e, input);
      for (Xml output : component.xml().all("output")) {
        give(output, withOwnColumns(output, marked));
      }
    }
  }

  private void convert(Component component) {
    for (String property : component.expressions().keySet()) {
      if (!FOLLOWED_PROPERTY.matcher(property).matches()) {
        throw new Unsupported("an expression sets its property " + quote(property));
      }
    }
    if (component.kind() != ComponentKind.OTHER && component.kind() != ComponentKind.SCRIPT) {
      KnownSettings.checkComponent(component.xml());
    }
    switch (component.kind()) {
      case SOURCE -> SourceComponents.convert(this, component);
      case FLAT_FILE_SOURCE -> FlatFileSource.convert(this, component);
      case DESTINATION -> Destinations.table(this, component);
      case FLAT_FILE_DESTINATION -> Destinations.flatFile(this, component);
      case CACHE -> Destinations.cache(this, component);
      case COMMAND -> Command.of(component, scope).convert(this);
      case LOOKUP -> LookupComponents.convert(this, component);
      case DERIVED_COLUMN -> Derivations.derivedColumn(this, component);
      case DATA_CONVERSION -> Derivations.copy(this, component, "SourceInputColumnLineageID");
      case COPY_COLUMN -> Derivations.copy(this, component, "copyColumnId");
      case CHARACTER_MAP -> Derivations.characterMap(this, component);
      case AUDIT -> Derivations.audit(this, component);
      case CONDITIONAL_SPLIT -> Splits.convert(this, component);
      case UNION -> Unions.convert(this, component);
      case MULTICAST -> component.outputs().forEach(output -> give(output, input(component)));
      case DISTRIBUTOR -> distribute(component);
      case ROW_SAMPLING -> Samplings.rows(this, component);
      case PERCENTAGE_SAMPLING -> Samplings.percentage(this, component);
      case ROW_COUNT -> count(component);
      case SORT -> Groupings.sort(this, component);
      case AGGREGATE -> Groupings.aggregate(this, component);
      case MERGE_JOIN -> MergeJoins.convert(this, component);
      case SLOWLY_CHANGING_DIMENSION -> SlowlyChangingDimension.convert(this, component);
      case FUZZY_LOOKUP -> FuzzyComponents.lookup(this, component);
      case FUZZY_GROUPING -> FuzzyComponents.grouping(this, component);
      case PIVOT -> Pivots.pivot(this, component);
      case UNPIVOT -> Pivots.unpivot(this, component);
      case RAW_SOURCE -> RawFiles.source(this, component);
      case RAW_DESTINATION -> RawFiles.destination(this, component);
      case RECORDSET_DESTINATION -> Recordsets.destination(this, component);
      case XML_SOURCE -> XmlSource.convert(this, component);
      case SCRIPT -> ScriptComponent.convert(this, component);
      case OTHER -> throw new Unsupported("Keyway has no such step");
    }
  }

  /** It may send any row to any output, and Keyway needs no copies of steps to work in parallel. */
  private void distribute(Component component) {
    component.outputs().stream()
        .filter(graph::isConnected)
        .findFirst()
        .ifPresent(output -> give(output, input(component)));
  }

  private void count(Component component) {
    Variable variable = scope.variable(component.xml().get("VariableName"));
    String name = scope.owner().parameters().newName(variable.name());
    give(component.output(), steps.add(component.name(), "count", input(component), name));
    counts.put(variable.fullName(), name);
  }

  /** An output may be connected although its component is set to send it nothing. */
  private void feedIdleOutputs(Component component) {
    for (Xml output : component.xml().all("output")) {
      if (graph.isConnected(output)
          && !isFed(output)
          && graph.reader(output).filter(this::isAbsorbed).isEmpty()) {
        PathRows columns =
            component.inputs().isEmpty()
                ? component.outputs().stream()
                    .filter(this::isFed)
                    .findFirst()
                    .map(fed -> rowsByOutput.get(Component.id(fed)))
                    .orElse(new PathRows(""))
                : input(component);
        note(
            "No row reaches %s of %s, so a FALSE filter feeds the steps after it."
                .formatted(quote(output.get("name")), quote(component.name())));
        String label = component.name() + (output.flag("isErrorOut") ? " errors" : " unused");
        ErrorRows.give(this, output, steps.add(label, "filter", columns, "FALSE"), Map.of());
      }
    }
  }

  /** Marks a component as not converted, and forgets the variables that it would have set. */
  PathRows mark(Component component, Unsupported cause, PathRows input) {
    List.of(component.xml().either("ReadWriteVariables", "VariableName").split(",", -1))
        .forEach(scope::forget);
    return mark(ComponentKind.title(component.xml()), component.name(), cause, input);
  }

  private PathRows mark(String kind, String name, Unsupported cause, PathRows input) {
    String reason = "%s %s: %s.".formatted(kind, quote(name), cause.reason());
    scope.remarks().refuse(reason);
    return steps.add(name, "unsupported", input, reason);
  }

  /** Lets the components after a marked one convert, as if it gave the columns that it declares. */
  private PathRows withOwnColumns(Xml output, PathRows marked) {
    PathRows rows = marked.copy();
    for (Xml column : output.all("outputColumn")) {
      DataType type;
      try {
        type = DataType.ofColumn(column);
      } catch (Unsupported e) {
        type = DataType.TEXT;
      }
      rows.define(Component.lineage(column), column.get("name"), type, graph.used());
    }
    return rows;
  }

  /** The rows that reach an input, unless it is unconnected. */
  Optional<PathRows> rows(Xml input) {
    return Optional.ofNullable(graph.feeder(input)).map(rowsByOutput::get);
  }

  PathRows input(Xml input) {
    return rows(input).orElseThrow(() -> new Unsupported("nothing is connected to its input"));
  }

  PathRows input(Component component) {
    return input(component.input());
  }

  void give(Xml output, PathRows rows) {
    rowsByOutput.put(Component.id(output), rows);
  }

  /** Leaves out a component whose work an earlier step has taken over. */
  void absorb(Component component) {
    absorbed.add(component.name());
  }

  private boolean isAbsorbed(Component component) {
    return absorbed.contains(component.name());
  }

  boolean isFed(Xml output) {
    return rowsByOutput.containsKey(Component.id(output));
  }

  /** Adds an output column to the rows. */
  FlowColumn define(PathRows rows, Xml outputColumn) {
    return rows.define(
        Component.lineage(outputColumn),
        outputColumn.get("name"),
        DataType.ofColumn(outputColumn),
        graph.used());
  }

  /** Gives an SSIS column a new value, leaving any other that shares its column as it is. */
  FlowColumn redefine(PathRows rows, Xml inputColumn) {
    FlowColumn old = rows.column(inputColumn);
    return rows.define(Component.lineage(inputColumn), old.name(), old.type(), graph.used());
  }

  /** The casts of a component's column or output. */
  Casts casts(Component component, Xml column) {
    return Casts.of(column, scope.locale().within(component.xml()), scope.remarks());
  }

  /** Translates the expression of a derived column or of a split's output. */
  SqlExpression expression(Xml holder, PathRows rows, Casts casts) {
    return ExpressionTranslator.translate(
        holder.either("Expression", "FriendlyExpression"), id -> column(rows, id), scope, casts);
  }

  private FlowColumn column(PathRows rows, String idOrName) {
    for (String lineage : rows.tracked().keySet()) {
      if (!rows.tracked().containsKey(idOrName)
          && graph
              .origin(lineage)
              .filter(found -> found.get("name").equals(idOrName))
              .isPresent()) {
        return rows.column(lineage);
      }
    }
    return rows.column(idOrName);
  }

  public boolean isConnected() {
    return connected;
  }

  /** The variables that its counts set. */
  public Collection<String> counts() {
    return counts.values();
  }

  /** Settings that start with the component's database connection. */
  Map<String, Object> connected(Component component) {
    return new LinkedHashMap<>(Map.of("connection", connection(component)));
  }

  String connection(Component component) {
    connected = true;
    String name = scope.owner().connections().declare(component.manager(scope), scope);
    if (component.kind() == ComponentKind.DESTINATION
        || component.kind() == ComponentKind.COMMAND
        || component.kind() == ComponentKind.SLOWLY_CHANGING_DIMENSION) {
      writtenThrough.add(name);
    }
    return name;
  }

  /** Whether it writes a text file or a sheet, or through any connection but this one. */
  public boolean writesBeside(String connection) {
    return writesFile || !Set.of(connection).containsAll(writtenThrough);
  }

  /** Records a table that the flow reads, or SQL that it runs, and returns it. */
  String uses(Component component, String tableOrSql) {
    return uses(connection(component), tableOrSql);
  }

  String uses(String connection, String tableOrSql) {
    connected = true;
    uses.add(new Use(connection, Passwords.refuseInSql(tableOrSql)));
    return tableOrSql;
  }

  /** Whether the flow might read or change the table, other than by its table writes. */
  public boolean mayRead(String connection, String table) {
    return !scope.remarks().unsupported().isEmpty()
        || uses.stream()
            .filter(use -> scope.owner().connections().mayBeSame(connection, use.connection()))
            .map(Use::tableOrSql)
            .anyMatch(sql -> sql.contains("${") || SqlText.mayTouch(sql, table));
  }

  /** The settings of its writes to tables, in the file's order. */
  public List<Map<String, Object>> tableWrites() {
    return tableWrites;
  }

  public void note(String difference) {
    scope.remarks().note(difference);
  }

  public String name() {
    return scope.task().get("ObjectName");
  }

  public int lookups() {
    return (int) graph.components().stream().filter(c -> c.kind() == ComponentKind.LOOKUP).count();
  }

  TaskScope scope() {
    return scope;
  }

  ComponentGraph graph() {
    return graph;
  }

  public Steps steps() {
    return steps;
  }
}
