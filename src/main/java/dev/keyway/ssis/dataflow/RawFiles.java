package dev.keyway.ssis.dataflow;

import dev.keyway.ssis.graph.Component;
import dev.keyway.ssis.graph.PathRows;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.FlowColumn;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Converts the Raw File source and destination. A Parquet file stands for the raw one. */
final class RawFiles {
  private static final int CREATE_ONCE = 1;
  private static final int APPEND = 2;

  private RawFiles() {}

  static void source(DataFlow flow, Component component) {
    Xml output = component.output();
    PathRows rows = new PathRows("");
    for (Xml external : output.all("externalMetadataColumn")) {
      rows.add(new FlowColumn(external.get("name"), DataType.ofColumn(external)));
    }
    for (Xml column : component.outputColumns()) {
      String name = Component.externalName(output, column);
      rows.define(Component.lineage(column), name, DataType.ofColumn(column), Set.of());
    }
    flow.give(output, flow.steps().start(component.name(), "read", rows, file(flow, component)));
  }

  static void destination(DataFlow flow, Component component) {
    int option = component.xml().number("WriteOption");
    if (option == APPEND) {
      throw new Unsupported("it appends to its file, and a Parquet file is replaced whole");
    }
    if (option == CREATE_ONCE) {
      throw new Unsupported("it must fail if its file exists");
    }
    Function<Xml, String> name =
        column -> {
          String own = Component.externalName(component.input(), column);
          return own.isEmpty() ? flow.graph().name(column) : own;
        };
    List<String> names = component.inputColumns().stream().map(name).toList();
    Destinations.file(flow, component, flow.input(component), names, name, file(flow, component));
  }

  private static Map<String, Object> file(DataFlow flow, Component component) {
    flow.note(
        "A raw file is a Parquet file, with .parquet added to its name. One that SSIS wrote cannot be read: run the imported package that writes it.");
    return Map.of("file", component.path("FileName", flow.scope()) + ".parquet");
  }
}
