package dev.keyway.ssis.dataflow;

import dev.keyway.io.Secret;
import dev.keyway.ssis.graph.Component;
import dev.keyway.ssis.graph.PathRows;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.FlowColumn;
import dev.keyway.ssis.model.NameAllocator;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.model.Yaml;
import dev.keyway.ssis.project.SsisPackage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Prepares a Script component to be ported: its code is saved, and a transformation gets a script
 * step with its columns and a Java class to fill in. Either way it stays marked.
 */
final class ScriptComponent {
  private static final Pattern GENERATED =
      Pattern.compile("(?i)(.*[\\\\/])?(\\w+Wrapper|AssemblyInfo|\\w+\\.Designer)\\.\\w+");
  private static final Pattern SIGN_IN =
      Pattern.compile("(?i)credential|authoriz|://[^/\\s]*:[^/\\s]*@");
  private static final String CLASS =
      """
      import dev.keyway.script.RowScript;

      public class %s implements RowScript {
        @Override
        public void process(Row row) {
      %s    // row.emit();
          throw new UnsupportedOperationException("This script is not ported yet.");
        }
      }
      """;

  private final DataFlow flow;
  private final Component component;
  private final String className;

  private ScriptComponent(DataFlow flow, Component component) {
    this.flow = flow;
    this.component = component;
    SsisPackage owner = flow.scope().owner();
    String label = component.name().replaceFirst("(?i)\\s*script( component)?$", "") + " script";
    this.className =
        Pattern.compile("(?:^|_)([a-z])")
            .matcher(owner.parameters().newName(label))
            .replaceAll(letter -> letter.group(1).toUpperCase(Locale.ROOT));
  }

  static void convert(DataFlow flow, Component component) {
    new ScriptComponent(flow, component).convert();
  }

  private void convert() {
    String original = saveCode().map(path -> ". Its code is in " + path).orElse("");
    if (component.inputs().size() != 1 || component.outputs().isEmpty()) {
      throw new Unsupported(
          "it is a source or a destination, which a script step cannot be" + original);
    }
    PathRows input = flow.input(component);
    PathRows rows = input.copy();
    List<String> hints = new ArrayList<>();
    for (Xml column : component.inputColumns()) {
      boolean written = column.get("usageType").equals("readWrite");
      FlowColumn read = input.column(column);
      hints.add("row.get(%s);".formatted(literal(read.name())));
      if (written) {
        hints.add("row.set(%s, ...);".formatted(literal(flow.redefine(rows, column).name())));
      }
    }
    component.outputs().forEach(output -> output.all("outputColumn").forEach(rows::addOwn));
    Map<String, String> routes = routes(rows, hints);
    Map<String, String> adds = new LinkedHashMap<>();
    for (FlowColumn column : rows.columns()) {
      if (!input.has(column.name())) {
        adds.put(column.name(), column.type().keywayName());
        hints.add("row.set(%s, ...);".formatted(literal(column.name())));
      }
    }
    String body =
        hints.stream()
            .distinct()
            .map(hint -> "    // " + hint + "\n")
            .collect(Collectors.joining());
    Yaml.OutputPath java = save(".java", CLASS.formatted(className, body));
    Map<String, Object> script = new LinkedHashMap<>();
    script.put("file", java);
    if (!adds.isEmpty()) {
      script.put("adds", adds);
    }
    PathRows scripted = flow.steps().add(component.name(), "script", rows, script);
    if (routes.isEmpty()) {
      flow.give(component.output(), scripted);
    } else {
      flow.steps().add(component.name() + " outputs", "split", scripted, routes);
      List<String> names = List.copyOf(routes.keySet());
      for (int i = 0; i < names.size(); i++) {
        flow.give(component.outputs().get(i), flow.steps().output(names.get(i), scripted));
      }
    }
    // Nothing reads the mark, so deleting it is all that remains once the class is written.
    flow.mark(component, new Unsupported("port it to " + java.path() + original), scripted);
  }

  /** With several outputs, the script names each row's in a column, on which a split goes. */
  private Map<String, String> routes(PathRows rows, List<String> hints) {
    Map<String, String> routes = new LinkedHashMap<>();
    if (component.outputs().size() > 1) {
      String column = rows.addOwn("output", DataType.TEXT).name();
      NameAllocator names = new NameAllocator("errors", "missing");
      for (Xml output : component.outputs()) {
        String name = names.claim(output.get("name"), "output");
        routes.put(name, column + " = '" + name + "'");
      }
      hints.add(
          "The column %s picks one of: %s.".formatted(column, String.join(", ", routes.keySet())));
    }
    return routes;
  }

  /** Saves the author's own source files as one, and returns its path. */
  private Optional<String> saveCode() {
    // The array holds each file's name, from 2012 on its encoding, and then its text.
    List<String> items = component.xml().array("SourceCode");
    int width = items.size() > 1 && items.get(1).matches("(?i)UTF\\w+") ? 3 : 2;
    StringBuilder code = new StringBuilder();
    boolean basic = false;
    for (int i = 0; i + width <= items.size(); i += width) {
      String name = items.get(i);
      if (name.matches("(?i).*\\.(cs|vb|vsaitem)") && !GENERATED.matcher(name).matches()) {
        basic = !name.toLowerCase(Locale.ROOT).endsWith(".cs");
        String hidden = (basic ? "'" : "//") + " A line that may hold a password is left out.";
        items
            .get(i + width - 1)
            .lines()
            .map(line -> Secret.isNamedIn(line) || SIGN_IN.matcher(line).find() ? hidden : line)
            .forEach(line -> code.append(line).append('\n'));
      }
    }
    if (code.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(save(basic ? ".vb" : ".cs", code.toString()).path());
  }

  private Yaml.OutputPath save(String ending, String text) {
    return flow.scope().owner().addFile("scripts/" + className + ending, text);
  }

  /** A Java string that cannot end the comment in which it stands. */
  private static String literal(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"").replaceAll("\\R", "\\\\n") + '"';
  }
}
