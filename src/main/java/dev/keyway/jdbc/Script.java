package dev.keyway.jdbc;

import dev.keyway.data.Batch;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rows;
import dev.keyway.data.Value;
import dev.keyway.data.Variables;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.UserSql;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The SQL of one entry of a job: in {@code before}, {@code after}, {@code run} or {@code
 * on_failure}.
 */
public final class Script {
  private final String place;
  private final Database database;
  private final String sql;
  private final List<String> set;
  private final Map<String, String> columns;
  private final Predicate<Variables> condition;

  /**
   * Connects to nothing yet.
   *
   * @param place what messages start with
   * @param sql any number of statements, parted by semicolons or by {@code GO} lines
   * @param set the variable that takes the one value of the last result
   */
  public Script(String place, Database db, String sql, @Nullable String set) {
    this(place, db, sql, set == null ? List.of() : List.of(set), Map.of(), variables -> true);
  }

  private Script(
      String place,
      Database db,
      String sql,
      List<String> set,
      Map<String, String> columns,
      Predicate<Variables> condition) {
    this.columns = columns;
    this.condition = condition;
    this.place = place;
    this.database = db;
    this.sql = sql;
    this.set = set;
  }

  /** The same, which does nothing unless a condition holds. Its variable is then left, or NULL. */
  public Script when(Predicate<Variables> holds) {
    return new Script(place, database, sql, set, columns, holds);
  }

  /** The same, where these variables take the columns of the last result's one row, in order. */
  public Script setting(List<String> names) {
    return new Script(place, database, sql, names, Map.of(), condition);
  }

  /** The same, where each variable takes a column of that row, by its name or its number. */
  public Script setting(Map<String, String> picked) {
    return new Script(place, database, sql, List.copyOf(picked.keySet()), picked, condition);
  }

  private Variables skip(Variables variables) {
    return set.isEmpty() ? variables : variables.withUnset(set);
  }

  /** Whether all its statements are SELECTs. */
  public boolean isQuery() {
    return UserSql.all(sql, database.dialect()).stream()
        .allMatch(statement -> statement.startsWith("SELECT"));
  }

  /** Whether one of its statements commits the open transaction. */
  public boolean commits() {
    return UserSql.all(sql, database.dialect()).stream().anyMatch(UserSql::commits);
  }

  public Database database() {
    return database;
  }

  /**
   * Runs it in a transaction of its own, on a connection that is not used again.
   *
   * @return the variables, with the one that it sets
   */
  public Variables run(Variables variables) {
    if (!condition.test(variables)) {
      return skip(variables);
    }
    return alone(session -> run(session, variables, false, statement -> {}, statement -> {}));
  }

  /** Runs it likewise, and gives at most so many rows of its last result. */
  public Rows rows(Variables variables, int most) {
    return alone(
        session ->
            results(session, variables, false, statement -> {}, statement -> {}, most).stream()
                .reduce((earlier, later) -> later)
                .orElseThrow(() -> KeywayException.failed("the SQL gave no result")));
  }

  private <T> T alone(Function<Session, T> work) {
    try (Session session = database.open()) {
      if (!isQuery()) {
        session.retire();
        session.dialect().lock(session, List.of());
      }
      T outcome = work.apply(session);
      session.commit();
      return outcome;
    } catch (SQLException e) {
      throw SqlFailures.failed(database, "run the SQL", e).in(place);
    } catch (KeywayException e) {
      throw e.in(place);
    }
  }

  /**
   * Throws if it binds an unknown name or splices a value. Connects to nothing.
   *
   * @return the variables, with NULL for the one that it sets
   */
  public Variables validate(Variables variables) {
    try {
      UserSql.all(sql, database.dialect()).forEach(statement -> statement.bind(variables));
    } catch (KeywayException e) {
      throw e.in(place);
    }
    return skip(variables);
  }

  /** Throws if, as an {@code after}, it would take back the run's writes and still succeed. */
  public void refuseRollback() {
    if (UserSql.all(sql, database.dialect()).stream().anyMatch(UserSql::rollsBack)) {
      throw KeywayException.invalid(
              "ROLLBACK would take back the writes of a run that then reports success; raise an error to fail the run, or roll back to a savepoint")
          .in(place);
    }
  }

  /** The tables, as they are written, from which it takes a variable's value. */
  public List<String> tablesRead() {
    return set.isEmpty()
        ? List.of()
        : UserSql.all(sql, database.dialect()).stream()
            .flatMap(statement -> statement.tables().stream())
            .toList();
  }

