package dev.keyway.jdbc.write;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Names;
import dev.keyway.data.Schema;
import dev.keyway.data.Variables;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.TemporaryTable;
import dev.keyway.jdbc.ValuesLoader;
import dev.keyway.jdbc.sql.ColumnCoercion;
import dev.keyway.jdbc.sql.DialectFeature;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.Table;
import dev.keyway.jdbc.sql.UserSql;
import dev.keyway.spill.SpillFile;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which columns of a table a write fills, and from where.
 *
 * @param columns the table's columns that take the input's values
 * @param inputs for each of them, the column of the input
 * @param onInsert the SQL that other columns get in a new row
 * @param onUpdate the SQL that columns get in a changed row
 * @param defaulted the columns that {@code on_insert} gives DEFAULT, which no statement names
 */
public record ColumnMapping(
    List<SqlColumn> columns,
    int[] inputs,
    Map<SqlColumn, Sql> onInsert,
    Map<SqlColumn, Sql> onUpdate,
    Set<SqlColumn> defaulted) {
  /** Matches by name, and by the settings' {@code columns}. */
  public static ColumnMapping of(
      Dialect dialect, Table table, TableSettings settings, Schema input, Variables variables) {
    Map<String, String> stamped = new LinkedHashMap<>();
    Set<SqlColumn> defaulted = new HashSet<>();
    settings
        .onInsert()
        .forEach(
            (name, sql) -> {
              if (sql.strip().equalsIgnoreCase("DEFAULT")) {
                defaulted.add(table.column(name));
              } else {
                stamped.put(name, sql);
              }
            });
    Map<SqlColumn, Sql> onInsert = stamps(dialect, table, "on_insert", stamped, variables);
    Map<SqlColumn, Integer> named = new HashMap<>();
    settings
        .columns()
        .forEach(
            (name, source) -> {
              SqlColumn column = table.writable(name);
              if (source != null) {
                named.put(column, input.require(source, "the input"));
              } else if (column.nullable()) {
                onInsert.putIfAbsent(column, Sql.of("NULL"));
              } else {
                throw KeywayException.invalid(
                    "columns leaves %s NULL, which that column cannot be; give it a value"
                        .formatted(KeywayException.quote(column.name())));
              }
            });
    List<SqlColumn> columns = new ArrayList<>();
    IntStream.Builder inputs = IntStream.builder();
    for (SqlColumn column : table.columns()) {
      int source = named.containsKey(column) ? named.get(column) : namesake(column, table, input);
      if (source >= 0
          && column.fill() != SqlColumn.Fill.COMPUTED
          && !onInsert.containsKey(column)
          && !defaulted.contains(column)) {
        ColumnCoercion.requirePossible(input.field(source), column);
        columns.add(column);
        inputs.add(source);
      }
    }
    if (columns.isEmpty()) {
      throw KeywayException.invalid(
          "the table %s (%s) has none of the input's columns (%s); map them with columns"
              .formatted(
                  table.name().name(),
                  String.join(", ", table.schema().names()),
                  String.join(", ", input.names())));
    }
    return new ColumnMapping(
        List.copyOf(columns),
        inputs.build().toArray(),
        onInsert,
        stamps(dialect, table, "on_update", settings.onUpdate(), variables),
        defaulted);
  }

  /** The input's column of the same name, unless the table spells that name exactly elsewhere. */
  private static int namesake(SqlColumn column, Table table, Schema input) {
    int source = input.indexOf(column.name());
    boolean isTaken =
        source >= 0
            && !input.name(source).equals(column.name())
            && table.schema().names().contains(input.name(source));
    return isTaken ? -1 : source;
  }

  private static Map<SqlColumn, Sql> stamps(
      Dialect dialect,
      Table table,
      String setting,
      Map<String, String> stamps,
      Variables variables) {
    Map<SqlColumn, Sql> bound = new LinkedHashMap<>();
    stamps.forEach(
        (name, sql) ->
            bound.put(table.writable(name), UserSql.one(setting, sql, dialect).bind(variables)));
    return bound;
  }

  /** Refuses a table in whose new rows some column would be forgotten. */
  public void requireComplete(Table table, Schema input) {
    for (SqlColumn column : table.columns()) {
      boolean isFilled =
          columns.contains(column)
              || onInsert.containsKey(column)
              || (column.nullable()
                  && (onUpdate.containsKey(column) || defaulted.contains(column)));
      if (!isFilled && column.fill() == SqlColumn.Fill.NOTHING) {
        throw KeywayException.invalid(
            "the column %s of %s gets no value and has no default; map one with columns: {%s: NAME}%s. %s"
                .formatted(
                    KeywayException.quote(column.name()),
                    table.name().name(),
                    column.name(),
                    column.nullable()
                        ? ", or leave it NULL with columns: {" + column.name() + ": null}"
                        : "",
                    Names.suggest(column.name(), input.names())));
      }
    }
  }

  /**
   * The position among {@link #columns} of the one that a setting names, as the table or the input
   * does.
   */
  public int position(String setting, String name, Table table, Schema input) {
    int source = input.indexOf(name);
    if (table.schema().indexOf(name) < 0) {
      for (int i = 0; i < inputs.length; i++) {
        if (inputs[i] == source) {
          return i;
        }
      }
    }
    int position = columns.indexOf(table.column(name));
    if (position < 0) {
      throw KeywayException.invalid(
          "%s names %s, which gets no value from the input; map one with columns"
              .formatted(setting, KeywayException.quote(name)));
    }
    return position;
  }

  /**
   * Inserts the rows of a temporary table that meet a condition, in their order, with the stamps.
   *
   * @param staged has {@link #columns} first
   * @return how many there were
   */
  long insert(Session session, Table table, TemporaryTable staged, @Nullable Sql condition)
      throws SQLException {
    return insert(session, table, staged, condition, staged.number());
  }

  /** The same, in the order of some expressions. */
  public long insert(
      Session session, Table table, TemporaryTable staged, @Nullable Sql condition, String order)
      throws SQLException {
    Dialect dialect = session.dialect();
    String name = table.name().sql(dialect);
    List<Object> values = new ArrayList<>();
    IntStream.range(0, columns.size()).forEach(column -> values.add(staged.column(column)));
    Sql from = Sql.of(" FROM ", staged.from(), Sql.where(condition), " ORDER BY ", order);
    if (dialect.has(DialectFeature.SKIPS_IDENTITIES)
        && Dialect.hasIdentity(table.columns())
        && !Dialect.hasIdentity(columns)) {
      try (SpillFile file = new SpillFile(SqlColumn.schema(columns))) {
        session.read(Sql.of("SELECT ", Sql.join(", ", values), from), columns, file::add);
        new ValuesLoader(columns, onInsert).load(session, name, file.rows());
        return file.size();
      }
    }
    values.addAll(onInsert.values());
    List<SqlColumn> all = Stream.concat(columns.stream(), onInsert.keySet().stream()).toList();
    return session.update(
        dialect.insert(name, all, Sql.of("SELECT ", Sql.join(", ", values), from)));
  }
}
