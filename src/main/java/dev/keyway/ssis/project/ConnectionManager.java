package dev.keyway.ssis.project;

import static dev.keyway.data.KeywayException.quote;

import dev.keyway.ssis.expression.ExpressionParser;
import dev.keyway.ssis.expression.SsisSyntax;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A connection manager.
 *
 * @param element null if it belongs to a project and its .conmgr file is not at hand
 */
public record ConnectionManager(String name, @Nullable Xml element) {
  /** A key, and its value in double quotes, single quotes, braces or none. */
  private static final Pattern SETTING =
      Pattern.compile(
          "([^=;]++)=\\s*+(?:\"((?:[^\"]++|\"\")*+)\"|'((?:[^']++|'')*+)'|\\{((?:[^}]++|}})*+)}|([^;]*+))");

  private static final Set<String> PATH_PROPERTIES =
      Set.of("ConnectionString", "ExcelFilePath", "ServerName");

  /** The manager's own settings, which a missing .conmgr file cannot give. */
  public Xml data() {
    if (element == null) {
      throw new Unsupported("the file " + quote(name + ".conmgr") + " is not beside the package");
    }
    return element.data();
  }

  /** OLEDB, FLATFILE, EXCEL and so on; empty if that is not known. */
  String kind() {
    return element == null ? "" : element.get("CreationName");
  }

  public Map<String, String> expressions() {
    return element == null ? Map.of() : element.propertyExpressions();
  }

  /** The pairs of the connection string, by key in any case. */
  public Map<String, String> settings() {
    Map<String, String> settings = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Matcher found = SETTING.matcher(element == null ? "" : data().get("ConnectionString"));
    while (found.find()) {
      int form =
          IntStream.rangeClosed(2, 5)
              .filter(group -> found.group(group) != null)
              .findFirst()
              .orElseThrow();
      String close = List.of("\"", "'", "}", "").get(form - 2);
      settings.put(found.group(1).strip(), found.group(form).replace(close + close, close).strip());
    }
    return settings;
  }

  /** Whether it opens a workbook, as an Excel connection or through OLE DB. */
  public boolean isExcel() {
    return kind().equals("EXCEL")
        || settings().getOrDefault("Extended Properties", "").matches("(?is)excel.*");
  }

  /** The file that it opens, as a setting in which parameters stand for what may change. */
  public String path(TaskScope scope) {
    String expression = "";
    for (Map.Entry<String, String> property : expressions().entrySet()) {
      if (!PATH_PROPERTIES.contains(property.getKey())) {
        throw new Unsupported(
            "an expression sets %s of the connection %s".formatted(property.getKey(), quote(name)));
      }
      expression = property.getValue();
    }
    if (expression.isEmpty()) {
      String stored =
          isExcel() || element == null
              ? settings().getOrDefault("Data Source", "")
              : data().get("ConnectionString");
      if (!stored.isEmpty()) {
        return parameter(scope, Optional.of(slashed(stored)));
      }
    }
    if (!expression.isEmpty()) {
      SsisSyntax syntax = ExpressionParser.parse(expression);
      String path = Template.path(label(), syntax, scope);
      if (expression.matches("(?is).*Data Source=.*") && !path.matches("(?is).*Data Source=.*")) {
        throw new Unsupported(
            "an expression computes the whole connection string of " + quote(name));
      }
      return scope.shortened(path.replaceFirst("(?is).*Data Source=([^;]*).*", "$1"));
    }
    String required = parameter(scope, Optional.empty());
    scope
        .remarks()
        .note(
            "The path of %s is missing: pass it with -p %s=..."
                .formatted(quote(name), required.substring(2, required.length() - 1)));
    scope.refuseInLoop("Connection " + quote(name) + ": its path is missing, inside a loop.");
    return required;
  }

  private String label() {
    return name.replaceFirst("(?i)\\s*connection manager", "");
  }

  private String parameter(TaskScope scope, Optional<String> defaultValue) {
    return "${" + scope.parameter(this, label(), DataType.TEXT, defaultValue) + "}";
  }

  /** A Windows path with forward slashes, which every system reads. */
  public static String slashed(String path) {
    return path.replace('\\', '/');
  }
}
