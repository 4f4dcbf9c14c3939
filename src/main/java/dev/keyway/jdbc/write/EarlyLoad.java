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
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Loads the first parts of an {@code append} or a {@code replace} into PostgreSQL while the job
 * still runs, in the transaction that will publish them. For one thread at a time.
 *
 * <p>It must not change which rows are published. So it waits for no lock, and it rolls back for
 * good on any error, when another session waits for it, when a task needs its connection, or when
 * rows that it should replace have arrived since it deleted. The write is then published from its
 * start. That leaves a gap in the table's sequences, as any rollback does. It passes over tables
 * with triggers, which could tell how often they were loaded.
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
  private final Set<Part> loaded = new HashSet<>();
  private boolean showsOrder;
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
    boolean onlyCopies =
        plan.isDirect() && !plan.settings().mode().isKeyed() && plan.staging() == null;
    return onlyCopies && plan.loader() instanceof CopyLoader ? new EarlyLoad(database, plan) : null;
  }

  /** Loads the write's next parts. */
  public void load(List<Part> parts) {
    start();
    attempt(
        open -> {
          plan.load(open, parts);
          loaded.addAll(parts);
          return true;
        });
  }

  /** Loads parts out of turn, unless a default such as a sequence would number their rows. */
  public void loadInAnyOrder(List<Part> parts) {
    start();
    if (!showsOrder) {
      load(parts);
    }
  }

  private void start() {
    if (session == null && !isOver) {
      connect();
      attempt(this::begin);
    }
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
    showsOrder = hasVaryingDefault(open);
    deleted = plan.replaces() ? plan.delete(open) : 0;
    return true;
  }

  private boolean isPlain(Session open) throws SQLException {
    return open.count(
            Sql.of(
                "SELECT count(*) FROM pg_class c WHERE oid = ", Value.text(plan.name()), IS_PLAIN))
        == 1;
  }

  private boolean hasVaryingDefault(Session open) throws SQLException {
    List<String> filled = SqlColumn.schema(plan.staged()).names();
    return !open.texts(Sql.of(COLUMNS, Value.text(plan.name()), HAS_VARYING_DEFAULT)).stream()
        .allMatch(column -> filled.contains(column.get(0)));
  }

  /**
   * Hands over its transaction, to be completed with the write's other parts.
   *
   * @param staged all of the write's parts, with those that it has loaded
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
      return open == null ? null : new Resumed(open, rest(staged));
    }
  }

  private Insertion rest(StagedRows staged) {
    List<Part> rest = staged.parts().stream().filter(part -> !loaded.contains(part)).toList();
    if (rest.size() + loaded.size() != staged.parts().size()) {
      throw new IllegalStateException("the manifest lacks parts that were loaded");
    }
    return new Insertion(plan, staged, plan.sink().read(staged.parts())).after(rest, deleted);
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
