package dev.keyway.jdbc.dialect.postgres;

import dev.keyway.data.Value;
import dev.keyway.jdbc.Catalog;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.SqlType;
import dev.keyway.jdbc.sql.Table;
import dev.keyway.jdbc.sql.TableName;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Asks PostgreSQL's own catalog, which is quicker than the driver's metadata and knows more. */
final class PostgresCatalog extends Catalog {
  private static final String TABLES =
      """
      SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
      WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND\s""";

  /** Follows each column's domains down to their base type. */
  private static final String COLUMNS =
      """
      ::text::regclass AS oid),
      typed AS (
        SELECT attnum, atttypid AS type, atttypmod AS modifier, attnotnull AS required, atthasdef AS filled
        FROM pg_attribute, wanted WHERE attrelid = wanted.oid AND attnum > 0 AND NOT attisdropped
        UNION ALL
        SELECT attnum, typbasetype, greatest(modifier, typtypmod), required OR typnotnull, filled OR typdefault IS NOT NULL
        FROM typed JOIN pg_type t ON t.oid = type AND typtype = 'd')
      SELECT attname, typname, modifier, required::int,
        CASE WHEN attgenerated <> '' THEN 'COMPUTED' WHEN attidentity <> '' THEN 'IDENTITY' WHEN filled THEN 'DEFAULT' ELSE 'NOTHING' END,
        (typname <> 'citext' AND NOT EXISTS (SELECT FROM pg_collation WHERE oid = attcollation AND NOT collisdeterministic))::int,
        (SELECT array_position(conkey, a.attnum) FROM pg_constraint WHERE conrelid = c.oid AND contype = 'p'),
        (relkind <> 'v' AND NOT relrowsecurity AND NOT relhasrules)::int
      FROM wanted JOIN pg_class c ON c.oid = wanted.oid JOIN pg_attribute a ON attrelid = c.oid
        JOIN typed USING (attnum) JOIN pg_type t ON t.oid = type AND typtype <> 'd'
      ORDER BY a.attnum""";

  /** A column without a default of its own has its domain's. */
  private static final String DEFAULTS =
      """
      SELECT attname, coalesce(pg_get_expr(adbin, adrelid), pg_get_expr(typdefaultbin, 0))
      FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
        LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
      WHERE attnum > 0 AND attrelid =\s""";

  PostgresCatalog(Session session) {
    super(session);
  }

  @Override
  public List<String> schemas(String catalog) throws SQLException {
    return catalog.isEmpty()
        ? session
            .texts(
                Sql.of(
                    "SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_t(oast|emp)' ORDER BY 1"))
            .stream()
            .map(row -> row.get(0))
            .toList()
        : List.of();
  }

  @Override
  public List<TableName> unqualified(TableName place) throws SQLException {
    return list(Sql.of("nspname <> 'pg_catalog' AND pg_table_is_visible(c.oid)"));
  }

  @Override
  public List<TableName> tables(String catalog, String schema) throws SQLException {
    return list(Sql.of("nspname = ", Value.text(schema), "::text"));
  }

  private List<TableName> list(Sql condition) throws SQLException {
    return session.texts(Sql.of(TABLES, condition, " ORDER BY 2")).stream()
        .map(row -> new TableName("", row.get(0), row.get(1)))
        .toList();
  }

  @Override
  public Table describe(TableName table) throws SQLException {
    List<SqlColumn> columns = new ArrayList<>();
    Map<Integer, Integer> key = new TreeMap<>();
    boolean takesCopy = true;
    for (List<String> row :
        session.texts(
            Sql.of(
                "WITH RECURSIVE wanted AS (SELECT ",
                Value.text(table.sql(session.dialect())),
                COLUMNS))) {
      if (!row.get(6).isEmpty()) {
        key.put(Integer.valueOf(row.get(6)), columns.size());
      }
      SqlType type = type(row.get(1), Integer.parseInt(row.get(2)));
      columns.add(
          new SqlColumn(
              row.get(0),
              type,
              row.get(3).equals("0"),
              SqlColumn.Fill.valueOf(row.get(4)),
              row.get(5).equals("1")));
      takesCopy = row.get(7).equals("1");
    }
    return new Table(
        table, columns, key.values().stream().mapToInt(Integer::intValue).toArray(), takesCopy);
  }

  @Override
  public Map<String, String> defaults(TableName table) throws SQLException {
    return byName(
        session.texts(
            Sql.of(DEFAULTS, Value.text(table.sql(session.dialect())), "::text::regclass")));
  }

  /** A modifier is a length or a decimal's size, after four for a header, or a time's digits. */
  private SqlType type(String name, int modifier) {
    int size = Math.max(0, modifier - 4);
    if (name.equals("numeric")) {
      return session.dialect().type(Types.OTHER, name, size >> 16, size & 0xFFFF);
    }
    return session.dialect().type(Types.OTHER, name, size, modifier < 0 ? 6 : modifier);
  }
}
