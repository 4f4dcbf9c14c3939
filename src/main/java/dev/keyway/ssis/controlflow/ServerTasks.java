package dev.keyway.ssis.controlflow;

import static dev.keyway.data.KeywayException.quote;

import dev.keyway.ssis.controlflow.ConvertedTask.Statement;
import dev.keyway.ssis.expression.ExpressionParser;
import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.ConnectionManager;
import dev.keyway.ssis.project.TaskScope;
import dev.keyway.ssis.project.Template;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Converts the tasks that only send one statement to SQL Server, into that statement. */
record ServerTasks(TaskScope scope) {
  /** The designer's names for the characters that end a field or a row. */
  private static final Map<String, String> TERMINATORS =
      Map.of(
          "{CR}{LF}", "0x0d0a",
          "{CR}", "0x0d",
          "{LF}", "0x0a",
          "Tab", "\\t",
          "Tab {t}", "\\t",
          "Comma {,}", ",",
          "Semicolon {;}", ";",
          "Colon {:}", ":",
          "Vertical Bar {|}", "|");

  /** An Execute SQL Server Agent Job task starts its job, and does not wait for it. */
  Statement agentJob() {
    Xml data = scope.task().data();
    String job = data.get("AgentJobID");
    boolean isId = job.matches("\\{?\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}}?");
    return statement(
        data.get("Connection"),
        "EXEC msdb.dbo.sp_start_job %s = N%s"
            .formatted(isId ? "@job_id" : "@job_name", string(job)));
  }

  /** The server opens the file of a Bulk Insert task, so its path keeps its backslashes. */
  Statement bulkInsert() {
    Xml data = scope.task().data();
    String head = "BULK INSERT " + data.get("DestinationTableName") + " FROM ";
    String tail = " WITH (" + String.join(", ", options(data)) + ")";
    ConnectionManager file = scope.owner().manager(data.get("SourceConnectionName"));
    String expression = file.expressions().get("ConnectionString");
    scope
        .remarks()
        .note("BULK INSERT reads its file on the database's machine, as it did for SSIS.");
    if (expression == null) {
      return statement(
          data.get("DestinationConnectionName"),
          head + string(file.data().get("ConnectionString")) + tail);
    }
    // BULK INSERT takes no parameter, so the server quotes the path itself.
    String path = Template.binding("path", ExpressionParser.parse(expression), scope);
    return statement(
        data.get("DestinationConnectionName"),
        """
        DECLARE @load NVARCHAR(MAX) = N%s + REPLACE(%s, '''', '''''') + N%s;
        EXEC (@load)"""
            .formatted(string(head + "'"), path, string("'" + tail)));
  }

  private static List<String> options(Xml data) {
    if (data.flag("UseFormatFile")) {
      throw new Unsupported("it uses a format file");
    }
    String type = data.get("DataFileType").replaceFirst(".*_", "").toLowerCase(Locale.ROOT);
    if (!type.matches("char|")) {
      throw new Unsupported("its file is not of the type char");
    }
    List<String> options = new ArrayList<>();
    options.add("FIELDTERMINATOR = " + terminator(data, "FieldTerminator", "Tab"));
    options.add("ROWTERMINATOR = " + terminator(data, "RowTerminator", "{CR}{LF}"));
    options.add("CODEPAGE = " + string(data.has("CodePage") ? data.get("CodePage") : "RAW"));
    options.add("MAXERRORS = " + data.number("MaximumErrors"));
    for (String number : List.of("FirstRow", "LastRow", "BatchSize")) {
      if (data.number(number) > 0) {
        options.add(number.toUpperCase(Locale.ROOT) + " = " + data.number(number));
      }
    }
    if (!data.has("CheckConstraints") || data.flag("CheckConstraints")) {
      options.add("CHECK_CONSTRAINTS");
    }
    new TreeMap<>(
            Map.of(
                "FireTriggers", "FIRE_TRIGGERS",
                "KeepIdentity", "KEEPIDENTITY",
                "KeepNulls", "KEEPNULLS",
                "TableLock", "TABLOCK"))
        .forEach((flag, option) -> options.addAll(data.flag(flag) ? List.of(option) : List.of()));
    return options;
  }

  private static String terminator(Xml data, String setting, String otherwise) {
    String name = data.has(setting) ? data.get(setting) : otherwise;
    if (!TERMINATORS.containsKey(name) && name.matches(".*\\{.*}")) {
      throw new Unsupported("its terminator " + quote(name) + " is not known");
    }
    return string(TERMINATORS.getOrDefault(name, name));
  }

  private static String string(String text) {
    return SqlExpression.string(text).text();
  }

  private Statement statement(String manager, String sql) {
    String connection = scope.owner().connections().declare(scope.owner().manager(manager), scope);
    return Statement.of(scope, connection, sql);
  }
}
