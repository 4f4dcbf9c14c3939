package dev.keyway.jdbc.read;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Variables;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.ResultReader;
import dev.keyway.jdbc.RowStatement;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.SqlFailures;
import dev.keyway.jdbc.sql.ColumnCoercion;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.UserSql;
import dev.keyway.match.Keys;
import java.io.Serializable;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** A user's own SQL in a lookup, in which {@code :name} binds a column, or else a variable. */
public final class RowQuery implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Database database;
  private final RowStatement statement;
  private final List<SqlColumn> columns;
  private final TablesRead tables;

  private RowQuery(
      Database database, RowStatement statement, List<SqlColumn> columns, TablesRead tables) {
    this.tables = tables;
    this.database = database;
    this.statement = statement;
    this.columns = columns;
  }

  /** Has the database check a query for rows with these columns. */
  public static RowQuery of(Database db, String sql, Schema input, Variables variables) {
    UserSql written = UserSql.one("query", sql, db.dialect()).withNames(variables);
    return db.plan(
        "run the query",
        session -> {
          RowStatement statement = RowStatement.plan(session, written, input, variables);
          List<SqlColumn> columns = QueryColumns.of(session, statement.sql(), !db.isDryRun());
          columns.forEach(SqlColumn::requireSupported);
          String server = session.dialect().catalog(session).server();
          return new RowQuery(
              db, statement, columns, new TablesRead(server, null, written.tables()));
        });
  }

  /** The tables that it names. */
  public TablesRead tables() {
    return tables;
  }

  /** The columns of the input that it binds, each once. */
  public int[] parameters() {
    return Arrays.stream(statement.columns()).filter(column -> column >= 0).distinct().toArray();
  }

  /** The columns of its result. */
  public Schema schema() {
    return SqlColumn.schema(columns);
  }

  /**
   * Runs the query once a row, and rejects the rows whose values the database refuses.
   *
   * @param answers gets each row of each result, with the position of the row that asked as its
   *     origin
   */
  public void ask(Batch input, Rejects rejects, BatchBuilder answers) {
    BitSet rejected = new BitSet();
    Batch arguments = statement.arguments(input, ColumnCoercion.noting(rejected, rejects));
    ResultReader reader = new ResultReader(database.dialect(), columns);
    try (Session session = database.open();
        PreparedStatement query = statement.prepare(session)) {
      for (int row = rejected.nextClearBit(0);
          row < input.size();
          row = rejected.nextClearBit(row + 1)) {
        session.dialect().bindRow(query, 0, arguments, row);
        try {
          // A result that fails half way must leave nothing among the answers.
          int asker = row;
          answers.appendAll(
              reader.first(query.executeQuery(), Integer.MAX_VALUE).withOrigins(answer -> asker));
        } catch (SQLException e) {
          if (!SqlFailures.hasState(e, "22")) {
            throw e;
          }
          session.connection().rollback();
          rejects.reject(
              row,
              "the query fails for "
                  + Keys.describe(statement.targets().names(), arguments.texts(row))
                  + ": "
                  + SqlFailures.describe(e));
        }
      }
    } catch (SQLException e) {
      throw SqlFailures.failed(database, "run the query", e);
    }
  }
}
