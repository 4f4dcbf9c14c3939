package dev.keyway.ssis.dataflow;

import dev.keyway.data.Type.Kind;
import dev.keyway.ssis.expression.Casts;
import dev.keyway.ssis.expression.ExpressionParser;
import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.expression.SsisSyntax;
import dev.keyway.ssis.graph.Component;
import dev.keyway.ssis.graph.PathRows;
import dev.keyway.ssis.model.ComponentKind;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.Disposition;
import dev.keyway.ssis.model.FlowColumn;
import dev.keyway.ssis.model.NameAllocator;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.model.Yaml;
import dev.keyway.ssis.project.ConnectionManager;
import dev.keyway.ssis.project.SqlText;
import dev.keyway.ssis.project.Template;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;

/** Converts the components that write to a table, a file or a cache. */
final class Destinations {
  private static final int WIDEST_FIELD = 8000;

  private Destinations() {}

  static void table(DataFlow flow, Component component) {
    if (component.isExcel(flow.scope())) {
      ExcelDestination.convert(flow, component);
      return;
    }
    Map<String, Object> write = flow.connected(component);
    write.put("table", tableName(flow, component));
    Xml input = component.input();
    boolean rejects = Disposition.onError(input) != Disposition.FAIL;
    PathRows rows = fitted(flow, component);
    Map<String, String> columns = new LinkedHashMap<>();
    for (Xml column : component.inputColumns()) {
      columns.put(Component.externalName(input, column), rows.column(column).name());
    }
    fillOnly(columns, write);
    fastLoad(flow, component.xml(), write);
    flow.steps().add(component.name(), "write", rows, write);
    flow.tableWrites().add(write);
    if (Disposition.onError(input) == Disposition.REDIRECT) {
      ErrorRows.redirect(flow, component, rows);
    } else if (rejects) {
      flow.steps().output("errors", rows);
    }
    if (rejects) {
      flow.note(
          "A write sets aside rows with type, length and NOT NULL errors. A key or check violation"
              + " fails the run.");
    }
  }

  /**
   * Fills just these columns. SSIS matches none by name, and leaves all others to the table, those
   * that were added since the package was saved too.
   */
  static void fillOnly(Map<String, String> columns, Map<String, Object> write) {
    write.put("columns", columns);
    write.put("on_insert", Map.of("*", "DEFAULT"));
  }

  /** Whether a component's rows may reach a text file or a sheet, where their order shows. */
  static boolean showsOrder(DataFlow flow, Component component) {
    return flow.graph().leadsTo(component, next -> writesTextOrSheet(flow, next));
  }

  static boolean writesTextOrSheet(DataFlow flow, Component component) {
    return component.kind() == ComponentKind.FLAT_FILE_DESTINATION
        || (component.kind() == ComponentKind.DESTINATION && component.isExcel(flow.scope()));
  }

  /** A bulk load leaves identities and NULLs to the table, unless it is told to keep them. */
  private static void fastLoad(DataFlow flow, Xml settings, Map<String, Object> write) {
    if (settings.number("AccessMode") < 3
        && !settings.has("BulkInsertTableName")
        && !settings.flag("UseBulkInsertWhenPossible")) {
      return;
    }
    if (!Xml.isTrue(settings.either("FastLoadKeepIdentity", "BulkInsertKeepIdentity"))) {
      write.put("keep_identity", false);
    }
    if (!Xml.isTrue(settings.either("FastLoadKeepNulls", "BulkInsertKeepNulls"))) {
      write.put("keep_nulls", false);
    }
    if (!settings.get("FastLoadOptions").contains("FIRE_TRIGGERS")
        && !settings.flag("BulkInsertFireTriggers")) {
      flow.note(
          "A write fires its table's triggers and checks its constraints; a fast load in SSIS fired none, and checked only if told to.");
    }
  }

  private static String tableName(DataFlow flow, Component component) {
    int mode = component.xml().number("AccessMode");
    if (mode == 2 && component.xml().has("OpenRowset")) {
      return SqlText.plainTable(component.sql("SqlCommand", flow.scope()))
          .orElseThrow(() -> new Unsupported("it inserts through a query"));
    }
    return SqlText.table(component.table(mode == 1 || mode == 4, flow.scope()));
  }

