package dev.keyway.jdbc.write;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Value;
import dev.keyway.io.Part;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.SpareConnections;
import dev.keyway.jdbc.dialect.postgres.CopyLoader;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.TableName;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Loads the first parts of an {@code append} or a {@code replace} into PostgreSQL while the job
 * still runs, in the transaction that will publish them. For one thread at a time.
 *
 * <p>It must change no outcome. So it waits for no lock, and it rolls back for good on any error,
 * when another session waits for it, when a task needs its connection, or when rows that it should
 * replace have arrived since it deleted. The write is then published from its start. It passes over
 * tables that could tell when they were loaded, or how often: those with triggers, or with defaults
 * such as a sequence or the time.
 */
public final class EarlyLoad implements AutoCloseable, SpareConnections.Holder {
  private static final String IS_PLAIN =
      """
      ::text::regclass AND relkind IN ('r', 'p') AND NOT EXISTS (SELECT FROM pg_trigger WHERE NOT tgisinternal
        AND (tgrelid = c.oid OR tgrelid IN (SELECT relid FROM pg_partition_tree(c.oid))))""";
  private static final String COLUMNS =
      """
      SELECT attname FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
        LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum WHERE attrelid =\s""";
  private static final String HAS_VARYING_DEFAULT =
      """
      ::text::regclass AND attgenerated = ''
        AND (attidentity <> '' OR NOT starts_with(coalesce(adbin, typdefaultbin)::text, '{CONST'))""";
  private static final String IS_AWAITED =
      "SELECT count(*) FROM pg_locks WHERE CASE WHEN NOT granted THEN pg_backend_pid() = ANY (pg_blocking_pids(pid)) END";

  private final Database database;
  private final TablePlan plan;
  private @Nullable Session session;
  private volatile boolean isOver;
  private int loaded;
  private long deleted;

  /** Something that may find that the load cannot go on. */
  private interface Attempt {
    boolean goesOn(Session open) throws SQLException;
  }

  /** An open transaction, and what is left to do in it. */
  public record Resumed(Session session, TableLoad rest) {}

  private EarlyLoad(Database database, TablePlan plan) {
    this.database = database;
    this.plan = plan;
  }

  /** Null if the write can never start early. Connects to nothing yet. */
  static @Nullable EarlyLoad of(Database database, TablePlan plan) {
    return plan.stagesEncodedRows() && plan.loader() instanceof CopyLoader
        ? new EarlyLoad(database, plan)
        : null;
  }

  /** Loads the write's next parts. */
  public void load(List<Part> parts) {
    if (session == null && !isOver) {
      connect();
      attempt(this::begin);
    }
    attempt(
        open -> {
          plan.loader().loadStaged(open, plan.name(), parts);
          loaded += parts.size();
          return true;
        });
  }

  /** Gives up if another session waits for this one. Call it often until the job ends. */
  public void giveWay() {
    attempt(open -> open.count(Sql.of(IS_AWAITED)) == 0);
  }

  private void connect() {
    try {
      Session open = database.open();
      open.retire();
      exchange(open);
      SpareConnections.add(this);
    } catch (KeywayException noneToSpare) {
      isOver = true;
    }
  }

  private void attempt(Attempt attempt) {
    try {
      if (session == null || (!isOver && attempt.goesOn(session))) {
        return;
      }
    } catch (SQLException | KeywayException metAgainOnPublishing) {
      // If it is the write's fault, it is reported then, in its turn.
    }
    giveUp();
  }

  private boolean begin(Session open) throws SQLException {
    open.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = 100");
    TableName table = plan.table().name();
    String lock =
        "SELECT (pg_try_advisory_xact_lock(%s) AND pg_try_advisory_xact_lock(%s))::int"
            .formatted(table.reservation().lock(), table.lock());
    if (!isPlain(open) || open.count(Sql.of(lock)) == 0) {
      return false;
    }
    deleted = plan.replaces() ? plan.delete(open) : 0;
    return true;
  }

  private boolean isPlain(Session open) throws SQLException {
    Value table = Value.text(plan.name());
    List<String> filled = SqlColumn.schema(plan.staged()).names();
    return open.count(Sql.of("SELECT count(*) FROM pg_class c WHERE oid = ", table, IS_PLAIN)) == 1
        && open.texts(Sql.of(COLUMNS, table, HAS_VARYING_DEFAULT)).stream()
            .allMatch(column -> filled.contains(column.get(0)));
  }

  /**
   * Hands over its transaction, to be completed with the write's other parts.
   *
   * @param staged all of the write's parts, of which those that it was given are the first
   * @return null if it has given up, or never began
   */
  public @Nullable Resumed resume(StagedRows staged) {
    attempt(open -> !plan.replaces() || countLatecomers(open) == 0);
    attempt(
        open -> {
          open.execute("SET LOCAL lock_timeout TO DEFAULT");
          return true;
        });
    synchronized (this) {
      Session open = isOver ? null : exchange(null);
      close();
      return open == null
          ? null
          : new Resumed(open, new Insertion(plan, staged).after(loaded, deleted));
    }
  }

  /** The rows to be replaced that other transactions have written since it deleted. */
  private long countLatecomers(Session open) throws SQLException {
    return open.count(
        Sql.of(
            "SELECT count(*) FILTER (WHERE NOT xmin = (SELECT pg_current_xact_id()::xid)) FROM ",
            plan.name(),
            Sql.where(plan.where())));
  }

  private synchronized @Nullable Session exchange(@Nullable Session next) {
    Session last = session;
    session = next;
    return last;
  }

  /** Breaks off its connection, from any thread, unless it was resumed. */
  @Override
  public synchronized void abort() {
    isOver = true;
    if (session != null) {
      session.abort();
    }
  }

  private void giveUp() {
    isOver = true;
    Session open = exchange(null);
    if (open != null) {
      open.close();
    }
  }

  /** Rolls back, unless it was resumed. */
  @Override
  public void close() {
    giveUp();
    SpareConnections.remove(this);
  }
}
