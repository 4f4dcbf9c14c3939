package dev.keyway.ssis.dataflow;

import dev.keyway.data.Type.Kind;
import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.graph.Component;
import dev.keyway.ssis.graph.PathRows;
import dev.keyway.ssis.graph.Steps;
import dev.keyway.ssis.model.Disposition;
import dev.keyway.ssis.model.FlowColumn;
import dev.keyway.ssis.model.NameAllocator;
import dev.keyway.ssis.model.Remarks;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.SqlText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Converts the Lookup, keeping SSIS's behaviour where Keyway's defaults differ. */
final class LookupComponents {
  /** ErrorCode and ErrorColumn of a row that found no match. */
  private static final Map<Integer, String> NO_MATCH_ERROR = Map.of(1, "-1071607778", 2, "0");

  private static final Pattern GENERATED_QUERY =
      Pattern.compile(
          "(?is)select \\* from\\s*\\((.*)\\)\\s*(?:as )?[\\[\"]?refTable[\\]\"]?\\s+where"
              + "(?:\\s+(?:and\\s+)?[\\[\"]?refTable[\\]\"]?\\.(?:\\[[^\\]]*\\]|\"[^\"]*\"|\\w+) = \\?)++");

  private final DataFlow flow;
  private final Component component;
  private final Xml xml;
  private final Map<String, Object> lookup = new LinkedHashMap<>();
  private PathRows input;

  private LookupComponents(DataFlow flow, Component component) {
    this.flow = flow;
    this.component = component;
    this.xml = component.xml();
    this.input = flow.input(component);
  }

  static void convert(DataFlow flow, Component component) {
    new LookupComponents(flow, component).convert();
  }

  private void convert() {
    boolean cached = xml.number("ConnectionType") == 1;
    boolean full = cached || xml.number("CacheType") == 0;
    String perRow = full ? "" : component.sql("SqlCommandParam", flow.scope());
    boolean custom = !perRow.isEmpty() && !isGenerated(perRow);
    String table = "";
    if (custom) {
      ownQuery(perRow);
    } else if (cached) {
      Map<String, Object> file = Map.of("file", Destinations.cacheFile(flow, component));
      from(flow.steps().reference(component.manager(flow.scope()).name(), file));
    } else {
      String sql = component.sql("SqlCommand", flow.scope());
      table = SqlText.plainTable(sql).orElse("");
      from(reference(flow, component, sql, ""));
    }
    PathRows matched = input.copy();
    Map<String, String> taken = take(matched);
    if (!taken.isEmpty()) {
      lookup.put("take", Steps.renaming(taken));
    }
    Optional<Xml> unmatched = missing(matched, table);
    if (!taken.isEmpty() && !xml.flag("TreatDuplicateKeysAsError")) {
      lookup.put("multiple", "first");
    }
    if (full) {
      lookup.put("nulls", "match");
    } else {
      askPerRow(custom);
    }
    flow.give(component.output(), flow.steps().add(component.name(), "lookup", matched, lookup));
    unmatched.ifPresent(
        output ->
            ErrorRows.give(flow, output, flow.steps().output("missing", input), NO_MATCH_ERROR));
  }

  /** Whether the per-row query is only what the designer builds from the query and the join. */
  private boolean isGenerated(String perRow) {
    Matcher parts = GENERATED_QUERY.matcher(perRow);
    return parts.matches()
        && !component.expressions().containsKey("SqlCommandParam")
        && (component.expressions().containsKey("SqlCommand")
            || parts
                .group(1)
                .replaceAll("[\\s;]", "")
                .equals(xml.get("SqlCommand").replaceAll("[\\s;]", "")));
  }

  /** Declares the table or query that a component looks up, and returns its name. */
  static String reference(DataFlow flow, Component component, String sql, String where) {
    if (sql.isEmpty()) {
      throw new Unsupported("its SQL is empty");
    }
    Map<String, Object> settings = flow.connected(component);
    Optional<String> table = SqlText.plainTable(sql);
    String label = table.map(SqlText::tableName).orElseGet(() -> SqlText.subject(sql));
    flow.uses(component, sql + " " + where);
    if (table.isEmpty()) {
      settings.put("query", where.isEmpty() ? sql : sql + " WHERE " + where);
    } else {
      settings.put("table", table.get());
      if (!where.isEmpty()) {
        settings.put("where", where);
      }
    }
    boolean likeStep =
        NameAllocator.snakeCase(label, "").equals(NameAllocator.snakeCase(component.name(), ""));
    return flow.steps().reference(likeStep ? label + " reference" : label, settings);
  }