  /** Drops the digits, or the time of day, that SSIS dropped on the way into the table. */
  private static PathRows fitted(DataFlow flow, Component component) {
    PathRows input = flow.input(component);
    PathRows rows = input.copy();
    Map<String, String> fitted = new LinkedHashMap<>();
    for (Xml column : component.inputColumns()) {
      FlowColumn value = input.column(column);
      DataType source = value.type();
      DataType target =
          Component.external(component.input(), column).map(DataType::ofColumn).orElse(source);
      boolean digits =
          source.isFractional()
              && (target.is(Kind.INT)
                  || (target.is(Kind.DECIMAL) && source.scale() > target.scale()));
      if (digits || (source.is(Kind.TIMESTAMP) && target.is(Kind.DATE))) {
        SqlExpression sql =
            target.is(Kind.DECIMAL)
                ? Casts.toScale(SqlExpression.column(value), target)
                : Casts.strict(flow.scope().remarks()).convert(SqlExpression.column(value), target);
        fitted.put(flow.redefine(rows, column).name(), sql.text());
      }
    }
    return flow.steps().derive(component.name() + " fit", rows, fitted);
  }

  static void flatFile(DataFlow flow, Component component) {
    ConnectionManager manager = component.manager(flow.scope());
    FlatFileFormat format = new FlatFileFormat(manager.data());
    if (format.isFixed()) {
      throw new Unsupported("its file's rows have a fixed width and no line break");
    }
    Map<String, Object> write = new LinkedHashMap<>();
    write.put("file", manager.path(flow.scope()));
    write.put(
        "delimiter",
        format.delimiter().isEmpty() ? FlatFileFormat.NO_DELIMITER : format.delimiter());
    if (!format.encoding().equals("UTF-8")) {
      write.put("encoding", format.encoding());
    }
    if (!format.hasHeader()) {
      write.put("header", false);
    }
    spelling(flow, format, write);
    preamble(flow, component, format, write);
    if (!component.xml().flag("Overwrite")) {
      write.put("mode", "append");
      flow.note(
          "A file that is appended to gets its columns' names once; SSIS wrote them in every run.");
    }
    if (format.isRagged()) {
      lines(flow, component, format, write);
      return;
    }
    PathRows input = flow.input(component);
    PathRows rows =
        asText(
            flow,
            component,
            column ->
                input.column(column).type().is(Kind.BOOLEAN)
                    || input.column(column).type().is(Kind.UUID));
    file(
        flow,
        component,
        rows,
        format.names(),
        column -> Component.externalName(component.input(), column),
        write);
  }

  /**
   * The destination's own text above the rows, which SSIS ends with a line break. Names that differ
   * only in case go there too, since no step's columns can have them.
   */
  private static void preamble(
      DataFlow flow, Component component, FlatFileFormat format, Map<String, Object> write) {
    String expression = component.expressions().get("Header");
    SsisSyntax syntax =
        expression == null
            ? new SsisSyntax.Text(component.xml().get("Header"))
            : ExpressionParser.parse(expression);
    String text = Template.text(component.name() + " header", syntax, flow.scope());
    if (format.hasHeader() && format.repeatsAName()) {
      write.put("header", false);
      text += (text.isEmpty() ? "" : "\n") + format.headerLine();
    }
    if (text.isEmpty()) {
      return;
    }
    if (format.hasHeader() && !component.xml().flag("Overwrite")) {
      throw new Unsupported(
          "it appends its columns' names, and has a text above them or two that differ only in case");
    }
    write.put("preamble", text);
  }

  /**
   * Writes a ragged-right file as one column, whose name is the header. The setting {@code widths}
   * would pad the last field too, and put numbers to the right.
   */
  private static void lines(
      DataFlow flow, Component component, FlatFileFormat format, Map<String, Object> write) {
    PathRows rows = flow.input(component).copy();
    Map<String, FlowColumn> mapped = new HashMap<>();
    component
        .inputColumns()
        .forEach(
            column ->
                mapped.put(Component.externalName(component.input(), column), rows.column(column)));
    Casts casts = Casts.strict(format.locale(), flow.scope().remarks());
    List<String> names = format.names();
    List<Integer> widths = format.widths();
    StringJoiner line = new StringJoiner(", ", "CONCAT(", ")");
    StringBuilder header = new StringBuilder();
    for (int i = 0; i < names.size(); i++) {
      FlowColumn column = mapped.get(names.get(i));
      SqlExpression text =
          column == null
              ? SqlExpression.string("")
              : casts.convert(SqlExpression.column(column), DataType.TEXT);
      if (i == names.size() - 1) {
        line.add(text.text());
        // The designer adds an empty last column that only stands for the line break.
        header.append(column == null ? "" : names.get(i));
      } else {
        int width = widths.get(i);
        if (width < 1 || width > WIDEST_FIELD) {
          throw new Unsupported("a column's width is not from 1 to " + WIDEST_FIELD);
        }
        line.add(
            "RPAD(COALESCE(CAST(%s AS VARCHAR(%d)), ''), %d)".formatted(text.text(), width, width));
        header.append(names.get(i).concat(" ".repeat(width)), 0, width);
      }
    }
    flow.note("A value that is wider than its fixed-width column fails the run.");
    FlowColumn whole = rows.addOwn("whole_line", DataType.TEXT);
    PathRows joined =
        flow.steps()
            .derive(component.name() + " line", rows, Map.of(whole.name(), line.toString()));
    PathRows selected =
        flow.steps()
            .select(
                component.name() + " columns",
                joined,
                Map.of(format.hasHeader() ? header.toString() : whole.name(), whole));
    flow.steps().add(component.name(), "write", selected, write);
  }

