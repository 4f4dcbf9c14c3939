package dev.keyway.jdbc.publish;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import dev.keyway.io.Storage;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.Drivers;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.SqlFailures;
import dev.keyway.jdbc.sql.TableName;
import dev.keyway.jdbc.write.DatabaseWrite;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.io.IOUtils;

/**
 * Keeps other runs from publishing to a run's tables from before its job reads them until it has
 * committed. A run needs one if what it writes depends on what its destination holds.
 *
 * <p>It is a second lock for each table, held on a connection of its own, which every transaction
 * takes before the table's. Lookups that insert members take only the table's, so no job waits for
 * a reservation. Where a database has no named locks, a file's lock stands in, which only the
 * reservations of one machine and user heed.
 */
public final class Reservation implements AutoCloseable {
  /** For a run that does not read its destination. */
  public static final Reservation NONE = new Reservation();

  private static final int SECONDS_TO_ANSWER = 30;

  private final List<Session> sessions = new ArrayList<>();
  private final List<FileChannel> files = new ArrayList<>();

  private Reservation() {}

  /**
   * Waits for the tables of all of a run's writes, in the order in which runs publish.
   *
   * @param whileWaiting throws if the run should stop
   */
  public static Reservation take(Collection<DatabaseWrite> writes, Runnable whileWaiting) {
    Map<String, List<DatabaseWrite>> byDatabase = new TreeMap<>();
    for (DatabaseWrite write : writes) {
      if (write.target() != null) {
        byDatabase.computeIfAbsent(write.database().id(), id -> new ArrayList<>()).add(write);
      }
    }
    Reservation reservation = new Reservation();
    try {
      byDatabase.values().forEach(some -> reservation.add(some, whileWaiting));
      return reservation;
    } catch (RuntimeException e) {
      reservation.close();
      throw e;
    }
  }

  private void add(List<DatabaseWrite> writes, Runnable whileWaiting) {
    Database database = writes.get(0).database();
    try {
      if (database.dialect().hasNamedLocks()) {
        Session session = database.open();
        sessions.add(session);
        session
            .dialect()
            .lock(
                session,
                locks(writes.stream().map(write -> requireNonNull(write.target())).toList()));
        session.dialect().allowIdling(session);
        return;
      }
      for (String table :
          writes.stream()
              .map(write -> requireNonNull(write.tableId()))
              .distinct()
              .sorted()
              .toList()) {
        lockFile(table, whileWaiting);
      }
    } catch (SQLException e) {
      throw SqlFailures.failed(database, "wait for the other runs that write its tables", e);
    } catch (IOException e) {
      throw KeywayException.failed(
          "cannot lock a file in place of the tables of " + database + ": " + Storage.explain(e),
          e);
    }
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
   * @throws SQLException if this run had them and has lost them
   */
  List<TableName> locksBefore(Database database, List<TableName> tables) throws SQLException {
    for (Session session : sessions) {
      if (session.database().id().equals(database.id())) {
        if (!session.connection().isValid(SECONDS_TO_ANSWER)) {
          throw new SQLException(
              "the connection that kept other runs from its tables was lost", "08006");
        }
        return List.of();
      }
    }
    return database.dialect().hasNamedLocks() ? locks(tables) : List.of();
  }

  @Override
  public void close() {
    files.forEach(IOUtils::closeQuietly);
    sessions.forEach(Session::close);
  }
}
