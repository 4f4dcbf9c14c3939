package dev.keyway.ssis.controlflow;

import dev.keyway.ssis.dataflow.DataFlow;
import dev.keyway.ssis.project.SqlText;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Turns "empty the table, then load it" into {@code mode: replace}, which leaves the old rows in
 * place if the load fails. The emptying moves to the load only if nothing between could notice.
 */
final class Replacements {
  private Replacements() {}

  static void apply(List<ConvertedTask> work) {
    for (int i = work.size() - 1; i >= 0; i--) {
      if (work.get(i) instanceof ConvertedTask.Statement statement
          && replaces(statement, work.subList(i + 1, work.size()))) {
        work.remove(i);
      }
    }
  }

  private static boolean replaces(ConvertedTask.Statement statement, List<ConvertedTask> later) {
    SqlText.Clear clear = statement.clear();
    if (clear == null) {
      return false;
    }
    for (ConvertedTask next : later) {
      if (next instanceof ConvertedTask.Statement other
          && other.clear() != null
          && other.clear().truncates()) {
        continue;
      }
      if (next instanceof ConvertedTask.Action action && action.settings().containsKey("value")) {
        continue;
      }
      DataFlow flow = next instanceof PipelineDraft stage && stage.isBareFlow() ? stage.flow : null;
      if (flow == null || flow.mayRead(statement.connection(), clear.table())) {
        return false;
      }
      Optional<Map<String, Object>> write =
          flow.tableWrites().stream().filter(found -> mayWrite(found, clear.table())).findFirst();
      if (write.isPresent()) {
        return replace(write.get(), statement.connection(), clear);
      }
      // Only a table that no foreign key leads to can be truncated; a DELETE's place may matter.
      if (!clear.truncates()) {
        return false;
      }
    }
    return false;
  }

  private static boolean mayWrite(Map<String, Object> write, String table) {
    String written = String.valueOf(write.get("table"));
    return written.contains("${")
        || SqlText.tableName(written).equalsIgnoreCase(SqlText.tableName(table));
  }

  private static boolean replace(
      Map<String, Object> write, String connection, SqlText.Clear clear) {
    if (!connection.equals(write.get("connection"))
        || !SqlText.sameTable(String.valueOf(write.get("table")), clear.table())) {
      return false;
    }
    Map<String, Object> mappings = new LinkedHashMap<>(write);
    write.keySet().retainAll(List.of("connection", "table"));
    write.put("mode", "replace");
    write.put("allow_empty", true);
    if (clear.truncates()) {
      write.put("restart_identity", true);
    }
    write.putAll(mappings);
    return true;
  }
}
