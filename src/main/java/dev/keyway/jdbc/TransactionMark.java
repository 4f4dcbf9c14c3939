package dev.keyway.jdbc;

import dev.keyway.data.KeywayException;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.UserSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Savepoint;

/**
 * Tells whether a user's code has rolled the open transaction back. A procedure can do that and
 * report no error, and the commit would then succeed with nothing in it.
 */
@FunctionalInterface
public interface TransactionMark {
  /** For a statement that cannot roll back unnoticed. */
  TransactionMark NEEDLESS = () -> true;

  /** Whether what the transaction did before the mark is still pending, or is committed. */
  boolean survives() throws SQLException;

  /** Marks the transaction, if a statement that is about to run calls for that. */
  static TransactionMark before(Session session, UserSql statement) throws SQLException {
    return statement.runsCode() ? session.dialect().mark(session) : NEEDLESS;
  }

  /** Throws if the transaction was rolled back. */
  default void check() throws SQLException {
    if (!survives()) {
      throw new SQLException(
          "it rolled the transaction back, with all that came before it, and reported no error;"
              + " make it raise an error, or roll back only to a savepoint of its own");
    }
  }

  /**
   * A row in a new temporary table, or a savepoint if the user may not make one.
   *
   * @param create makes the table, with one column for a number, and commits nothing
   */
  static TransactionMark row(Session session, String table, String create) throws SQLException {
    try {
      session.execute(create);
    } catch (SQLException e) {
      if (SqlFailures.isOutage(e)) {
        throw e;
      }
      return savepoint(session);
    }
    session.execute("INSERT INTO " + table + " VALUES (1)");
    return () -> session.count(Sql.of("SELECT COUNT(*) FROM " + table)) > 0;
  }

  /** A savepoint, which a commit takes away just as a rollback does. */
  static TransactionMark savepoint(Session session) throws SQLException {
    Connection connection = session.connection();
    if (!connection.getMetaData().supportsSavepoints()) {
      return NEEDLESS;
    }
    Savepoint savepoint = connection.setSavepoint();
    return () -> {
      try {
        connection.releaseSavepoint(savepoint);
      } catch (SQLFeatureNotSupportedException cannotTell) {
        return true;
      } catch (SQLException gone) {
        throw new KeywayException(
            KeywayException.Kind.PUBLISHED,
            "a procedure ended the transaction on %s, and Keyway cannot tell whether it committed or rolled back; check the tables before a rerun, and take COMMIT and ROLLBACK out of it"
                .formatted(session.database()),
            gone);
      }
      return true;
    };
  }
}
