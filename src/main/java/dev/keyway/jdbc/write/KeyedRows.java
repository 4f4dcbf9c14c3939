package dev.keyway.jdbc.write;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Selection;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.TemporaryTable;
import dev.keyway.jdbc.read.KeyVariants;
import dev.keyway.jdbc.sql.JoinedUpdate;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.SqlType;
import dev.keyway.jdbc.sql.Table;
import dev.keyway.match.Comparison;
import dev.keyway.spill.Batches;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Rows of an update or a deletion in a temporary table that SQL can join to their table's rows by
 * Keyway's rule, whatever the collation. Each row is there once with its key's usual spelling, and
 * once more for each other spelling that the table has. It holds the compared columns, the key and
 * the row's origin.
 */
final class KeyedRows {
  private final TablePlan plan;
  private final Dialect dialect;
  private final int[] positions;
  private final List<SqlColumn> compared;
  private final KeyVariants.Key key;
  private final TemporaryTable temporary;

  /**
   * Makes the temporary table. It is DDL: see {@link TableLoad#prepare}.
   *
   * @param positions the mapping's columns to compare, beside the key
   */
  KeyedRows(Session session, TablePlan plan, int... positions) throws SQLException {
    this.plan = plan;
    this.positions = positions;
    dialect = plan.dialect();
    compared = SqlColumn.select(plan.mapping().columns(), positions);
    Table table = plan.table();
    List<SqlColumn> keyColumns = SqlColumn.select(plan.mapping().columns(), plan.key());
    key =
        new KeyVariants.Key(
            new Selection(
                session.database(), table.name().name(), table.columns(), table, null, null, true),
            keyColumns.stream().mapToInt(table.columns()::indexOf).toArray(),
            keyColumns.stream().map(column -> Comparison.of(column.type().type())).toList(),
            false);
    temporary =
        TemporaryTable.create(
            session,
            table.name(),
            Stream.concat(compared.stream(), key.stored().stream()).toList());
  }

  /** Lets a join start from the table's rows. It is DDL too. */
  void index(Session session) throws SQLException {
    temporary.index(
        session, IntStream.range(compared.size(), compared.size() + plan.key().length).toArray());
  }

  /** How the table spells its keys. Ask under its lock. */
  KeyVariants variants(Session session) throws SQLException {
    return KeyVariants.scan(session, key, null);
  }

  /** Loads rows that start with the mapping's columns. */
  void load(Session session, Batches rows, KeyVariants variants) throws SQLException {

    temporary.load(
        session,
        receiver ->
            rows.forEach(
                batch -> {
                  Batch values = batch.select(positions);
                  Batch keys = batch.select(plan.key());
                  receiver.accept(withKeys(values, usual(keys)));
                  Batch others = variants.others(keys);
                  if (others.size() > 0) {
                    int[] copied =
                        IntStream.range(0, others.size())
                            .map(row -> (int) others.origin(row))
                            .toArray();
                    receiver.accept(
                        withKeys(values.gather(copied, copied.length), others.columns()));
                  }
                }));
  }

  /** A key that the columns cannot hold in its usual spelling is NULL, and joins nothing. */
  private Column[] usual(Batch keys) {
    BitSet misfits = new BitSet();
    Column[] usual = key.usual(keys, misfits).columns();
    if (misfits.isEmpty()) {
      return usual;
    }
    int[] fitting =
        IntStream.range(0, keys.size()).map(row -> misfits.get(row) ? -1 : row).toArray();
    return Arrays.stream(usual)
        .map(column -> column.gather(fitting, fitting.length))
        .toArray(Column[]::new);
  }

  private static Batch withKeys(Batch values, Column[] keys) {
    Batch rows = values;
    for (Column column : keys) {
      rows = rows.with(rows.width(), column);
    }
    return TemporaryTable.withNumbers(rows);
  }

