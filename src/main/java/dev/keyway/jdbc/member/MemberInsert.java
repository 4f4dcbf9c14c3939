package dev.keyway.jdbc.member;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Type;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Loader;
import dev.keyway.jdbc.Sequences;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.read.KeySearch;
import dev.keyway.jdbc.sql.ColumnCoercion;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.Table;
import dev.keyway.match.Condition;
import dev.keyway.match.Keys;
import dev.keyway.match.MatchRule;
import dev.keyway.spill.Batches;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Adds members by one bulk insert.
 *
 * @param columns the table's columns that get a value: keys, then values, then the generated one
 * @param keys the columns of the input that fill the first of them
 */
public record MemberInsert(Table table, List<SqlColumn> columns, int[] keys, boolean generates)
    implements MemberWriter {
  static MemberInsert plan(Table table, KeySearch search, MemberSettings settings) {
    List<SqlColumn> given = new ArrayList<>();
    for (Field value : settings.values().fields()) {
      SqlColumn column = table.writable(value.name());
      ColumnCoercion.requirePossible(value, column);
      given.add(column);
    }
    if (settings.generate() != null) {
      given.add(generated(table, settings.generate()));
    }
    if (Set.copyOf(given).size() < given.size()) {
      throw KeywayException.invalid(
          "insert gives one column two values; name each once in values and generate");
    }
    MatchRule rule = search.rule();
    Map<SqlColumn, Integer> keys = new LinkedHashMap<>();
    for (Condition equality : rule.memberConditions()) {
      SqlColumn column = table.columns().get(search.columns()[equality.reference()]);
      if (!given.contains(column) && column.fill() != SqlColumn.Fill.COMPUTED) {
        keys.putIfAbsent(column, equality.input());
      }
    }
    List<SqlColumn> columns = Stream.concat(keys.keySet().stream(), given.stream()).toList();
    requireValues(
        table,
        columns,
        SqlColumn.select(
            table.columns(),
            Arrays.stream(rule.taken()).map(taken -> search.columns()[taken]).toArray()));
    return new MemberInsert(
        table,
        columns,
        keys.values().stream().mapToInt(Integer::intValue).toArray(),
        settings.generate() != null);
  }

  public static SqlColumn generated(Table table, String name) {
    SqlColumn column = table.writable(name);
    if (column.type().kind() != Type.Kind.INT && column.type().kind() != Type.Kind.DECIMAL) {
      throw KeywayException.invalid(
          "generate needs a column of whole numbers, and %s is %s"
              .formatted(KeywayException.quote(column.name()), column.type().type()));
    }
    return column;
  }

  private static void requireValues(Table table, List<SqlColumn> filled, List<SqlColumn> taken) {
    Predicate<SqlColumn> staysNull =
        column -> column.fill() == SqlColumn.Fill.NOTHING && !filled.contains(column);
    boolean takesOnlyNulls = taken.stream().allMatch(staysNull);
    for (SqlColumn column : table.columns()) {
      boolean isSurrogateKey =
          takesOnlyNulls && taken.contains(column) && column.type().kind() == Type.Kind.INT;
      if (staysNull.test(column) && (!column.nullable() || isSurrogateKey)) {
        throw KeywayException.invalid(
            "a new member of %s would have no value for %s, which has no default; give it one in insert's values, or name it in generate"
                .formatted(table.name().name(), KeywayException.quote(column.name())));
      }
    }
  }

  /** The members' columns, but for the generated one. */
  private List<Column> given(Batch rows, Batch values) {
    List<Column> given = new ArrayList<>(List.of(rows.select(keys).columns()));
    given.addAll(List.of(values.columns()));
    return given;
  }

  @Override
  public void screen(Batch rows, Batch values, Rejects rejects) {
    Batch members = rows.withColumns(given(rows, values).toArray(Column[]::new));
    ColumnCoercion.fit(members, columns.subList(0, members.width()), new int[0], rejects);
  }

  @Override
  public void write(Session session, Batch rows, Batch values) throws SQLException {
    List<Column> given = given(rows, values);
    if (generates) {
      given.add(nextNumbers(session, table, columns.get(columns.size() - 1), rows.size()));
    }
    Batch members = rows.withColumns(given.toArray(Column[]::new));
    List<String> keyNames = SqlColumn.schema(columns.subList(0, keys.length)).names();
    Rejects refuse =
        (row, problem) ->
            Rejects.FAIL.reject(
                row,
                "cannot add the member %s to %s: %s"
                    .formatted(
                        Keys.describe(keyNames, members.texts(row)), table.name().name(), problem));
    Loader loader = session.dialect().loader(table, columns);
    loader.load(
        session,
        table.name().sql(session.dialect()),
        Batches.of(ColumnCoercion.fit(members, columns, new int[0], refuse)));
    Sequences.advance(session, table, columns);
  }

  /** The numbers that follow a column's greatest value, or that start at 1. */
  public static Column nextNumbers(Session session, Table table, SqlColumn column, int count)
      throws SQLException {
    Dialect dialect = session.dialect();
    String greatest =
        session.text(
            Sql.of(
                "SELECT MAX(", dialect.quote(column.name()), ") FROM ", table.name().sql(dialect)));
    BigDecimal last = greatest.isEmpty() ? BigDecimal.ZERO : new BigDecimal(greatest);
    ColumnBuilder numbers = new ColumnBuilder(Type.DECIMAL, count);
    for (int i = 1; i <= count; i++) {
      numbers.appendDecimal(last.add(BigDecimal.valueOf(i)));
    }
    return numbers.build();
  }
}
