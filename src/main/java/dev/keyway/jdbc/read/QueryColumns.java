package dev.keyway.jdbc.read;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Type.Kind;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.UndescribedResult;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;

/** Finds the columns of a user's query. */
public final class QueryColumns {
  /** The columns are known only by running a procedure, which a check must not do. */
  public static final class NotRun extends KeywayException {
    private static final long serialVersionUID = 1L;

    NotRun(UndescribedResult cause) {
      super(
          Kind.INVALID,
          "the query's columns are known only by running it, which check does not do: "
              + cause.getMessage(),
          cause);
    }
  }

  private QueryColumns() {}

  /**
   * Asks the database, and throws if there is no column.
   *
   * @param mayRun whether to run what the database cannot describe, in a transaction that is rolled
   *     back
   */
  static List<SqlColumn> of(Session session, Sql query, boolean mayRun) throws SQLException {
    List<SqlColumn> columns;
    try {
      columns = session.dialect().describe(session, query);
    } catch (UndescribedResult e) {
      if (!mayRun) {
        throw new NotRun(e);
      }
      columns = run(session, query);
    }
    if (columns.isEmpty()) {
      throw KeywayException.invalid(
          "the query gives no columns; write a SELECT, and put other statements in before or after");
    }
    return columns;
  }

  private static List<SqlColumn> run(Session session, Sql query) throws SQLException {
    session.retire();
    session.connection().rollback();
    try (PreparedStatement statement = session.prepare(query)) {
      boolean isResult = statement.execute();
      while (!isResult && statement.getUpdateCount() != -1) {
        isResult = statement.getMoreResults();
      }
      return isResult
          ? session.dialect().columns(statement.getResultSet().getMetaData())
          : List.of();
    } finally {
      session.connection().rollback();
    }
  }
}