  /** One condition of {@code match}. */
  static String condition(DataFlow flow, FlowColumn column, String referenceColumn) {
    if (column.type().is(Kind.TEXT)) {
      flow.note(Remarks.TRAILING_SPACES);
    }
    return column.name().equalsIgnoreCase(referenceColumn)
        ? side(column.name())
        : condition(column.name(), "=", referenceColumn);
  }

  static String condition(String column, String operator, String referenceColumn) {
    return side(column) + " " + operator + " " + side(referenceColumn);
  }

  /** Compares text keys as SQL Server's default collation does. */
  static void ignoreCase(DataFlow flow, Stream<FlowColumn> keys, Map<String, Object> lookup) {
    if (keys.anyMatch(key -> key.type().is(Kind.TEXT))) {
      flow.note(Remarks.COLLATION);
      lookup.put("ignore", "case");
    }
  }

  private static String side(String name) {
    return name.equals(name.strip()) && name.matches("[^=<>~!\"\\[\\]]+")
        ? name
        : SqlExpression.identifier(name);
  }

  private void from(String reference) {
    List<String> conditions = new ArrayList<>();
    for (Xml column : component.inputColumns()) {
      if (!column.get("JoinToReferenceColumn").isEmpty()) {
        conditions.add(condition(flow, input.column(column), column.get("JoinToReferenceColumn")));
      }
    }
    if (conditions.isEmpty()) {
      throw new Unsupported("it joins on no column");
    }
    lookup.put("from", reference);
    lookup.put("match", Steps.oneOrAll(conditions));
  }

  private void ownQuery(String sql) {
    PathRows rows = input.copy();
    Map<String, String> aliases = new LinkedHashMap<>();
    List<String> values = new ArrayList<>();
    for (String id : xml.get("ParameterMap").split(";(?=\\s*(#|$))", -1)) {
      if (!id.isBlank()) {
        values.add(Command.placeholder(rows.column(Component.idIn(id)), rows, aliases));
      }
    }
    lookup.putAll(flow.connected(component));
    lookup.put("query", flow.uses(component, SqlText.bind(sql, values)));
    input = flow.steps().derive(component.name() + " values", rows, aliases);
  }

  private Map<String, String> take(PathRows matched) {
    Map<String, String> taken = new LinkedHashMap<>();
    for (Xml column : component.inputColumns()) {
      if (!column.get("CopyFromReferenceColumn").isEmpty()) {
        taken.put(flow.redefine(matched, column).name(), column.get("CopyFromReferenceColumn"));
      }
    }
    for (Xml column : component.outputColumns()) {
      // A column that nothing reads is kept if it is harmless, as the author may want it next.
      if (flow.graph().isUsed(column) || !matched.has(column.get("name"))) {
        FlowColumn defined = flow.define(matched, column);
        taken.put(defined.name(), column.either("CopyFromReferenceColumn", "name"));
      }
    }
    return taken;
  }

  /** Sets {@code missing}, and returns the output that the rows without a match go to. */
  private Optional<Xml> missing(PathRows matched, String table) {
    Optional<Xml> output;
    if (xml.number("NoMatchBehavior") == 1) {
      output = component.outputs().stream().skip(1).findFirst();
    } else if (Disposition.onError(component.output()) == Disposition.REDIRECT) {
      output = component.errorOutput();
    } else {
      if (Disposition.onError(component.output()) == Disposition.IGNORE) {
        lookup.put("missing", "keep");
      }
      return Optional.empty();
    }
    output = output.filter(flow.graph()::isConnected);
    Optional<String> call =
        output
            .filter(unused -> !table.isEmpty())
            .flatMap(found -> LateMemberPattern.absorb(flow, component, found, matched));
    if (call.isPresent()) {
      lookup.put("missing", "insert");
      lookup.put("insert", Map.of("call", call.get()));
      return Optional.empty();
    }
    lookup.put("missing", output.isPresent() ? "redirect" : "drop");
    return output;
  }

  private void askPerRow(boolean custom) {
    String table = SqlText.subject(xml.get("SqlCommand"));
    if (input.commands().stream().anyMatch(sql -> SqlText.mayTouch(sql, table))) {
      throw new Unsupported(
          "it looks for rows that a command before it has just written, and Keyway writes at the"
              + " end of the run. To add missing members, use missing: insert on the first lookup");
    }
    flow.note("A lookup without a full cache does not see the rows that the same run writes.");
    if (!custom) {
      ignoreCase(
          flow,
          component.inputColumns().stream()
              .filter(column -> !column.get("JoinToReferenceColumn").isEmpty())
              .map(input::column),
          lookup);
      lookup.put("strategy", "query");
    }
    if (!custom && xml.number("CacheType") == 2) {
      lookup.put("cache_rows", 0);
    }
  }
}
