package dev.keyway.jdbc;

import dev.keyway.data.KeywayException;
import dev.keyway.io.Secret;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientException;
import java.util.Arrays;

/** Turns a driver's exceptions into messages of one line, without passwords. */
public final class SqlFailures {
  private static final int LONGEST = 700;

  private SqlFailures() {}

  public static KeywayException failed(Database database, String doing, SQLException cause) {
    return KeywayException.failed(message(database, doing, cause), cause);
  }

  /** Blames the pipeline, unless the database or its data is at fault. */
  public static KeywayException whilePlanning(Database database, String doing, SQLException cause) {
    return isOutage(cause)
        ? failed(database, doing, cause)
        : KeywayException.invalid(message(database, doing, cause), cause);
  }

  private static String message(Database database, String doing, SQLException cause) {
    return "cannot " + doing + " on " + database + ": " + describe(cause);
  }

  /** Whether the connection, the server or a lock gave way, whatever the statement was. */
  public static boolean isOutage(SQLException e) {
    return e instanceof SQLTransientException
        || e instanceof SQLRecoverableException
        || e instanceof SQLNonTransientConnectionException
        || hasState(e, "08", "40", "53", "55P03", "57", "58", "HYT");
  }

  /** Whether the SQLSTATE starts with one of these. */
  public static boolean hasState(SQLException e, String... prefixes) {
    String state = root(e).getSQLState();
    return state != null && Arrays.stream(prefixes).anyMatch(state::startsWith);
  }

  private static SQLException root(SQLException e) {
    return e instanceof BatchUpdateException && e.getNextException() != null
        ? e.getNextException()
        : e;
  }

  public static String describe(Exception e) {
    Exception shown = e instanceof SQLException sql ? root(sql) : e;
    String text =
        Secret.redact(shown.getMessage() == null ? shown.toString() : shown.getMessage())
            .replaceFirst("(?s); SQL statement:.*", "")
            .replaceFirst("^ERROR: |^\\(conn=\\d+\\) ", "")
            .strip()
            .replaceAll("\\.?\\R\\s*", ". ")
            .replaceFirst("\\.$", "");
    return KeywayException.printable(
        text.length() > LONGEST ? text.substring(0, LONGEST) + "..." : text);
  }
}
