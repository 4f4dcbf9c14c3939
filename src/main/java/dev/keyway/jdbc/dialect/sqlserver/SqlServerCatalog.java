package dev.keyway.jdbc.dialect.sqlserver;

import dev.keyway.data.Names;
import dev.keyway.data.Value;
import dev.keyway.jdbc.Catalog;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.SqlSyntax;
import dev.keyway.jdbc.sql.SqlType;
import dev.keyway.jdbc.sql.Table;
import dev.keyway.jdbc.sql.TableName;
import java.nio.charset.Charset;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * Reads the views in {@code sys}. The driver's metadata leaves out another database's dbo, and
 * tries procedures that older servers lack, whose errors can roll a transaction back.
 */
final class SqlServerCatalog extends Catalog {
  SqlServerCatalog(Session session) {
    super(session);
  }

  /**
   * What precedes the name of a view in {@code sys}, for a database that may be the current one.
   */
  static String sys(String catalog, SqlSyntax syntax) {
    return catalog.isEmpty() ? "sys." : syntax.quote(catalog) + ".sys.";
  }

  @Override
  public List<String> schemas(String catalog) throws SQLException {
    return rows(catalog, "SELECT name FROM %sschemas ORDER BY name").stream()
        .map(row -> row.get(0))
        .toList();
  }

  /** A name without a schema is looked for in the user's own, and then in dbo. */
  @Override
  public List<TableName> unqualified(TableName place) throws SQLException {
    Map<String, TableName> tables = new LinkedHashMap<>();
    for (String schema : new LinkedHashSet<>(List.of(place.schema(), "dbo"))) {
      tables("", schema)
          .forEach(table -> tables.putIfAbsent(table.name().toLowerCase(Locale.ROOT), table));
    }
    return List.copyOf(tables.values());
  }

  @Override
  public List<TableName> tables(String catalog, String schema) throws SQLException {
    return rows(
            catalog,
            """
        SELECT o.name FROM %1$sobjects o JOIN %1$sschemas s ON s.schema_id = o.schema_id \
        WHERE o.type IN ('U', 'V', 'SN') AND s.name =\s""",
            Value.text(schema),
            " ORDER BY o.name")
        .stream()
        .map(row -> new TableName(catalog, schema, row.get(0)))
        .toList();
  }

  /** Hidden columns are left out, as {@code SELECT *} leaves them out. */
  @Override
  public Table describe(TableName table) throws SQLException {
    List<List<String>> facts =
        about(
            table,
            """
        SELECT c.name, COALESCE(TYPE_NAME(c.system_type_id), TYPE_NAME(c.user_type_id)), c.max_length, c.precision, c.scale, \
        c.is_nullable, CASE WHEN c.is_identity = 1 THEN 'IDENTITY' \
        WHEN c.is_computed = 1 OR c.generated_always_type <> 0 THEN 'COMPUTED' \
        WHEN c.default_object_id <> 0 THEN 'DEFAULT' ELSE 'NOTHING' END, \
        CAST(COLLATIONPROPERTY(c.collation_name, 'CodePage') AS int) \
        FROM %scolumns c WHERE c.is_hidden = 0 AND c.object_id =\s""",
            " ORDER BY c.column_id");
    Dialect dialect = session.dialect();
    if (facts.isEmpty()) { // A synonym has no columns of its own.
      return new Table(
          table,
          dialect.describe(session, Sql.of("SELECT * FROM ", table.sql(dialect))),
          new int[0],
          false);
    }
    List<SqlColumn> columns = facts.stream().map(SqlServerCatalog::column).toList();
    List<String> names = SqlColumn.schema(columns).names();
    int[] key =
        indexColumns(table, "i.is_primary_key = 1 AND k.key_ordinal > 0").stream()
            .mapToInt(names::indexOf)
            .toArray();
    return dialect.refine(session, new Table(table, columns, key, !isView(table)));
  }

  private static SqlColumn column(List<String> facts) {
    SqlType type = SqlServerTypes.described(facts.subList(1, 5));
    // The server would silently store a question mark for a character outside the code page.
    String charset = facts.get(7).equals("850") ? "IBM850" : "windows-" + facts.get(7);
    boolean isNarrow = type.name().matches("char|varchar|text") && Charset.isSupported(charset);
    return new SqlColumn(
        facts.get(0),
        isNarrow ? type.withCharset(charset) : type,
        facts.get(5).equals("1"),
        type.name().matches("timestamp|rowversion")
            ? SqlColumn.Fill.COMPUTED
            : SqlColumn.Fill.valueOf(facts.get(6)),
        false);
  }

  @Override
  public boolean isView(TableName table) throws SQLException {
    return !about(table, "SELECT name FROM %sviews WHERE object_id = ", "").isEmpty();
  }

  @Override
  public Map<String, String> defaults(TableName table) throws SQLException {
    Map<String, String> defaults = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    defaults.putAll(
        byName(
            about(
                table,
                """
        SELECT c.name, d.definition FROM %1$scolumns c JOIN %1$sdefault_constraints d \
        ON d.object_id = c.default_object_id WHERE c.object_id =\s""",
                "")));
    return defaults;
  }

  @Override
  public boolean isIndexed(Table table, List<String> columns) throws SQLException {
    return indexColumns(table.name(), "k.key_ordinal = 1").stream()
        .anyMatch(first -> Names.indexOf(first, columns) >= 0);
  }

  private List<String> indexColumns(TableName table, String condition) throws SQLException {
    return about(
            table,
            """
        SELECT c.name FROM %1$sindexes i \
        JOIN %1$sindex_columns k ON k.object_id = i.object_id AND k.index_id = i.index_id \
        JOIN %1$scolumns c ON c.object_id = k.object_id AND c.column_id = k.column_id WHERE i.object_id =\s""",
            " AND " + condition + " ORDER BY k.key_ordinal")
        .stream()
        .map(row -> row.get(0))
        .toList();
  }

  @Override
  public List<TableName> parents(TableName table) throws SQLException {
    return about(
            table,
            """
        SELECT s.name, o.name FROM %1$sforeign_keys f JOIN %1$sobjects o ON o.object_id = f.referenced_object_id \
        JOIN %1$sschemas s ON s.schema_id = o.schema_id WHERE f.parent_object_id =\s""",
            "")
        .stream()
        .map(row -> new TableName(table.catalog(), row.get(0), row.get(1)))
        .toList();
  }

  /** Runs a query that has a table's id between its start and its end. */
  private List<List<String>> about(TableName table, String start, String end) throws SQLException {
    return rows(
        table.catalog(), start, "OBJECT_ID(", Value.text(table.sql(session.dialect())), ")" + end);
  }

  /** Runs a query whose start has {@code %s} before each view of a database. */
  private List<List<String>> rows(String catalog, String start, Object... rest)
      throws SQLException {
    return session.texts(Sql.of(start.formatted(sys(catalog, session.dialect())), Sql.of(rest)));
  }
}
