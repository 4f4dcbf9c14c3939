package dev.keyway.jdbc.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.data.Variables;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.SqlFailures;
import dev.keyway.jdbc.sql.ColumnCoercion;
import dev.keyway.jdbc.sql.DialectFeature;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.Table;
import dev.keyway.jdbc.sql.UserSql;
import it.unimi.dsi.fastutil.ints.IntList;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Which columns of a table a write fills, and from where.
 *
 * @param columns the table's columns that take the input's values
 * @param inputs for each of them, the column of the input
 * @param onInsert the SQL that other columns get in a new row
 * @param onUpdate the SQL that columns get in a changed row
 * @param defaulted the columns that {@code on_insert} gives DEFAULT, which no statement names
 * @param forNulls the default, as SQL, of each of the columns in which it replaces a NULL
 */
public record ColumnMapping(
    List<SqlColumn> columns,
    int[] inputs,
    Map<SqlColumn, Sql> onInsert,
    Map<SqlColumn, Sql> onUpdate,
    Set<SqlColumn> defaulted,
    Map<SqlColumn, String> forNulls) {
  /** No database cuts a name to fewer bytes, so shorter ones need no question about its limit. */
  private static final int SHORTEST_CUT_NAME = 27;

  /** Matches by name, and by the settings' {@code columns}. */
  public static ColumnMapping of(
      Session session, Table table, TableSettings settings, Schema input, Variables variables)
      throws SQLException {
    Dialect dialect = session.dialect();
    Map<String, String> stamped = new LinkedHashMap<>();
    Set<SqlColumn> defaulted = new HashSet<>();
    settings
        .onInsert()
        .forEach(
            (name, sql) -> {
              if (!sql.strip().equalsIgnoreCase("DEFAULT")) {
                stamped.put(name, sql);
              } else if (!name.equals(TableSettings.OTHER_COLUMNS)) {
                defaulted.add(table.column(name));
              }
            });
    if (!settings.insert().keepIdentity()) {
      table.columns().stream()
          .filter(column -> column.fill() == SqlColumn.Fill.IDENTITY)
          .forEach(defaulted::add);
    }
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
    if (settings.onInsert().containsKey(TableSettings.OTHER_COLUMNS)) {
      table.columns().stream()
          .filter(column -> !named.containsKey(column) && !onInsert.containsKey(column))
          .forEach(defaulted::add);
    }
    List<SqlColumn> columns = new ArrayList<>();
    IntStream.Builder inputs = IntStream.builder();
    for (SqlColumn column : table.columns()) {
      int source = named.containsKey(column) ? named.get(column) : namesake(column, table, input);
      if (source < 0) {
        source = cutShort(session, column, table, input);
      }
      if (source >= 0
          && column.fill() != SqlColumn.Fill.COMPUTED
          && (settings.mode() != TableSettings.Mode.DELETE
              || isKey(column, source, settings, table, input))
          && !onInsert.containsKey(column)
          && !defaulted.contains(column)) {
        ColumnCoercion.requirePossible(input.field(source), column);
        columns.add(column);
        inputs.add(source);
      }
    }
    if (columns.isEmpty() && settings.mode() != TableSettings.Mode.DELETE) {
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
        defaulted,
        settings.insert().keepNulls() ? Map.of() : defaults(session, table, columns));
  }

  /** Standard SQL lets no sequence stand in a COALESCE, so such a default replaces no NULL. */
  private static Map<SqlColumn, String> defaults(
      Session session, Table table, List<SqlColumn> columns) throws SQLException {
    Map<String, String> all = session.dialect().catalog(session).defaults(table.name());
    Map<SqlColumn, String> defaults = new HashMap<>();
    for (SqlColumn column : columns) {
      String sql = all.get(column.name());
      if (column.fill() == SqlColumn.Fill.DEFAULT
          && sql != null
          && !sql.matches("(?is)\\(*NEXT VALUE FOR.*")) {
        defaults.put(column, sql);
      }
    }
    return defaults;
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

  /** The input's column whose name the database would cut to this column's, or -1. */
  private static int cutShort(Session session, SqlColumn column, Table table, Schema input)
      throws SQLException {
    String cut = column.name();
    int found = -1;
    for (int i = 0; i < input.size(); i++) {
      String name = input.name(i);
      if (cut.getBytes(UTF_8).length >= SHORTEST_CUT_NAME
          && name.length() > cut.length()
          && name.regionMatches(true, 0, cut, 0, cut.length())
          && table.schema().indexOf(name) < 0
          && isTooLong(session, name.substring(0, name.offsetByCodePoints(cut.length(), 1)))) {
        if (found >= 0) {
          throw KeywayException.invalid(
              "the database cuts both %s and %s to %s; map the one that is meant with columns"
                  .formatted(input.name(found), name, cut));
        }
        found = i;
      }
    }
    return found;
  }

  private static boolean isTooLong(Session session, String name) throws SQLException {
    int longest = session.connection().getMetaData().getMaxColumnNameLength();
    return longest > 0 && name.getBytes(UTF_8).length > longest;
  }

  private static boolean isKey(
      SqlColumn column, int source, TableSettings settings, Table table, Schema input) {
    return settings.key().stream()
        .anyMatch(
            name ->
                table.schema().indexOf(name) < 0
                    ? input.indexOf(name) == source
                    : table.column(name).equals(column));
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

  /** Whether the input or a stamp gives a column of a new row its value. */
  boolean fills(SqlColumn column) {
    return columns.contains(column) || onInsert.containsKey(column);
  }

  /**
   * The position among {@link #columns} of the one that a setting names, as the table or the input
   * does.
   */
  private int position(String setting, String name, Table table, Schema input) {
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

  /** The same for each of a setting's names, without repeats. */
  public int[] positions(String setting, List<String> names, Table table, Schema input) {
    return names.stream()
        .mapToInt(name -> position(setting, name, table, input))
        .distinct()
        .toArray();
  }

  /** The positions among {@link #columns} of those that an update compares and copies. */
  public int[] updated(TableSettings settings, Table table, Schema input) {
    IntList key = IntList.of(positions("key", settings.key(), table, input));
    IntList kept = IntList.of(positions("insert_only", settings.insertOnly(), table, input));
    return IntStream.range(0, columns.size())
        .filter(i -> !key.contains(i) && !kept.contains(i))
        .filter(
            i ->
                columns.get(i).fill() != SqlColumn.Fill.IDENTITY
                    && !onUpdate.containsKey(columns.get(i)))
        .toArray();
  }

  /** Has the database look over the stamps. */
  public void checkStamps(Session session, Table table) throws SQLException {
    Dialect dialect = session.dialect();
    for (Map<SqlColumn, Sql> stamps : List.of(onInsert, onUpdate)) {
      for (Map.Entry<SqlColumn, Sql> stamp : stamps.entrySet()) {
        if (dialect.has(DialectFeature.DESCRIBES_PARAMETERS)
            && stamp.getKey().fill() != SqlColumn.Fill.IDENTITY) {
          try (PreparedStatement update =
              session.prepare(
                  Sql.of(
                      "UPDATE ",
                      table.name().sql(dialect),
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
}
