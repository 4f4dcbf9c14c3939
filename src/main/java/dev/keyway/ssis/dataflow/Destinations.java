package dev.keyway.ssis.dataflow;

import dev.keyway.data.Type.Kind;
import dev.keyway.ssis.expression.Casts;
import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.graph.Component;
import dev.keyway.ssis.graph.PathRows;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.Disposition;
import dev.keyway.ssis.model.FlowColumn;
import dev.keyway.ssis.model.NameAllocator;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.model.Yaml;
import dev.keyway.ssis.project.ConnectionManager;
import dev.keyway.ssis.project.SqlText;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Converts the components that write to a table, a file or a cache. */
final class Destinations {
  private Destinations() {}

  static void table(DataFlow flow, Component component) {
    if (component.isExcel(flow.scope())) {
      throw new Unsupported("it appends to a sheet, and Keyway replaces a workbook whole");
    }
    Map<String, Object> write = flow.connected(component);
    write.put("table", tableName(flow, component));
    Xml input = component.input();
    Map<String, String> unmapped = new LinkedHashMap<>();
    input
        .all("externalMetadataColumn")
        .forEach(column -> unmapped.put(column.get("name"), "DEFAULT"));
    boolean rejects = Disposition.onError(input) != Disposition.FAIL;
    PathRows rows = fitted(flow, component);
    Map<String, Object> columns = new LinkedHashMap<>();
    for (Xml column : component.inputColumns()) {
      String target = Component.externalName(input, column);
      unmapped.remove(target);
      if (!rows.column(column).name().equalsIgnoreCase(target)) {
        columns.put(target, rows.column(column).name());
      }
    }
    if (!columns.isEmpty()) {
      write.put("columns", columns);
    }
    if (!unmapped.isEmpty()) {
      write.put("on_insert", unmapped);
    }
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
    if (format.isRagged()) {
      throw new Unsupported("its file has fixed-width columns");
    }
    if (!component.xml().get("Header").isBlank()) {
      throw new Unsupported("it writes a text of its own above the rows");
    }
    Map<String, Object> write = new LinkedHashMap<>();
    write.put("file", manager.path(flow.scope()));
    if (!format.delimiter().isEmpty()) {
      write.put("delimiter", format.delimiter());
    }
    if (!format.encoding().equals("UTF-8")) {
      write.put("encoding", format.encoding());
    }
    if (!format.hasHeader()) {
      write.put("header", false);
    }
    spelling(flow, format, write);
    if (!component.xml().flag("Overwrite")) {
      write.put("mode", "append");
      flow.note("A file that is appended to gets its header once; SSIS wrote one in every run.");
    }
    file(
        flow,
        component,
        spelled(flow, component),
        format.names(),
        column -> Component.externalName(component.input(), column),
        write);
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
    flow.note(
        "A text file's name must end in .csv, .tsv, .txt or .dat. Its fractions have no more digits than their values.");
  }

  /** The input, with booleans and GUIDs as the text that SSIS writes for them. */
  private static PathRows spelled(DataFlow flow, Component component) {
    PathRows input = flow.input(component);
    PathRows rows = input.copy();
    Map<String, String> texts = new LinkedHashMap<>();
    for (Xml column : component.inputColumns()) {
      FlowColumn value = input.column(column);
      if (value.type().is(Kind.BOOLEAN) || value.type().is(Kind.UUID)) {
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
  private static void file(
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
    for (String name : names) {
      FlowColumn column = mapped.get(name);
      if (column == null) {
        column = rows.addOwn(name, DataType.TEXT);
        empty.put(column.name(), SqlExpression.nullOf(DataType.TEXT).text());
      }
      columns.put(name, column);
    }
    PathRows filled = flow.steps().derive(component.name() + " empty", rows, empty);
    PathRows selected = flow.steps().select(component.name() + " columns", filled, columns);
    flow.steps().add(component.name(), "write", selected, write);
  }
}
