package dev.keyway.pipeline;

import static dev.keyway.pipeline.yaml.Shape.FLAG;
import static dev.keyway.pipeline.yaml.Shape.SQL;
import static dev.keyway.pipeline.yaml.Shape.TEXT;
import static dev.keyway.pipeline.yaml.Shape.choice;

import dev.keyway.data.Schema;
import dev.keyway.data.Variables;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.history.HistorySettings;
import dev.keyway.jdbc.history.HistoryWrite;
import dev.keyway.jdbc.write.DatabaseWrite;
import dev.keyway.jdbc.write.StatementWrite;
import dev.keyway.jdbc.write.TableSettings;
import dev.keyway.jdbc.write.TableWrite;
import dev.keyway.lookup.OrderBy;
import dev.keyway.match.Order;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import dev.keyway.pipeline.yaml.Shape.Either;
import dev.keyway.pipeline.yaml.Shape.Key;
import dev.keyway.pipeline.yaml.Shape.Keys;
import dev.keyway.pipeline.yaml.Shape.ListOf;
import dev.keyway.pipeline.yaml.Shape.MapOf;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;

/** The settings of a {@code write} to a table or a statement, and how they are read. */
@SuppressWarnings("BadImport") // Key reads best unqualified in a table of keys.
public final class TableTarget {
  private static final Shape NAMES = new ListOf(TEXT);

  private static final Keys TABLE =
      new Keys(
          new Key("connection", TEXT, "The name of a connection."),
          new Key("table", TEXT, "The table, as name or schema.name."),
          new Key(
              "mode",
              choice(TableSettings.Mode.class),
              "What happens to the rows that it has. The default is append."),
          new Key("create", FLAG, "Whether to make the table if it is missing."),
          new Key(
              "columns",
              new MapOf(TEXT),
              "{table column: column} where the names differ; null leaves one NULL."),
          new Key(
              "where", SQL, "The table's rows that replace, update, upsert and delete may touch."),
          new Key("allow_empty", FLAG, "Whether an empty input may delete or close rows."),
          new Key(
              "keep_identity",
              FLAG,
              "false leaves an identity column to the table, whatever the input has."),
          new Key("keep_nulls", FLAG, "false gives a NULL its column's default."),
          new Key(
              "restart_identity", FLAG, "Whether replace numbers the rows from the start again."),
          new Key("key", NAMES, "The columns that identify a row."),
          new Key(
              "on_insert",
              new MapOf(SQL),
              "{table column: SQL} for inserted rows; DEFAULT leaves one to the table."),
          new Key("on_update", new MapOf(SQL), "{table column: SQL} for changed rows."),
          new Key(
              "staging_table",
              FLAG,
              "Whether a cluster's workers load a staging table for an append or a replace. By default they do where that is quicker."),
          new Key("insert_only", NAMES, "Columns that are written to a new row and never updated."),
          new Key(
              "order_by",
              NAMES,
              "The input's columns by which the last of a key's rows counts, such as seq."),
          new Key(
              "delete_when",
              SQL,
              "A condition on the input that marks a row as its key's deletion."),
          new Key(
              "deletes",
              choice(TableSettings.Deletes.class),
              "What happens to keys that the input lacks: an upsert can delete them, and a history close them. The default is keep."));

  private static final Keys HISTORY =
      TABLE.and(
          new Keys(
              new Key(
                  "track",
                  new Either(
                      new Keys(
                          new Key(
                              "except",
                              NAMES,
                              "The columns that are overwritten; all others are tracked.")),
                      NAMES),
                  "The columns in which a change opens a new version."),
              new Key("effective", TEXT, "When a row takes effect: a column, or a :parameter."),
              new Key("valid_from", TEXT, "The column that holds a version's start."),
              new Key("valid_to", TEXT, "The column that holds its end."),
              new Key(
                  "inclusive_end",
                  FLAG,
                  "Whether a version ends on the day before the next starts, and not on the same day."),
              new Key("open_end", TEXT, "The end of an open version. The default is NULL."),
              new Key(
                  "first_valid_from",
                  TEXT,
                  "Where a key's first version starts. The default is effective."),
              new Key("current", TEXT, "A flag column that marks the open version."),
              new Key("inferred", TEXT, "A flag column that marks a member to complete in place."),
              new Key("generate", TEXT, "A column that gets its greatest value plus one.")));

