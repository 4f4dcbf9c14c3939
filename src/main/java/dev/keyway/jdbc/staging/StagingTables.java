package dev.keyway.jdbc.staging;

import dev.keyway.data.KeywayException;
import dev.keyway.io.Secret;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.sql.TableName;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/**
 * Makes a job's staging tables, and drops them when it is closed.
 *
 * <p>Each has a lock table, in which the launcher keeps an insert uncommitted. No database drops a
 * table in that state, and the insert ends however the launcher dies. So the next run can tell a
 * killed run's tables from a live one's, and drops them.
 */
public final class StagingTables implements AutoCloseable {
  private static final String LOCK = "_lock";
  private static final Pattern NAME =
      Pattern.compile(
          "(?i)("
              + StagingTable.PREFIX
              + "\\p{XDigit}{"
              + StagingTable.RANDOM_DIGITS
              + "})("
              + LOCK
              + ")?");
  private static final Duration SWEEP_WAIT = Duration.ofSeconds(1);

  private final Map<String, StagingTable> made = new LinkedHashMap<>();
  private final List<StagingTable> begun = new ArrayList<>();
  private final List<Session> holders = new ArrayList<>();

  /** Makes the tables of some steps, but for those that the user may not make. */
  public StagingTables(Map<String, StagingTable> byStep) {
    for (Map.Entry<String, StagingTable> entry : byStep.entrySet()) {
      StagingTable table = entry.getValue();
      try {
        if (begun.stream().noneMatch(other -> isInSchemaOf(table, other))) {
          sweep(table);
        }
        begun.add(table);
        make(table);
        made.put(entry.getKey(), table);
      } catch (SQLException | KeywayException e) {
        LoggerFactory.getLogger(StagingTables.class)
            .info(
                "No staging table for {}, so the launcher loads it: {}",
                table.like().name(),
                Secret.redact(String.valueOf(e.getMessage())));
      }
    }
  }

  private static boolean isInSchemaOf(StagingTable table, StagingTable other) {
    return table.database().id().equals(other.database().id())
        && table.name().schema().equals(other.name().schema());
  }

  /** Those that exist, by step. */
  public Map<String, StagingTable> made() {
    return made;
  }

  private void make(StagingTable table) throws SQLException {
    Session holder = table.database().open();
    try {
      String lock = lockOf(holder, table.name()).sql(holder.dialect());
      holder.execute("CREATE TABLE " + lock + " (n INT PRIMARY KEY NOT NULL)");
      holder.connection().commit();
      holder.execute("INSERT INTO " + lock + " VALUES (1)");
      holder.dialect().allowIdling(holder);
      holders.add(holder);
    } catch (SQLException | RuntimeException e) {
      holder.close();
      throw e;
    }
    try (Session session = table.database().open()) {
      table.create(session);
      session.connection().commit();
    }
  }

  private static TableName lockOf(Session session, TableName table) throws SQLException {
    return new TableName(
        table.catalog(),
        table.schema(),
        session.dialect().catalog(session).fold(table.name() + LOCK));
  }

  /** Drops what killed runs have left in a table's schema. */
  private static void sweep(StagingTable own) throws SQLException {
    TableName place = own.name();
    try (Session session = own.database().open()) {
      Set<String> names = new TreeSet<>();
      for (TableName table :
          session.dialect().catalog(session).tables(place.catalog(), place.schema())) {
        Matcher name = NAME.matcher(table.name());
        if (name.matches()) {
          names.add(name.group(1));
        }
      }
      for (String name : names) {
        try {
          session.retire();
          session.dialect().limitLockWait(session, SWEEP_WAIT);
          drop(session, new TableName(place.catalog(), place.schema(), name));
        } catch (SQLException inUseOrAnothersOwn) {
          session.connection().rollback();
        }
      }
    }
  }

  /** The lock table goes first, so that a table in use stays. */
  private static void drop(Session session, TableName table) throws SQLException {
    for (TableName each : List.of(lockOf(session, table), table)) {
      if (StagingTable.exists(session, each)) {
        session.execute("DROP TABLE " + each.sql(session.dialect()));
      }
    }
    session.connection().commit();
  }

  /** Call it once the transactions that read the tables have ended. */
  @Override
  public void close() {
    holders.forEach(Session::close);
    for (StagingTable table : begun) {
      try (Session session = table.database().open()) {
        drop(session, table.name());
      } catch (SQLException | KeywayException e) {
        LoggerFactory.getLogger(StagingTables.class)
            .warn(
                "Cannot drop the staging table {}, so a later run will: {}",
                table.name().name(),
                Secret.redact(String.valueOf(e.getMessage())));
      }
    }
  }
}
