package dev.keyway.pipeline;

import static dev.keyway.pipeline.yaml.Shape.SQL;
import static dev.keyway.pipeline.yaml.Shape.TEXT;
import static dev.keyway.pipeline.yaml.Shape.choice;

import dev.keyway.pipeline.yaml.Shape;
import dev.keyway.pipeline.yaml.Shape.Either;
import dev.keyway.pipeline.yaml.Shape.Key;
import dev.keyway.pipeline.yaml.Shape.Keys;
import dev.keyway.pipeline.yaml.Shape.ListOf;
import dev.keyway.pipeline.yaml.Shape.MapOf;

/** Every setting of a pipeline file. */
@SuppressWarnings("BadImport") // Key reads best unqualified in a table of keys.
public final class PipelineSchema {
  private static final Shape NAMES = new ListOf(TEXT);
  private static final Shape TEXTS_BY_NAME = new MapOf(TEXT);
  private static final Key CONNECTION = new Key("connection", TEXT, "The name of a connection.");

  public static final Keys DATABASE_SOURCE =
      new Keys(
          CONNECTION,
          new Key("table", TEXT, "A table or a view, as name or schema.name."),
          new Key("where", SQL, "A condition on the table's rows."),
          new Key("query", SQL, "A SELECT, in place of table."),
          new Key("partition_by", TEXT, "A numeric or date column by which to read in parallel."));

  private static final Keys SOURCE = DATABASE_SOURCE.and(FileShapes.SOURCE);

  private static final Keys REFERENCE =
      SOURCE.and(
          new Keys(
              new Key(
                  "cache",
                  new Keys(
                      new Key("file", TEXT, "Where the Parquet copy is kept."),
                      new Key("max_age", TEXT, "How long it serves: 90s, 30m, 12h or 7d.")),
                  "A copy that is reused while it is young enough.")));

  static final StepKinds STEP_KINDS =
      new StepKinds(SOURCE, LookupShapes.ALL, FileShapes.TARGET.and(TableTarget.KEYS));

  private static final Keys STEP =
      STEP_KINDS
          .keys()
          .and(
              new Keys(
                  new Key("name", TEXT, "What messages, reports and later steps call the step."),
                  new Key(
                      "input",
                      TEXT,
                      "An earlier step, or one of its outputs. The default is the step above."),
                  new Key(
                      "errors",
                      choice("fail", "redirect"),
                      "Whether rows that it cannot process go to NAME.errors."),
                  new Key(
                      "max_errors",
                      TEXT,
                      "A count or a percentage of redirected rows, above which the run fails.")));

  private static final Shape PARAMETER =
      new Either(
          new Keys(
              new Key(
                  "type",
                  TEXT,
                  "The type of its value. Without one it is text, read as whatever it is compared with."),
              new Key(
                  "default", TEXT, "Its value unless one is given. Without one it is required."),
              new Key("description", TEXT, "What it is for.")),
          TEXT);

  private static final Keys CONNECTION_SETTINGS =
      new Keys(
          new Key("url", TEXT, "A JDBC URL."),
          new Key("user", TEXT, "The user's name."),
          new Key("password", TEXT, "Best written as ${env.NAME}."),
          new Key("properties", TEXTS_BY_NAME, "Further settings for the driver."));

  private static final Keys CARRIED =
      new Keys(
          new Key("first", SQL, "Its value before the first pass."),
          new Key("next", SQL, "Its value after a pass, over that pass's variables."));

  private static final Keys LOOP =
      new Keys(
          new Key("file", TEXT, "A glob."),
          new Key(
              "require_folder",
              Shape.FLAG,
              "Whether it is an error if the folder of the glob does not exist."),
          new Key("move_to", TEXT, "A folder for the files that are done."),
          new Key("connection", TEXT, "The connection of query or sql."),
          new Key("query", SQL, "A SELECT, in place of file. Its columns become variables."),
          new Key(
              "sql", SQL, "Statements that are committed, and whose last result gives the rows."),
          new Key("read", SOURCE, "A source of rows, as in a read step."),
          new Key("set", TEXTS_BY_NAME, "The variables that a row gives, as {variable: column}."),
          new Key("while", SQL, "A condition over parameters and variables, in place of file."),
          new Key(
              "carry",
              new MapOf(CARRIED),
              "Variables that go from each pass to the next, and on after the loop."));

  static final Keys PIPELINE =
      new Keys(
          new Key("description", TEXT, "What the pipeline is for."),
          new Key(
              "include", NAMES, "Files whose params, connections and references this one shares."),
          new Key("params", new MapOf(PARAMETER), "Values that a run can set."),
          new Key(
              "time_zone",
              TEXT,
              "The zone of the variable run_started_local, such as Europe/Paris."),
          new Key("connections", new MapOf(CONNECTION_SETTINGS), "Databases, by name."),
          new Key("references", new MapOf(REFERENCE), "Rows to look up in, by name."),
          new Key(
              "for_each",
              LOOP,
              "Runs the pipeline once for each file or row, or while a condition holds."),
          new Key("before", Entry.STATEMENTS, "SQL to run before the steps are validated."),
          new Key("steps", new ListOf(STEP), "What happens to the rows."),
          new Key(
              "run",
              Entry.ENTRIES,
              "Pipeline files, SQL, commands and file entries to run in order, in place of steps."),
          new Key(
              "after",
              Entry.STATEMENTS,
              "SQL to run in the transaction that publishes the writes."),
          new Key("on_failure", Entry.ENTRIES, "What to run after a failure, with :error."),
          new Key(
              "unsupported",
              NAMES,
              "Marks what an import could not convert; the file does not run until it is removed."));

  private PipelineSchema() {}
}