  /** Those of a table in any mode, and of a statement. */
  static final Keys KEYS =
      HISTORY.and(
          new Keys(new Key("sql", SQL, "A statement to run for each row, binding :column.")));

  private final ConfigNode write;
  private final Scope scope;
  private final Schema input;

  private TableTarget(ConfigNode write, Scope scope, Schema input) {
    this.write = write;
    this.scope = scope;
    this.input = input;
  }

  /** Checks the settings now, and returns what asks the database. */
  public static Supplier<DatabaseWrite> read(
      ConfigNode write, Schema input, Binding binding, Variables variables) {
    if (write.has("table") == write.has("sql")) {
      throw write.invalid("write needs one of file, table and sql");
    }
    Database database = binding.database(write.get("connection"));
    if (write.has("sql")) {
      write.allowOnly(List.of("connection", "sql"), "a statement");
      return () -> StatementWrite.plan(database, write.get("sql").text(), input, variables);
    }
    write.allowOnly(HISTORY.names(), "a table");
    TableTarget target = new TableTarget(write, binding.scope(variables), input);
    TableSettings settings = target.table();
    if (write.has("staging_table") && settings.mode().isKeyed()) {
      throw write
          .get("staging_table")
          .invalid("staging_table does nothing with mode: " + settings.mode() + "; remove it");
    }
    if (settings.mode() == TableSettings.Mode.HISTORY) {
      HistorySettings history = write.locate(target::history);
      return () -> HistoryWrite.plan(database, settings, history, input, variables);
    }
    write.allowOnly(TABLE.names(), "a table without mode: history");

    return () -> TableWrite.plan(database, settings, input, variables);
  }

  private TableSettings table() {
    return new TableSettings(
        scope.text(write.get("table")),
        scope.choice(write, "mode", TableSettings.Mode.APPEND),
        scope.flag(write, "create", false),
        scope.textsByName(write, "columns"),
        Scope.sql(write, "where"),
        scope.flag(write, "allow_empty", false),
        scope.texts(write, "key"),
        Scope.sqlByName(write.map("on_insert")),
        Scope.sqlByName(write.map("on_update")),
        scope.texts(write, "insert_only"),
        scope.texts(write, "order_by").stream().map(this::order).toList(),
        Scope.sql(write, "delete_when"),
        scope.choice(write, "deletes", TableSettings.Deletes.KEEP),
        new TableSettings.Insert(
            scope.flag(write, "keep_identity", true),
            scope.flag(write, "keep_nulls", true),
            scope.flag(write, "restart_identity", false)));
  }

  /**
   * NULL comes first unless the user says otherwise, so a row without a number never counts over
   * one with.
   */
  private Order order(String written) {
    OrderBy by = OrderBy.parse(written);
    return new Order(
        input.require(by.column(), "the input"),
        by.descending(),
        Objects.requireNonNullElse(by.nullsFirst(), true));
  }

  private HistorySettings history() {
    if (!write.has("track")) {
      throw write.invalid(
          "mode: history needs track: the columns in which a change opens a new version");
    }
    ConfigNode track = write.get("track");
    boolean tracksTheRest = track.entries() != null;
    return new HistorySettings(
        tracksTheRest ? scope.texts(track, "except") : scope.texts(write, "track"),
        tracksTheRest,
        scope.text(write, "effective"),
        scope.text(write, "valid_from"),
        scope.text(write, "valid_to"),
        scope.text(write, "open_end"),
        scope.text(write, "first_valid_from"),
        scope.text(write, "current"),
        scope.text(write, "inferred"),
        write.has("inclusive_end") ? scope.flag(write, "inclusive_end", false) : null,
        scope.text(write, "generate"));
  }
}
