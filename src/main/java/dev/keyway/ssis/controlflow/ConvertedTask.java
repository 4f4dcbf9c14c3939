package dev.keyway.ssis.controlflow;

import dev.keyway.ssis.model.Remarks;
import dev.keyway.ssis.project.Condition;
import dev.keyway.ssis.project.SqlText;
import dev.keyway.ssis.project.TaskScope;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One piece of a converted control flow, which becomes an entry of a pipeline file. */
public sealed interface ConvertedTask
    permits ConvertedTask.Statement,
        ConvertedTask.Action,
        ConvertedTask.Conditional,
        ConvertedTask.OtherPackage,
        PipelineDraft {
  /**
   * SQL.
   *
   * @param source {@code sql} or {@code file}
   * @param variables what it sets
   * @param columns the name or number of each one's column; none if they take all, in order
   * @param clear the table that it empties, if it does nothing else
   */
  record Statement(
      TaskScope scope,
      String connection,
      String source,
      String text,
      List<String> variables,
      Map<String, String> columns,
      SqlText.@Nullable Clear clear)
      implements ConvertedTask {
    /** SQL that sets nothing. */
    static Statement of(TaskScope scope, String connection, String sql) {
      return new Statement(scope, connection, "sql", sql, List.of(), Map.of(), null);
    }

    public Map<String, Object> toYaml() {
      Map<String, Object> entry = new LinkedHashMap<>();
      entry.put("connection", connection);
      entry.put(source, text);
      if (!columns.isEmpty()) {
        entry.put("set", columns);
      } else if (!variables.isEmpty()) {
        entry.put("set", variables.size() == 1 ? variables.get(0) : variables);
      }
      return entry;
    }
  }

  /** A file entry, a command or a computed value. */
  record Action(Map<String, Object> settings, Remarks remarks) implements ConvertedTask {
    static Action of(Remarks remarks, String key, Object value) {
      return new Action(Map.of(key, value), remarks);
    }

    Action with(String key, Object value) {
      Map<String, Object> more = new LinkedHashMap<>(settings);
      more.put(key, value);
      return new Action(more, remarks);
    }
  }

  /** An entry with a {@code when}. */
  record Conditional(Condition condition, ConvertedTask task) implements ConvertedTask {
    /** The entries for some work, each of which runs only if the condition holds. */
    static List<ConvertedTask> all(Condition condition, List<ConvertedTask> work) {
      return condition.isAlways()
          ? work
          : PipelineDraft.arrange(work).stream().map(entry -> of(condition, entry)).toList();
    }

    private static ConvertedTask of(Condition condition, ConvertedTask task) {
      return task instanceof Conditional inner
          ? new Conditional(condition.and(inner.condition), inner.task)
          : new Conditional(condition, task);
    }
  }

  /** The file of another imported package, with the values for its parameters. */
  record OtherPackage(String name, Map<String, String> parameters, Remarks remarks)
      implements ConvertedTask {}
}
