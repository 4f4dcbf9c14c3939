package dev.keyway.ssis.controlflow;

import static dev.keyway.data.KeywayException.quote;

import dev.keyway.ssis.expression.ExpressionParser;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.ConnectionManager;
import dev.keyway.ssis.project.Meaning;
import dev.keyway.ssis.project.TaskScope;
import dev.keyway.ssis.project.Template;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Converts the enumerator of a Foreach File loop. */
final class FileLoop {
  /** What the loop's variable holds, by FileNameRetrievalType. */
  private static final List<String> PARAMETERS = List.of("file", "file_name", "file_stem");

  /** A parameter, a letter, or a character that would start something in a glob. */
  private static final Pattern PATTERN_PART = Pattern.compile("\\$\\{[^}]*}|[\\p{Lu}\\p{Ll}\\[{]");

  private final TaskScope scope;
  private final Xml enumerator;

  private FileLoop(TaskScope scope, Xml enumerator) {
    this.scope = scope;
    this.enumerator = enumerator;
  }

  /** Puts the loop's pattern into {@code forEach}, and returns the scope of its body. */
  static TaskScope start(TaskScope scope, Xml enumerator, Map<String, Object> forEach) {
    return new FileLoop(scope, enumerator).start(forEach);
  }

  private TaskScope start(Map<String, Object> forEach) {
    if (scope.inLoop() && !"".equals(scope.loopFolder())) {
      throw new Unsupported("it is inside another loop over files");
    }
    for (String property : enumerator.propertyExpressions().keySet()) {
      if (!property.matches("(?i)Directory|FileSpec")) {
        throw new Unsupported("an expression sets its property " + quote(property));
      }
    }
    String folder = computed("Directory").orElseGet(this::storedFolder).replaceFirst("/$", "");
    String pattern = computed("FileSpec").orElseGet(() -> stored("FileSpec"));
    String retrieval = stored("FileNameRetrievalType");
    String parameter = PARAMETERS.get(retrieval.matches("[12]") ? Integer.parseInt(retrieval) : 0);
    for (Xml mapping : scope.task().all("ForEachVariableMapping")) {
      scope.assign(mapping.get("VariableName"), new Meaning.Slot(parameter, Meaning.Origin.GIVEN));
    }
    forEach.put(
        "file",
        folder
            + (Xml.isTrue(stored("Recurse")) ? "/{,**/}" : "/")
            + (pattern.matches("\\*\\.\\*|") ? "*" : inAnyCase(pattern)));
    forEach.put("require_folder", true);
    return scope.looping(folder);
  }

  /**
   * A glob that matches a Windows pattern's letters in any case, and its brackets as themselves.
   */
  private String inAnyCase(String pattern) {
    if (pattern.contains("${")) {
      scope
          .remarks()
          .note("A parameter in a file pattern is matched in its own case; SSIS ignored case.");
    }
    return PATTERN_PART
        .matcher(pattern)
        .replaceAll(
            part -> {
              String text = part.group();
              String lower = text.toLowerCase(Locale.ROOT);
              String upper = text.toUpperCase(Locale.ROOT);
              return Matcher.quoteReplacement(
                  text.startsWith("$")
                      ? text
                      : "["
                          + (lower.equals(upper) || upper.length() > 1 ? text : lower + upper)
                          + "]");
            });
  }

  private String stored(String setting) {
    return enumerator.data().all("FEFEProperty").stream()
        .map(property -> property.get(setting))
        .reduce("", String::concat);
  }

  private String storedFolder() {
    Optional<String> folder = Optional.of(ConnectionManager.slashed(stored("Folder")));
    return "${" + scope.parameter(enumerator, "folder", DataType.TEXT, folder) + "}";
  }

  private Optional<String> computed(String property) {
    return Optional.ofNullable(enumerator.propertyExpressions().get(property))
        .map(expression -> Template.path(property, ExpressionParser.parse(expression), scope));
  }
}
