package dev.keyway.jdbc.publish;

import dev.keyway.data.KeywayException;
import dev.keyway.data.StepException;
import dev.keyway.data.Variables;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Script;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.SqlFailures;
import dev.keyway.jdbc.sql.DialectFeature;
import dev.keyway.jdbc.sql.TableName;
import dev.keyway.jdbc.sql.UserSql;
import dev.keyway.jdbc.write.EarlyLoad;
import dev.keyway.jdbc.write.TableLoad;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The writes of a run to one database, which become visible together or not at all. Runs that write
 * the same table take turns. Closing it rolls back, unless it was committed.
 */
public final class Transaction implements AutoCloseable {
  /** How long it waits for a lock that another transaction of the same run could be holding. */
  private static final Duration RIVAL_WAIT = Duration.ofSeconds(10);

  private final Session session;
  private final List<Database> rivals;
  private final boolean hasWrites;
  private final Map<String, Map<String, Long>> counts = new HashMap<>();
  private boolean hasRunStatement;
  private boolean committedByScript;
  private boolean closed;

  /** A phase of one write. */
  @FunctionalInterface
  private interface Phase {
    void apply(TableLoad publication) throws SQLException;
  }

  private Transaction(Session session, boolean hasWrites, List<Database> rivals) {
    this.rivals = rivals;
    this.session = session;
    this.hasWrites = hasWrites;
  }

  /**
   * Locks the tables and applies the writes, without committing. A failure names its step, and
   * leaves nothing open.
   *
   * <p>A run's transactions on one database could wait for each other for ever, so once it has its
   * turn, each of them waits only briefly for a lock.
   *
   * @param writes in the file's order; there may be none
   * @param all the connections on which the run publishes
   */
  public static Transaction begin(
      Database db, List<StagedWrite> writes, Collection<Database> all, Reservation reservation) {
    List<Database> rivals =
        all.stream()
            .filter(other -> !other.id().equals(db.id()) && other.server().equals(db.server()))
            .toList();
    EarlyLoad early = writes.isEmpty() ? null : writes.get(0).early();
    EarlyLoad.Resumed resumed = early == null ? null : early.resume(writes.get(0).rows());
    Transaction transaction =
        new Transaction(resumed == null ? db.open() : resumed.session(), !writes.isEmpty(), rivals);
    try {
      transaction.apply(writes, resumed == null ? null : resumed.rest(), reservation);
      return transaction;
    } catch (SQLException e) {
      transaction.close();
      throw SqlFailures.failed(db, "start to publish", e);
    } catch (RuntimeException | Error e) {
      transaction.close();
      throw e;
    }
  }

  private void apply(List<StagedWrite> writes, @Nullable TableLoad resumed, Reservation reservation)
      throws SQLException {
    Dialect dialect = session.dialect();
    List<WriteOrder.Entry> entries =
        writes.stream()
            .map(
                staged ->
                    new WriteOrder.Entry(
                        staged.step(),
                        staged.write().target(),
                        resumed != null ? resumed : staged.write().publication(staged.rows())))
            .toList();
    List<TableName> locks =
        TableName.inLockOrder(
            entries.stream().map(WriteOrder.Entry::table).filter(Objects::nonNull).toList());
    if (dialect.has(DialectFeature.LOCKS_BY_NAME)) {
      takeTurn(locks, reservation);
    }
    entries.forEach(entry -> apply(entry, publication -> publication.prepare(session)));
    if (!dialect.has(DialectFeature.LOCKS_BY_NAME)) {
      takeTurn(locks, reservation);
    }
    for (WriteOrder.Action action : WriteOrder.of(session, entries)) {
      apply(
          action.entry(),
          action.isDeletion() ? load -> load.delete(session) : load -> load.load(session));
    }
    entries.forEach(entry -> counts.put(entry.step(), entry.load().counts()));
  }

  private void takeTurn(List<TableName> tables, Reservation reservation) throws SQLException {
    List<TableName> locks = new ArrayList<>(reservation.locksBefore(session.database(), tables));
    locks.addAll(tables);
    session.dialect().lock(session, locks);
    if (!rivals.isEmpty()) {
      session.retire();
      session.dialect().limitLockWait(session, RIVAL_WAIT);
    }
  }

