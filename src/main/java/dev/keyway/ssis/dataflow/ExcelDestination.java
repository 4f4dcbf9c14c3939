package dev.keyway.ssis.dataflow;

import static dev.keyway.data.KeywayException.quote;

import dev.keyway.data.Type.Kind;
import dev.keyway.ssis.graph.Component;
import dev.keyway.ssis.graph.PathRows;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.ConnectionManager;
import dev.keyway.ssis.project.TaskScope;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Converts a destination that writes a sheet. */
final class ExcelDestination {
  private ExcelDestination() {}

  static void convert(DataFlow flow, Component component) {
    TaskScope scope = flow.scope();
    int mode = component.xml().number("AccessMode");
    if (mode == 2) {
      throw new Unsupported("it writes to the workbook through a query");
    }
    ConnectionManager manager = component.manager(scope);
    Map<String, Object> write = workbook(flow, manager);
    write.put("sheet", SourceComponents.sheetName(component.sheet(mode == 1, scope), flow));
    Xml input = component.input();
    PathRows rows =
        Destinations.asText(
            flow,
            component,
            column ->
                Component.external(input, column)
                    .filter(cell -> DataType.ofColumn(cell).is(Kind.TEXT))
                    .isPresent());
    List<String> names =
        input.all("externalMetadataColumn").stream().map(column -> column.get("name")).toList();
    // A header that the driver has respelt is in the sheet already, and would not be recognised.
    if (!SourceComponents.hasHeader(manager)
        || (write.containsKey("mode")
            && SourceComponents.areRespelt(names)
            && !SheetDefinitions.creates(scope, manager))) {
      write.put("header", false);
    }
    Destinations.file(
        flow, component, rows, names, column -> Component.externalName(input, column), write);
  }

  /**
   * SSIS adds rows to a sheet. Keyway cannot empty just one sheet, so where the package drops one,
   * the path is not taken from it: the user must name a file that may be replaced whole.
   */
  private static Map<String, Object> workbook(DataFlow flow, ConnectionManager manager) {
    TaskScope scope = flow.scope();
    boolean appends = !SheetDefinitions.drops(scope, manager);
    boolean isXlsx = manager.settings().getOrDefault("Data Source", "").matches("(?is).*\\.xlsx");
    Map<String, Object> write = new LinkedHashMap<>();
    if (appends && isXlsx) {
      write.put("file", manager.path(scope));
    } else if (scope.inLoop() && !(appends && manager.expressions().isEmpty())) {
      throw new Unsupported(
          "inside a loop, it writes a workbook that is no .xlsx or whose sheets are dropped");
    } else {
      String path =
          scope.parameter(
              appends ? manager : List.of(manager, scope.task()),
              flow.name() + " workbook",
              DataType.TEXT,
              Optional.empty());
      flow.note(
          (appends
                  ? "Keyway adds rows only to .xlsx files: save the workbook of %s as one, and name it with -p %s=..."
                  : "SSIS dropped a sheet in the workbook of %s. Keyway replaces a workbook whole, with its other sheets and formats: name an .xlsx file to replace with -p %s=...")
              .formatted(quote(manager.name()), path));
      write.put("file", "${" + path + "}");
    }
    if (appends) {
      write.put("mode", "append");
    }
    return write;
  }
}
