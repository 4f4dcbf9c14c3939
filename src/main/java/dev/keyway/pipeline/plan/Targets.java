package dev.keyway.pipeline.plan;

import dev.keyway.data.Schema;
import dev.keyway.data.Variables;
import dev.keyway.file.FileWrite;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.history.HistorySettings;
import dev.keyway.jdbc.history.HistoryWrite;
import dev.keyway.jdbc.write.DatabaseWrite;
import dev.keyway.jdbc.write.StatementWrite;
import dev.keyway.jdbc.write.TableSettings;
import dev.keyway.jdbc.write.TableWrite;
import dev.keyway.pipeline.Binding;
import dev.keyway.pipeline.FileShapes;
import dev.keyway.pipeline.PipelineSchema;
import dev.keyway.pipeline.Scope;
import dev.keyway.pipeline.yaml.ConfigNode;
import java.util.List;
import java.util.function.Supplier;

/** Plans the destinations that {@code write} describes. */
public final class Targets {
  private final Binding binding;
  private final Scope scope;
  private final Variables variables;

  /** What a history does with the keys that its input lacks. */
  public enum Deletes {
    KEEP,
    CLOSE
  }

  Targets(Binding binding, Variables variables) {
    this.binding = binding;
    this.variables = variables;
    scope = binding.scope(variables);
  }

  FileWrite file(ConfigNode write, Schema input) {
    write.allowOnly(FileShapes.TARGET.names(), "a file");
    return new FileWrite(FileShapes.target(write, scope), input);
  }

  /** Checks the settings now, and returns what asks the database. */
  Supplier<DatabaseWrite> database(ConfigNode write, Schema input) {
    if (write.has("table") == write.has("sql")) {
      throw write.invalid("write needs one of file, table and sql");
    }
    Database database = binding.database(write.get("connection"));
    if (write.has("sql")) {
      write.allowOnly(List.of("connection", "sql"), "a statement");
      return () -> StatementWrite.plan(database, write.get("sql").text(), input, variables);
    }
    write.allowOnly(PipelineSchema.HISTORY_TARGET.names(), "a table");
    TableSettings settings =
        new TableSettings(
            scope.text(write.get("table")),
            scope.choice(write, "mode", TableSettings.Mode.APPEND),
            scope.flag(write, "create", false),
            scope.textsByName(write, "columns"),
            Scope.sql(write, "where"),
            scope.flag(write, "allow_empty", false),
            scope.texts(write, "key"),
            Scope.sqlByName(write.map("on_insert")),
            Scope.sqlByName(write.map("on_update")));
    if (settings.mode() == TableSettings.Mode.HISTORY) {
      HistorySettings history = write.locate(() -> history(write));
      return () -> HistoryWrite.plan(database, settings, history, input, variables);
    }
    write.allowOnly(PipelineSchema.TABLE_TARGET.names(), "a table without mode: history");
    return () -> TableWrite.plan(database, settings, input, variables);
  }

  private HistorySettings history(ConfigNode write) {
    if (!write.has("track")) {
      throw write.invalid(
          "mode: history needs track: the columns in which a change opens a new version");
    }
    return new HistorySettings(
        scope.texts(write, "track"),
        scope.text(write, "effective"),
        scope.text(write, "valid_from"),
        scope.text(write, "valid_to"),
        scope.text(write, "open_end"),
        scope.text(write, "first_valid_from"),
        scope.text(write, "current"),
        scope.text(write, "inferred"),
        scope.choice(write, "deletes", Deletes.KEEP) == Deletes.CLOSE,
        scope.text(write, "generate"));
  }
}
