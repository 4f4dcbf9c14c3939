package dev.keyway.jdbc.write;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Variables;
import dev.keyway.io.Part;
import dev.keyway.io.Sink;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Loader;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.SqlFailures;
import dev.keyway.jdbc.sql.DialectFeature;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.Table;
import dev.keyway.jdbc.sql.UserSql;
import dev.keyway.spill.Batches;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A write to a table that exists, checked against it.
 *
 * @param key positions among the mapping's columns
 */
public record TablePlan(
    Dialect dialect,
    Table table,
    TableSettings settings,
    ColumnMapping mapping,
    int[] key,
    @Nullable Sql where)
    implements WritePlan {
  static TablePlan of(
      Session session, Table table, TableSettings settings, Schema input, Variables variables)
      throws SQLException {
    Dialect dialect = session.dialect();
    dialect.requireTransactional(session, table);
    ColumnMapping mapping = ColumnMapping.of(dialect, table, settings, input, variables);
    if (settings.mode() != TableSettings.Mode.UPDATE) {
      mapping.requireComplete(table, input);
    }
    int[] key =
        settings.key().stream()
            .mapToInt(name -> mapping.position("key", name, table, input))
            .distinct()
            .toArray();
    TablePlan plan =
        new TablePlan(
            dialect,
            table,
            settings,
            mapping,
            key,
            UserSql.condition(settings.where(), dialect, variables));
    if (settings.mode() == TableSettings.Mode.UPDATE && plan.compared().length == 0) {
      throw KeywayException.invalid(
          "the input has no column of "
              + table.name().name()
              + " but its key, so there is nothing to update; map one with columns");
    }
    plan.checkSql(session);
    return plan;
  }

  /** Has the database look over the user's SQL. */
  public void checkSql(Session session) throws SQLException {
    if (where != null) {
      dialect.describe(session, Sql.of("SELECT 1 FROM ", name(), Sql.where(where)));
    }
    for (Map<SqlColumn, Sql> stamps : List.of(mapping.onInsert(), mapping.onUpdate())) {
      for (Map.Entry<SqlColumn, Sql> stamp : stamps.entrySet()) {
        if (dialect.has(DialectFeature.DESCRIBES_PARAMETERS)
            && stamp.getKey().fill() != SqlColumn.Fill.IDENTITY) {
          try (PreparedStatement update =
              session.prepare(
                  Sql.of(
                      "UPDATE ",
                      name(),
                      " SET ",
                      dialect.quote(stamp.getKey().name()),
                      " = ",
                      stamp.getValue()))) {
            update.getParameterMetaData();
          } catch (SQLException e) {
            if (SqlFailures.isOutage(e)) {
              throw e;
            }
            throw KeywayException.invalid(
                "the database refuses the SQL for %s: %s. It cannot use the input's columns, which columns maps; and text needs single quotes, which YAML keeps only inside others: \"'N'\"."
                    .formatted(
                        KeywayException.quote(stamp.getKey().name()), SqlFailures.describe(e)),
                e);
          }
        }
      }
    }
  }

  String name() {
    return table.name().sql(dialect);
  }

  boolean replaces() {
    return settings.mode() == TableSettings.Mode.REPLACE;
  }

  /** Deletes the rows that a {@code replace} replaces, and returns how many there were. */
  long delete(Session session) throws SQLException {
    return session.update(Sql.of("DELETE FROM ", name(), Sql.where(where)));
  }

  long countMeetingWhere(Session session) throws SQLException {
    return session.count(Sql.of("SELECT COUNT(*) FROM ", name(), Sql.where(where)));
  }

  /** The positions among the mapping's columns of those that an update compares and copies. */
  public int[] compared() {
    List<SqlColumn> columns = mapping.columns();
    return IntStream.range(0, columns.size())
        .filter(i -> Arrays.stream(key).noneMatch(position -> position == i))
        .filter(
            i ->
                columns.get(i).fill() != SqlColumn.Fill.IDENTITY
                    && !mapping.onUpdate().containsKey(columns.get(i)))
        .toArray();
  }

  /** Whether the table's primary key finds the rows that have a key. */
  boolean isKeyedByPrimaryKey() {
    return table.primaryKey().length > 0
        && SqlColumn.select(mapping.columns(), key)
            .containsAll(SqlColumn.select(table.columns(), table.primaryKey()));
  }

  /** Whether new rows go straight into the table, and not through a temporary one. */
  boolean isDirect() {
    return mapping.onInsert().entrySet().stream()
        .allMatch(stamp -> stamp.getKey().nullable() && stamp.getValue().equals(Sql.of("NULL")));
  }

  /**
   * The columns of the staged rows: the mapping's, and in a direct load those that are left NULL.
   */
  List<SqlColumn> staged() {
    return isDirect()
        ? Stream.concat(mapping.columns().stream(), mapping.onInsert().keySet().stream()).toList()
        : mapping.columns();
  }

  Loader loader() {
    return Loader.of(dialect, table, staged());
  }

  @Override
  public TableSink sink() {
    return new TableSink(
        mapping.inputs(),
        staged(),
        settings.mode() == TableSettings.Mode.UPSERT ? key : new int[0],
        isDirect() && !settings.mode().isKeyed() ? loader().sink() : Sink.batches());
  }

  /** Reads back what the {@link #sink} staged. */
  Batches rows(List<Part> parts) {
    return Batches.staged(parts, SqlColumn.schema(staged()));
  }

  @Override
  public TableLoad publication(List<Part> parts) {
    return settings.mode().isKeyed()
        ? new Upsert(this, rows(parts), Batches.count(parts))
        : new Insertion(this, parts);
  }

  @Override
  public TableLoad publication(Batches input, long count) {
    TableSink sink = sink();
    Batches rows = input.map(batch -> sink.convert(batch, Rejects.FAIL));
    return settings.mode().isKeyed()
        ? new Upsert(this, rows, count)
        : new Insertion(this, rows, count);
  }
}
