package dev.keyway.ssis.dataflow;

import dev.keyway.data.Type.Kind;
import dev.keyway.ssis.expression.Casts;
import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.graph.Component;
import dev.keyway.ssis.graph.PathRows;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.Disposition;
import dev.keyway.ssis.model.FlowColumn;
import dev.keyway.ssis.model.Remarks;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.WindowsLocale;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.ConnectionManager;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Converts the Flat File source. As in SSIS, the columns are taken by position. */
final class FlatFileSource {
  private static final FlowColumn LINE = new FlowColumn("whole_line", DataType.TEXT);
  private static final FlowColumn RAW = new FlowColumn("raw", DataType.TEXT);
  private static final FlowColumn ERROR = new FlowColumn("error", DataType.TEXT);

  private final DataFlow flow;
  private final Component component;
  private final PathRows rows = new PathRows("");
  private final Map<String, String> types = new LinkedHashMap<>();
  private final Map<String, String> cleaned = new LinkedHashMap<>();

  /** The conditions under which SSIS redirects a row for a field that would be cut. */
  private final List<String> tooLong = new ArrayList<>();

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
        read.put("file_column", rows.addOwn(column).name());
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
    if (format != null && format.isRagged()) {
      cutLines(given, format);
      return;
    }
    List<PathRows> bad = new ArrayList<>();
    if (component.outputColumns().stream()
        .anyMatch(column -> Disposition.onError(column) == Disposition.REDIRECT)) {
      bad.add(flow.steps().output("errors", errorColumns()));
    }
    if (!tooLong.isEmpty()) {
      given =
          flow.steps()
              .add(
                  component.name() + " lengths",
                  "split",
                  given,
                  Map.of("too_long", String.join(" OR ", tooLong)));
      bad.add(asLines(flow.steps().output("too_long", given), format));
    }
    redirect(bad);
    flow.give(
        component.output(), flow.steps().derive(component.name() + " fields", given, cleaned));
  }

  private void layout(FlatFileFormat format, Map<String, Object> read) {
    read.put(
        "delimiter",
        format.delimiter().isEmpty() ? FlatFileFormat.NO_DELIMITER : format.delimiter());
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
    if (format.locale().hasDecimalComma()
        && flow.graph().hasColumnOfType("r[48]|numeric|decimal|cy")) {
      read.put("decimal_separator", ",");
    }
    if (flow.graph().hasColumnOfType("date|dbDate|dbTimeStamp2?")) {
      format
          .locale()
          .dateFormat()
          .ifPresent(
              pattern -> {
                read.put("date_format", pattern);
                read.put("first_year", WindowsLocale.FIRST_YEAR);
              });
    }
    if (!format.delimiter().isEmpty()) {
      if (format.padsShortRows(flow.scope().owner().root())) {
        read.put("short_rows", "pad");
      }
      flow.note(
          "A line with more fields than columns is a bad row; SSIS put the rest into the last column.");
    }
    read.put("columns", format.isRagged() ? List.of(LINE.name()) : format.names());
  }

  /** Adds the steps that cut up the lines of a file with fixed-width columns. */
  private void cutLines(PathRows read, FlatFileFormat format) {
    PathRows lines = format.isFixed() ? ofOneLength(read, format) : read;
    flow.give(
        component.output(), flow.steps().derive(component.name() + " fields", lines, cleaned));
    if (component.outputColumns().stream().anyMatch(Disposition::redirects)) {
      redirect(List.of(rawAndError(flow.steps().output("errors", lines), LINE, ERROR)));
    }
  }

  /**
   * Fixed-width rows are lines if their last column is the line break, which nothing then reads.
   */
  private PathRows ofOneLength(PathRows lines, FlatFileFormat format) {
    int last = format.names().size() - 1;
    boolean lastIsRead =
        component.outputColumns().stream()
            .filter(flow.graph()::isUsed)
            .anyMatch(
                column ->
                    Component.externalName(component.output(), column)
                        .equals(format.names().get(last)));
    if (lastIsRead || format.widths().get(last) > "\r\n".length()) {
      throw new Unsupported(
          "its file's rows have a fixed width, and no column of their own for a line break");
    }
    int length = format.widths().subList(0, last).stream().mapToInt(Integer::intValue).sum();
    return flow.steps()
        .add(
            component.name() + " lengths",
            "assert",
            lines,
            Map.of("a line is one row", "CHAR_LENGTH(" + LINE.name() + ") = " + length));
  }

  private void cut(Xml column, FlatFileFormat format) {
    SqlExpression field =
        format.field(
            Component.externalName(component.output(), column), SqlExpression.column(LINE));
    FlowColumn defined = flow.define(rows, column);
    boolean lengthMatters = Disposition.onTruncation(column) != Disposition.FAIL;
    DataType type = defined.type().is(Kind.TEXT) && !lengthMatters ? DataType.TEXT : defined.type();
    cleaned.put(
        defined.name(),
        Casts.ofField(column, format.locale(), flow.scope().remarks()).convert(field, type).text());
    flow.note("A blank number or date in a fixed-width file is NULL.");
  }

  private void column(Xml column) {
    String name = Component.externalName(component.output(), column);
    DataType declared = DataType.ofColumn(column);
    DataType type = declared.is(Kind.DECIMAL) ? DataType.of(Kind.DECIMAL) : declared;
    // The file's own settings say how its text is spelled.
    Casts casts = Casts.ofField(column, WindowsLocale.NONE, flow.scope().remarks());
    SqlExpression value =
        SqlExpression.column(rows.define(Component.lineage(column), name, type, Set.of()));
    SqlExpression result = value;
    if (type.is(Kind.TEXT)) {
      result = casts.truncationIgnored() ? casts.convert(value.as(DataType.TEXT), type) : value;
      limit(column, value);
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

  private void limit(Xml column, SqlExpression text) {
    int length = column.number("length");
    if (length > 0 && Disposition.onTruncation(column) == Disposition.REDIRECT) {
      tooLong.add("CHAR_LENGTH(" + text.text() + ") > " + length);
    } else if (length > 0 && Disposition.onTruncation(column) == Disposition.FAIL) {
      flow.note("A field longer than its SSIS column is read whole; in SSIS it failed the run.");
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

  /** The columns of a read's errors. */
  private PathRows errorColumns() {
    PathRows lines = new PathRows("");
    lines.add(new FlowColumn("file", DataType.TEXT));
    lines.add(new FlowColumn("line", DataType.INT));
    lines.add(RAW);
    lines.add(ERROR);
    return lines;
  }

  /** Rows as a read's errors show them. */
  private PathRows asLines(PathRows cut, @Nullable FlatFileFormat format) {
    flow.note("A row that is redirected for a long field is put together again from its fields.");
    List<String> names =
        format == null ? rows.columns().stream().map(FlowColumn::name).toList() : format.names();
    String delimiter = SqlExpression.string(format == null ? "," : format.delimiter()).text();
    PathRows lines = cut.copy();
    FlowColumn raw = lines.addOwn(RAW.name(), RAW.type());
    FlowColumn error = lines.addOwn(ERROR.name(), ERROR.type());
    Map<String, String> derived = new LinkedHashMap<>();
    derived.put(
        raw.name(),
        names.stream()
            .map(SqlExpression::identifier)
            .collect(Collectors.joining(", " + delimiter + ", ", "CONCAT(", ", '')")));
    derived.put(error.name(), "'a field is longer than its column'");
    return rawAndError(
        flow.steps().derive(component.name() + " long lines", lines, derived), raw, error);
  }

  private PathRows rawAndError(PathRows lines, FlowColumn raw, FlowColumn error) {
    Map<String, FlowColumn> columns = new LinkedHashMap<>();
    columns.put(RAW.name(), raw);
    columns.put(ERROR.name(), error);
    return flow.steps().select(component.name() + " bad lines", lines, columns);
  }

  /** Feeds the error output with the unreadable lines, the long ones, or both. */
  private void redirect(List<PathRows> bad) {
    if (bad.isEmpty() || component.errorOutput().isEmpty()) {
      return;
    }
    PathRows lines =
        bad.size() == 1
            ? bad.get(0)
            : flow.steps()
                .union(
                    component.name() + " errors",
                    bad.get(1),
                    List.of(rawAndError(bad.get(0), RAW, ERROR), bad.get(1)));
    Xml output = component.errorOutput().get();
    for (Xml column : output.all("outputColumn")) {
      if (column.number("specialFlags") == 0) {
        lines.track(Component.lineage(column), RAW);
      }
    }
    ErrorRows.give(flow, output, lines, Map.of());
  }
}
