package dev.keyway.ssis.dataflow;

import static dev.keyway.data.KeywayException.quote;

import dev.keyway.data.Type.Kind;
import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.expression.SsisSyntax;
import dev.keyway.ssis.graph.Component;
import dev.keyway.ssis.graph.PathRows;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.Disposition;
import dev.keyway.ssis.model.FlowColumn;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.ConnectionManager;
import dev.keyway.ssis.project.SqlText;
import dev.keyway.ssis.project.Template;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Converts the OLE DB, ADO.NET, ODBC and Excel sources. */
final class SourceComponents {
  private static final Pattern MAPPING = Pattern.compile("\"[^\"]*\"\\s*,([^;]+)");
  private static final Pattern RANGE =
      Pattern.compile("(.+\\$)'?([A-Za-z]{1,3}(\\d{0,7}):[A-Za-z]{1,3}\\d*)[\\]'`]*");

  private SourceComponents() {}

  static void convert(DataFlow flow, Component component) {
    boolean excel = component.isExcel(flow.scope());
    SheetQuery query = excel ? sheetQuery(flow, component) : SheetQuery.of("");
    Map<String, Object> read = excel ? sheet(flow, component, query) : database(flow, component);
    Xml output = component.output();
    PathRows rows = new PathRows("");
    for (Xml external : output.all("externalMetadataColumn")) {
      rows.add(new FlowColumn(external.get("name"), DataType.ofColumn(external)));
    }
    Map<String, String> types = new LinkedHashMap<>();
    Map<String, String> converted = new LinkedHashMap<>();
    for (Xml column : component.outputColumns()) {
      String name = Component.externalName(output, column);
      DataType type = DataType.ofColumn(column);
      DataType stored = DataType.ofColumn(Component.external(output, column).orElse(column));
      rows.define(Component.lineage(column), name, type, Set.of());
      if (excel && !stored.is(Kind.TEXT) && flow.graph().isUsed(column)) {
        types.put(query.column(name), stored.keywayName());
      }
      if (stored.kind() != type.kind() && flow.graph().isUsed(column)) {
        SqlExpression value = SqlExpression.column(new FlowColumn(name, stored));
        converted.put(name, flow.casts(component, column).convert(value, type).text());
      }
    }
    if (!types.isEmpty()) {
      read.put("types", types);
    }
    if (excel && component.outputColumns().stream().anyMatch(Disposition::redirects)) {
      flow.note(
          "A cell that does not convert fails the run; SSIS read it as NULL or redirected it.");
    }
    rows = flow.steps().start(component.name(), "read", rows, read);
    rows = query.apply(flow, component.name(), rows);
    flow.give(output, flow.steps().derive(component.name() + " types", rows, converted));
  }

  private static Map<String, Object> database(DataFlow flow, Component component) {
    Map<String, Object> read = flow.connected(component);
    Optional<String> query = query(flow, component);
    Optional<String> table = query.flatMap(SqlText::wholeTable);
    if (query.isEmpty()) {
      String named = component.table(component.xml().number("AccessMode") == 1, flow.scope());
      read.put("table", flow.uses(component, SqlText.table(named)));
    } else if (table.isPresent()) {
      read.put("table", flow.uses(component, table.get()));
    } else {
      read.put("query", flow.uses(component, bound(query.get(), flow, component)));
    }
    return read;
  }

  /** The source's SQL, unless it reads a table. */
  private static Optional<String> query(DataFlow flow, Component component) {
    Xml xml = component.xml();
    // The ODBC source counts its modes differently, and the oldest ADO.NET source has only one.
    int mode =
        !xml.has("AccessMode") || (xml.has("TableName") && xml.flag("AccessMode"))
            ? 2
            : xml.number("AccessMode");
    if (mode < 2) {
      return Optional.empty();
    }
    String sql =
        mode == 2
            ? component.sql("SqlCommand", flow.scope())
            : SqlText.tidy(
                Template.sql(
                    new SsisSyntax.VariableReference(xml.get("SqlCommandVariable")), flow.scope()));
    if (sql.isEmpty()) {
      throw new Unsupported("its SQL is empty until the package runs");
    }
    return Optional.of(sql);
  }

  private static String bound(String sql, DataFlow flow, Component component) {
    List<String> values = new ArrayList<>();
    MAPPING
        .matcher(SqlText.placeholders(sql) == 0 ? "" : component.xml().get("ParameterMapping"))
        .results()
        .forEach(found -> values.add(Template.binding(found.group(1).strip(), flow.scope())));
    return SqlText.bind(sql, values);
  }

  private static SheetQuery sheetQuery(DataFlow flow, Component component) {
    return query(flow, component)
        .map(SheetQuery::parse)
        .orElseGet(
            () ->
                SheetQuery.of(
                    component.sheet(component.xml().number("AccessMode") == 1, flow.scope())));
  }

  private static Map<String, Object> sheet(DataFlow flow, Component component, SheetQuery query) {
    ConnectionManager manager = component.manager(flow.scope());
    Matcher range = RANGE.matcher(query.table());
    boolean isRange = range.matches();
    int firstRow = isRange && !range.group(3).isEmpty() ? Integer.parseInt(range.group(3)) : 1;
    Map<String, Object> read = new LinkedHashMap<>();
    read.put("file", manager.path(flow.scope()));
    read.put("sheet", sheetName(isRange ? range.group(1) : query.table(), flow));
    if (isRange) {
      read.put("cells", range.group(2));
    }
    // To SSIS, the word NULL is text.
    read.put("null_values", List.of());
    read.put("trim", false);
    List<String> names =
        component.output().all("externalMetadataColumn").stream()
            .map(column -> column.get("name"))
            .toList();
    boolean header = hasHeader(manager);
    if (!header || areRespelt(names)) {
      if (query.columns().isEmpty()) {
        read.putAll(header ? Map.of("header_row", firstRow) : Map.of());
        read.put("columns", names);
      } else if (!header) {
        throw new Unsupported("it picks columns with SQL from a sheet that has no header");
      }
    } else if (isRange) {
      read.put("header_row", firstRow);
    }
    return read;
  }

  /** The driver calls a column without a header F2, and respells a dot as # and brackets as (). */
  static boolean areRespelt(List<String> names) {
    return names.stream().anyMatch(name -> name.matches("(?s)F\\d+|.*[#(].*|.{64}"));
  }

  static boolean hasHeader(ConnectionManager workbook) {
    return !workbook.settings().getOrDefault("Extended Properties", "").matches("(?is).*HDR=NO.*");
  }

  /** The sheet that the Excel driver calls {@code Sales$} or {@code 'Sales 2024$'}. */
  static String sheetName(String table, DataFlow flow) {
    String name = table.replaceAll("^[\\['`]+|[\\]'`]+$", "");
    if (name.matches("[^$]+\\$[A-Za-z]+\\d*(:.*)?")) {
      throw new Unsupported("it uses the range " + quote(name) + " and not a whole sheet");
    }
    if (!name.endsWith("$")) {
      flow.note("The named range " + quote(name) + " is taken to be the sheet of that name.");
    }
    return name.replaceFirst("\\$$", "");
  }
}
