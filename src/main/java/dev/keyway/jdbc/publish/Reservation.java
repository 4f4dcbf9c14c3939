package dev.keyway.jdbc.publish;

import dev.keyway.data.KeywayException;
import dev.keyway.io.Storage;
import dev.keyway.jdbc.Catalog;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.Drivers;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.SqlFailures;
import dev.keyway.jdbc.sql.TableName;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.commons.io.IOUtils;

/**
 * Keeps other runs from publishing to a run's tables from before it reads them until it has
 * committed. A run needs one if what it writes depends on what its destination holds.
 *
 * <p>It is a second lock for each table, held on a connection of its own, which every transaction
 * takes before the table's. Lookups that insert members take only the table's, so no job waits for
 * a reservation. Where a database has no named locks, a file's lock stands in, which only the
 * reservations of one machine and user heed.
 */
public final class Reservation implements AutoCloseable {

  private static final int SECONDS_TO_ANSWER = 30;

  /** A table that a run writes. */
  public record Destination(Database database, TableName table) {
    /** The table that a user means, or that would be made under that name. */
    public static Destination named(Database database, String written) {
      return database.plan(
          "write to " + written,
          session -> {
            Catalog catalog = session.dialect().catalog(session);
            TableName found = catalog.find(written);
            return new Destination(database, found == null ? catalog.place(written) : found);
          });
    }
  }

  private final List<Session> sessions = new ArrayList<>();
  private final List<FileChannel> files = new ArrayList<>();

  /** The tables that it holds, each by its server and its lock. */
  private final Set<String> held = new HashSet<>();

  /**
   * Waits for those of some tables that it lacks, in the order in which runs publish.
   *
   * @param whileWaiting throws if the run should stop
   */
  public void add(List<Destination> tables, Runnable whileWaiting) {
    Map<String, List<Destination>> byDatabase = new TreeMap<>();
    for (Destination table : tables) {
      byDatabase.computeIfAbsent(table.database().id(), id -> new ArrayList<>()).add(table);
    }
    for (List<Destination> some : byDatabase.values()) {
      add(some.get(0).database(), some.stream().map(Destination::table).toList(), whileWaiting);
    }
  }

  private void add(Database database, List<TableName> tables, Runnable whileWaiting) {
    String server = database.server();
    List<TableName> locks = lacking(server, tables);
    try {
      if (!database.dialect().hasNamedLocks()) {
        for (TableName lock : locks) {
          lockFile(id(server, lock), whileWaiting);
        }
      } else if (!locks.isEmpty()) {
        Session session = database.open();
        sessions.add(session);
        session.dialect().lock(session, locks);
        session.dialect().allowIdling(session);
      }
    } catch (SQLException e) {
      throw SqlFailures.failed(database, "wait for the other runs that write its tables", e);
    } catch (IOException e) {
      throw KeywayException.failed(
          "cannot lock a file in place of the tables of " + database + ": " + Storage.explain(e),
          e);
    }
    locks.forEach(lock -> held.add(id(server, lock)));
  }

  private List<TableName> lacking(String server, List<TableName> tables) {
    return locks(tables).stream().filter(lock -> !held.contains(id(server, lock))).toList();
  }

  private static String id(String server, TableName lock) {
    return server + "/" + lock.lockName();
  }

  private static List<TableName> locks(List<TableName> tables) {
    return TableName.inLockOrder(tables.stream().map(TableName::reservation).toList());
  }

  private void lockFile(String tableId, Runnable whileWaiting) throws IOException {
    String name =
        "keyway-" + Database.digest(System.getProperty("user.name") + "/" + tableId) + ".lock";
    FileChannel file =
        FileChannel.open(
            Path.of(System.getProperty("java.io.tmpdir"), name),
            StandardOpenOption.CREATE,
            StandardOpenOption.WRITE,
            LinkOption.NOFOLLOW_LINKS);
    files.add(file);
    while (!tryLock(file)) {
      whileWaiting.run();
      Drivers.pause();
    }
  }

  private static boolean tryLock(FileChannel file) throws IOException {
    try {
      return file.tryLock() != null;
    } catch (OverlappingFileLockException heldInThisJvm) {
      return false;
    }
  }

  /**
   * What a transaction must lock before its tables: their reservations, unless this run has them.
   *
   * @throws SQLException if this run has lost one that it had
   */
  List<TableName> locksBefore(Database database, List<TableName> tables) throws SQLException {
    for (Session session : sessions) {
      if (!session.connection().isValid(SECONDS_TO_ANSWER)) {
        throw new SQLException(
            "the connection that kept other runs from its tables was lost", "08006");
      }
    }
    if (!database.dialect().hasNamedLocks()) {
      return List.of();
    }
    return held.isEmpty() ? locks(tables) : lacking(database.server(), tables);
  }

  @Override
  public void close() {
    files.forEach(IOUtils::closeQuietly);
    sessions.forEach(Session::close);
  }
}