  /** The tables, as they are written, whose rows it changes. */
  public List<String> targets() {
    return UserSql.all(sql, database.dialect()).stream()
        .map(UserSql::target)
        .filter(Objects::nonNull)
        .toList();
  }

  /** Whether it has an ALTER, which may change the columns of a table that exists. */
  public boolean altersTables() {
    return UserSql.all(sql, database.dialect()).stream()
        .anyMatch(statement -> statement.startsWith("ALTER"));
  }

  public String place() {
    return place;
  }

  /**
   * Runs it in an open transaction.
   *
   * @param followsWork whether the transaction already holds something that a rollback would lose
   * @param starting hears of each statement before it runs
   * @param done hears of each that has succeeded
   */
  public Variables run(
      Session session,
      Variables variables,
      boolean followsWork,
      Consumer<UserSql> starting,
      Consumer<UserSql> done) {
    if (!condition.test(variables)) {
      return skip(variables);
    }
    List<Rows> results =
        results(session, variables, followsWork, starting, done, set.isEmpty() ? 0 : 2);
    return set.isEmpty() ? variables : assign(variables, results);
  }

  /** Runs the statements, and gives at most so many rows of each result; for 0, no result. */
  private List<Rows> results(
      Session session,
      Variables variables,
      boolean followsWork,
      Consumer<UserSql> starting,
      Consumer<UserSql> done,
      int most) {
    List<UserSql> statements =
        UserSql.all(sql, session.dialect()).stream()
            .map(statement -> statement.withNames(variables))
            .toList();
    List<Sql> bound = statements.stream().map(statement -> statement.bind(variables)).toList();
    List<Rows> results = new ArrayList<>();
    for (int i = 0; i < bound.size(); i++) {
      starting.accept(statements.get(i));
      try {
        TransactionMark mark =
            followsWork || i > 0
                ? TransactionMark.before(session, statements.get(i))
                : TransactionMark.NEEDLESS;
        execute(session, bound.get(i), results, most);
        mark.check();
        done.accept(statements.get(i));
      } catch (SQLException e) {
        throw SqlFailures.failed(
            database, bound.size() == 1 ? "run the SQL" : "run statement " + (i + 1), e);
      }
    }
    return results;
  }

  /** Without parameters it is not prepared, for SQL Server would give it a scope of its own. */
  private void execute(Session session, Sql sql, List<Rows> results, int most) throws SQLException {
    try (Statement statement =
        sql.values().isEmpty() ? session.connection().createStatement() : session.prepare(sql)) {
      boolean isResult =
          sql.values().isEmpty()
              ? statement.execute(sql.text())
              : ((PreparedStatement) statement).execute();
      for (; isResult || statement.getUpdateCount() != -1; isResult = statement.getMoreResults()) {
        if (isResult && most > 0) {
          ResultSet result = statement.getResultSet();
          Dialect dialect = session.dialect();
          List<SqlColumn> given = dialect.columns(result.getMetaData());
          results.add(
              new Rows(
                  SqlColumn.schema(given), new ResultReader(dialect, given).first(result, most)));
        }
      }
    }
  }

  private Variables assign(Variables variables, List<Rows> results) {
    Batch last = results.isEmpty() ? null : results.get(results.size() - 1).batch();
    boolean fits = last != null && (!columns.isEmpty() || last.width() == set.size());
    if (last == null || !fits || last.size() != 1) {
      String given =
          last == null
              ? "no result"
              : !fits
                  ? last.width() + (last.width() == 1 ? " column" : " columns")
                  : last.size() == 0 ? "no row" : "several rows";
      throw KeywayException.failed(
          set.size() == 1
              ? "set: %s needs one value, and the SQL gave %s; select one column of one row, as MAX or COALESCE does"
                  .formatted(set.get(0), given)
              : "set: %s needs one row with a column for each, and the SQL gave %s"
                  .formatted(set, given));
    }
    Variables assigned = variables;
    Map<String, String> wanted = new LinkedHashMap<>(columns);
    set.forEach(name -> wanted.putIfAbsent(name, String.valueOf(set.indexOf(name) + 1)));
    for (Map.Entry<String, Value> variable :
        results.get(results.size() - 1).variables(0, wanted).entrySet()) {
      assigned = assigned.with(variable.getKey(), variable.getValue());
    }
    return assigned;
  }
}
