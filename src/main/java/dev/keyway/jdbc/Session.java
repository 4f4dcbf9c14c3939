package dev.keyway.jdbc;

import dev.keyway.data.Batch;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A borrowed connection, for one thread. Closing it rolls back what was not committed. */
public final class Session implements AutoCloseable {
  private final Database database;
  private final Connection connection;
  private Dialect dialect;
  private boolean reusable = true;
  private int temporaryTables;

  /** Something done with a session. */
  @FunctionalInterface
  public interface Work<T> {
    T apply(Session session) throws SQLException;
  }

  Session(Database database, Connection connection) {
    this.database = database;
    this.connection = connection;
    dialect = database.dialect();
  }

  /** Takes on the dialect of the server that answers, which is asked unless it is known. */
  Dialect meetServer(@Nullable Dialect known) throws SQLException {
    dialect = known == null ? dialect.forServer(this) : known;
    return dialect;
  }

  public Database database() {
    return database;
  }

  /** The dialect of the server itself, which may be narrower than that of its URL. */
  public Dialect dialect() {
    return dialect;
  }

  public Connection connection() {
    return connection;
  }

  /** Keeps the connection from being used again, because it holds state of its own. */
  public void retire() {
    reusable = false;
  }

  /** Ends the statement that is under way, on the server too, and with it the connection. */
  public void abort() {
    ConnectionPool.abort(connection, dialect());
  }

  /** A name that no other temporary table of this session has. The table ends with the session. */
  public String newTemporaryName() {
    retire();
    return "keyway_temporary_" + ++temporaryTables;
  }

  /** A statement with its values bound. The caller closes it. */
  public PreparedStatement prepare(Sql sql) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(dialect().settle(this, sql).text());
    try {
      for (int i = 0; i < sql.values().size(); i++) {
        dialect().bind(statement, i + 1, sql.values().get(i).repeat(1), 0);
      }
      return statement;
    } catch (SQLException | RuntimeException e) {
      statement.close();
      throw e;
    }
  }

  /** Runs a statement that has no parameters and whose result does not matter. */
  public void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      drain(statement, statement.execute(sql));
    }
  }

  /** Runs a statement, and returns how many rows it changed. */
  public long update(Sql sql) throws SQLException {
    try (PreparedStatement statement = prepare(sql)) {
      return statement.executeLargeUpdate();
    }
  }

  /** Goes through all that a statement gave, since an error may come after its first result. */
  public static void drain(Statement statement, boolean startsWithResult) throws SQLException {
    boolean isResult = startsWithResult;
    while (isResult || statement.getUpdateCount() != -1) {
      isResult = statement.getMoreResults();
    }
  }

  /** A small result, as text. NULL is the empty string. */
  public List<List<String>> texts(Sql sql) throws SQLException {
    try (PreparedStatement statement = prepare(sql)) {
      return texts(statement.executeQuery());
    }
  }

  /** Reads and closes a small result: these columns of it, or else all. */
  static List<List<String>> texts(ResultSet result, int... columns) throws SQLException {
    try (result) {
      int width = result.getMetaData().getColumnCount();
      int[] read = columns.length > 0 ? columns : IntStream.rangeClosed(1, width).toArray();
      List<List<String>> rows = new ArrayList<>();
      while (result.next()) {
        List<String> row = new ArrayList<>();
        for (int column : read) {
          // Some drivers lack the metadata columns that later versions of JDBC added.
          row.add(column > width ? "" : Objects.requireNonNullElse(result.getString(column), ""));
        }
        rows.add(row);
      }
      return rows;
    }
  }

  /** The one value of a query, as text. */
  public String text(Sql sql) throws SQLException {
    return texts(sql).get(0).get(0);
  }

  public long count(Sql sql) throws SQLException {
    return Long.parseLong(text(sql));
  }

  /** Streams a result that has exactly these columns. Origins are row numbers. */
  public void read(Sql sql, List<SqlColumn> columns, Consumer<Batch> consumer) throws SQLException {
    dialect().read(this, sql, new ResultReader(dialect(), columns), consumer);
  }

  /** Commits, unless the transaction is in no state for that. */
  public void commit() throws SQLException {
    dialect.transactionId(this);
    connection.commit();
  }

  @Override
  public void close() {
    database.release(connection, reusable);
  }
}
