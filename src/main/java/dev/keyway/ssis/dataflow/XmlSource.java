package dev.keyway.ssis.dataflow;

import static dev.keyway.data.KeywayException.quote;

import dev.keyway.ssis.expression.Casts;
import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.graph.Component;
import dev.keyway.ssis.graph.PathRows;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.Disposition;
import dev.keyway.ssis.model.FlowColumn;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.WindowsLocale;
import dev.keyway.ssis.model.Xml;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Converts the XML source: one read for each output that is connected. */
final class XmlSource {
  private static final int DATA_FROM_VARIABLE = 2;

  private XmlSource() {}

  static void convert(DataFlow flow, Component component) {
    if (component.xml().number("AccessMode") == DATA_FROM_VARIABLE) {
      throw new Unsupported("it reads XML from a variable, and not from a file");
    }
    for (Xml output : component.outputs()) {
      if (flow.graph().isConnected(output)) {
        read(flow, component, output);
      }
    }
    flow.note(
        "An XML file is not checked against its schema. Its rows are the elements of an output's name at any depth, and an empty element is NULL.");
  }

  /** Only the schema file tells an element from an attribute, so a column looks for both. */
  private static void read(DataFlow flow, Component component, Xml output) {
    String element = element(output);
    PathRows texts = new PathRows("");
    Map<Xml, FlowColumn> columns = new LinkedHashMap<>();
    for (Xml column : output.all("outputColumn")) {
      if (flow.graph().isUsed(column)) {
        columns.put(column, texts.addOwn(column.get("name"), DataType.TEXT));
      }
    }
    Map<String, String> fields = new LinkedHashMap<>();
    Map<String, String> found = new LinkedHashMap<>();
    columns.forEach(
        (column, text) -> {
          String name = Component.externalName(output, column);
          refuseGeneratedKey(component, column, name);
          FlowColumn attribute = texts.addOwn(text.name() + "_attribute", DataType.TEXT);
          boolean isOwnText = name.equals("text") || name.equalsIgnoreCase(element + "_text");
          fields.put(text.name(), name);
          fields.put(attribute.name(), "@" + name);
          SqlExpression value =
              SqlExpression.coalesce(SqlExpression.column(text), SqlExpression.column(attribute));
          if (isOwnText) {
            FlowColumn own = texts.addOwn(text.name() + "_own", DataType.TEXT);
            fields.put(own.name(), ".");
            value = SqlExpression.coalesce(value, SqlExpression.column(own));
          }
          found.put(text.name(), value.text());
        });
    Map<String, Object> read = new LinkedHashMap<>();
    read.put("file", component.path("XMLData", flow.scope()));
    read.put("records", element);
    read.put("trim", false);
    read.put("missing_columns", "keep");
    read.put("fields", fields.isEmpty() ? Map.of("text", ".") : fields);
    String label = component.name() + (component.outputs().size() == 1 ? "" : " " + element);
    PathRows rows = flow.steps().start(label, "read", texts, read);
    typed(flow, component, output, flow.steps().derive(label + " fields", rows, found), columns);
  }

  private static void typed(
      DataFlow flow,
      Component component,
      Xml output,
      PathRows texts,
      Map<Xml, FlowColumn> columns) {
    PathRows rows = texts.copy();
    Map<String, String> converted = new LinkedHashMap<>();
    columns.forEach(
        (column, text) -> {
          DataType type = DataType.ofColumn(column);
          SqlExpression value =
              Casts.ofField(column, WindowsLocale.NONE, flow.scope().remarks())
                  .convert(SqlExpression.column(text), type);
          rows.define(Component.lineage(column), text.name(), type, Set.of());
          converted.put(text.name(), value.text());
        });
    flow.give(output, flow.steps().derive(component.name() + " types", rows, converted));
    if (columns.keySet().stream().noneMatch(Disposition::redirects)) {
      return;
    }
    PathRows errors = flow.steps().output("errors", texts);
    errors.addOwn("error", DataType.TEXT);
    for (Xml errorOutput : component.xml().all("output")) {
      if (errorOutput.flag("isErrorOut") && element(errorOutput).equals(element(output))) {
        for (Xml column : errorOutput.all("outputColumn")) {
          columns.entrySet().stream()
              .filter(read -> read.getKey().get("name").equals(column.get("name")))
              .forEach(read -> errors.track(Component.lineage(column), read.getValue()));
        }
        ErrorRows.give(flow, errorOutput, errors, Map.of());
      }
    }
  }

  /** SSIS links the rows of nested elements by numbers of its own, as in {@code Order_Id}. */
  private static void refuseGeneratedKey(Component component, Xml column, String name) {
    if (DataType.ofColumn(column).isNumber()
        && component.outputs().stream().anyMatch(output -> name.equals(element(output) + "_Id"))) {
      throw new Unsupported(
          "it uses %s, which SSIS makes up to link nested elements. Read the inner ones with ../ fields"
              .formatted(quote(name)));
    }
  }

  private static String element(Xml output) {
    return output.either("RowsetID", "name").replaceFirst(".*[}:]", "");
  }
}
