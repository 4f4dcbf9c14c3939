package dev.keyway.jdbc;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Value;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Conditions that hold for the rows with one of some keys, where NULL equals NULL. */
public final class KeyConditions {
  /** Makes the condition for keys that have no NULL. */
  @FunctionalInterface
  public interface Form {
    Sql of(List<String> names, List<SqlColumn> columns, Batch keys);
  }

  private KeyConditions() {}

  /** With a parameter for each value. */
  static Sql listed(Dialect dialect, List<SqlColumn> columns, Batch keys) {
    return byNulls(
        dialect,
        columns,
        keys,
        (names, compared, values) -> list(dialect, names, compared, values));
  }

  /** Keys with NULLs in the same columns share one part of the condition. */
  public static Sql byNulls(Dialect dialect, List<SqlColumn> columns, Batch keys, Form form) {
    List<Sql> alternatives = new ArrayList<>();
    for (Batch rest = keys; rest.size() > 0; ) {
      Batch all = rest;
      Column[] nullable =
          Arrays.stream(all.columns()).filter(Column::mayHaveNulls).toArray(Column[]::new);
      IntPredicate likeFirst = row -> hasSameNulls(nullable, row);
      int[] present =
          IntStream.range(0, all.width()).filter(column -> !all.column(column).isNull(0)).toArray();
      List<Object> parts = new ArrayList<>();
      for (int column = 0; column < all.width(); column++) {
        if (all.column(column).isNull(0)) {
          parts.add(dialect.quote(columns.get(column).name()) + " IS NULL");
        }
      }
      if (present.length > 0) {
        List<SqlColumn> compared = SqlColumn.select(columns, present);
        parts.add(
            form.of(
                compared.stream().map(dialect::searched).toList(),
                compared,
                all.filter(likeFirst).select(present)));
      }
      alternatives.add(Sql.join(" AND ", parts));
      rest = all.filter(likeFirst.negate());
    }
    return Sql.join(" OR ", alternatives);
  }

  private static boolean hasSameNulls(Column[] columns, int row) {
    for (Column column : columns) {
      if (column.isNull(row) != column.isNull(0)) {
        return false;
      }
    }
    return true;
  }

  private static Sql list(
      Dialect dialect, List<String> names, List<SqlColumn> columns, Batch keys) {
    List<Object> rows = new ArrayList<>();
    for (int row = 0; row < keys.size(); row++) {
      List<Object> parts = new ArrayList<>();
      for (int column = 0; column < keys.width(); column++) {
        Sql value =
            dialect.key(
                columns.get(column),
                new Value(keys.column(column).type(), keys.column(column).get(row)));
        parts.add(keys.width() == 1 ? value : Sql.of(names.get(column), " = ", value));
      }
      rows.add(Sql.join(" AND ", parts));
    }
    return keys.width() == 1
        ? Sql.of(names.get(0), " IN (", Sql.join(", ", rows), ")")
        : Sql.of("(", Sql.join(" OR ", rows), ")");
  }
}
