package dev.keyway.ssis.dataflow;

import dev.keyway.data.Type.Kind;
import dev.keyway.ssis.expression.Casts;
import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.Disposition;
import dev.keyway.ssis.model.FlowColumn;
import dev.keyway.ssis.model.Remarks;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.ConnectionManager;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Converts the Flat File source. As in SSIS, the columns are taken by position. */
final class FlatFileSource {
  /** The ASCII unit separator, which no line of text holds, for a file with one column. */
  private static final String NO_DELIMITER = "\037";

  private static final FlowColumn LINE = new FlowColumn("whole_line", DataType.TEXT);

  private final DataFlow flow;
  private final Component component;
  private final PathRows rows = new PathRows("");
  private final Map<String, String> types = new LinkedHashMap<>();
  private final Map<String, String> cleaned = new LinkedHashMap<>();

  private FlatFileSource(DataFlow flow, Component component) {
    this.flow = flow;
    this.component = component;
  }

  static void convert(DataFlow flow, Component component) {
    new FlatFileSource(flow, component).convert();
  }

  private void convert() {
    ConnectionManager manager = component.manager(flow.scope());
    Map<String, Object> read = new LinkedHashMap<>();
    read.put("file", manager.path(flow.scope()));
    read.put("trim", false);
    // To SSIS, the word NULL is text.
    read.put("null_values", List.of());
    FlatFileFormat format = manager.element() == null ? null : new FlatFileFormat(manager.data());
    if (format == null) {
      flow.note(
          "%s.conmgr is not beside the package, so its file is read as UTF-8 with a header."
              .formatted(manager.name()));
    } else if (manager.data().get("ConnectionString").contains("|")) {
      throw new Unsupported("it reads a list of files");
    } else {
      layout(format, read);
    }
    component
        .output()
        .all("externalMetadataColumn")
        .forEach(found -> rows.add(new FlowColumn(found.get("name"), DataType.TEXT)));
    String fileColumn = component.xml().get("FileNameColumnName");
    for (Xml column : component.outputColumns()) {
      if (column.get("name").equals(fileColumn)) {
        read.put("file_column", flow.define(rows, column).name());
        flow.note("The file name column holds the file's name; in SSIS it held the whole path.");
      } else if (format != null && format.isRagged()) {
        cut(column, format);
      } else {
        column(column);
      }
    }
    if (!types.isEmpty()) {
      read.put("types", types);
    }

    PathRows given = flow.steps().start(component.name(), "read", rows, read);
    if (component.outputColumns().stream().anyMatch(Disposition::redirects)) {
      redirectLines();
    }
    flow.give(
        component.output(), flow.steps().derive(component.name() + " fields", given, cleaned));
  }

  private void layout(FlatFileFormat format, Map<String, Object> read) {
    read.put("delimiter", format.delimiter().isEmpty() ? NO_DELIMITER : format.delimiter());
    if (!format.quote().equals("\"")) {
      read.put("quote", format.quote().isEmpty() ? "none" : format.quote());
    }
    if (!format.encoding().equals("UTF-8")) {
      read.put("encoding", format.encoding());
    }
    if (format.linesBeforeData() > 0) {
      read.put("header_row", format.linesBeforeData());
    }
    // A later conversion reads the file's text by these too.
    if (format.hasDecimalComma() && flow.graph().hasColumnOfType("r[48]|numeric|decimal|cy")) {
      read.put("decimal_separator", ",");
    }
    if (flow.graph().hasColumnOfType("date|dbDate|dbTimeStamp2?")) {
      format.dateFormat().ifPresent(pattern -> read.put("date_format", pattern));
    }
    read.put("columns", format.isRagged() ? List.of(LINE.name()) : format.names());
  }

  private void cut(Xml column, FlatFileFormat format) {
    if (Disposition.redirects(column)) {
      throw new Unsupported("it redirects the errors of a file with fixed-width columns");
    }
    SqlExpression field =
        format.field(
            Component.externalName(component.output(), column), SqlExpression.column(LINE));
    FlowColumn defined = flow.define(rows, column);
    DataType type = defined.type().is(Kind.TEXT) ? DataType.TEXT : defined.type();
    cleaned.put(
        defined.name(), Casts.of(column, flow.scope().remarks()).convert(field, type).text());
    flow.note("A blank number or date in a fixed-width file is NULL.");
  }

  private void column(Xml column) {
    String name = Component.externalName(component.output(), column);
    DataType declared = DataType.ofColumn(column);
    DataType type = declared.is(Kind.DECIMAL) ? DataType.of(Kind.DECIMAL) : declared;
    Casts casts = Casts.of(column, flow.scope().remarks());
    SqlExpression value =
        SqlExpression.column(rows.define(Component.lineage(column), name, type, Set.of()));
    SqlExpression result = value;
    if (type.is(Kind.TEXT)) {
      result = casts.truncationIgnored() ? casts.convert(value.as(DataType.TEXT), type) : value;
    } else if (casts.errorsIgnored()) {
      result = casts.convert(value.as(DataType.TEXT), type);
    } else {
      types.put(name, type.keywayName());
    }
    if (!flow.graph().isUsed(column)) {
      return;
    }
    if (declared.is(Kind.DECIMAL)) {
      flow.note(
          "Decimals in text files keep all their digits; SSIS cut them to the column's scale.");
    } else if (type.hasDate()) {
      flow.note(Remarks.ISO_DATES);
    }
    if (!component.xml().flag("RetainNulls")) {
      result = orBlank(value, result);
    }
    if (!result.text().equals(value.text())) {
      cleaned.put(name, result.text());
    }
  }

  /** Unless it retains nulls, SSIS reads an empty field as the empty string, zero or false. */
  private SqlExpression orBlank(SqlExpression field, SqlExpression value) {
    DataType type = value.type();
    if (!type.is(Kind.TEXT) && !type.isNumber() && !type.is(Kind.BOOLEAN)) {
      flow.note("An empty date, time or GUID in a text file is NULL; SSIS made up a zero value.");
      return value;
    }
    SqlExpression blank =
        SqlExpression.constant(type.is(Kind.TEXT) ? "''" : type.isNumber() ? "0" : "FALSE", type);
    return type.is(Kind.TEXT) || field.text().equals(value.text())
        ? SqlExpression.coalesce(value, blank)
        : SqlExpression.choice(field.test("IS NULL"), blank, value);
  }

  private void redirectLines() {
    flow.note("A field longer than its SSIS column is read whole, and is not redirected.");
    PathRows lines = new PathRows("");
    lines.add(new FlowColumn("file", DataType.TEXT));
    lines.add(new FlowColumn("line", DataType.INT));
    for (Xml column :
        component.errorOutput().map(out -> out.all("outputColumn")).orElse(List.of())) {
      if (column.number("specialFlags") == 0) {
        lines.track(Component.lineage(column), new FlowColumn("raw", DataType.TEXT));
      }
    }
    ErrorRows.redirect(flow, component, lines);
  }
}