  private static void spelling(DataFlow flow, FlatFileFormat format, Map<String, Object> write) {
    if (!format.quote().equals("\"")) {
      write.put("quote", format.quote().isEmpty() ? "none" : format.quote());
    }
    if (format.quote().isEmpty()) {
      flow.note(
          "Without a text qualifier, a value that holds the delimiter or a line break fails the run; SSIS wrote it, and broke the row.");
    } else if (format.qualifiesAll()) {
      write.put("quote_all", true);
      flow.note("A quote inside a value is doubled, and NULL is written without quotes.");
    } else {
      flow.note("Quotes are written where a value needs them, and not by column.");
    }
    if (format.endsRowsWithCrLf()) {
      write.put("line_end", "crlf");
    }
    if (format.locale().hasDecimalComma()) {
      write.put("decimal_separator", ",");
    }
    write.put("date_format", "yyyy-MM-dd");
    flow.note("A text file's fractions have no more digits than their values.");
  }

  /** The input, with some columns as the text that SSIS writes for them. */
  static PathRows asText(DataFlow flow, Component component, Predicate<Xml> which) {
    PathRows input = flow.input(component);
    PathRows rows = input.copy();
    Map<String, String> texts = new LinkedHashMap<>();
    for (Xml column : component.inputColumns()) {
      FlowColumn value = input.column(column);
      if (which.test(column) && !value.type().is(Kind.TEXT)) {
        texts.put(
            flow.redefine(rows, column).name(),
            flow.casts(component, column)
                .convert(SqlExpression.column(value), DataType.TEXT)
                .text());
      }
    }
    return flow.steps().derive(component.name() + " text", rows, texts);
  }

  static void cache(DataFlow flow, Component component) {
    List<String> names =
        component.inputColumns().stream()
            .map(column -> column.get("CacheColumnName"))
            .filter(name -> !name.isEmpty())
            .toList();
    Map<String, Object> write = Map.of("file", cacheFile(flow, component));
    file(
        flow,
        component,
        flow.input(component),
        names,
        column -> column.get("CacheColumnName"),
        write);
    component.outputs().forEach(output -> flow.give(output, flow.input(component)));
  }

  /** The Parquet file that stands for a Cache connection, whichever package fills it. */
  static Yaml.OutputPath cacheFile(DataFlow flow, Component component) {
    ConnectionManager manager = component.manager(flow.scope());
    Optional<Xml> stored = Optional.ofNullable(manager.element()).map(Xml::data);
    String file =
        stored
            .filter(data -> data.flag("UseFile"))
            .map(data -> data.get("ConnectionString"))
            .orElse("");
    Xml root = flow.scope().owner().root();
    boolean own = root.all("ConnectionManager").contains(manager.element());
    String label =
        file.isEmpty()
            ? (own ? flow.scope().owner().name() + " " : "") + manager.name()
            : file.replaceAll(".*[\\\\/]|\\.caw$", "");
    return new Yaml.OutputPath("cache/" + NameAllocator.snakeCase(label, "cache") + ".parquet");
  }

  /** Writes exactly the named columns, in their order; one that nothing is mapped to is NULL. */
  static void file(
      DataFlow flow,
      Component component,
      PathRows input,
      List<String> names,
      Function<Xml, String> target,
      Map<String, Object> write) {
    PathRows rows = input.copy();
    Map<String, FlowColumn> mapped = new HashMap<>();
    component
        .inputColumns()
        .forEach(column -> mapped.put(target.apply(column), rows.column(column)));
    Map<String, String> empty = new LinkedHashMap<>();
    Map<String, FlowColumn> columns = new LinkedHashMap<>();
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (String name : names) {
      FlowColumn column = mapped.get(name);
      if (column == null) {
        column = rows.addOwn(name, DataType.TEXT);
        empty.put(column.name(), SqlExpression.nullOf(DataType.TEXT).text());
      }
      columns.put(NameAllocator.firstFree(name, taken::contains), column);
      taken.addAll(columns.keySet());
    }
    PathRows filled = flow.steps().derive(component.name() + " empty", rows, empty);
    PathRows selected = flow.steps().select(component.name() + " columns", filled, columns);
    flow.steps().add(component.name(), "write", selected, write);
  }
}
