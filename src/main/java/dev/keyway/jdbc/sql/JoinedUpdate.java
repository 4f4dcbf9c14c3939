package dev.keyway.jdbc.sql;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * An UPDATE of a table from a temporary one, in each form that databases have for it.
 *
 * @param source the temporary table with its alias
 * @param copied for quoted names of the table's columns, the source's columns
 * @param stamped for others, their SQL
 * @param filter what joined rows must also meet
 */
public record JoinedUpdate(
    String table,
    String source,
    String join,
    Map<String, String> copied,
    Map<String, Sql> stamped,
    Sql filter) {
  /** Some columns' SQL, by their quoted names. */
  public static Map<String, Sql> stamps(SqlSyntax syntax, Map<SqlColumn, Sql> onUpdate) {
    Map<String, Sql> stamps = new LinkedHashMap<>();
    onUpdate.forEach((column, sql) -> stamps.put(syntax.quote(column.name()), sql));
    return stamps;
  }

  public Sql withFrom() {
    return Sql.of(
        "UPDATE ",
        table,
        " SET ",
        assignments(""),
        " FROM ",
        source,
        " WHERE ",
        join,
        " AND ",
        filter);
  }

  /** Stamps come first, because MySQL lets an assignment see those before it. */
  public Sql withJoin() {
    return Sql.of(
        "UPDATE ",
        table,
        " JOIN ",
        source,
        " ON ",
        join,
        " SET ",
        assignments(table + "."),
        " WHERE ",
        filter);
  }

  public Sql withMerge() {
    return Sql.of(
        "MERGE INTO ",
        table,
        " USING ",
        source,
        " ON (",
        join,
        ") WHEN MATCHED THEN UPDATE SET ",
        assignments(""),
        " WHERE ",
        filter);
  }

  /**
   * Oracle's way to change a column that it joins by. Subqueries would read the source again for
   * each row, since its private temporary tables take no index.
   */
  public Sql withMergeByRowId() {
    String alias = source.substring(source.lastIndexOf(' ') + 1);
    return Sql.of(
        "MERGE INTO " + table,
        " USING (SELECT " + table + ".ROWID AS keyway_row, " + alias + ".*",
        " FROM " + table + " JOIN " + source + " ON " + join + " WHERE ",
        filter,
        ") " + alias + " ON (" + table + ".ROWID = " + alias + ".keyway_row)",
        " WHEN MATCHED THEN UPDATE SET ",
        assignments(""));
  }

  public Sql withSubqueries() {
    List<Object> assignments = stampings("");
    copied.forEach(
        (column, value) ->
            assignments.add(
                column + " = (SELECT " + value + " FROM " + source + " WHERE " + join + ")"));
    return Sql.of(
        "UPDATE ",
        table,
        " SET ",
        Sql.join(", ", assignments),
        " WHERE EXISTS (SELECT 1 FROM ",
        source,
        " WHERE ",
        join,
        " AND ",
        filter,
        ")");
  }

  private Sql assignments(String prefix) {
    List<Object> assignments = stampings(prefix);
    copied.forEach((column, value) -> assignments.add(prefix + column + " = " + value));
    return Sql.join(", ", assignments);
  }

  private List<Object> stampings(String prefix) {
    List<Object> assignments = new ArrayList<>();
    stamped.forEach((column, value) -> assignments.add(Sql.of(prefix + column + " = ", value)));
    return assignments;
  }
}