  /** Names the run's other connections to this database, if a wait for a lock ran out. */
  private KeywayException blameRivals(KeywayException failure) {
    for (Throwable cause = failure; cause != null && !rivals.isEmpty(); cause = cause.getCause()) {
      if (cause instanceof SQLException e && session.dialect().isLockTimeout(e)) {
        return KeywayException.failed(
            "%s. This run also has a transaction open on that database through %s, which may hold the lock that %s waited for; use one connection for both, or put them in two files under run"
                .formatted(
                    failure.getMessage(),
                    rivals.stream().map(Database::toString).collect(Collectors.joining(" and ")),
                    session.database()),
            failure);
      }
    }
    return failure;
  }

  private void apply(WriteOrder.Entry entry, Phase phase) {
    KeywayException failure;
    try {
      phase.apply(entry.load());
      return;
    } catch (SQLException e) {
      String action =
          entry.table() == null ? "run the statement" : "write to " + entry.table().name();
      failure = SqlFailures.failed(session.database(), action, e);
    } catch (KeywayException e) {
      failure = e;
    }
    failure = blameRivals(failure);
    String message = "step " + KeywayException.quote(entry.step()) + ": " + failure.getMessage();
    throw new StepException(entry.step(), failure.kind(), message, failure);
  }

  /** What a step did to its table: rows inserted, updated, deleted, unchanged or unmatched. */
  public Map<String, Long> counts(String step) {
    return counts.getOrDefault(step, Map.of());
  }

  /**
   * Runs an {@code after} in this transaction.
   *
   * @return the variables, with the one that it sets
   */
  public Variables run(Script after, Variables variables) {
    session.retire();
    try {
      return after.run(
          session, variables, hasWrites || hasRunStatement, this::starting, this::done);
    } catch (KeywayException e) {
      throw truthful(blameRivals(e).in(after.place()));
    }
  }

  /** DDL that fails has still committed what came before it, if anything did. */
  private void starting(UserSql statement) {
    committedByScript |=
        statement.commits() && (hasWrites || hasRunStatement || statement.hasClause("COMMIT"));
  }

  private void done(UserSql statement) {
    hasRunStatement = true;
    committedByScript |= statement.commits();
  }

  /**
   * Whether an {@code after} has committed something already, by a COMMIT or by DDL on a database
   * where that commits. Closing can then no longer take that back.
   */
  public boolean hasPublished() {
    return committedByScript;
  }

  private KeywayException truthful(KeywayException failure) {
    if (!committedByScript) {
      return failure;
    }
    return new KeywayException(
        KeywayException.Kind.PUBLISHED,
        "%s. The %s %s are probably published, because one of the statements commits on this database; check the tables before a rerun."
            .formatted(
                failure.getMessage(),
                hasWrites ? "writes to" : "earlier statements on",
                session.database()),
        failure);
  }

  /**
   * What {@link Dialect#wasCommitted} needs. It is empty unless the database saw a write and can
   * tell.
   */
  public String id() {
    try {
      return session.dialect().transactionId(session);
    } catch (SQLException e) {
      throw truthful(SqlFailures.failed(session.database(), "commit", e));
    }
  }

  /**
   * Makes everything visible.
   *
   * @throws KeywayException {@code FAILED} if nothing took effect, and {@code PUBLISHED} if the
   *     connection was lost and the database cannot tell
   */
  public void commit() {
    Dialect dialect = session.dialect();
    Database database = session.database();
    String id = null;
    try {
      id = dialect.transactionId(session);
      session.connection().commit();
    } catch (SQLException e) {
      close();
      Optional<Boolean> committed =
          id == null || dialect.isRefusal(e)
              ? Optional.of(false)
              : dialect.wasCommitted(database, id);
      if (committed.isEmpty()) {
        throw new KeywayException(
            KeywayException.Kind.PUBLISHED,
            "cannot tell whether %s committed: %s. Either all of this run's rows are in its tables or none is; look before a rerun, which could add them twice."
                .formatted(database, SqlFailures.describe(e)),
            e);
      }
      if (!committed.get()) {
        throw truthful(blameRivals(SqlFailures.failed(database, "commit", e)));
      }
    }
    close();
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      session.close();
    }
  }
}