  /**
   * Joins the rows to those of the table that meet the where.
   *
   * @param counted the origins of the rows that take part
   * @param matched gets those of the rows that have a partner
   * @param changed gets those of the rows that differ from a partner
   * @return how many rows of the table are partners
   */
  long match(Session session, BitSet counted, BitSet matched, BitSet changed) throws SQLException {
    String number = temporary.number();
    // One column is the least to send, so a change is told by the number's complement.
    String verdict =
        compared.isEmpty()
            ? number
            : "CASE WHEN %1$s THEN -1 - %2$s ELSE %2$s END".formatted(differ(), number);
    long[] partners = {0};
    session.read(
        Sql.of(
            "SELECT " + verdict + " AS verdict FROM " + plan.name(),
            " JOIN " + temporary.from() + " ON " + join(),
            Sql.where(plan.where()),
            dialect.latestRows()),
        List.of(new SqlColumn("verdict", SqlType.BIGINT)),
        batch -> partners[0] += note(batch.column(0), counted, matched, changed));
    return partners[0];
  }

  private static int note(Column verdicts, BitSet counted, BitSet matched, BitSet changed) {
    int partners = 0;
    for (int row = 0; row < verdicts.size(); row++) {
      int verdict = (int) verdicts.getLong(row);
      int origin = verdict < 0 ? ~verdict : verdict;
      if (counted.get(origin)) {
        partners++;
        matched.set(origin);
        if (verdict < 0) {
          changed.set(origin);
        }
      }
    }
    return partners;
  }

  /**
   * Adds the keys of the table's rows that meet the where and have no partner among other rows. It
   * passes over keys with a NULL, which no input can hold.
   *
   * @return how many rows of the table those are
   */
  long addKeysAbsentFrom(Session session, KeyedRows others) throws SQLException {
    List<String> columns = key.stored().stream().map(this::target).toList();
    return temporary.insert(
        session,
        Sql.of(
            "SELECT " + String.join(", ", columns) + ", 0 FROM " + plan.name(),
            Sql.where(
                Sql.of(String.join(" IS NOT NULL AND ", columns) + " IS NOT NULL"),
                Sql.of("NOT " + others.hasPartner()),
                plan.where())));
  }

  /** Deletes the partners that meet the where, and returns how many those are. */
  long delete(Session session) throws SQLException {
    return change(
        session,
        Sql.of("DELETE FROM ", plan.name(), Sql.where(Sql.of(hasPartner()), plan.where())));
  }

  private String hasPartner() {
    return "EXISTS (SELECT 1 FROM " + temporary.from() + " WHERE " + join() + ")";
  }

  /** Copies the rows' values to the partners that differ, and returns how many those are. */
  long update(Session session) throws SQLException {
    Map<String, String> copied = new LinkedHashMap<>();
    for (int i = 0; i < compared.size(); i++) {
      copied.put(dialect.quote(compared.get(i).name()), temporary.column(i));
    }
    Sql filter =
        plan.where() == null ? Sql.of(differ()) : Sql.of(differ(), " AND (", plan.where(), ")");
    JoinedUpdate update =
        new JoinedUpdate(
            plan.name(),
            temporary.from(),
            join(),
            copied,
            JoinedUpdate.stamps(dialect, plan.mapping().onUpdate()),
            filter);
    return change(session, dialect.update(update));
  }

  /** A where may join other tables, so the database then plans the statement as it likes. */
  private long change(Session session, Sql statement) throws SQLException {
    return plan.where() == null
        ? dialect.changeByKey(session, plan.table(), key.stored().get(0).name(), statement)
        : session.update(statement);
  }

  /** A column of the table, as a statement that names the table without an alias calls it. */
  private String target(SqlColumn column) {
    return plan.name() + "." + dialect.quote(column.name());
  }

  /** Joins each row of the table to at most one copy of each row that has its key. */
  private String join() {
    StringJoiner conditions = new StringJoiner(" AND ");
    for (int i = 0; i < plan.key().length; i++) {
      SqlColumn column = plan.mapping().columns().get(plan.key()[i]);
      conditions.add(
          dialect.identical(column, target(column), temporary.column(compared.size() + i)));
    }
    return conditions.toString();
  }

  /** Holds for joined rows that differ by Keyway's rule. */
  private String differ() {
    StringJoiner conditions = new StringJoiner(" OR ", "(", ")");
    for (int i = 0; i < compared.size(); i++) {
      String left = target(compared.get(i));
      String right = temporary.column(i);
      conditions.add(
          "%1$s IS NULL AND %2$s IS NOT NULL OR %1$s IS NOT NULL AND (%2$s IS NULL OR %3$s)"
              .formatted(left, right, dialect.differ(left, right, compared.get(i).type())));
    }
    return conditions.toString();
  }
}
