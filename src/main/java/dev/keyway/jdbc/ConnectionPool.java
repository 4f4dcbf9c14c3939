package dev.keyway.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** This JVM's connections: those that are in use, and a few idle ones for each set of settings. */
public final class ConnectionPool {
  private static final int MOST_IDLE = 8;
  private static final Map<String, Deque<Connection>> IDLE = new HashMap<>();
  private static final Map<Connection, Dialect> BORROWED = new ConcurrentHashMap<>();

  private ConnectionPool() {}

  /** An idle connection that still works, or else a new one. */
  static Connection borrow(String settings, Dialect dialect, Supplier<Connection> connecting) {
    Connection connection = takeIdle(settings);
    for (; connection != null && !isAlive(connection); connection = takeIdle(settings)) {
      close(connection);
    }
    connection = connection == null ? connecting.get() : connection;
    BORROWED.put(connection, dialect);
    return connection;
  }

  private static @Nullable Connection takeIdle(String settings) {
    synchronized (IDLE) {
      return idle(settings).pollFirst();
    }
  }

  private static Deque<Connection> idle(String settings) {
    return IDLE.computeIfAbsent(settings, absent -> new ArrayDeque<>());
  }

  private static boolean isAlive(Connection connection) {
    try {
      return connection.isValid(10);
    } catch (SQLException broken) {
      return false;
    }
  }

  /** Rolls a borrowed connection back, and keeps it if it works and there is room. */
  static void giveBack(String settings, Connection connection) {
    BORROWED.remove(connection);
    if (!rollBack(connection) || !keep(settings, connection)) {
      close(connection);
    }
  }

  private static boolean keep(String settings, Connection connection) {
    synchronized (IDLE) {
      return idle(settings).size() < MOST_IDLE && idle(settings).offerFirst(connection);
    }
  }

  /** Returns whether the connection still works. */
  static boolean rollBack(Connection connection) {
    try {
      connection.rollback();
      return true;
    } catch (SQLException broken) {
      return false;
    }
  }

  static void close(Connection connection) {
    BORROWED.remove(connection);
    try (connection) {
      // Some drivers commit on closing.
      rollBack(connection);
    } catch (SQLException e) {
      LoggerFactory.getLogger(ConnectionPool.class)
          .debug("Cannot close a connection: {}", SqlFailures.describe(e));
    }
  }

  /** Closes the idle connections, which releases the files of embedded databases. */
  public static void closeAll() {
    List<Connection> connections = new ArrayList<>();
    synchronized (IDLE) {
      IDLE.values().forEach(connections::addAll);
      IDLE.clear();
    }
    connections.forEach(ConnectionPool::close);
  }

  /** Breaks the connections that are in use, so that no thread goes on waiting for one. */
  public static void abortAll() {
    BORROWED.forEach(ConnectionPool::abort);
  }

  static void abort(Connection connection, Dialect dialect) {
    try {
      dialect.abort(connection);
    } catch (SQLException e) {
      LoggerFactory.getLogger(ConnectionPool.class)
          .debug("Cannot abort a connection: {}", SqlFailures.describe(e));
    }
  }
}
