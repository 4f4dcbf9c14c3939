package dev.keyway.ssis.controlflow;

import dev.keyway.ssis.project.SqlText;
import dev.keyway.ssis.project.TaskScope;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One piece of a converted control flow. */
public sealed interface ConvertedTask permits ConvertedTask.Statement, PipelineDraft {
  /**
   * An entry of {@code before}, {@code after} or {@code on_failure}.
   *
   * @param source {@code sql} or {@code file}
   * @param variable what it sets, or empty
   * @param clear the table that it empties, if it does nothing else
   */
  record Statement(
      TaskScope scope,
      String connection,
      String source,
      String text,
      String variable,
      SqlText.@Nullable Clear clear)
      implements ConvertedTask {
    public Map<String, Object> toYaml() {
      Map<String, Object> entry = new LinkedHashMap<>();
      entry.put("connection", connection);
      entry.put(source, text);
      if (!variable.isEmpty()) {
        entry.put("set", variable);
      }
      return entry;
    }
  }
}
